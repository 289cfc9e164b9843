/* One step: choose the batch, sum its structure factors, update the plan if replanning or the
 * accuracy check requires it, and apply the forces to the atoms. */
#include "kspace/check.h"
#include "kspace/errors.h"
#include "kspace/plan.h"
#include "kspace/replanning.h"

#include <math.h>
#include <stdlib.h>

typedef struct step_state {
    rbe_pass pass;
    bool has_caller_batch; /* from rbe_compute_modes */
    bool is_replanning;
    rbe_atoms charge_deltas; /* relative to the cached sums, if those are valid */
} step_state;

/* Adds each per-atom quantity whose output array is not null, and sets `totals`. */
static void apply_field(rbe_solver *solver, const rbe_pass *pass, const rbe_atoms *atoms,
                        double scale, bool cancel_net_force, rbe_totals *totals) {
    const rbe_ewald ewald = rbe_tabulate_ewald(
        &solver->sum, rbe_scale_ewald(rbe_make_ewald(solver, &pass->box), scale));
    const double *moments = solver->sum.message.header.moments;
    for (int quantity = RBE_FORCE; quantity < 6; quantity++) {
        const int output = quantity < 0 ? quantity - RBE_FORCE : RBE_OUTPUT_VIRIALS;
        if (solver->sum.message.header.requested[output] == 0) continue;
        const rbe_field field = quantity == RBE_FORCE
                                    ? rbe_make_force_field(&ewald, moments, cancel_net_force)
                                    : rbe_make_per_atom_field(&ewald, moments, quantity);
        rbe_apply_field(&solver->sum, pass, &field, &pass->sites);
        rbe_record_stage_time(&solver->timers, RBE_STAGE_GATHER);
    }
    rbe_distribute_site_outputs(&pass->sites, atoms, rbe_get_constant_energy(&ewald, moments));
    rbe_record_stage_time(&solver->timers, RBE_STAGE_GATHER);
    if (!totals) return;
    rbe_totals kvector_totals = pass->totals.kvector_totals;
    kvector_totals.energy *= scale;
    for (int i = 0; i < 6; i++) kvector_totals.virial[i] *= scale;
    *totals = rbe_add_corrections(&ewald, moments, kvector_totals);
}

/* With several ranks, a device error in the second half of a step is reported by the next step's
 * reduction. */
static rbe_status get_final_status(const rbe_solver *solver) {
    return !solver->settings.ranks.sum && rbe_get_device_error(&solver->device)
               ? rbe_report_device_error(solver)
               : RBE_OK;
}

/* An automatic batch includes all k-vectors in each replanning step, so that every peak of the
 * spectrum is measured. Returns whether the batch includes all k-vectors. */
static bool choose_batch(rbe_solver *solver, const rbe_step *step, step_state *state) {
    const bool dynamics = step->purpose == RBE_DYNAMICS;
    state->is_replanning = !dynamics || rbe_is_epoch_over(&solver->sampler, step->index);
    state->pass.rebuilds_remap_plan = state->is_replanning && step->purpose != RBE_EXACT;
    state->pass.plane = &solver->single_rank_plane;
    if (state->has_caller_batch) return false;
    rbe_sampler *sampler = &solver->sampler;
    const bool is_full_batch = !dynamics || sampler->selects_all ||
                               (state->is_replanning && sampler->requested_size == RBE_BATCH_AUTO);
    state->pass.batch = is_full_batch ? rbe_get_full_batch(&solver->sum.kvectors)
                                      : rbe_get_sampler_batch(sampler, step->index);
    if (is_full_batch || !rbe_needs_lists(sampler)) state->pass.plane = &solver->plane;
    state->pass.needs_variance =
        !is_full_batch && !state->is_replanning && solver->settings.noise_within_accuracy;
    rbe_record_stage_time(&solver->timers, RBE_STAGE_SAMPLE);
    return is_full_batch;
}

static rbe_status sum_batch(rbe_solver *solver, const rbe_atoms *atoms, const rbe_step *step,
                            step_state *state) {
    rbe_motion motion = {0};
    if (state->is_replanning && step->purpose != RBE_EXACT && step->measure_motion &&
        solver->sampler.requested_size != RBE_BATCH_ALL) {
        step->measure_motion(step->context, &motion);
        rbe_record_stage_time(&solver->timers, RBE_STAGE_PLAN);
    }
    const bool uses_cache = solver->cache.is_valid;
    state->pass.receivers = uses_cache ? atoms : nullptr;
    state->pass.cached_sums = uses_cache ? &solver->cache : nullptr;
    return rbe_sum_structure_factors(solver, &solver->sum,
                                     uses_cache ? &state->charge_deltas : atoms,
                                     state->is_replanning ? &motion : nullptr, &state->pass);
}

/* Sums the structure factors, and repeats whenever replanning or the accuracy check changes the
 * plan. */
static rbe_status sum_until_converged(rbe_solver *solver, const rbe_atoms *atoms,
                                      const rbe_step *step, bool exact, step_state *state) {
    rbe_status status = RBE_OK;
    int failure_count = 0;
    for (bool changed = true; status == RBE_OK && changed;) {
        const bool is_full_batch = choose_batch(solver, step, state);
        state->pass.method = exact ? rbe_choose_exact_method(solver)
                                   : rbe_choose_dynamics_method(solver, is_full_batch);
        status = sum_batch(solver, atoms, step, state);
        if (status == RBE_OK)
            status = rbe_update_plan(solver, &state->pass, state->is_replanning, &changed);
        if (status == RBE_OK && !changed && state->pass.needs_variance)
            rbe_check_batch_noise(solver, &state->pass, &changed);
        rbe_record_stage_time(&solver->timers, RBE_STAGE_PLAN);
        if (status != RBE_OK || changed || !state->is_replanning || !is_full_batch) continue;
        if (exact && solver->reference.calls_until_check-- > 0) break;
        status = rbe_check_plan(solver, &state->pass, failure_count++, &changed);
    }
    if (status == RBE_OUTSIDE_SLAB) rbe_report_outside_slab(solver, &state->pass.box, atoms);
    return status;
}

/* A setup step checks the plan with the method of the dynamics steps, and then sums in double
 * precision. */
static rbe_status sum_for_setup(rbe_solver *solver, const rbe_atoms *atoms, const rbe_step *step,
                                step_state *state) {
    const rbe_status status = sum_until_converged(solver, atoms, step, false, state);
    const rbe_method exact = rbe_choose_exact_method(solver);
    if (status != RBE_OK || (!state->pass.method.single && state->pass.method.grid == exact.grid))
        return status;
    if (state->pass.method.grid == exact.grid) {
        state->pass.method = exact;
        return sum_batch(solver, atoms, step, state);
    }
    solver->reference.calls_until_check = 0;
    return sum_until_converged(solver, atoms, step, true, state);
}

static rbe_status check_step(const rbe_step *step, rbe_error *error) {
    if ((unsigned)step->purpose > RBE_DYNAMICS)
        return rbe_check_range(error, RBE_BAD_STEP, "purpose", (int)step->purpose, 0, RBE_DYNAMICS);
    if (!isfinite(step->scale)) return rbe_report_non_finite(error, "scale", step->scale);
    if (!isfinite(step->timestep)) return rbe_report_non_finite(error, "timestep", step->timestep);
    return RBE_OK;
}

rbe_status rbe_compute(rbe_solver *solver, const rbe_cell *cell, const rbe_atoms *atoms,
                       const rbe_step *step, rbe_totals *totals) {
    rbe_clear_error(solver->settings.error);
    rbe_status status = check_step(step, solver->settings.error);
    if (status != RBE_OK) return status;
    rbe_resume_timers(&solver->timers);
    solver->last_was_exact = step->purpose == RBE_EXACT;
    if (step->purpose != RBE_DYNAMICS) {
        solver->last_dynamics_evaluator = nullptr;
    } else if (!solver->last_dynamics_evaluator &&
               rbe_choose_dynamics_method(solver, true).single) {
        /* Free the double-precision evaluators of the setup step. */
        rbe_destroy_evaluators(&solver->sum, false);
    }
    step_state state = {.pass.needs_energy = totals != nullptr};
    solver->cache.is_valid &= step->purpose == RBE_EXACT;
    state.charge_deltas =
        rbe_compute_charge_deltas(&solver->cache, &solver->settings.ranks, cell, atoms);
    status = rbe_update_box(solver, cell, &state.pass.box);
    if (status == RBE_OK)
        status = step->purpose == RBE_SETUP
                     ? sum_for_setup(solver, atoms, step, &state)
                     : sum_until_converged(solver, atoms, step, step->purpose == RBE_EXACT, &state);
    if (status != RBE_OK) return status;

    /* The grid evaluator's forces do not sum exactly to zero, and a thermostat would let the drift
     * grow. Each step subtracts the previous step's net force, which was reduced together with the
     * structure factors. */
    const rbe_evaluator *evaluator = rbe_get_evaluator(&solver->sum, state.pass.method);
    apply_field(solver, &state.pass, atoms, step->scale,
                solver->last_dynamics_evaluator == evaluator, totals);
    if (step->purpose == RBE_DYNAMICS) solver->last_dynamics_evaluator = evaluator;
    if (state.is_replanning && step->purpose != RBE_EXACT) {
        status = rbe_replan_batch(solver, &state.pass, step);
        rbe_record_stage_time(&solver->timers, RBE_STAGE_PLAN);
    }
    return status == RBE_OK ? get_final_status(solver) : status;
}

static rbe_status check_kvector(const rbe_mode *kvector, int index, const int kmax[3],
                                rbe_error *error) {
    const int *m = kvector->m;
    for (int axis = 0; axis < 3; axis++)
        if (m[axis] < -kmax[axis] || m[axis] > kmax[axis])
            return rbe_report_error(error, RBE_BAD_MODE,
                                    "kvectors[%d].m = (%d, %d, %d) exceeds kmax = (%d, %d, %d)",
                                    index, m[0], m[1], m[2], kmax[0], kmax[1], kmax[2]);
    if (!m[0] && !m[1] && !m[2])
        return rbe_report_error(error, RBE_BAD_MODE, "kvectors[%d].m = (0, 0, 0) must not be zero",
                                index);
    if (isfinite(kvector->weight)) return RBE_OK;
    return rbe_report_error(error, RBE_BAD_MODE, "kvectors[%d].weight = %g is not finite", index,
                            (double)kvector->weight);
}

static rbe_batch make_kvector_batch(const rbe_box *box, const rbe_mode *kvectors, int count,
                                    const rbe_dual_buffer *list) {
    rbe_entry *entries = list->on_host.data;
    for (int i = 0; i < count; i++) {
        const int *m = kvectors[i].m;
        entries[i] = rbe_make_kvector_entry(
            (int[]){m[0], m[rbe_map_box_axis(box, 1)], m[rbe_map_box_axis(box, 2)]});
        entries[i].weight = kvectors[i].weight;
    }
    qsort(entries, (size_t)count, sizeof *entries, rbe_compare_entries);
    rbe_copy_to_device(list, 0, (size_t)count * sizeof *entries);
    return (rbe_batch){rbe_get_device_pointer(list), count};
}

rbe_status rbe_compute_modes(rbe_solver *solver, const rbe_cell *cell, const rbe_atoms *atoms,
                             const rbe_mode *kvectors, int count, rbe_totals *totals) {
    step_state state = {.pass.needs_energy = totals != nullptr, .has_caller_batch = true};
    solver->last_dynamics_evaluator = nullptr;
    solver->cache.is_valid = false;
    rbe_resume_timers(&solver->timers);
    rbe_error *error = solver->settings.error;
    rbe_clear_error(error);
    rbe_status status = rbe_check_range(error, RBE_BAD_BATCH, "count", count, 1, RBE_BATCH_LIMIT);
    if (status == RBE_OK) status = rbe_update_box(solver, cell, &state.pass.box);
    if (status != RBE_OK) return status;
    const rbe_info plan = rbe_describe(solver);
    for (int i = 0; status == RBE_OK && i < count; i++)
        status = check_kvector(&kvectors[i], i, plan.reach, error);
    if (status != RBE_OK) return status;

    rbe_dual_buffer list = {0};
    status = rbe_check_allocation(
        &solver->settings.ranks,
        rbe_reserve_dual_buffer(&list, &solver->device, (size_t)count * sizeof(rbe_entry)));
    status = status == RBE_OK
                 ? rbe_reserve_batch(solver, count)
                 : rbe_report_error(error, status, "out of memory for count = %d k-vectors", count);
    if (status == RBE_OK) {
        state.pass.batch = make_kvector_batch(&solver->box, kvectors, count, &list);
        status =
            sum_until_converged(solver, atoms, &(rbe_step){.purpose = RBE_EXACT}, true, &state);
    }
    if (status == RBE_OK) apply_field(solver, &state.pass, atoms, 1, false, totals);
    rbe_release_dual_buffer(&list);
    return status == RBE_OK ? get_final_status(solver) : status;
}
