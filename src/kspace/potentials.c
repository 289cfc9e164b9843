/* The potential of arbitrary charges at arbitrary points. The points are loaded into an evaluator
 * as unit charges that receive the field but do not contribute to the structure factors. */
#include "kspace/errors.h"
#include "kspace/plan.h"
#include "kspace/replanning.h"

/* Point pairs per pass of the matrix computation. Each pass repeats the transforms. */
enum { MAX_PAIRS_PER_PASS = 1 << 19 };

static rbe_status make_unit_charges(rbe_solver *solver, const rbe_points *points,
                                    rbe_atoms *atoms) {
    rbe_buffer *ones = &solver->unit_charges;
    *atoms = (rbe_atoms){0};
    if (points->count < 0)
        return rbe_report_error(solver->settings.error, RBE_BAD_ATOMS,
                                "points.count = %d is negative", points->count);
    if (points->count > 0 && !(points->positions && points->potentials))
        return rbe_report_error(solver->settings.error, RBE_BAD_ATOMS,
                                "points.%s is null, but points.count = %d",
                                points->positions ? "potentials" : "positions", points->count);
    if (!rbe_grow_buffer(ones, (size_t)points->count * sizeof(double)))
        return rbe_report_error(solver->settings.error, RBE_NO_MEMORY,
                                "out of memory for points.count = %d", points->count);
    for (int i = 0; i < points->count; i++) ((double *)ones->data)[i] = 1;
    *atoms = (rbe_atoms){.count = points->count,
                         .positions = points->positions,
                         .charges = ones->data,
                         .energies = points->potentials};
    return RBE_OK;
}

/* Sums the full batch, and repeats after each change to the plan. */
static rbe_status sum_sources(rbe_solver *solver, const rbe_atoms *sources, rbe_source_kind kind,
                              rbe_pass *pass) {
    rbe_status status = RBE_OK;
    for (bool changed = true; status == RBE_OK && changed;) {
        pass->batch = rbe_get_full_batch(&solver->sum.kvectors);
        pass->method = rbe_choose_exact_method(solver);
        status = rbe_sum_structure_factors(solver, &solver->sum, sources, nullptr, pass);
        if (status != RBE_OK) break;
        status = kind == RBE_REAL_SOURCES ? rbe_update_plan(solver, pass, true, &changed)
                                          : rbe_check_slab_bounds(solver, &pass->box, &changed);
        rbe_record_stage_time(&solver->timers, RBE_STAGE_PLAN);
    }
    return status;
}

static rbe_status add_potentials(rbe_solver *solver, rbe_box *box, const rbe_atoms *sources,
                                 rbe_source_kind kind, const rbe_points *points,
                                 bool omits_net_charge) {
    rbe_atoms receivers;
    rbe_pass pass = {.box = *box, .plane = &solver->plane, .receivers = &receivers};
    pass.pending_status = make_unit_charges(solver, points, &receivers);
    const rbe_status status = sum_sources(solver, sources, kind, &pass);
    *box = pass.box;
    if (status == RBE_OUTSIDE_SLAB) {
        rbe_report_point_outside_slab(solver, box, &receivers);
        rbe_report_outside_slab(solver, box, sources);
    }
    if (status != RBE_OK) return status;
    const rbe_ewald ewald = rbe_tabulate_ewald(&solver->sum, rbe_make_ewald(solver, box));
    const rbe_field field =
        rbe_make_potential_field(&ewald, solver->sum.message.header.moments, omits_net_charge);
    rbe_apply_field(&solver->sum, &pass, &field, &receivers);
    rbe_record_stage_time(&solver->timers, RBE_STAGE_GATHER);
    return RBE_OK;
}

static rbe_status begin_potential_call(rbe_solver *solver, const rbe_cell *cell, rbe_box *box) {
    if (solver->device.calls)
        return rbe_report_error(
            solver->settings.error, RBE_HOST_ONLY,
            "backend = %s: potentials require the SIMD back end, not a device back end",
            solver->settings.backend.name);
    rbe_resume_timers(&solver->timers);
    solver->last_dynamics_evaluator = nullptr;
    return rbe_update_box(solver, cell, box);
}

rbe_status rbe_compute_potentials(rbe_solver *solver, const rbe_cell *cell,
                                  const rbe_atoms *sources, rbe_source_kind kind,
                                  const rbe_points *points) {
    rbe_clear_error(solver->settings.error);
    if ((unsigned)kind > RBE_TRIAL_SOURCES)
        return rbe_check_range(solver->settings.error, RBE_BAD_OPTION, "kind", (int)kind, 0,
                               RBE_TRIAL_SOURCES);
    const rbe_atoms inputs = {.count = sources->count,
                              .positions = sources->positions,
                              .charges = sources->charges,
                              .waters = sources->waters};
    rbe_box box;
    rbe_status status = begin_potential_call(solver, cell, &box);
    if (status == RBE_OK)
        status = add_potentials(solver, &box, &inputs, kind, points,
                                solver->settings.potentials_omit_net_charge);
    if (status == RBE_OK && kind == RBE_REAL_SOURCES)
        rbe_cache_sums(&solver->cache, cell, &inputs, &solver->sum.message);
    return status;
}

/* This rank's part of the lower triangle: every row_stride-th row from first_row. An entry depends
 * only on the separation of its two points, so all entries are potentials of one unit charge. */
typedef struct matrix_partition {
    int count;
    const double *positions;
    double scale, *matrix;
    int first_row, row_stride;
    double source[3];                    /* position of that charge */
    double *pair_positions, *potentials; /* per pair of one pass */
} matrix_partition;

/* Builds the evaluation points of this rank's rows in [begin, end), and returns the pair count. The
 * potential is even, so each point can be put above the source. With the source on a slab's lower
 * face, all points then lie inside the slab. */
static int build_pair_positions(const matrix_partition *partition, int begin, int end) {
    double *position = partition->pair_positions;
    for (ptrdiff_t i = begin + partition->first_row; i < end; i += partition->row_stride)
        for (ptrdiff_t j = 0; j <= i; j++, position += 3) {
            const double *first = partition->positions + 3 * i,
                         *second = partition->positions + 3 * j;
            const double sign = first[2] < second[2] ? -1 : 1;
            for (int axis = 0; axis < 3; axis++)
                position[axis] = partition->source[axis] + sign * (first[axis] - second[axis]);
        }
    const int pair_count = (int)((position - partition->pair_positions) / 3);
    for (int pair = 0; pair < pair_count; pair++) partition->potentials[pair] = 0;
    return pair_count;
}

static void add_matrix_entries(const matrix_partition *partition, int begin, int end,
                               const rbe_ewald *omitted_terms_ewald) {
    const double *potential = partition->potentials;
    const rbe_omitted_terms omitted = omitted_terms_ewald
                                          ? rbe_compute_omitted_terms(omitted_terms_ewald)
                                          : (rbe_omitted_terms){0};
    for (ptrdiff_t i = begin + partition->first_row; i < end; i += partition->row_stride)
        for (ptrdiff_t j = 0; j <= i; j++) {
            const double entry =
                *potential++ +
                rbe_evaluate_omitted_terms(omitted, partition->positions[3 * i + 2]) +
                rbe_evaluate_omitted_terms(omitted, partition->positions[3 * j + 2]);
            partition->matrix[i * partition->count + j] += partition->scale * entry;
            if (j < i) partition->matrix[j * partition->count + i] += partition->scale * entry;
        }
}

static rbe_status fill_matrix(rbe_solver *solver, rbe_box *box, const matrix_partition *partition,
                              int local_row_count) {
    const double unit_charge = 1;
    const rbe_atoms source = {.count = solver->settings.ranks.rank == 0,
                              .positions = partition->source,
                              .charges = &unit_charge};
    for (int64_t begin = 0, end = 0; begin < partition->count; begin = end) {
        end = (int64_t)fmin((double)begin + (double)local_row_count * partition->row_stride,
                            partition->count);
        const rbe_points points = {build_pair_positions(partition, (int)begin, (int)end),
                                   partition->pair_positions, partition->potentials};
        const rbe_status status =
            add_potentials(solver, box, &source, RBE_TRIAL_SOURCES, &points, false);
        if (status != RBE_OK) return status;
        const rbe_ewald ewald = rbe_make_ewald(solver, box);
        add_matrix_entries(partition, (int)begin, (int)end,
                           solver->settings.potentials_omit_net_charge ? &ewald : nullptr);
    }
    return RBE_OK;
}

/* The passes see pair separations, so their messages are restated for the caller's positions. */
static void report_matrix_error(rbe_solver *solver, const rbe_box *box,
                                const matrix_partition *partition, rbe_status status) {
    const rbe_atoms points = {.count = partition->count, .positions = partition->positions};
    if (status == RBE_BAD_ATOMS) rbe_report_invalid_point(solver, box, &points);
    if (status == RBE_OUTSIDE_SLAB) rbe_report_z_extent(solver, box, &points, partition->source[2]);
}

rbe_status rbe_compute_potential_matrix(rbe_solver *solver, const rbe_cell *cell, int count,
                                        const double *positions, double scale, double *matrix) {
    rbe_error *error = solver->settings.error;
    rbe_clear_error(error);
    if (!isfinite(scale)) return rbe_report_non_finite(error, "scale", scale);
    const rbe_ranks *ranks = &solver->settings.ranks;
    enum { RANK_COUNT, ERROR_RANKS, VALUE_COUNT };
    const bool valid = count == 0 || (count > 0 && positions && matrix);
    double sums[VALUE_COUNT] = {[RANK_COUNT] = 1, [ERROR_RANKS] = !valid};
    rbe_sum_over_ranks(ranks, sums, VALUE_COUNT);
    if (count < 0) return rbe_report_error(error, RBE_BAD_ATOMS, "count = %d is negative", count);
    if (!valid)
        return rbe_report_error(error, RBE_BAD_ATOMS, "%s is null, but count = %d",
                                positions ? "matrix" : "positions", count);
    if (sums[ERROR_RANKS] != 0) return RBE_BAD_ATOMS;
    rbe_box box = {};
    rbe_status status = begin_potential_call(solver, cell, &box);
    if (status != RBE_OK || count == 0) return status;

    const int local_row_count = (int)fmin(ceil((double)MAX_PAIRS_PER_PASS / count), count);
    const size_t pair_count = (size_t)local_row_count * (size_t)count;
    rbe_buffer memory = {0};
    status =
        rbe_check_allocation(ranks, rbe_reserve_buffer(&memory, 4 * pair_count * sizeof(double)));
    if (status == RBE_OK) {
        double *values = memory.data;
        const double min_z = cell->origin[2] + fmin(cell->edge[2][2], 0);
        const matrix_partition partition = {count,
                                            positions,
                                            scale,
                                            matrix,
                                            ranks->rank,
                                            (int)sums[RANK_COUNT],
                                            {box.center[0], box.center[1], min_z},
                                            values,
                                            values + 3 * pair_count};
        status = fill_matrix(solver, &box, &partition, local_row_count);
        report_matrix_error(solver, &box, &partition, status);
    } else {
        status = rbe_report_error(
            error, status, "out of memory for %zu point pairs, with count = %d", pair_count, count);
    }
    rbe_release_buffer(&memory);
    /* Free the evaluators, whose capacity for a pass's pairs no later call needs. */
    rbe_destroy_evaluators(&solver->sum, false);
    rbe_release_buffer(&solver->unit_charges);
    return status;
}
