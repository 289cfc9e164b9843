#include "kspace/plan.h"

#include "kspace/errors.h"
#include "model/splitting_choice.h"
#include "model/vacuum.h"

#include <math.h>

/* Maximum box strain under one plan. The k cutoff is enlarged by the same fraction to
 * compensate. */
static constexpr double STRAIN_LIMIT = 0.02;

double rbe_estimate_plan_aliasing(const rbe_solver *solver, double growth) {
    return rbe_estimate_aliasing_error(&solver->problem, &solver->sum.spectrum, solver->sum.aliases,
                                       growth);
}

double rbe_get_aliasing_limit(const rbe_solver *solver) {
    return solver->refinements.aliasing_factor * rbe_compute_aliasing_tolerance(&solver->problem);
}

rbe_status rbe_plan_grid(rbe_solver *solver) {
    solver->cache.is_valid = false;
    rbe_make_grid(&solver->sum, &solver->problem, &solver->box, rbe_get_aliasing_limit(solver));
    if (rbe_is_distributed(&solver->plane) &&
        !(rbe_choose_exact_method(solver).grid && rbe_choose_dynamics_method(solver, true).grid))
        return rbe_build_replicated_plan(solver, &solver->box);
    solver->initial_aliasing = rbe_estimate_plan_aliasing(solver, RBE_SPECTRUM_HEADROOM);
    solver->reference.has_grid = false;
    solver->reference.calls_until_check = 0;
    solver->checked_error = 0;
    solver->planned = rbe_has_grid(&solver->sum) || solver->settings.evaluator != RBE_GRID;
    if (solver->planned) return RBE_OK;
    return rbe_report_error(
        solver->settings.error, RBE_GRID_TOO_COARSE,
        "the grid evaluator cannot reach accuracy = %g: use evaluator auto or direct",
        solver->problem.accuracy);
}

rbe_status rbe_reserve_batch(rbe_solver *solver, int entry_count) {
    const bool reserved = rbe_reserve_sampler(&solver->sampler) &&
                          rbe_reserve_message(&solver->sum.message, &solver->plane, entry_count);
    const rbe_status status = rbe_check_allocation(&solver->settings.ranks, reserved);
    if (status == RBE_OK) return RBE_OK;
    solver->planned = false;
    return rbe_report_error(solver->settings.error, status,
                            "out of memory for a batch of %d entries", entry_count);
}

static rbe_process_plane choose_process_plane(const rbe_solver *solver) {
    if (!solver->settings.ranks.bricks.reduce || solver->settings.sharing == RBE_SHARE_NEVER ||
        solver->refinements.needs_replication)
        return solver->single_rank_plane;
    const rbe_kvectors *kvectors = &solver->sum.kvectors;
    const rbe_process_plane plane =
        rbe_make_process_plane(&solver->settings.ranks, &solver->device, &solver->box, true);
    const rbe_parallel_costs costs = rbe_estimate_parallel_costs(
        solver->problem.costs, &plane, kvectors->kmax, rbe_is_prolate(&solver->problem.splitting));
    const bool should_distribute = solver->settings.sharing == RBE_SHARE_ALWAYS ||
                                   !rbe_is_within_kvector_limit(kvectors, 1) ||
                                   costs.distributed < costs.replicated;
    return should_distribute && rbe_is_distributed(&plane) ? plane : solver->single_rank_plane;
}

static rbe_status start_sampling(rbe_solver *solver, const rbe_ewald *ewald) {
    const rbe_kvectors *kvectors = &solver->sum.kvectors;
    rbe_status status = rbe_check_allocation(
        &solver->settings.ranks, rbe_init_noise(&solver->noise, kvectors, &solver->device));
    if (status == RBE_OK)
        status = rbe_start_sampler(&solver->sampler, kvectors, &solver->plane, *ewald);
    if (status != RBE_OK) return rbe_report_kvector_memory(solver, kvectors, "the sampler");
    return rbe_reserve_batch(solver, solver->sampler.capacity);
}

rbe_status rbe_build_plan(rbe_solver *solver, const rbe_box *box) {
    rbe_problem *problem = &solver->problem;
    solver->planned = solver->reference.has_kvectors = solver->cache.is_valid = false;
    solver->box = *box;
    solver->sampler.epoch.length = 0;
    solver->variance = 0;
    problem->charges.volume = box->volume / solver->vacuum.stretch;
    const double k_cutoff =
        fmax(rbe_choose_k_cutoff(problem) * (1 + STRAIN_LIMIT), solver->refinements.min_k_cutoff);
    const rbe_ewald ewald = rbe_make_ewald(solver, box);
    if (!rbe_set_kmax(&solver->sum.kvectors, box, k_cutoff))
        return rbe_report_too_many_kvectors(solver, k_cutoff);
    solver->plane = choose_process_plane(solver);
    rbe_status status = rbe_make_kvector_list(&solver->sum, &solver->plane, &ewald);
    if (status == RBE_TOO_MANY_MODES) return rbe_report_too_many_kvectors(solver, k_cutoff);
    if (status != RBE_OK)
        return rbe_report_kvector_memory(solver, &solver->sum.kvectors, "the k-vector list");
    status = start_sampling(solver, &ewald);
    return status == RBE_OK ? rbe_plan_grid(solver) : status;
}

rbe_status rbe_build_replicated_plan(rbe_solver *solver, const rbe_box *box) {
    solver->refinements.needs_replication = true;
    return rbe_build_plan(solver, box);
}

/* Like rbe_build_plan, but first recomputes the height of a slab's padded box. */
static rbe_status plan_with_vacuum(rbe_solver *solver, rbe_box *box) {
    rbe_vacuum *vacuum = &solver->vacuum;
    if (rbe_is_corrected_slab(solver->settings.boundary)) {
        /* Keep the first plan's automatic slab factor, since the caller reads it only once. */
        const double nominal_stretch = vacuum->nominal_stretch;
        rbe_stretch_box(box, 1 / vacuum->stretch);
        *vacuum = rbe_choose_vacuum(&solver->problem, box, solver->refinements.overhang);
        if (nominal_stretch > 0) vacuum->nominal_stretch = nominal_stretch;
        rbe_stretch_box(box, vacuum->stretch);
    }
    return rbe_build_plan(solver, box);
}

/* The limit keeps escaping atoms from growing the k-vector list without bound. */
rbe_status rbe_extend_slab(rbe_solver *solver, rbe_box *box) {
    const double height = fabs(box->vectors[2][2]) / solver->vacuum.stretch;
    const double limit =
        fmax(height * solver->vacuum.nominal_stretch, 16 / solver->problem.splitting.g);
    if (solver->refinements.overhang >= limit) return RBE_OUTSIDE_SLAB;
    solver->refinements.overhang *= 2;
    return plan_with_vacuum(solver, box);
}

rbe_status rbe_update_box(rbe_solver *solver, const rbe_cell *cell, rbe_box *box) {
    rbe_status status = rbe_init_box(cell, solver->settings.boundary, solver->vacuum.stretch, box,
                                     solver->settings.error);
    if (status != RBE_OK) return status;
    if (solver->box.swapped) rbe_swap_box_vectors(box);
    if (solver->planned && rbe_compute_max_strain(&solver->box, box) <= STRAIN_LIMIT) return RBE_OK;
    status = plan_with_vacuum(solver, box);
    rbe_record_stage_time(&solver->timers, RBE_STAGE_PLAN);
    return status;
}

/* Uses the error measured by the last check. The models' safety margins overestimate it in a
 * liquid, but 80% of their estimate remains a lower bound, because a perfect lattice shows no error
 * until its atoms move. */
double rbe_estimate_kspace_error(const rbe_solver *solver, rbe_method method) {
    const rbe_problem *problem = &solver->problem;
    const double checked_error = solver->checked_error;
    const double modelled_error =
        hypot(hypot(rbe_estimate_truncation_error(problem, solver->sum.kvectors.k_cutoff /
                                                               (1 + STRAIN_LIMIT)),
                    method.grid ? rbe_estimate_plan_aliasing(solver, 1) : 0),
              rbe_estimate_rounding_error(&solver->sum, problem, &solver->box, method));
    return checked_error > 0 ? fmax(checked_error, 0.8 * modelled_error) : modelled_error;
}

static rbe_method choose_method(const rbe_solver *solver, bool is_full_batch, bool allows_single) {
    /* An evaluator chosen for a small fixed batch could take minutes on the full batch. */
    const bool for_sampled_steps =
        is_full_batch && solver->sampler.requested_size > 0 && !solver->sampler.selects_all;
    /* Each rank has only its partition of a rotating batch, and the direct evaluator needs the
     * whole batch. */
    const bool needs_grid =
        rbe_is_distributed(&solver->plane) && !is_full_batch && !rbe_needs_lists(&solver->sampler);
    const rbe_evaluator_kind kind = needs_grid          ? RBE_GRID
                                    : for_sampled_steps ? RBE_CHEAPER
                                                        : solver->settings.evaluator;
    const double entry_count = is_full_batch ? (double)solver->sum.kvectors.symmetry_group_count
                                             : solver->sampler.mean_entry_count;
    return rbe_choose_method(
        &solver->sum, &solver->problem, &solver->box, kind, entry_count,
        allows_single ? RBE_ROUNDING_ERROR_FRACTION * solver->problem.force_tolerance : 0);
}

rbe_method rbe_choose_exact_method(const rbe_solver *solver) {
    return choose_method(solver, true, false);
}

rbe_method rbe_choose_dynamics_method(const rbe_solver *solver, bool is_full_batch) {
    return choose_method(solver, is_full_batch, !solver->refinements.needs_double);
}
