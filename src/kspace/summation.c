#include "kspace/summation.h"

rbe_ewald rbe_tabulate_ewald(rbe_summation *sum, rbe_ewald ewald) {
    rbe_tabulate_axes(&ewald, sum->kvectors.kmax, sum->axis_factors.data);
    return ewald;
}

rbe_field rbe_make_tabulated_field(rbe_summation *sum, rbe_ewald ewald) {
    ewald = rbe_tabulate_ewald(sum, ewald);
    return rbe_make_coulomb_field(&ewald);
}

static bool build_local_partition(rbe_summation *sum, const rbe_ewald *ewald) {
    const int *kmax = sum->kvectors.kmax;
    if (!rbe_reserve_buffer(&sum->axis_factors,
                            rbe_count_axis_rows(kmax) * sizeof(rbe_axis_factor)) ||
        !rbe_reserve_buffer(&sum->deconvolution, rbe_count_axis_rows(kmax) * sizeof(double)))
        return false;
    double *row = sum->deconvolution.data;
    for (int axis = 0; axis < 3; row += kmax[axis++] + 1) sum->grid.deconvolve[axis] = row;
    const rbe_field field = rbe_make_tabulated_field(sum, *ewald);
    return rbe_build_kvectors(&sum->kvectors, &field, rbe_get_partition(sum->plane),
                              sum->plane->device) &&
           rbe_reserve_message(&sum->message, sum->plane, sum->kvectors.on_device.count);
}

rbe_status rbe_make_kvector_list(rbe_summation *sum, const rbe_process_plane *plane,
                                 const rbe_ewald *ewald) {
    rbe_kvectors *kvectors = &sum->kvectors;
    if (!rbe_is_within_kvector_limit(kvectors, rbe_get_plane_size(plane)))
        return RBE_TOO_MANY_MODES;
    sum->plane = plane;
    sum->grid.window.width = 0;
    sum->layout = (rbe_layout){kvectors->kmax, &sum->grid, plane->device, sum->layout.timers};
    if (rbe_check_allocation(plane->ranks, build_local_partition(sum, ewald)) != RBE_OK)
        return RBE_NO_MEMORY;
    double counts[2] = {(double)kvectors->symmetry_group_count, (double)kvectors->kvector_count};
    rbe_reduce_over_plane(plane, RBE_ADD_DOUBLES, counts, 2);
    kvectors->symmetry_group_count = (int64_t)counts[0];
    kvectors->kvector_count = (int64_t)counts[1];
    const rbe_field field = rbe_make_tabulated_field(sum, *ewald);
    rbe_init_spectrum(&sum->spectrum, plane, &field, kvectors);
    return RBE_OK;
}

static void tabulate_grid(rbe_summation *sum, const rbe_box *box) {
    rbe_grid *grid = &sum->grid;
    const int width = grid->window.width;
    rbe_init_window(width, grid->shape, &grid->window);
    for (int axis = 0; axis < 3; axis++) {
        rbe_compute_deconvolution(&grid->window, grid->points[axis], sum->kvectors.kmax[axis],
                                  grid->deconvolve[axis]);
        sum->aliases[axis] =
            rbe_compute_aliases(&sum->spectrum, axis, grid->points[axis], width, grid->shape);
    }
    sum->gain = rbe_compute_grid_gain(sum->plane, &sum->kvectors, grid, box);
}

/* More grid points keep the k-vectors away from the Nyquist frequency, where rounding errors are
 * amplified. */
void rbe_make_grid(rbe_summation *sum, const rbe_problem *problem, const rbe_box *box,
                   double max_aliasing) {
    rbe_destroy_evaluators(sum, false);
    rbe_destroy_evaluators(sum, true);
    for (int eighths = 8; eighths <= 16; eighths++) {
        rbe_choose_grid(problem, &sum->spectrum, max_aliasing, eighths / 8.0, &sum->grid);
        if (!rbe_has_grid(sum)) return;
        tabulate_grid(sum, box);
        const double rounding =
            rbe_estimate_grid_rounding_error(problem, &sum->spectrum, &sum->gain, false);
        if (rounding <= max_aliasing * RBE_ROUNDING_ERROR_FRACTION / RBE_GRID_ERROR_FRACTION)
            return;
    }
}

double rbe_estimate_rounding_error(const rbe_summation *sum, const rbe_problem *problem,
                                   const rbe_box *box, rbe_method method) {
    return method.grid
               ? rbe_estimate_grid_rounding_error(problem, &sum->spectrum, &sum->gain,
                                                  method.single)
               : rbe_estimate_direct_rounding_error(problem, &sum->kvectors, box, method.single);
}

rbe_method rbe_choose_method(const rbe_summation *sum, const rbe_problem *problem,
                             const rbe_box *box, rbe_evaluator_kind kind, double entry_count,
                             double max_rounding) {
    rbe_method direct = {.grid = false, .single = true}, grid = {.grid = true, .single = true};
    direct.single = rbe_estimate_rounding_error(sum, problem, box, direct) < max_rounding;
    if (kind == RBE_DIRECT || !rbe_has_grid(sum)) return direct;
    grid.single = rbe_estimate_rounding_error(sum, problem, box, grid) < max_rounding;
    const rbe_charge_stats *charges = &problem->charges;
    return kind == RBE_GRID ||
                   rbe_estimate_grid_cost(problem->costs, charges, sum->grid.points,
                                          sum->grid.window.width, entry_count) <
                       rbe_estimate_direct_cost(problem->costs, charges, sum->kvectors.kmax,
                                                entry_count, direct.single)
               ? grid
               : direct;
}

void rbe_destroy_evaluators(rbe_summation *sum, bool single) {
    for (int grid = 0; grid < 2; grid++) {
        rbe_evaluator *evaluator = &sum->evaluators[grid][single];
        if (evaluator->state) evaluator->kernels->destroy(evaluator->state);
        evaluator->state = nullptr;
        rbe_free_remap_plan(&evaluator->remap_plan);
    }
}

void rbe_free_summation(rbe_summation *sum) {
    rbe_destroy_evaluators(sum, false);
    rbe_destroy_evaluators(sum, true);
    rbe_free_kvectors(&sum->kvectors);
    rbe_release_buffer(&sum->deconvolution);
    rbe_release_buffer(&sum->axis_factors);
    rbe_release_dual_buffer(&sum->message.memory);
}

size_t rbe_get_summation_bytes(const rbe_summation *sum) {
    size_t bytes = rbe_get_dual_buffer_bytes(&sum->kvectors.entry_memory) +
                   rbe_get_dual_buffer_bytes(&sum->kvectors.symmetry_group_memory) +
                   sum->deconvolution.bytes + sum->axis_factors.bytes +
                   rbe_get_dual_buffer_bytes(&sum->message.memory);
    for (int i = 0; i < 4; i++) {
        const rbe_evaluator *evaluator = &sum->evaluators[i / 2][i % 2];
        if (evaluator->state) bytes += evaluator->kernels->get_memory_usage(evaluator->state);
        bytes += rbe_get_remap_plan_bytes(&evaluator->remap_plan);
    }
    return bytes;
}
