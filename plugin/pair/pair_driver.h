// The logic common to all /rbe pair styles: keeps an rbe_pair in step with LAMMPS's coefficients
// and settings. A subclass passes it the atoms, from the host's or the device's arrays.
#pragma once

#include "host/private_cutoff.h"
#include "host/result.h"
#include "host/run_record.h"
#include "host/step_workload.h"
#include "host/tip4p.h"
#include "pair/pair_model.h"
#include "pair/topology.h"
#include "pair/type_map.h"

#include "pair.h"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace rbe {

class PairDriver;

// Work that a driver does for the sub-styles of a hybrid: see shared_pass.h.
struct SharedJob {
    LAMMPS_NS::Pair *tally_style;
    const rbe_pair_model *model; // null for the driver's own
    int64_t revision;            // of that model; never 0
    std::span<PairDriver *const> parts;
};

class PairDriver : protected LAMMPS_NS::Pointers {
public:
    using ModelReader = std::function<std::shared_ptr<const PairModel>()>;

    PairDriver(LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::Pair *style, ModelReader read_model,
               std::string base_name);

    // The error is the reason to fall back to the base style.
    [[nodiscard]] virtual Result check_support() const;

    // Collective, after the base style's init_style(). Selects the kernels or the fallback.
    // An error of `check_model` is a fallback reason. Without a Coulomb term, both values are 0.
    void init(double coulomb_cutoff, double g_ewald, const std::function<Result()> &check_model);
    bool is_active() const { return kernels != nullptr; }

    // Collective. Selects the base style for the rest of this run.
    void fall_back(std::string reason);

    // A hybrid style calls init_one() only for the type pairs that are assigned to the sub-style.
    void register_type_pair(int i, int j, bool is_assigned);

    // Whether the current model includes this type pair.
    bool uses_type_pair(int i, int j) const {
        return type_map.contains(i) && type_map.contains(j) && is_assigned_type_pair(i, j);
    }
    bool is_assigned_type_pair(int i, int j) const;

    // Logs once per run whether the kernels or the base style run. `leader` ran the kernels, if
    // set.
    void log_status(const PairDriver *leader = nullptr);

    // Collective. Call it after ev_init().
    void compute(const StepWorkload &workload, const SharedJob *job = nullptr);

    // For SharedPass. The model includes the types of `type_map`, and its revision counts changes.
    const rbe_pair_model &get_core_model();
    int64_t get_model_revision() const { return model_revision; }
    const rbe_pair_options &get_options() const { return options; }
    bool is_computed() const { return style->compute_flag; }
    virtual bool has_own_charges() const { return false; }
    // 2 with the Ewald term, 1 with another Coulomb term, and otherwise 0.
    int get_coulomb_priority();
    bool can_compute_coulomb_term_of(PairDriver &other) const;

    virtual bool is_on_device() const = 0;
    virtual double get_bytes() const;

    PairCutoffState cutoff_state;
    TypeMap type_map;
    bool allows_coincident_atoms = false;
    bool is_requested = true; // false once `pair_style` is repeated without the suffix

protected:
    // Sets the threads or the back end.
    virtual void choose_kernels(rbe_pair_options &options) = 0;
    // Adds the results to the atoms and to the style. After `is_renumbered` the topology is stale.
    virtual void evaluate(const rbe_pair_step &step, bool is_renumbered) = 0;
    virtual void fill_forces_with_nan() = 0;

    rbe_pair_totals compute_pairs(const rbe_pair_atoms &atoms, const rbe_pair_step &step);
    void add_totals(const rbe_pair_totals &totals) const;
    // Whether the current evaluation includes a term for types i <= j that is infinite at r = 0.
    bool is_singular_type_pair(int i, int j) const;
    // Whether the style is a sub-style of hybrid/scaled.
    bool is_scaled() const;

    LAMMPS_NS::Pair *style; // during a shared job, the one that gets the tallies
    std::unique_ptr<rbe_pair, void (*)(rbe_pair *)> kernels{nullptr, rbe_pair_destroy};
    Topology topology;
    std::optional<Tip4p> tip4p;
    std::shared_ptr<const PairModel> model;
    bool is_first_call = true;

private:
    std::string format_error(rbe_status status) const;
    void check_status(rbe_status status);
    rbe_status update_coulomb_cutoff();
    void apply_model(const rbe_pair_model &applied);
    bool needs_exact_step();
    void log_unreplaced_styles() const;

    ModelReader read_model;
    std::string base_name;

    double script_cutoff = 0, script_g_ewald = 0;
    rbe_pair_options options{};
    rbe_error core_error{};
    std::vector<bool> assigned_type_pairs;
    StyleStatus style_status{lmp, Section::pair, "pair style", base_name};
    std::string fallback_reason;
    Result model_check_result; // of the last init()
    LAMMPS_NS::bigint last_build_count = 0;
    LAMMPS_NS::bigint last_energy_step = 0, energy_interval = 0;
    bool only_fep_compares_energies = false;
    rbe_pair_model core_model{};
    std::vector<rbe_type_pair> type_pairs; // storage for core_model.pairs
    int64_t model_revision = 1, read_revision = 0;
    std::pair<int64_t, int64_t> applied_revisions; // in the kernels: the own, and the shared job's
    std::vector<const PairDriver *> evaluated_parts{this};
    bool compares_energies = false, is_reported = false;
};

} // namespace rbe
