/* Transforms along z: from the tiles to the batch's sums, and from its potential back to the
 * tiles. */
#ifndef RBE_KSPACE_SIMD_TILES_H
#define RBE_KSPACE_SIMD_TILES_H

#include "kspace/simd/local_grid.h"

#include "ewald/symmetry_group.h"

/* The four sums of a symmetry group that have the same x factor. */
typedef UNALIGNED(real, 4 * sizeof(real)) quad;

/* The sums of a tile's symmetry groups with the same c. */
typedef union tile_row {
    vec vectors[2][2];
    quad quads[2][BAND_WIDTH];
} tile_row;

/* One thread's view of a tile. */
typedef struct tile_view {
    line_pair lines;
    cvec *line;
    tile_row *rows; /* by c */
    const int *local_b;
    int *c_values; /* distinct values of c among the tile's entries */
    int c_count;
    ptrdiff_t begin, end; /* range of batch entries */
} tile_view;

static size_t get_tile_scratch_bytes(const rbe_layout *layout) {
    return ((size_t)layout->kmax[2] + 2) * (sizeof(tile_row) + sizeof(int));
}

ALWAYS_INLINE tile_view get_tile_view(const grid_evaluator *self, int thread, ptrdiff_t index) {
    const rbe_buffer *scratch = self->pool.workers[thread].scratch;
    const tile *tiles = (const tile *)self->tile_list.data + index;
    const int row_count = self->pool.layout->kmax[2] + 1;
    vec *first = self->tile_values + tiles->offset;
    tile_view view = {.lines = {first, first + self->sine_offset, self->tile_plane_stride},
                      .line = scratch[FFT_LINE].data,
                      .rows = scratch[COEFFICIENTS].data,
                      .local_b = self->local_b.data,
                      .begin = tiles[0].first_entry,
                      .end = tiles[1].first_entry};
    view.c_values = (int *)(view.rows + row_count);
    memset(view.c_values, 0, (size_t)row_count * sizeof(int));
    const rbe_entry *entries = self->pool.batch.entries;
    for (ptrdiff_t e = view.begin; e < view.end; e++) view.c_values[entries[e].m[2]] = 1;
    for (int c = 0; c < row_count; c++) {
        const int is_present = view.c_values[c];
        view.c_values[view.c_count] = c;
        view.c_count += is_present;
    }
    return view;
}

/* A local copy of the grid's pointers, so that the compiler knows that stores to the sums do not
 * alias them. */
typedef struct deconvolution {
    const double *x, *y, *z;
} deconvolution;

ALWAYS_INLINE deconvolution get_deconvolution(const rbe_layout *layout) {
    return (deconvolution){layout->grid->deconvolve[0], layout->grid->deconvolve[1],
                           layout->grid->deconvolve[2]};
}

/* Returns the factor that divides out the window's transform, and the factor 2 per axis from
 * line.h. */
ALWAYS_INLINE double get_entry_scale(const deconvolution *deconvolution_factors,
                                     const uint16_t m[3]) {
    return deconvolution_factors->x[m[0]] * deconvolution_factors->y[m[1]] *
           deconvolution_factors->z[m[2]] / 8;
}

ALWAYS_INLINE quad *get_entry_quad(const tile_view *view, const uint16_t m[3], int x_component) {
    return &view->rows[m[2]].quads[x_component][(unsigned)view->local_b[m[1]] % BAND_WIDTH];
}

static void transform_tiles_forward_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    const thread_pool *pool = &self->pool;
    const grid_axis z = self->axes[2];
    const deconvolution deconvolution_factors = get_deconvolution(pool->layout);
    const rbe_entry *entries = pool->batch.entries;
    quad *sums = pool->partial_sums;
    const int end = get_partition_start(pool, self->tile_count, thread + 1);
    for (int index = get_partition_start(pool, self->tile_count, thread); index < end; index++) {
        const tile_view view = get_tile_view(self, thread, index);
        transform_line_forward(&z, view.lines, view.line);
        for (int i = 0; i < view.c_count; i++) {
            vec coefficients[2][2];
            read_coefficients(&z, view.line, view.c_values[i], coefficients[0], coefficients[1]);
            for (int x = 0; x < 2; x++)
                zip(coefficients[x], view.rows[view.c_values[i]].vectors[x]);
        }
        for (ptrdiff_t e = view.begin; e < view.end; e++) {
            const rbe_entry entry = entries[e];
            const real scale = (real)get_entry_scale(&deconvolution_factors, entry.m);
            for (int x = 0; x < 2; x++)
                sums[2 * e + x] = scale * *get_entry_quad(&view, entry.m, x);
        }
    }
}

/* Adds the potential of an entry without mirror symmetry, as in a triclinic box. It is not inlined,
 * to avoid register spills in the common case. */
__attribute__((noinline)) static void add_general_entry(const rbe_field *field,
                                                        const rbe_entry *entry, const quad sums[2],
                                                        double scale, tile_view view) {
    double wide_sums[RBE_SUMS], potential[RBE_SUMS];
    for (int i = 0; i < RBE_SUMS; i++) wide_sums[i] = sums[i / 4][i % 4];
    rbe_compute_potential_coefficients(field, entry, wide_sums, potential);
    for (int i = 0; i < RBE_SUMS; i++)
        (*get_entry_quad(&view, entry->m, i / 4))[i % 4] += (real)(scale * potential[i]);
}

/* Adds each entry's potential to the tile's rows. The factors of 64 entries are computed first, to
 * hide the latency of their divisions. */
ALWAYS_INLINE void add_entries(const thread_pool *pool, const tile_view *view) {
    enum { CHUNK_ENTRY_COUNT = 64 };
    const rbe_field *field = pool->field;
    const deconvolution deconvolution_factors = get_deconvolution(pool->layout);
    for (ptrdiff_t first = view->begin; first < view->end; first += CHUNK_ENTRY_COUNT) {
        const rbe_entry *entries = pool->batch.entries + first;
        const quad *sums = (const quad *)pool->total_sums + 2 * first;
        const ptrdiff_t count = min_int(CHUNK_ENTRY_COUNT, (int)(view->end - first));
        bool mirrored = field->axes[0] != nullptr;
        for (ptrdiff_t e = 0; e < count; e++) mirrored &= rbe_is_mirrored(field, entries + e);
        if (!mirrored) {
            for (ptrdiff_t e = 0; e < count; e++)
                add_general_entry(field, entries + e, sums + 2 * e,
                                  get_entry_scale(&deconvolution_factors, entries[e].m), *view);
            continue;
        }
        real factors[CHUNK_ENTRY_COUNT];
        for (ptrdiff_t e = 0; e < count; e++)
            factors[e] =
                (real)(get_entry_scale(&deconvolution_factors, entries[e].m) *
                       rbe_compute_mirrored_factor(entries + e, rbe_lookup_u(field, entries[e].m)));
        for (ptrdiff_t e = 0; e < count; e++) {
            const rbe_entry entry = entries[e];
            for (int x = 0; x < 2; x++)
                *get_entry_quad(view, entry.m, x) += factors[e] * sums[2 * e + x];
        }
    }
}

static void transform_tiles_backward_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    const thread_pool *pool = &self->pool;
    const grid_axis z = self->axes[2];
    const int end = get_partition_start(pool, self->tile_count, thread + 1);
    for (int index = get_partition_start(pool, self->tile_count, thread); index < end; index++) {
        const tile_view view = get_tile_view(self, thread, index);
        for (int i = 0; i < view.c_count; i++)
            for (int v = 0; v < 4; v++)
                view.rows[view.c_values[i]].vectors[v / 2][v % 2] = (vec){0};
        add_entries(pool, &view);
        clear_line(&z, view.line);
        for (int i = 0; i < view.c_count; i++) {
            vec coefficients[2][2];
            for (int x = 0; x < 2; x++)
                unzip(view.rows[view.c_values[i]].vectors[x], coefficients[x]);
            add_coefficients(&z, view.line, view.c_values[i], coefficients[0], coefficients[1]);
        }
        transform_line_backward(&z, view.line, view.lines);
    }
}

#endif
