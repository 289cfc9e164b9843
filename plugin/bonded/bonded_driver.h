// Decides for each step of an /rbe bonded style whether its kernels run, and in which precision.
// The base style computes what they omit: irregular terms, and steps with per-atom tallies.
#pragma once

#include "bonded/kernel_checks.h"
#include "host/run_record.h"
#include "host/step_workload.h"

#include <optional>

namespace rbe {

class BondedDriver : protected LAMMPS_NS::Pointers {
public:
    BondedDriver(LAMMPS_NS::LAMMPS *lmp, const rbe_bonded_style &info, BaseTerms &base)
        : Pointers(lmp), info(info), base(base), evaluator(lmp, info),
          status(lmp, Section::bonded, base.get_category() + std::string(" style"), info.name) {}

    // The next compute() reads the coefficients again.
    void invalidate_coefficients() { has_stale_coefficients = true; }

    void request_summary() const { status.request_summary(); }

    // Collective.
    virtual void compute(int eflag, int vflag);

    size_t get_bytes() const { return evaluator.get_bytes(); }

protected:
    // Adds to the style's and the pair style's tallies.
    void add_totals(const rbe_bonded_totals &totals, int eflag, int vflag);

    const rbe_bonded_style &info;
    BaseTerms &base;
    TermEvaluator evaluator;

private:
    virtual void upload_model(bool /*has_changed*/, rbe_purpose /*kind*/) {}
    virtual std::expected<bool, std::string> verify_model();
    virtual RoundingError measure_precision();
    virtual void run_kernels(int eflag, int vflag, bool needs_totals, bool uses_single_precision);
    virtual std::string get_kernel_name() const;

    void update_model(rbe_purpose kind);
    bool update_precision(rbe_purpose kind);
    bool has_tally_computes() const;
    void log_status(bool allows_single);

    StyleStatus status;
    bool has_stale_coefficients = true;
    bool is_verified = false; // which requires a term to compare
    bool compares_energies = true;
    int steps_until_check = 0;
    std::optional<RoundingError> rounding;
    std::string fallback_reason, logged_status;
    std::vector<int *> irregular_rows;
};

} // namespace rbe
