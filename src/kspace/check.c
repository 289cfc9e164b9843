#include "kspace/check.h"

#include "kspace/check_loops.h"
#include "kspace/errors.h"
#include "kspace/plan.h"

/* The reference k-vector list extends until exp(-k^2 / 4 g^2) has decayed by another factor of
 * exp(EXTRA_DECAY). The prolate filter is zero beyond the plan's list. */
static constexpr double EXTRA_DECAY = 3.0;

/* The reference's aliasing tolerance, as a fraction of the plan's. */
static constexpr double REFERENCE_ALIASING = 0.25;

/* Below this accuracy, a double-precision reference is no more accurate than the plan. */
static constexpr double MIN_CHECKED_ACCURACY = 1e-12;

enum { SHELL_COUNT = RBE_OMITTED_SHELL_COUNT, MAX_FAILURE_COUNT = 8 };

/* Builds the reference's k-vector list and grid if they are missing. Leaves has_kvectors false if
 * the list would exceed the k-vector limit. */
static rbe_status prepare_reference(rbe_solver *solver, const rbe_box *box) {
    rbe_reference *reference = &solver->reference;
    rbe_summation *plan = &solver->sum, *reference_sum = &reference->sum;
    if (!reference->has_kvectors) {
        const rbe_ewald planned = rbe_make_ewald(solver, &solver->box);
        const double extension =
            rbe_is_prolate(&planned.splitting) ? 0 : 2 * planned.splitting.g * sqrt(EXTRA_DECAY);
        const double k_cutoff = hypot(plan->kvectors.k_cutoff, extension);
        if (!rbe_set_kmax(&reference_sum->kvectors, &planned.box, k_cutoff)) return RBE_OK;
        const rbe_status status = rbe_make_kvector_list(reference_sum, &solver->plane, &planned);
        if (status == RBE_TOO_MANY_MODES) return RBE_OK;
        if (status != RBE_OK)
            return rbe_report_kvector_memory(solver, &reference_sum->kvectors,
                                             "the accuracy check");
        reference->has_kvectors = true;
    }
    if (reference->has_grid) return RBE_OK;
    const rbe_field field = rbe_make_tabulated_field(plan, rbe_make_ewald(solver, box));
    rbe_measure_spectrum(&reference_sum->spectrum, &solver->plane, &field,
                         rbe_get_full_batch(&plan->kvectors), rbe_get_message_sums(&plan->message));
    rbe_make_grid(reference_sum, &solver->problem, &solver->box,
                  REFERENCE_ALIASING * solver->refinements.aliasing_factor *
                      rbe_compute_aliasing_tolerance(&solver->problem));
    reference->has_grid = true;
    return RBE_OK;
}

/* Adds `sign` times the forces from a summation's last pass. */
static void add_forces(const rbe_solver *solver, rbe_summation *sum, const rbe_pass *pass,
                       double sign, const rbe_atoms *outputs) {
    const rbe_ewald ewald =
        rbe_tabulate_ewald(sum, rbe_scale_ewald(rbe_make_ewald(solver, &pass->box), sign));
    const rbe_field field = rbe_make_force_field(&ewald, sum->message.header.moments, false);
    rbe_apply_field(sum, pass, &field, outputs);
}

/* Computes the rms `difference` over all ranks between the plan's forces and the reference
 * forces. */
static rbe_status compare_forces(rbe_solver *solver, const rbe_pass *pass,
                                 const rbe_pass *reference_pass, double *difference) {
    rbe_dual_buffer *differences = &solver->reference.differences;
    const int count = pass->sites.count;
    const bool allocated =
        rbe_reserve_device_buffer(differences, &solver->device, (size_t)count * sizeof(double[3]));
    const rbe_atoms outputs = {.count = count,
                               .forces = allocated ? rbe_get_device_pointer(differences) : nullptr};
    add_forces(solver, &solver->sum, pass, 1, &outputs);
    add_forces(solver, &solver->reference.sum, reference_pass, -1, &outputs);
    const rbe_sum_squares_job job = {outputs.forces};
    rbe_sum_squares_totals local = {0};
    RBE_RUN_LOOP(&solver->device, sum_squares, &job, allocated ? count : 0, &local);
    enum { SQUARES, ATOM_COUNT, OUT_OF_MEMORY_RANKS, VALUE_COUNT };
    double totals[VALUE_COUNT] = {
        [SQUARES] = local.squares, [ATOM_COUNT] = count, [OUT_OF_MEMORY_RANKS] = !allocated};
    rbe_sum_over_ranks(&solver->settings.ranks, totals, VALUE_COUNT);
    *difference = sqrt(totals[SQUARES] / fmax(totals[ATOM_COUNT], 1));
    if (totals[OUT_OF_MEMORY_RANKS] == 0) return RBE_OK;
    return rbe_report_error(solver->settings.error, RBE_NO_MEMORY,
                            "out of memory for the accuracy check's forces on %.0f atoms",
                            totals[ATOM_COUNT]);
}

static rbe_omitted_power_totals measure_omitted_power(rbe_solver *solver, const rbe_box *box) {
    rbe_summation *reference_sum = &solver->reference.sum;
    const rbe_field field = rbe_make_tabulated_field(reference_sum, rbe_make_ewald(solver, box));
    const rbe_omitted_power_job job = {
        rbe_adapt_field_to_device(&solver->device, field), reference_sum->kvectors.on_device,
        rbe_get_message_sums(&reference_sum->message), pow(solver->sum.kvectors.k_cutoff, 2),
        pow(reference_sum->kvectors.k_cutoff, 2)};
    rbe_omitted_power_totals totals = {{0}, {0}};
    RBE_RUN_LOOP(&solver->device, omitted_power, &job, job.kvector_list.count, &totals);
    rbe_reduce_totals(&solver->plane, &totals, sizeof totals);
    return totals;
}

/* Returns the minimum k cutoff that keeps the squared force and the pressure of the `omitted`
 * k-vectors within `fraction` of their tolerances, or 0 if the current cutoff does. */
static double find_sufficient_k_cutoff(const rbe_solver *solver,
                                       const rbe_omitted_power_totals *omitted, double fraction) {
    const rbe_problem *problem = &solver->problem;
    const double force_tolerance = RBE_TRUNCATION_ERROR_FRACTION * problem->force_tolerance;
    const double pressure_tolerance = RBE_TRUNCATION_PRESSURE_FRACTION * problem->force_tolerance *
                                      problem->splitting.g * problem->splitting.g;
    const rbe_charge_stats *charges = &problem->charges;
    double omitted_force_squared = 0, omitted_pressure = 0;
    int retained_shell_count = SHELL_COUNT;
    for (; retained_shell_count > 0; retained_shell_count--) {
        omitted_force_squared += 2 * omitted->field[retained_shell_count - 1] *
                                 charges->clustering * charges->q2 / charges->atom_count;
        omitted_pressure += omitted->virial[retained_shell_count - 1] / (3 * charges->volume);
        if (omitted_force_squared > fraction * force_tolerance * force_tolerance ||
            omitted_pressure > fraction * pressure_tolerance)
            break;
    }
    const double plan_cutoff = solver->sum.kvectors.k_cutoff,
                 reference_cutoff = solver->reference.sum.kvectors.k_cutoff;
    return retained_shell_count
               ? sqrt(plan_cutoff * plan_cutoff +
                      (reference_cutoff * reference_cutoff - plan_cutoff * plan_cutoff) *
                          retained_shell_count / SHELL_COUNT)
               : 0;
}

/* The force error is `error_ratio` times the tolerance, and the omitted k-vectors do not explain
 * it. The most likely cause is addressed first: aliasing for the grid evaluator, otherwise
 * rounding. */
static rbe_status refine_plan(rbe_solver *solver, const rbe_box *box, rbe_method method,
                              double error_ratio, int failure_count) {
    rbe_refinements *refinements = &solver->refinements;
    const bool is_severe = !(error_ratio < 8);
    if (method.single && (!method.grid || is_severe || failure_count >= 3)) {
        refinements->needs_double = true;
        return RBE_OK;
    }
    if (method.grid) {
        const double current_factor =
            solver->initial_aliasing / rbe_compute_aliasing_tolerance(&solver->problem);
        refinements->aliasing_factor = fmin(refinements->aliasing_factor, current_factor) *
                                       (is_severe ? 0.1 : 0.75 / error_ratio);
    }
    if (method.grid && failure_count % 3 != 2) return rbe_plan_grid(solver);
    refinements->min_k_cutoff =
        (solver->sum.kvectors.k_cutoff + solver->reference.sum.kvectors.k_cutoff) / 2;
    return rbe_build_plan(solver, box);
}

/* The prolate function has no truncation error, so a `difference` beyond the aliasing model shows
 * that the aliases of a crystal add coherently. Their sum then varies as the lattice drifts across
 * the grid. */
static double get_drift_margin(const rbe_solver *solver, rbe_method method, double difference) {
    return rbe_is_prolate(&solver->problem.splitting) && method.grid &&
                   difference > rbe_estimate_plan_aliasing(solver, 1)
               ? 2
               : 1;
}

static rbe_status run_check(rbe_solver *solver, const rbe_pass *pass, int failure_count,
                            bool *changed) {
    const rbe_box *box = &pass->box;
    const rbe_problem *problem = &solver->problem;
    rbe_summation *reference_sum = &solver->reference.sum;
    rbe_status status = prepare_reference(solver, box);
    if (status != RBE_OK || !solver->reference.has_kvectors) return status;

    /* Skip the check if no grid is fine enough: a direct reference sum could take hours. */
    if (pass->method.grid && !rbe_has_grid(reference_sum)) return RBE_OK;
    rbe_pass reference_pass = {
        *box, rbe_get_full_batch(&reference_sum->kvectors), &solver->plane,
        rbe_choose_method(reference_sum, problem, &solver->box, RBE_CHEAPER,
                          (double)reference_sum->kvectors.symmetry_group_count, 0),
        .rebuilds_remap_plan = true};
    *changed = !reference_pass.method.grid && rbe_is_distributed(&solver->plane);
    if (*changed) return rbe_build_replicated_plan(solver, box);
    rbe_atoms sites = pass->sites;
    sites.waters.count = 0;
    status =
        rbe_sum_structure_factors(solver, reference_sum, &sites, &(rbe_motion){0}, &reference_pass);
    if (status != RBE_OK) return status;

    const rbe_omitted_power_totals omitted = measure_omitted_power(solver, box);
    if (failure_count < MAX_FAILURE_COUNT && find_sufficient_k_cutoff(solver, &omitted, 1) > 0) {
        solver->refinements.min_k_cutoff = find_sufficient_k_cutoff(solver, &omitted, 0.5);
        *changed = true;
        return rbe_build_plan(solver, box);
    }

    double difference = 0;
    status = compare_forces(solver, pass, &reference_pass, &difference);
    if (status != RBE_OK) return status;
    /* Add a margin, since the atoms move relative to the grid before the next check. */
    solver->checked_error = difference * sqrt(1.1 * rbe_estimate_fluctuation_factor(problem));
    const double error_ratio = get_drift_margin(solver, pass->method, difference) *
                               solver->checked_error / rbe_compute_kspace_tolerance(problem);
    *changed = !(error_ratio <= 1) && failure_count < MAX_FAILURE_COUNT;
    return *changed ? refine_plan(solver, box, pass->method, error_ratio, failure_count) : RBE_OK;
}

rbe_status rbe_check_plan(rbe_solver *solver, const rbe_pass *pass, int failure_count,
                          bool *changed) {
    *changed = false;
    if (solver->problem.accuracy < MIN_CHECKED_ACCURACY) return RBE_OK;
    /* The whole check is timed as one stage. */
    solver->sum.layout.timers = nullptr;
    const rbe_status status = run_check(solver, pass, failure_count, changed);
    solver->sum.layout.timers = &solver->timers;
    rbe_record_stage_time(&solver->timers, RBE_STAGE_CHECK);
    if (!*changed) solver->reference.calls_until_check = RBE_MAX_EPOCH_LENGTH;
    return status;
}
