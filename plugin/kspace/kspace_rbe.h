// kspace_style rbe: passes LAMMPS's box, atoms and communicator to the C core.
#pragma once

#include "host/parallel.h"
#include "host/private_cutoff.h"
#include "host/result.h"
#include "host/run_record.h"
#include "host/script_analysis.h"
#include "host/step_workload.h"
#include "host/tip4p.h"
#include "kspace/arguments.h"
#include "kspace/real_space_monitor.h"
#include "kspace/report.h"
#include "kspace/setup_cache.h"
#include "kspace/splitting_rules.h"
#include "rbe_pair.h"

#include "kspace.h"

#include <functional>
#include <memory>
#include <optional>

namespace rbe {

struct Variant {
    ChargeModel charge_model = ChargeModel::points;
    bool openmp = false;
};

struct CutoffRange {
    double current_cutoff, min_cutoff, max_cutoff;
};

// A solver of LAMMPS's own that rbe/check compares with.
struct ComparisonStyle {
    std::unique_ptr<LAMMPS_NS::KSpace> style;
    std::string name;
};

// The per-atom arrays that sync_host() must make current on the host.
enum class HostData { charges, all };

class KSpaceRBE : public LAMMPS_NS::KSpace {
public:
    KSpaceRBE(LAMMPS_NS::LAMMPS *lmp, Variant variant);

    void settings(int narg, char **arg) override;
    void init() override;
    void setup() override {} // Each call gets the current box.
    void compute(int eflag, int vflag) override;
    void compute_group_group(int first_group, int second_group, int is_intersection_only) override;
    double memory_usage() override;

    // For rbe/tune. While the input script allows a private cutoff, this is called after each
    // dynamics step with the pair and kspace time in seconds.
    std::function<void(double)> post_step_callback;
    CutoffRange get_cutoff_range() const;
    // The private cutoff if it exceeds the script's Coulomb cutoff, and otherwise 0.
    double get_extended_cutoff() const {
        return private_cutoff && private_cutoff->cutoff > options.cutoff ? private_cutoff->cutoff
                                                                         : 0;
    }
    // Collective, between two steps. Returns false, and changes nothing, if `cutoff` cannot be
    // used.
    bool change_cutoff(double cutoff);

    // Empty before the first init().
    std::optional<rbe_info> get_info() const;
    // This rank's times since the last call, or since the run's setup. get_info() must not be
    // empty.
    StageSeconds take_stage_seconds();

    // Whether the virial has slab or net-charge terms, which pppm and ewald omit.
    bool has_boundary_virial() const;

    // The base style for the same model, with `accuracy_ratio` times smaller errors. get_info()
    // must not be empty.
    ComparisonStyle make_comparison_style(double accuracy_ratio) const;

    // Frees the solver and the private cutoff, until the next init().
    void stop_solver();

protected:
    // Defined in base_solver.cpp.
    std::string get_base_style_name() const;
    std::unique_ptr<LAMMPS_NS::KSpace> make_base_style() const;
    void copy_settings_to(LAMMPS_NS::KSpace &base) const;
    static void call_parser(LAMMPS_NS::KSpace &style,
                            void (LAMMPS_NS::KSpace::*parse)(int, char **),
                            std::vector<std::string> tokens);
    std::string format_mesh() const;
    std::string format_kmax() const;

    // Implements init(). An error has the form of check_support()'s, and is the same on all ranks.
    [[nodiscard]] Result start_solver();

    // Hooks for the derived styles.
    virtual void choose_kernels(rbe_options &resolved_options);
    virtual void sync_host(HostData /*data*/) {}
    virtual void find_water_molecules() {
        if (tip4p) tip4p->find_water_molecules();
    }
    virtual rbe_atoms begin_step(int eflag, int vflag);
    virtual void end_step() {}
    virtual rbe_atoms make_group_atoms(const std::vector<double> &charges, int group_index);
    virtual void measure_motion(rbe_motion &motion);

    // The g_ewald that the base style would choose; empty if the script names rbe.
    virtual std::optional<double> find_base_g_ewald() { return std::nullopt; }
    // The base style while a suffix style falls back to it, and otherwise null.
    virtual LAMMPS_NS::KSpace *get_fallback_style() const { return nullptr; }

    rbe_solver *get_solver() const;
    rbe_cell get_box() const;
    rbe_atoms get_host_atoms() const;
    // Collective. Raises a LAMMPS error unless `status` is RBE_OK.
    void check_status(rbe_status status) const;

    std::string base_name; // of the style that this one replaces
    StyleStatus style_status;
    Command command;
    ScriptAnalysis script;
    std::optional<double> base_g_ewald; // set if a result may depend on it

private:
    bool has_net_charge() const;
    void resolve_options();
    rbe_status start_or_reuse_solver();
    rbe_status create_solver(double cutoff);
    bool has_overflowing_trial_charges();

    // Defined in kspace_rbe_splitting.cpp.
    std::string apply_splitting_rule();
    bool is_g_ewald_adjustable() const;
    bool is_splitting_free() const;
    rbe_status choose_cutoff(double max_cutoff, rbe_cutoff_choice &result);
    rbe_status choose_initial_cutoff();
    std::string find_tuning_obstacle() const;
    bool follow_volume_change();
    void init_private_cutoff();
    bool replan_for_cutoff(double cutoff);
    void prepare_pair_compute();
    void check_real_space();

    void detect_repeated_step();
    rbe_step make_next_step(const StepWorkload &workload);
    void count_constraints();
    void log_plan();
    std::string get_all_kvectors_reason() const;
    std::string describe_ignored_settings() const;

    Variant variant;
    rbe_options options = rbe_default_options();
    MpiRanks ranks;
    rbe_error core_error{}; // written by the solver through options.error
    std::unique_ptr<rbe_solver, void (*)(rbe_solver *)> solver{nullptr, rbe_destroy};
    std::shared_ptr<PrivateCutoff> private_cutoff; // null unless g_ewald may change during the run
    SplittingRule rule;
    rbe_cutoff_choice choice{}; // at the setup, or the tuned cutoff
    rbe_cutoff_request cutoff_request{};
    double choice_volume = 0; // of the box, when the cutoff was last chosen
    RealSpaceMonitor monitor;
    SetupCache setup_cache;
    bool is_real_space_checked = false; // in this force evaluation
    double logged_g_ewald = 0, warned_real_error = 0;
    bool is_reused = false; // the solver is from the previous run
    std::optional<Tip4p> tip4p;
    StageSeconds reported_seconds{};
    double constrained_dof = 0; // degrees of freedom that fixes remove
    LAMMPS_NS::bigint last_timestep = -1;
    int substep = 0;           // index of the call within a time step, for inner r-RESPA levels
    bool is_first_call = true; // of this solver
    bool is_plan_logged = false, has_warned_of_heating = false;
};

} // namespace rbe
