/* Remaps data between a rank's local grid and its partition of the k-vectors.
 *
 * A rank that holds all k-vectors transforms its local grid, and the plan contains only that grid's
 * spans. With distributed k-vectors, one transpose precedes the FFT along each axis:
 *
 *   transpose  ranks    source array           split by  target array              joined along
 *   y          along y  [z][y][x]              z         [local z][all y][x]       y
 *   x          along x  [local z][b][x]        b         [local z][local b][all x] x
 *   z          along y  [local z][a][local b]  a         [z][local a][local b]     z
 *
 * Each target array is transformed into the next source array, and the last into the partition's
 * sums. Here x, y and z index the local grid points, and a and b index m[0] and m[1], with a cosine
 * and a sine sum for each. Overlapping blocks of different ranks are added, so there is no halo
 * exchange. The force calculation runs the transposes in reverse. */
#ifndef RBE_EXCHANGE_REMAP_H
#define RBE_EXCHANGE_REMAP_H

#include "ewald/span.h"
#include "ewald/window.h"
#include "exchange/ranks.h"

/* Bounding box of a rank's charges, in fractional coordinates. low > high if it has none. */
typedef struct rbe_bounds {
    double low[3], high[3];
} rbe_bounds;

/* One rank's index range along the axis of a decomposition. */
typedef struct rbe_block {
    int start, length;
    int offset; /* total length of the preceding blocks */
} rbe_block;

/* An array split into one block per rank of a transpose. Packed blocks are contiguous. */
typedef struct rbe_decomposition {
    int shape[3]; /* of the array; blocks wrap around periodically */
    int axis, rank_count;
    int length;              /* total length of the blocks */
    const rbe_block *blocks; /* on the device */
} rbe_decomposition;

/* A row-major array on the device. Strides are in elements. */
typedef struct rbe_array {
    void *values;
    ptrdiff_t strides[2];
} rbe_array;

typedef enum rbe_pack_operation { RBE_PACK, RBE_UNPACK, RBE_UNPACK_ADD } rbe_pack_operation;

/* Bytes after the last packed block that a kernel may read and write. */
enum { RBE_PACKED_PADDING = 64 };

/* An evaluator's kernel that packs or unpacks the blocks of an array. */
typedef void rbe_pack_kernel(void *evaluator, const rbe_decomposition *decomposition,
                             rbe_array array, void *packed, rbe_pack_operation operation);

enum { RBE_TRANSPOSE_Y, RBE_TRANSPOSE_X, RBE_TRANSPOSE_Z, RBE_TRANSPOSE_COUNT };
enum { RBE_SOURCE, RBE_TARGET };

typedef struct rbe_transpose {
    int cell_axis;
    rbe_decomposition decompositions[2]; /* source and target */
    const int *counts[2], *offsets[2];   /* of their blocks, as in rbe_parcels */
} rbe_transpose;

typedef struct rbe_remap_plan {
    const rbe_process_plane *plane; /* null until the plan is built */
    rbe_span spans[3];              /* the extent along z is even */
    int width;                      /* of the window */
    int slot_counts[2];             /* each partition's capacity for values of m[0] and m[1] */
    /* Without distributed k-vectors, only the source shapes are valid. */
    rbe_transpose transposes[RBE_TRANSPOSE_COUNT];
    rbe_dual_buffer blocks, packed[2];
    rbe_buffer count_memory, bound_memory;
} rbe_remap_plan;

/* Index of m's cosine and sine pair in a source array. Each partition's pairs are contiguous. */
RBE_INLINE int rbe_get_slot(int m, int partition_count, int slot_count) {
    return m % partition_count * slot_count + m / partition_count;
}

typedef struct rbe_remap_request {
    const rbe_process_plane *plane;
    const rbe_grid *grid;
    const int *kmax;
    rbe_bounds bounds;
    double margin; /* around `bounds`, in grid points */
    size_t value_bytes;
} rbe_remap_request;

/* Collective with distributed k-vectors; each span then covers all subdomains with this rank's
 * index along its axis. Returns false if allocation failed on this rank, and possibly if it failed
 * on another. */
bool rbe_build_remap_plan(rbe_remap_plan *plan, const rbe_remap_request *request);

bool rbe_remap_plan_covers(const rbe_remap_plan *plan, const rbe_bounds *bounds);

/* Collective over the ranks of the transpose. Forward, it adds the source arrays' blocks to the
 * target array; backward, it overwrites the source array. */
void rbe_execute_transpose(const rbe_remap_plan *plan, int transpose_index, bool forward,
                           const rbe_array arrays[2], rbe_pack_kernel *pack_kernel,
                           void *evaluator);

void rbe_free_remap_plan(rbe_remap_plan *plan);
size_t rbe_get_remap_plan_bytes(const rbe_remap_plan *plan);

#endif
