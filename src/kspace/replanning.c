#include "kspace/replanning.h"

#include "kspace/plan.h"

#include <math.h>

/* Maximum factor by which growing charges may raise the squared error under one plan. */
static constexpr double MAX_ERROR_GROWTH = 1.1;

static rbe_field make_field(rbe_solver *solver, const rbe_box *box) {
    return rbe_make_tabulated_field(&solver->sum, rbe_make_ewald(solver, box));
}

rbe_status rbe_check_slab_bounds(rbe_solver *solver, rbe_box *box, bool *changed) {
    *changed = solver->sum.message.header.out_of_slab_ranks != 0;
    return *changed ? rbe_extend_slab(solver, box) : RBE_OK;
}

static rbe_status check_charge_growth(rbe_solver *solver, const rbe_box *box, bool *changed) {
    const rbe_message_header *header = &solver->sum.message.header;
    rbe_charge_stats *charges = &solver->problem.charges;
    const double atom_count = fmax(header->atom_count, 1);
    const double q2 = header->moments[RBE_SUM_CHARGE_2], q4 = header->moments[RBE_SUM_CHARGE_4];
    *changed =
        q2 * q2 / atom_count > MAX_ERROR_GROWTH * charges->q2 * charges->q2 / charges->atom_count ||
        q4 / atom_count > MAX_ERROR_GROWTH * charges->q4 / charges->atom_count;
    if (!*changed) return RBE_OK;
    charges->atom_count = atom_count;
    charges->q2 = q2;
    charges->q4 = q4;
    return rbe_build_plan(solver, box);
}

/* The grid is refined as soon as it is too coarse. It is also rebuilt, possibly coarser, when a
 * full-batch spectrum gives much less aliasing than the one it was chosen for. */
static rbe_status update_grid(rbe_solver *solver, const rbe_pass *pass, bool *changed) {
    *changed = false;
    if (!rbe_has_grid(&solver->sum)) return RBE_OK;
    const rbe_field field = make_field(solver, &pass->box);
    rbe_measure_spectrum(&solver->sum.spectrum, pass->plane, &field, pass->batch,
                         rbe_get_message_sums(&solver->sum.message));
    const bool can_coarsen =
        solver->last_dynamics_evaluator &&
        pass->batch.entries == solver->sum.kvectors.on_device.entries &&
        rbe_estimate_plan_aliasing(solver, RBE_SPECTRUM_HEADROOM) < 0.75 * solver->initial_aliasing;
    *changed =
        can_coarsen || rbe_estimate_plan_aliasing(solver, 1) > rbe_get_aliasing_limit(solver);
    return *changed ? rbe_plan_grid(solver) : RBE_OK;
}

rbe_status rbe_update_plan(rbe_solver *solver, rbe_pass *pass, bool is_replanning, bool *changed) {
    rbe_status status = rbe_check_slab_bounds(solver, &pass->box, changed);
    if (status == RBE_OK && !*changed) status = check_charge_growth(solver, &pass->box, changed);
    if (status == RBE_OK && !*changed && is_replanning) status = update_grid(solver, pass, changed);
    return status;
}

/* The batch was sized for the spectrum of the last replanning step, which quickly becomes outdated
 * when a lattice starts to vibrate or the system is heated suddenly. */
void rbe_check_batch_noise(rbe_solver *solver, const rbe_pass *pass, bool *changed) {
    *changed = pass->totals.variance > solver->max_variance;
    if (!*changed) return;
    solver->sampler.epoch.length = 0;
    solver->noisy_step_count++;
}

rbe_status rbe_replan_batch(rbe_solver *solver, const rbe_pass *pass, const rbe_step *step) {
    if (solver->sampler.epoch.length > 0) solver->noisy_step_count = 0;
    if (solver->sampler.requested_size == RBE_BATCH_ALL) {
        rbe_start_epoch(&solver->sampler, step, false);
        return RBE_OK;
    }

    const rbe_summation *sum = &solver->sum;
    const rbe_field field = make_field(solver, &pass->box);
    rbe_noise *noise = &solver->noise;
    rbe_set_noise_motion(noise, &sum->message.header.motion, step->timestep,
                         solver->settings.time_unit);
    rbe_measure_noise(noise, &solver->plane, &solver->problem, &field, pass->batch,
                      rbe_get_message_sums(&sum->message));
    /* Only the default batch checks the noise of every step, so only it may postpone replanning. */
    rbe_start_epoch(&solver->sampler, step,
                    step->purpose == RBE_SETUP && solver->settings.noise_within_accuracy &&
                        noise->is_thermal);
    const rbe_method method = rbe_choose_dynamics_method(
        solver, solver->sampler.requested_size == RBE_BATCH_AUTO || solver->sampler.selects_all);
    noise->model.keeps_peaks = solver->settings.noise_within_accuracy;
    if (method.grid)
        rbe_add_grid_noise(noise, &sum->spectrum, sum->aliases, &sum->grid,
                           rbe_estimate_gather_rounding(&sum->gain, method.single),
                           solver->box.triclinic);
    const double scale_squared = step->scale * step->scale, rate = scale_squared * noise->peak_rate;
    const double budget = solver->settings.heating;
    rbe_noise_limits limits = {rate > 0 ? budget / rate : 0,
                               RBE_ENERGY_NOISE * budget / scale_squared, INFINITY};
    if (solver->settings.noise_within_accuracy)
        limits.peak_force =
            rbe_compute_max_variance(&solver->problem, rbe_estimate_kspace_error(solver, method));
    solver->max_variance = limits.peak_force;
    /* Each consecutive early end of an epoch lowers the variance limit, so that replanning
     * terminates. */
    limits.peak_force *= pow(0.7, solver->noisy_step_count);
    rbe_fit_sampler(&solver->sampler, noise, limits);
    solver->variance = scale_squared * solver->sampler.variance;
    const bool resized =
        solver->sampler.requested_size == RBE_BATCH_AUTO && rbe_needs_lists(&solver->sampler);
    return resized ? rbe_reserve_batch(solver, solver->sampler.capacity) : RBE_OK;
}
