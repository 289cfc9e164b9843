#include "bonded/bonded_driver.h"

#include "host/number_format.h"
#include "host/pair_options.h"
#include "host/parallel.h"
#include "host/script_analysis.h"

extern "C" {
#include "base/isa.h"
}

#include "comm.h"
#include "force.h"
#include "kspace.h"
#include "pair.h"
#include "update.h"

#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr int steps_between_bonded_checks = 1000;
// Rounding errors may use this fraction of the kspace style's accuracy, or without a kspace style
// that fraction of the terms' rms force.
constexpr double max_accuracy_fraction = 0.1, max_force_fraction = 1e-5;

// Accesses a protected member of Pair. It is never instantiated as an object.
struct TallyComputeAccess : Pair {
    static int count_computes(const Pair &pair) {
        return pair.*&TallyComputeAccess::num_tally_compute;
    }
};

} // namespace

void BondedDriver::compute(int eflag, int vflag) {
    if (status.record->forces_base_styles) return base.compute_base(eflag, vflag);
    const StepWorkload step = get_step_workload(lmp, eflag, vflag);
    // Also without terms, which may form later, and in `run 0`, which `run pre no` may follow.
    if (step.kind == RBE_SETUP) compares_energies = !analyze_script(lmp).exact_sum_reason.empty();
    if (step.kind == RBE_DYNAMICS && --steps_until_check <= 0) {
        steps_until_check = steps_between_bonded_checks;
        rounding.reset();
        if (!is_verified && fallback_reason.empty()) invalidate_coefficients();
    }
    if (std::exchange(has_stale_coefficients, false)) update_model(step.kind);
    const bool is_active = is_verified && fallback_reason.empty();
    const bool allows_single = is_active && update_precision(step.kind);
    if (update->setupflag || !fallback_reason.empty()) log_status(allows_single);

    if (is_active || !fallback_reason.empty()) status.report(fallback_reason);
    if (!is_active || step.needs_per_atom_energy || step.needs_per_atom_virial ||
        has_tally_computes())
        return base.compute_base(eflag, vflag);
    const StyleStatus::Timer timer(status);
    run_kernels(eflag, vflag, step.needs_global_energy || step.needs_global_virial,
                allows_single && step.kind == RBE_DYNAMICS);
}

// Fix adapt may change the coefficients in every step, which does not repeat the checks.
void BondedDriver::update_model(rbe_purpose kind) {
    if (base.get_set_flags().size() < 2) return;
    if (kind == RBE_DYNAMICS && !fallback_reason.empty()) return;
    fallback_reason.clear();
    auto result = evaluator.read_coefficients(base);
    // Unset types have uninitialized values, so only some ranks may see a change.
    int has_changed = result && *result;
    if (kind != RBE_DYNAMICS) {
        MPI_Allreduce(MPI_IN_PLACE, &has_changed, 1, MPI_INT, MPI_MAX, world);
        if (has_changed) {
            is_verified = false;
            rounding.reset();
        }
    }
    if (result) upload_model(*result, kind);
    if (result && has_tally_computes())
        result = std::unexpected("a tally compute needs each 1-4 pair");
    if (result && !is_verified) {
        result = verify_model();
        is_verified = result.value_or(false);
        steps_until_check = steps_between_bonded_checks;
    }
    if (!result) fallback_reason = result.error();
}

// Returns whether dynamics steps may use single precision.
bool BondedDriver::update_precision(rbe_purpose kind) {
    if (kind == RBE_EXACT || update->nsteps == 0 || compares_energies) return false;
    if (!rounding) {
        rounding = measure_precision();
        steps_until_check = steps_between_bonded_checks;
    }
    if (!force->kspace) return rounding->error < max_force_fraction * rounding->force;
    const rbe_pair_options options = make_pair_options(*force);
    return rounding->error < max_accuracy_fraction * options.accuracy * options.force_unit;
}

bool BondedDriver::has_tally_computes() const {
    return evaluator.has_pairs_14() && TallyComputeAccess::count_computes(*force->pair) > 0;
}

std::expected<bool, std::string> BondedDriver::verify_model() {
    return compare_with_base(lmp, evaluator, base);
}

RoundingError BondedDriver::measure_precision() {
    return measure_rounding_error(lmp, evaluator, base.get_list());
}

// The base style runs even without irregular terms, since it resets the tallies.
void BondedDriver::run_kernels(int eflag, int vflag, bool needs_totals,
                               bool uses_single_precision) {
    const TermList list = base.get_list();
    rbe_bonded_job job = evaluator.make_job(list);
    job.needs_totals = needs_totals;
    job.uses_single_precision = uses_single_precision;
    const rbe_bonded_result result = evaluator.evaluate(job);
    irregular_rows.clear();
    for (const int term : std::span(result.irregular_terms, result.irregular_count))
        irregular_rows.push_back(list.rows[term]);
    base.compute_base_rows(irregular_rows, eflag, vflag);
    add_totals(result.totals, eflag, vflag);
}

void BondedDriver::add_totals(const rbe_bonded_totals &totals, int eflag, int vflag) {
    const StepWorkload step = get_step_workload(lmp, eflag, vflag);
    Pair *pair = evaluator.has_pairs_14() ? force->pair : nullptr;
    if (step.needs_global_energy) {
        base.get_energy() += totals.energy;
        if (pair) pair->eng_vdwl += totals.vdw_energy_14;
        if (pair) pair->eng_coul += totals.coulomb_energy_14;
    }
    for (int i = 0; i < 6 && step.needs_global_virial; i++) {
        base.get_virial()[i] += totals.virial[i];
        if (pair) pair->virial[i] += totals.virial_14[i];
    }
}

std::string BondedDriver::get_kernel_name() const {
    const int thread_count = get_suffix_thread_count(*lmp);
    return rbe_get_isa_name(RBE_ISA_BEST) + std::string(" kernels") +
           (thread_count > 1 ? " on " + std::to_string(thread_count) + " threads" : "");
}

// A style without terms, such as that of constrained bonds, logs nothing.
void BondedDriver::log_status(bool allows_single) {
    if (comm->me != 0 || (!is_verified && fallback_reason.empty())) return;
    const std::string description = fallback_reason.empty()
                                        ? "runs " + get_kernel_name() + ", with " +
                                              (allows_single ? "32" : "64") + "-bit arithmetic"
                                        : "runs the base style, because " + fallback_reason;
    if (std::exchange(logged_status, description) == description) return;
    std::string line =
        "RBE: " + std::string(base.get_category()) + " style " + info.name + " " + description;
    if (allows_single && rounding)
        line += " (rms force error " + format_number(rounding->error) + ")";
    utils::logmesg(lmp, line + "\n");
}

} // namespace rbe
