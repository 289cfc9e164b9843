/* Measures the real-space truncation error of the current configuration. */
#include "base/status.h"
#include "kspace/solver.h"
#include "model/neighbor_stats.h"

#include <math.h>

/* Fraction of the real-space tolerance above which g must be raised. The remainder covers the
 * error's growth until the next check. */
static constexpr double REPLANNING_FRACTION = 0.9;

rbe_status rbe_check_real_space(const rbe_solver *solver, const rbe_cell *cell,
                                const rbe_atoms *atoms, rbe_real_space_check *check) {
    const rbe_settings *settings = &solver->settings;
    const rbe_problem *problem = &solver->problem;
    rbe_clear_error(settings->error);
    rbe_box box;
    rbe_status status =
        rbe_init_box(cell, settings->boundary, RBE_PROBE_STRETCH, &box, settings->error);
    rbe_charge_stats charges;
    if (status == RBE_OK)
        status = rbe_measure_charges(&settings->ranks, &box, atoms, &charges, settings->error);
    if (status != RBE_OK) return status;

    rbe_probes probes;
    rbe_select_probes(&settings->ranks, &box, atoms, &charges, &probes);
    const double field_squared = rbe_measure_tail_field(&settings->ranks, &box, atoms, &probes,
                                                        &problem->splitting, problem->cutoff);
    check->error = problem->coulomb * sqrt(field_squared * charges.q2 / charges.atom_count);
    check->needs_higher_g =
        check->error > REPLANNING_FRACTION * RBE_REAL_ERROR_FRACTION * problem->force_tolerance;
    return RBE_OK;
}
