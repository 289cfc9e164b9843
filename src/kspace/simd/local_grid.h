/* State of the grid evaluator. The local grid covers only this rank's atoms, with x as the fastest
 * index.
 *
 * It is transformed along y, x and z in that order, pruned to the frequencies (a, b, c) that the
 * batch needs. Between the last two stages the data are stored as tiles. A tile covers one a and a
 * band of LANES / 2 values of b. It holds the cosine and the sine sum along x, each as a vector
 * that interleaves the cosine and the sine sum along y. */
#ifndef RBE_KSPACE_SIMD_LOCAL_GRID_H
#define RBE_KSPACE_SIMD_LOCAL_GRID_H

#include "kspace/simd/line.h"
#include "kspace/simd/thread_pool.h"

/* Scratch buffers of each worker. The grid of worker 0 receives the sum over all workers, and later
 * the potential. */
enum { LOCAL_GRID, FFT_LINE, COEFFICIENTS, X_LINES, FACE_GRID };

enum { BAND_WIDTH = LANES / 2, PREFETCH_BYTES = 128 };

typedef struct tile {
    int first_entry;
    int offset; /* of its x cosine sum within a plane of tile_values, in vectors */
} tile;

typedef struct grid_evaluator {
    thread_pool pool;
    const rbe_remap_plan *remap_plan;
    grid_axis axes[3];
    real window[RBE_WINDOW_TABLE_SIZE];
    ptrdiff_t row_stride, plane_stride; /* in reals */
    int plane_count;                    /* even */
    int max_a, band_count;              /* of the batch; a band has BAND_WIDTH values of b */
    rbe_buffer local_b;                 /* int [b]: index of b within this rank's partition */
    int tile_count;
    rbe_buffer tile_indices; /* int [band][a]: tile index, or -1 if the batch has no entry there */
    rbe_buffer tile_list;    /* tile [tile_count + 1] */
    vec *tile_values; /* [plane_count][tile_plane_stride]: in tile_data, or aliasing the local grid
                       */
    rbe_buffer tile_data;
    ptrdiff_t tile_plane_stride, sine_offset; /* in vectors; the second from tile.offset */
    /* With distributed k-vectors: the arrays of each transpose, except the first (the local grid)
     * and the last (tile_data). */
    rbe_buffer transpose_buffers[RBE_TRANSPOSE_COUNT - 1][2];
} grid_evaluator;

#endif
