/* Transforms from the local grid to the tiles, along y and then x, and their adjoint. */
#ifndef RBE_KSPACE_SIMD_PLANES_H
#define RBE_KSPACE_SIMD_PLANES_H

#include "kspace/simd/local_grid.h"

/* One thread's view of a pair of planes. */
typedef struct plane_pair {
    vec *grid, *tiles;      /* of the first plane */
    ptrdiff_t column_count; /* vectors per grid row */
    cvec *line;
    vec *coefficients[2]; /* per plane: [band_count * LANES] y sums of one column */
    vec *x_lines;         /* [band_count][2 planes][row] */
} plane_pair;

static plane_pair get_plane_pair(const grid_evaluator *self, int thread, ptrdiff_t z) {
    const rbe_buffer *scratch = self->pool.workers[thread].scratch;
    vec *coefficients = scratch[COEFFICIENTS].data;
    return (plane_pair){
        .grid =
            (vec *)self->pool.workers[0].scratch[LOCAL_GRID].data + z * self->plane_stride / LANES,
        .tiles = self->tile_values + z * self->tile_plane_stride,
        .column_count = self->row_stride / LANES,
        .line = scratch[FFT_LINE].data,
        .coefficients = {coefficients, coefficients + (ptrdiff_t)self->band_count * LANES},
        .x_lines = scratch[X_LINES].data};
}

static line_pair get_y_lines(const grid_evaluator *self, const plane_pair *view, ptrdiff_t column) {
    return (line_pair){view->grid + column, view->grid + column + self->plane_stride / LANES,
                       view->column_count};
}

static line_pair get_x_lines(const grid_evaluator *self, const plane_pair *view, ptrdiff_t band) {
    vec *first = view->x_lines + 2 * band * self->row_stride;
    return (line_pair){first, first + self->row_stride, 1};
}

static const int *get_band_tile_indices(const grid_evaluator *self, ptrdiff_t band) {
    return (const int *)self->tile_indices.data + band * (self->pool.layout->kmax[0] + 1);
}

/* Returns the number of b values to transform. The last band may extend past kmax, and even past
 * the grid size. */
static int get_b_count(const grid_evaluator *self) {
    return min_int(self->band_count * BAND_WIDTH, self->pool.layout->kmax[1] + 1);
}

static void transform_planes_forward(const grid_evaluator *self, const plane_pair *view) {
    const grid_axis x = self->axes[0], y = self->axes[1];
    const int b_count = get_b_count(self);
    for (ptrdiff_t column = 0; column < view->column_count; column++) {
        transform_line_forward(&y, get_y_lines(self, view, column), view->line);
        for (ptrdiff_t b = 0; b < b_count; b++)
            read_coefficients(&y, view->line, (int)b, view->coefficients[0] + 2 * b,
                              view->coefficients[1] + 2 * b);
        for (ptrdiff_t band = 0; band < self->band_count; band++) {
            const line_pair destination = get_x_lines(self, view, band);
            transpose(view->coefficients[0] + band * LANES, destination.first + column * LANES);
            transpose(view->coefficients[1] + band * LANES, destination.second + column * LANES);
        }
    }
    vec *const first = view->tiles, *const second = first + self->tile_plane_stride;
    for (ptrdiff_t band = 0; band < self->band_count; band++) {
        const int *tile_indices = get_band_tile_indices(self, band);
        transform_line_forward(&x, get_x_lines(self, view, band), view->line);
        for (int a = 0; a <= self->max_a; a++) {
            const ptrdiff_t offset = 2 * (ptrdiff_t)tile_indices[a];
            if (offset >= 0) read_coefficients(&x, view->line, a, first + offset, second + offset);
        }
    }
}

static void transform_planes_backward(const grid_evaluator *self, const plane_pair *view) {
    const grid_axis x = self->axes[0], y = self->axes[1];
    const int b_count = get_b_count(self);
    const vec *const first = view->tiles, *const second = first + self->tile_plane_stride;
    for (ptrdiff_t band = 0; band < self->band_count; band++) {
        const int *tile_indices = get_band_tile_indices(self, band);
        clear_line(&x, view->line);
        for (int a = 0; a <= self->max_a; a++) {
            const ptrdiff_t offset = 2 * (ptrdiff_t)tile_indices[a];
            if (offset >= 0) add_coefficients(&x, view->line, a, first + offset, second + offset);
        }
        transform_line_backward(&x, view->line, get_x_lines(self, view, band));
    }
    for (ptrdiff_t column = 0; column < view->column_count; column++) {
        for (ptrdiff_t band = 0; band < self->band_count; band++) {
            const line_pair source = get_x_lines(self, view, band);
            transpose(source.first + column * LANES, view->coefficients[0] + band * LANES);
            transpose(source.second + column * LANES, view->coefficients[1] + band * LANES);
        }
        clear_line(&y, view->line);
        for (ptrdiff_t b = 0; b < b_count; b++)
            add_coefficients(&y, view->line, (int)b, view->coefficients[0] + 2 * b,
                             view->coefficients[1] + 2 * b);
        transform_line_backward(&y, view->line, get_y_lines(self, view, column));
    }
}

/* Adds the other threads' copies of a pair of planes to that of thread 0. */
static void reduce_planes(const grid_evaluator *self, ptrdiff_t pair) {
    const thread_pool *pool = &self->pool;
    const ptrdiff_t vector_count = 2 * self->plane_stride / LANES;
    vec *sum = (vec *)pool->workers[0].scratch[LOCAL_GRID].data + pair * vector_count;
    for (int t = 1; t < pool->threads.count; t++) {
        const vec *other = (vec *)pool->workers[t].scratch[LOCAL_GRID].data + pair * vector_count;
        for (ptrdiff_t i = 0; i < vector_count; i++) sum[i] += other[i];
    }
}

static void transform_planes_forward_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    const int end = get_partition_start(&self->pool, self->plane_count / 2, thread + 1);
    for (ptrdiff_t pair = get_partition_start(&self->pool, self->plane_count / 2, thread);
         pair < end; pair++) {
        const plane_pair view = get_plane_pair(self, thread, 2 * pair);
        reduce_planes(self, pair);
        transform_planes_forward(self, &view);
    }
}

static void transform_planes_backward_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    const int end = get_partition_start(&self->pool, self->plane_count / 2, thread + 1);
    for (ptrdiff_t pair = get_partition_start(&self->pool, self->plane_count / 2, thread);
         pair < end; pair++) {
        const plane_pair view = get_plane_pair(self, thread, 2 * pair);
        transform_planes_backward(self, &view);
    }
}

#endif
