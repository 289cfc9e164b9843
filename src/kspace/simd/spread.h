/* Spreads charges onto the local grid, and gathers the potential from it. Weights are computed for
 * a block of sites at a time, one site per lane; each site then loops over its grid rows. */
#ifndef RBE_KSPACE_SIMD_SPREAD_H
#define RBE_KSPACE_SIMD_SPREAD_H

#include "kspace/simd/faces.h"

/* A stencil's x rows are read in chunks of this many lanes. If a chunk is shorter than a vector,
 * gathering packs the rows of several sites into one vector. */
enum { SHORT_CHUNK = LANES < 4 ? LANES : 4, LONG_CHUNK = LANES < 8 ? LANES : 8 };
typedef UNALIGNED(real, SHORT_CHUNK * sizeof(real)) short_chunk;
typedef UNALIGNED(real, LONG_CHUNK * sizeof(real)) long_chunk;

ALWAYS_INLINE int get_chunk_size(int width) { return width <= 4 ? SHORT_CHUNK : LONG_CHUNK; }

enum { STENCIL_BLOCK_VECTOR_COUNT = 256 / LANES };

/* Stencils of a block of site vectors. Each has `stride` vectors in `weights`: the x, y and z
 * weights, each padded to whole chunks, followed by their derivatives when gathering forces. */
typedef struct stencil_block {
    vec weights[STENCIL_BLOCK_VECTOR_COUNT * 3 * RBE_MAX_WIDTH];
    vec_int corners[STENCIL_BLOCK_VECTOR_COUNT];
} stencil_block;

ALWAYS_INLINE ptrdiff_t get_axis_stride(int width) {
    return round_up(width, get_chunk_size(width));
}

/* Computes the weights of one site vector, and returns the grid index of each stencil's first
 * point. */
ALWAYS_INLINE vec_int make_stencils(const grid_evaluator *self, const grid_view *grid,
                                    const site_vector *sites, int width, bool with_derivatives,
                                    vec *restrict weights) {
    const int32_t strides[3] = {(int32_t)grid->point, (int32_t)grid->row, (int32_t)grid->plane};
    vec_int corners = {0};
    RBE_UNROLL
    for (int axis = 0; axis < 3; axis++, weights += get_axis_stride(width)) {
        const rbe_span span = self->axes[axis].span;
        vec offset;
        const vec first = rbe_locate_stencil(sites->s[axis], (real)span.points, width, &offset);
        vec_int local = __builtin_convertvector(first, vec_int) - span.origin;
        local -= (local > span.last) & span.points;
        corners += local * strides[axis];
        rbe_compute_stencil_weights(self->window, width, false, offset, weights);
        if (with_derivatives)
            rbe_compute_stencil_weights(self->window, width, true, offset,
                                        weights + 3 * get_axis_stride(width));
    }
    return corners;
}

/* Spatially sorted atoms advance along x in more rows than the hardware prefetcher can track. One
 * site per vector prefetches its rows PREFETCH_BYTES ahead. */
ALWAYS_INLINE void prefetch_ahead(const real *corner, ptrdiff_t row, ptrdiff_t plane, int width) {
    enum { PREFETCH_ELEMENTS = PREFETCH_BYTES / sizeof(real) };
    const real *ahead = corner + PREFETCH_ELEMENTS;
    for (int k = 0; k < width; k++, ahead += plane)
        for (int j = 0; j < width; j++) __builtin_prefetch(ahead + j * row);
}

/* A chunk with three unused lanes can be aligned to a multiple of four points, and then crosses
 * cache lines less often. Rounds `corners` down, and shifts the weights in `rows` to match. */
ALWAYS_INLINE void align_rows(vec rows[LONG_CHUNK], vec_int *corners) {
    RBE_UNROLL
    for (int shift = 1; shift <= 2; shift++) {
        const vec_bits shift_mask = __builtin_convertvector(*corners & shift, vec_bits) != 0;
        RBE_UNROLL
        for (int i = LONG_CHUNK - 1; i >= 0; i--) {
            vec shifted = {0};
            if (i >= shift) shifted = rows[i - shift];
            rows[i] = blend(shift_mask, shifted, rows[i]);
        }
    }
    *corners &= -4;
}

/* Transposes the x weights of a site vector into one row per site, multiplied by `charge`. */
ALWAYS_INLINE void make_rows(vec *weights, vec_int *corners, vec charge, int width) {
    const int size = get_chunk_size(width);
    for (int first = 0; first < width; first += size) {
        vec rows[LONG_CHUNK];
        RBE_UNROLL
        for (int i = 0; i < size; i++) {
            rows[i] = (vec){0};
            if (first + i < width) rows[i] = charge * weights[first + i];
        }
        if (width + 3 <= size) align_rows(rows, corners);
        transpose_groups(rows, size);
        RBE_UNROLL
        for (int i = 0; i < size; i++) weights[first + i] = rows[i];
    }
}

#define SPREAD_CHUNK(chunk)                                                                        \
    do {                                                                                           \
        chunk face[RBE_MAX_WIDTH];                                                                 \
        for (int j = 0; j < width; j++) face[j] = *(const chunk *)x_weights * y_weights[j][lane];  \
        for (int k = 0; k < width; k++, point += plane) {                                          \
            const real weight = z_weights[k][lane];                                                \
            OPAQUE(point);                                                                         \
            for (int j = 0; j < width; j++) *(chunk *)(point + j * row) += weight * face[j];       \
        }                                                                                          \
    } while (0)

ALWAYS_INLINE void spread_site(real *corner, ptrdiff_t row, ptrdiff_t plane, int width,
                               const vec *weights, int lane) {
    const int size = get_chunk_size(width);
    const vec *y_weights = weights + get_axis_stride(width),
              *z_weights = y_weights + get_axis_stride(width);
    for (int first = 0; first < width; first += size) {
        const real *x_weights =
            (const real *)&weights[first + (lane & (size - 1))] + (lane & -size);
        real *point = corner + first;
        if (size == SHORT_CHUNK)
            SPREAD_CHUNK(short_chunk);
        else
            SPREAD_CHUNK(long_chunk);
    }
}

ALWAYS_INLINE grid_view get_grid_view(const grid_evaluator *self, const worker_state *worker) {
    return (grid_view){worker->scratch[LOCAL_GRID].data, 1, self->row_stride, self->plane_stride};
}

/* Whether there are so few sites per grid row that many accesses miss the cache. */
static bool is_sparse(const grid_evaluator *self, const worker_state *local_worker) {
    return self->plane_count * self->plane_stride >
           (ptrdiff_t)6 * LANES * local_worker->sites.vector_count;
}

/* Spreads the site in `lane` of each vector of the block. */
ALWAYS_INLINE void spread_lane(const stencil_block *block, int vector_count, int lane,
                               const grid_view *grid, int width, bool uses_faces) {
    const ptrdiff_t stride = 3 * get_axis_stride(width);
    if (uses_faces) {
        _Pragma("GCC unroll 4") for (int slot = 0; slot < vector_count; slot++)
            spread_faces(grid->values + block->corners[slot][lane], grid->plane,
                         block->weights + slot * stride, lane);
        return;
    }
    for (int slot = 0; slot < vector_count; slot++)
        spread_site(grid->values + block->corners[slot][lane], grid->row, grid->plane, width,
                    block->weights + slot * stride, lane);
}

ALWAYS_INLINE void spread_sites(const grid_evaluator *self, const worker_state *local_worker,
                                grid_view grid, int width, bool uses_faces) {
    stencil_block block;
    const ptrdiff_t stride = 3 * get_axis_stride(width);
    /* Blocks are shorter with prefetching, so that the prefetched rows stay in the cache. */
    const bool prefetches = !uses_faces && is_sparse(self, local_worker);
    const int max_vector_count =
                  prefetches ? STENCIL_BLOCK_VECTOR_COUNT / 2 : STENCIL_BLOCK_VECTOR_COUNT,
              step = max_vector_count / (uses_faces ? 8 : 4);
    for (int first = 0, count = local_worker->sites.vector_count; first < count;
         first += max_vector_count) {
        const site_vector *sites = local_worker->sites.vectors + first;
        const int vector_count = min_int(max_vector_count, count - first);
        /* Consecutive sites access the same grid rows at shifted offsets, which defeats
         * store-to-load forwarding. The block therefore permutes its vectors, and spreads one lane
         * of each at a time. */
        for (int start = 0, slot = 0; start < step; start++)
            for (int v = start; v < vector_count; v += step, slot++) {
                vec *weights = block.weights + slot * stride;
                block.corners[slot] = make_stencils(self, &grid, &sites[v], width, false, weights);
                make_rows(weights, &block.corners[slot], sites[v].q, width);
                if (uses_faces) transpose_groups(weights + FACE_SIDE, FACE_SIDE);
                if (prefetches)
                    prefetch_ahead(grid.values + block.corners[slot][0], grid.row, grid.plane,
                                   width);
            }
        for (int lane = 0; lane < LANES; lane++) {
            /* The hardware prefetcher cannot predict the next block's permuted order. */
            const size_t bytes_per_lane = first + 2 * max_vector_count <= count
                                              ? (size_t)max_vector_count * sizeof *sites / LANES
                                              : 0;
            for (size_t byte = 0; byte < bytes_per_lane; byte += 64)
                __builtin_prefetch((const char *)(sites + max_vector_count) +
                                   (size_t)lane * bytes_per_lane + byte);
            spread_lane(&block, vector_count, lane, &grid, width, uses_faces);
        }
    }
}

/* For one `member` of each lane group, sums a chunk of the stencil over y and z. The results are x
 * `rows` of the potential and, if `with_derivatives`, of its y and z derivatives. */
ALWAYS_INLINE void gather_member(const grid_evaluator *self, const real *grid,
                                 const vec_int *corners, const vec *weights, int member, int width,
                                 bool with_derivatives, vec rows[3]) {
    const int size = get_chunk_size(width);
    const ptrdiff_t row = self->row_stride, plane = self->plane_stride,
                    stride = get_axis_stride(width);
    const real *points[LANES / SHORT_CHUNK];
    for (int g = 0; g < LANES / size; g++) points[g] = grid + (*corners)[g * size + member];
    vec value[RBE_MAX_WIDTH], z_derivative[RBE_MAX_WIDTH];
    for (int j = 0; j < width; j++) value[j] = z_derivative[j] = -(vec){0};
    for (int k = 0; k < width; k++) {
        const vec weight = splat_groups(weights + 2 * stride + k, size, member);
        const vec derivative =
            splat_groups(weights + (with_derivatives ? 5 : 2) * stride + k, size, member);
        ptrdiff_t offset = 0;
        for (int j = 0; j < width; j++, offset += row) {
            /* The lane groups use one register for `offset`, to avoid spills. */
            if (size < LANES && j > 0) OPAQUE(offset);
            const vec potential = load_groups(points, offset, size);
            value[j] += weight * potential;
            z_derivative[j] += derivative * potential;
        }
        for (int g = 0; g < LANES / size; g++) {
            points[g] += plane;
            OPAQUE(points[g]);
        }
    }
    rows[0] = rows[1] = rows[2] = -(vec){0};
    for (int j = 0; j < width; j++) {
        const vec weight = splat_groups(weights + stride + j, size, member);
        rows[0] += weight * value[j];
        if (!with_derivatives) continue;
        rows[1] += splat_groups(weights + 4 * stride + j, size, member) * value[j];
        rows[2] += weight * z_derivative[j];
    }
}

/* Computes the potential or, if `with_derivatives`, its gradient in grid units. */
ALWAYS_INLINE void gather_vector(const grid_evaluator *self, const real *grid,
                                 const vec_int *corners, const vec *weights, int width,
                                 bool with_derivatives, vec sums[3]) {
    const int size = get_chunk_size(width), component_count = with_derivatives ? 3 : 1;
    sums[0] = sums[1] = sums[2] = -(vec){0};
    for (int first = 0; first < width; first += size) {
        vec rows[3][LONG_CHUNK];
        _Pragma("GCC unroll 4") for (int member = 0; member < size; member++) {
            vec member_rows[3];
            gather_member(self, grid + first, corners, weights, member, width, with_derivatives,
                          member_rows);
            for (int component = 0; component < component_count; component++)
                rows[component][member] = member_rows[component];
        }
        RBE_UNROLL
        for (int component = 0; component < component_count; component++) {
            const vec *x_weights =
                weights + first +
                (with_derivatives && component == 0 ? 3 * get_axis_stride(width) : 0);
            transpose_groups(rows[component], size);
            for (int i = 0; i < min_int(size, width - first); i++)
                sums[component] += rows[component][i] * x_weights[i];
        }
    }
}

ALWAYS_INLINE void gather_sites(const grid_evaluator *self, worker_state *local_worker, int width,
                                bool with_derivatives) {
    enum { MAX_VECTOR_COUNT = STENCIL_BLOCK_VECTOR_COUNT / 4 };
    stencil_block block;
    const grid_view grid = get_grid_view(self, self->pool.workers);
    const ptrdiff_t stride = (with_derivatives ? 6 : 3) * get_axis_stride(width);
    site_writer writer = make_site_writer(&local_worker->sites, self->pool.field, self->pool.atoms);
    for (int i = 0; i < 9; i++)
        writer.terms[RBE_TERM_METRIC + i] *= (real)self->axes[i % 3].span.points;
    for (int first = 0; first < local_worker->sites.vector_count; first += MAX_VECTOR_COUNT) {
        const int vector_count =
            min_int(MAX_VECTOR_COUNT, local_worker->sites.vector_count - first);
        for (int v = 0; v < vector_count; v++)
            block.corners[v] = make_stencils(self, &grid, &local_worker->sites.vectors[first + v],
                                             width, with_derivatives, block.weights + v * stride);
        vec sums[MAX_VECTOR_COUNT][3];
        for (int v = 0; v < vector_count; v++) {
            if (with_derivatives)
                prefetch_rows(writer.target,
                              local_worker->sites.atom_indices[(ptrdiff_t)(first + v) * LANES],
                              LANES);
            prefetch_ahead(grid.values + block.corners[v][0], grid.row, grid.plane, width);
            gather_vector(self, grid.values, &block.corners[v], block.weights + v * stride, width,
                          with_derivatives, sums[v]);
        }
        write_results(&writer, first, vector_count, sums, with_derivatives);
    }
    store_net_force(&local_worker->sites, &writer);
}

typedef enum stencil_job { SPREAD, GATHER_FORCES, GATHER_PER_ATOM } stencil_job;

ALWAYS_INLINE void process_stencils_of_width(const grid_evaluator *self, worker_state *local_worker,
                                             stencil_job job, int width) {
    if (job == SPREAD)
        spread_sites(self, local_worker, get_grid_view(self, local_worker), width, false);
    else if (job == GATHER_FORCES)
        gather_sites(self, local_worker, width, true);
    else
        gather_sites(self, local_worker, width, false);
}

/* The common widths are compile-time constants here, so that their loops unroll. */
ALWAYS_INLINE void process_stencils(const grid_evaluator *self, worker_state *local_worker,
                                    stencil_job job) {
    const int width = self->pool.layout->grid->window.width;
    if (width == 4)
        process_stencils_of_width(self, local_worker, job, 4);
    else if (width == 5)
        process_stencils_of_width(self, local_worker, job, 5);
    else if (width == 6)
        process_stencils_of_width(self, local_worker, job, 6);
    else if (width == 8)
        process_stencils_of_width(self, local_worker, job, 8);
    else if (width > 8 && width <= RBE_MAX_WIDTH)
        process_stencils_of_width(self, local_worker, job, width);
}

static void clear_grid_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    memset(self->pool.workers[thread].scratch[LOCAL_GRID].data, 0,
           (size_t)(self->plane_count * self->plane_stride) * sizeof(real));
}

static void spread_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    worker_state *local_worker = &self->pool.workers[thread];
    if (LANES == FACE_SIDE * FACE_SIDE && self->pool.layout->grid->window.width == FACE_SIDE &&
        !is_sparse(self, local_worker)) {
        const grid_view faces = init_face_grid(self, local_worker);
        if (faces.values) {
            spread_sites(self, local_worker, faces, FACE_SIDE, true);
            reduce_face_grid(self, &faces, local_worker->scratch[LOCAL_GRID].data);
            return;
        }
    }
    clear_grid_task(argument, thread);
    process_stencils(self, local_worker, SPREAD);
}

static void gather_forces_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    process_stencils(self, &self->pool.workers[thread], GATHER_FORCES);
}

static void gather_per_atom_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    process_stencils(self, &self->pool.workers[thread], GATHER_PER_ATOM);
}

#endif
