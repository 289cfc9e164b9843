/* The grid evaluator: sizes the local grid and the tiles for each call, and runs the stages. */
#ifndef RBE_KSPACE_SIMD_GRID_H
#define RBE_KSPACE_SIMD_GRID_H

#include "kspace/simd/spread.h"
#include "kspace/simd/tiles.h"
#include "kspace/simd/transposes.h"

static bool is_distributed(const grid_evaluator *self) {
    return rbe_is_distributed(self->remap_plan->plane);
}

static size_t get_max_tile_count(const grid_evaluator *self) {
    const int *slot_counts = self->remap_plan->slot_counts;
    return (size_t)slot_counts[0] * (size_t)((slot_counts[1] - 1) / BAND_WIDTH + 1);
}

/* With replicated k-vectors the tiles are packed. With distributed k-vectors they have the layout
 * of the last transpose's output. */
static void build_tile_list(grid_evaluator *self, rbe_batch batch) {
    const int *local_b = self->local_b.data, a_count = self->pool.layout->kmax[0] + 1;
    const int a_divisor = rbe_get_partition(self->remap_plan->plane).divisor[0];
    const bool distributed = is_distributed(self);
    const int row =
        distributed ? (int)get_transpose_array(self, RBE_TRANSPOSE_Z, RBE_TARGET).row : 1;
    int *tile_indices = self->tile_indices.data, tile_count = 0, band_count = 1;
    tile *list = self->tile_list.data;
    if (!distributed) memset(tile_indices, -1, get_max_tile_count(self) * sizeof(int));
    for (int e = 0, a = -1, band = -1; e < batch.count; e++) {
        const uint16_t *m = batch.entries[e].m;
        if (m[0] == a && local_b[m[1]] / BAND_WIDTH == band) continue;
        a = m[0];
        band = local_b[m[1]] / BAND_WIDTH;
        band_count = band < band_count ? band_count : band + 1;
        if (!distributed) tile_indices[band * a_count + a] = tile_count;
        list[tile_count] =
            (tile){e, distributed ? 2 * (a / a_divisor) * row + band : 2 * tile_count};
        tile_count++;
    }
    list[tile_count].first_entry = batch.count;
    self->tile_count = tile_count;
    self->band_count = band_count;
    self->max_a = batch.count ? batch.entries[batch.count - 1].m[0] : 0;
    self->sine_offset = row;
}

/* A plane's grid points and its tiles are never needed together, so tiles that fit overwrite the
 * points, which are already in cache. Returns false if out of memory. */
static bool assign_tile_storage(grid_evaluator *self) {
    self->tile_plane_stride = is_distributed(self)
                                  ? get_transpose_array(self, RBE_TRANSPOSE_Z, RBE_TARGET).plane
                                  : 2 * (ptrdiff_t)self->tile_count;
    if (!is_distributed(self) && self->tile_plane_stride <= self->plane_stride / LANES) {
        self->tile_plane_stride = self->plane_stride / LANES;
        self->tile_values = self->pool.workers[0].scratch[LOCAL_GRID].data;
        return true;
    }
    const bool reserved =
        is_distributed(self) ||
        rbe_reserve_buffer(&self->tile_data,
                           (size_t)(self->plane_count * self->tile_plane_stride) * sizeof(vec));
    self->tile_values = self->tile_data.data;
    return reserved;
}

static void choose_transforms(grid_evaluator *self, rbe_batch batch) {
    const int *kmax = self->pool.layout->kmax;
    /* The tiles fill a quarter disc, so most end well below kmax. */
    const double frequency_counts[3] = {
        (double)self->tile_count / self->band_count, get_b_count(self),
        fmin(0.7 * kmax[2], batch.count / fmax(self->tile_count, 1))};
    for (int axis = is_distributed(self) ? 2 : 0; axis < 3; axis++)
        choose_transform(&self->axes[axis], kmax[axis], frequency_counts[axis]);
}

/* Reserves the buffers whose sizes do not depend on the batch. */
static bool reserve_grid(grid_evaluator *self) {
    thread_pool *pool = &self->pool;
    const int *points = pool->layout->grid->points;
    const size_t max_point_count = (size_t)fmax(points[0], fmax(points[1], points[2]));
    const size_t line_bytes =
        max_point_count * sizeof(cvec) + get_short_line_bytes((int)max_point_count / 2);
    /* Vector accesses and prefetches in the last row may extend past the grid. */
    const size_t value_count =
        (size_t)self->plane_count * (size_t)self->plane_stride + PREFETCH_BYTES;
    if (value_count >= INT32_MAX ||
        !reserve_scratch(pool, LOCAL_GRID, value_count * sizeof(real)) ||
        !reserve_scratch(pool, FFT_LINE, line_bytes) ||
        !rbe_reserve_buffer(&self->tile_list, (get_max_tile_count(self) + 1) * sizeof(tile)))
        return false;
    if (!is_distributed(self))
        return rbe_reserve_buffer(&self->tile_indices, get_max_tile_count(self) * sizeof(int));
    return reserve_scratch(pool, COEFFICIENTS, get_tile_scratch_bytes(pool->layout)) &&
           reserve_scratch(pool, X_LINES, 2 * (size_t)round_up(points[0], LANES) * sizeof(vec)) &&
           reserve_transpose_buffers(self);
}

/* Reserves the batch-dependent buffers, for replicated k-vectors. */
static bool reserve_for_tiles(grid_evaluator *self) {
    thread_pool *pool = &self->pool;
    const size_t band_count = (size_t)self->band_count;
    return reserve_scratch(pool, COEFFICIENTS,
                           2 * band_count * LANES * sizeof(vec) +
                               get_tile_scratch_bytes(pool->layout)) &&
           reserve_scratch(pool, X_LINES, 2 * band_count * (size_t)self->row_stride * sizeof(vec));
}

static bool apply_remap_plan(void *evaluator) {
    grid_evaluator *self = evaluator;
    for (int axis = 0; axis < 3; axis++) {
        self->axes[axis].span = self->remap_plan->spans[axis];
        self->axes[axis].span.extent = round_up(self->remap_plan->spans[axis].extent, 2);
    }
    self->row_stride = round_up(self->axes[0].span.extent, LANES);
    self->plane_stride = self->row_stride * self->axes[1].span.extent;
    self->plane_count = self->axes[2].span.extent;
    const int kmax = self->pool.layout->kmax[1],
              divisor = rbe_get_partition(self->remap_plan->plane).divisor[1];
    if (!rbe_reserve_buffer(&self->local_b, ((size_t)kmax + 1) * sizeof(int))) return false;
    for (int b = 0; b <= kmax; b++) ((int *)self->local_b.data)[b] = b / divisor;
    return reserve_grid(self);
}

/* Whether the loaded sites are valid, non-empty and covered by the local grid. */
static bool has_sites(grid_evaluator *self) {
    const rbe_site_summary summary = get_site_summary(&self->pool);
    return summary.status == RBE_OK && summary.bounds.low[0] <= summary.bounds.high[0] &&
           rbe_remap_plan_covers(self->remap_plan, &summary.bounds);
}

static bool sum_sites_on_grid(void *evaluator, rbe_batch batch, void *sums) {
    grid_evaluator *self = evaluator;
    thread_pool *pool = &self->pool;
    pool->batch = batch;
    pool->partial_sums = sums;
    build_tile_list(self, batch);
    if (!assign_tile_storage(self) || (!is_distributed(self) && !reserve_for_tiles(self)))
        return false;
    choose_transforms(self, batch);
    const bool is_empty = !has_sites(self);
    if (is_empty && !is_distributed(self)) {
        memset(sums, 0, (size_t)batch.count * RBE_SUMS * sizeof(real));
        return true;
    }
    run_on_threads(pool, is_empty ? clear_grid_task : spread_task, self);
    end_stage(pool, RBE_STAGE_SPREAD);
    if (is_distributed(self))
        run_forward_transposes(self);
    else
        run_on_threads(pool, transform_planes_forward_task, self);
    run_on_threads(pool, transform_tiles_forward_task, self);
    end_stage(pool, RBE_STAGE_FORWARD);
    return true;
}

static void apply_field_on_grid(void *evaluator, const rbe_field *field, const rbe_atoms *atoms,
                                rbe_batch batch, const void *sums) {
    grid_evaluator *self = evaluator;
    const bool is_empty = !has_sites(self);
    if (is_empty && !is_distributed(self)) return;
    set_field_arguments(&self->pool, field, atoms, batch, sums);
    if (is_distributed(self)) clear_array(get_transpose_array(self, RBE_TRANSPOSE_Z, RBE_TARGET));
    run_on_threads(&self->pool, transform_tiles_backward_task, self);
    if (is_distributed(self))
        run_backward_transposes(self);
    else
        run_on_threads(&self->pool, transform_planes_backward_task, self);
    end_stage(&self->pool, RBE_STAGE_BACKWARD);
    if (is_empty || !rbe_get_output_array(atoms, field->quantity)) return;
    run_on_threads(&self->pool,
                   field->quantity == RBE_FORCE ? gather_forces_task : gather_per_atom_task, self);
}

static size_t visit_buffers(grid_evaluator *self, bool release) {
    return rbe_visit_buffers(
        (rbe_buffer *[]){&self->local_b, &self->tile_indices, &self->tile_list, &self->tile_data,
                         &self->transpose_buffers[0][0], &self->transpose_buffers[0][1],
                         &self->transpose_buffers[1][0], &self->transpose_buffers[1][1], nullptr},
        release);
}

static void destroy_grid_evaluator(void *evaluator) {
    grid_evaluator *self = evaluator;
    free_pool(&self->pool);
    for (int axis = 0; axis < 3; axis++) free_grid_axis(&self->axes[axis]);
    visit_buffers(self, true);
    free(self);
}

static void *create_grid_evaluator(const rbe_layout *layout, const rbe_remap_plan *remap_plan,
                                   const rbe_threads *threads) {
    grid_evaluator *self = calloc(1, sizeof *self);
    if (!self) return nullptr;
    self->remap_plan = remap_plan;
    for (int i = 0; i < RBE_WINDOW_TABLE_SIZE; i++)
        self->window[i] = (real)rbe_get_window_coefficient(&layout->grid->window, i);
    bool initialized = init_pool(&self->pool, layout, threads);
    for (int axis = 0; axis < 3; axis++)
        initialized = initialized && init_grid_axis(&self->axes[axis], layout->grid->points[axis],
                                                    layout->kmax[axis]);
    if (initialized) return self;
    destroy_grid_evaluator(self);
    return nullptr;
}

static size_t get_grid_evaluator_bytes(const void *evaluator) {
    grid_evaluator *self = (grid_evaluator *)evaluator;
    return get_pool_bytes(&self->pool) + visit_buffers(self, false);
}

#endif
