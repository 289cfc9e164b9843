/* Creation, description and destruction of a solver. */
#include "kspace/errors.h"
#include "kspace/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In units of 1 / g. Roughly the distance that atoms move before LAMMPS detects that they have left
 * the box. */
static constexpr double INITIAL_OVERHANG = 0.3;

static bool open_device(rbe_device *device, const rbe_backend *backend) {
    if (!backend || !backend->device) return true;
    device->state = backend->device->open(backend->device->context);
    if (device->state) device->calls = backend->device;
    return device->state != nullptr;
}

static rbe_status init_solver(rbe_solver *solver, const rbe_options *options, const rbe_cell *cell,
                              const rbe_atoms *atoms) {
    rbe_resume_timers(&solver->timers);
    solver->sum.layout.timers = &solver->timers;
    solver->refinements.aliasing_factor = 1;
    solver->box.swapped = rbe_should_swap_box_vectors(cell, options->boundary);
    solver->single_rank_plane =
        rbe_make_process_plane(&solver->settings.ranks, &solver->device, &solver->box, false);
    rbe_init_sampler(&solver->sampler, options);
    const rbe_status status =
        rbe_resolve_options(options, cell, atoms, &solver->problem, &solver->settings);
    if (status != RBE_OK) return status;
    solver->refinements.overhang = INITIAL_OVERHANG / solver->problem.splitting.g;
    const double factor = solver->settings.slab_factor;
    solver->vacuum =
        (rbe_vacuum){.stretch = factor,
                     .nominal_stretch = options->boundary == RBE_SLAB_AUTO ? 0 : factor,
                     .max_height = INFINITY};
    rbe_box box;
    return rbe_update_box(solver, cell, &box);
}

rbe_status rbe_create(const rbe_options *options, const rbe_cell *cell, const rbe_atoms *atoms,
                      rbe_solver **solver) {
    *solver = nullptr;
    rbe_clear_error(options->error);
    rbe_status status = rbe_check_options(options);
    if (status != RBE_OK) return status;
    rbe_solver *new_solver = calloc(1, sizeof *new_solver);
    status = rbe_check_allocation(&options->ranks,
                                  new_solver && open_device(&new_solver->device, options->backend));
    status = status == RBE_OK
                 ? init_solver(new_solver, options, cell, atoms)
                 : rbe_report_error(options->error, status,
                                    "out of memory for the solver (%zu bytes) or its device state",
                                    sizeof *new_solver);
    if (status == RBE_OK)
        *solver = new_solver;
    else
        rbe_destroy(new_solver);
    return status;
}

void rbe_destroy(rbe_solver *solver) {
    if (!solver) return;
    rbe_free_summation(&solver->sum);
    rbe_free_summation(&solver->reference.sum);
    rbe_release_dual_buffer(&solver->reference.differences);
    rbe_free_sampler(&solver->sampler);
    rbe_free_noise(&solver->noise);
    rbe_release_buffer(&solver->water_sites);
    rbe_release_buffer(&solver->unit_charges);
    rbe_visit_cached_sums(&solver->cache, true);
    if (solver->device.calls) solver->device.calls->close(solver->device.state);
    free(solver);
}

static size_t get_solver_bytes(const rbe_solver *solver) {
    return sizeof *solver + rbe_get_summation_bytes(&solver->sum) +
           rbe_get_summation_bytes(&solver->reference.sum) +
           rbe_get_dual_buffer_bytes(&solver->reference.differences) +
           rbe_get_sampler_bytes(&solver->sampler) +
           rbe_get_dual_buffer_bytes(&solver->noise.measured) + solver->water_sites.bytes +
           solver->unit_charges.bytes +
           rbe_visit_cached_sums((rbe_cached_sums *)&solver->cache, false);
}

rbe_info rbe_describe(const rbe_solver *solver) {
    const rbe_problem *problem = &solver->problem;
    const bool selects_all = solver->sampler.selects_all;
    const rbe_method method = solver->last_was_exact
                                  ? rbe_choose_exact_method(solver)
                                  : rbe_choose_dynamics_method(solver, selects_all);
    const bool grid = method.grid;
    rbe_info info = {
        .g_ewald = problem->splitting.g,
        .slab_factor = solver->vacuum.nominal_stretch,
        .accuracy = problem->accuracy,
        .real_error = rbe_estimate_real_error(problem),
        .error = hypot(hypot(rbe_estimate_real_error(problem), problem->pair_error),
                       rbe_estimate_kspace_error(solver, method)),
        .noise = sqrt(2 * solver->variance * problem->charges.q2 / problem->charges.atom_count),
        .heating = solver->variance * solver->noise.mean_rate,
        .budget = solver->settings.heating,
        .batch = selects_all ? (double)solver->sum.kvectors.kvector_count
                             : solver->sampler.mean_kvector_count,
        .modes = solver->sum.kvectors.kvector_count,
        .evaluator = grid ? "grid" : "direct",
        .single_precision = method.single,
        .window = grid ? solver->sum.grid.window.width : 0,
        .kernels = solver->settings.backend.name,
        .bytes = get_solver_bytes(solver),
        .least_cutoff = rbe_compute_min_cutoff(&problem->charges),
        .noise_within_accuracy = solver->settings.noise_within_accuracy,
        .shares = rbe_get_plane_size(&solver->plane),
        .device_fault = rbe_get_device_error(&solver->device),
        .stretch = solver->vacuum.stretch,
        .bandwidth = problem->splitting.prolate.bandwidth};
    for (int axis = 0; axis < 3; axis++) {
        info.reach[axis] = solver->sum.kvectors.kmax[rbe_map_box_axis(&solver->box, axis)];
        info.grid[axis] = grid ? solver->sum.grid.points[rbe_map_box_axis(&solver->box, axis)] : 0;
    }
    memcpy(info.seconds, solver->timers.seconds, sizeof info.seconds);
    return info;
}
