/* Fast path for spreading with window width 4 and 16 lanes per vector.
 *
 * Spreading is store-bound, with one store per cache line of each row. The face grid therefore has
 * four values per point: the contributions of the stencils that start in this row to this row and
 * to the next three. A stencil's xy face is then one vector, and a site touches 7 cache lines
 * instead of 19. The face grid is four times as large, and is faster only while it fits in a core's
 * private cache. */
#ifndef RBE_KSPACE_SIMD_FACES_H
#define RBE_KSPACE_SIMD_FACES_H

#include "base/vector_lookup.h"
#include "kspace/simd/local_grid.h"

enum { FACE_SIDE = 4, MAX_FACE_GRID_BYTES = 768 << 10 };

/* Strides are in reals. */
typedef struct grid_view {
    real *values;
    ptrdiff_t point, row, plane;
} grid_view;

static ptrdiff_t get_face_row_count(const grid_evaluator *self) {
    return self->axes[1].span.extent - FACE_SIDE + 1;
}

/* Returns a zeroed face grid. Its `values` are null if it exceeds MAX_FACE_GRID_BYTES or cannot be
 * allocated. */
static grid_view init_face_grid(const grid_evaluator *self, worker_state *local_worker) {
    const ptrdiff_t row = (ptrdiff_t)FACE_SIDE * round_up(self->axes[0].span.extent, FACE_SIDE);
    grid_view faces = {nullptr, FACE_SIDE, row, row * get_face_row_count(self)};
    const size_t bytes = (size_t)(self->plane_count * faces.plane) * sizeof(real);
    if (bytes <= MAX_FACE_GRID_BYTES &&
        rbe_reserve_buffer(&local_worker->scratch[FACE_GRID], bytes))
        faces.values = memset(local_worker->scratch[FACE_GRID].data, 0, bytes);
    return faces;
}

/* The x and y `weights` have been transposed in groups, so that each site's weights are
 * contiguous. */
ALWAYS_INLINE void spread_faces(real *corner, ptrdiff_t plane, const vec *weights, int lane) {
    vec_bits x_indices = {0}, y_indices = {0};
    RBE_UNROLL
    for (int i = 0; i < LANES; i++) {
        x_indices[i] = i / FACE_SIDE;
        y_indices[i] = i % FACE_SIDE;
    }
    const vec *site_weights = weights + (lane & (FACE_SIDE - 1)),
              *z_weights = weights + (ptrdiff_t)2 * FACE_SIDE;
    const int group = lane & -FACE_SIDE;
    const vec face = permute(site_weights[0], x_indices + group) *
                     permute(site_weights[FACE_SIDE], y_indices + group);
    for (int k = 0; k < FACE_SIDE; k++, corner += plane) {
        OPAQUE(corner);
        *(unaligned_vec *)corner += z_weights[k][lane] * face;
    }
}

/* Fills one column of vectors in one plane of the local grid. Of the four face vectors that cover
 * it, `valid_count` lie within their row. */
ALWAYS_INLINE void reduce_face_column(const grid_evaluator *self, const real *source, ptrdiff_t row,
                                      ptrdiff_t valid_count, real *destination) {
    const ptrdiff_t row_count = get_face_row_count(self), destination_stride = self->row_stride;
    vec carry[FACE_SIDE - 1] = {{0}}; /* into this row and the following rows */
    for (ptrdiff_t y = 0; y < row_count; y++, source += row, destination += destination_stride) {
        vec interleaved[FACE_SIDE] = {{0}}, halves[2][2], even[2], odd[2];
        RBE_UNROLL
        for (int i = 0; i < FACE_SIDE; i++)
            if (i < valid_count) interleaved[i] = ((const vec *)source)[i];
        unzip(interleaved, halves[0]);
        unzip(interleaved + 2, halves[1]);
        unzip((vec[2]){halves[0][0], halves[1][0]}, even);
        unzip((vec[2]){halves[0][1], halves[1][1]}, odd);
        *(vec *)destination = carry[0] + even[0];
        carry[0] = carry[1] + odd[0];
        carry[1] = carry[2] + even[1];
        carry[2] = odd[1];
    }
    for (int i = 0; i < FACE_SIDE - 1; i++)
        *(vec *)(destination + i * destination_stride) = carry[i];
}

static void reduce_face_grid(const grid_evaluator *self, const grid_view *faces, real *grid) {
    for (ptrdiff_t z = 0; z < self->plane_count; z++)
        for (ptrdiff_t x = 0; x < self->row_stride; x += LANES)
            reduce_face_column(self, faces->values + z * faces->plane + x * FACE_SIDE, faces->row,
                               (faces->row - x * FACE_SIDE) / LANES,
                               grid + z * self->plane_stride + x);
}

#endif
