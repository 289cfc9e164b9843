/* Reductions and broadcasts over all ranks or over one process plane. Each communicating function
 * is collective, and does nothing on a single rank. */
#ifndef RBE_EXCHANGE_RANKS_H
#define RBE_EXCHANGE_RANKS_H

#include "ewald/kvectors.h"

/* In place, with the result on every rank. */
void rbe_sum_over_ranks(const rbe_ranks *ranks, double *values, int count);

/* From rank 0. */
void rbe_broadcast(const rbe_ranks *ranks, void *bytes, size_t count);

/* Returns RBE_NO_MEMORY on all ranks if `allocated` is false on any. */
static inline rbe_status rbe_check_allocation(const rbe_ranks *ranks, bool allocated) {
    double failures = !allocated;
    rbe_sum_over_ranks(ranks, &failures, 1);
    return allocated && failures == 0 ? RBE_OK : RBE_NO_MEMORY;
}

/* The ranks whose subdomains have the same index along the box's z axis. One k-vector list is
 * distributed over them. If the k-vectors are not distributed, each plane has a single rank. */
typedef struct rbe_process_plane {
    const rbe_ranks *ranks;
    const rbe_device *device;
    /* Per box axis: the process grid's size, this rank's index in it, and the axis of rbe_cell. */
    int count[3], index[3], cell_axis[3];
} rbe_process_plane;

/* With `distributed`, ranks->bricks must be set. */
rbe_process_plane rbe_make_process_plane(const rbe_ranks *ranks, const rbe_device *device,
                                         const rbe_box *box, bool distributed);

static inline int rbe_get_plane_size(const rbe_process_plane *plane) {
    return plane->count[0] * plane->count[1];
}

static inline bool rbe_is_distributed(const rbe_process_plane *plane) {
    return rbe_get_plane_size(plane) > 1;
}

/* m[0] is distributed over the ranks along y, and m[1] over those along x: see remap.h. */
static inline rbe_partition rbe_get_partition(const rbe_process_plane *plane) {
    const rbe_partition partition = {{plane->count[1], plane->count[0]},
                                     {plane->index[1], plane->index[0]}};
    return partition;
}

/* Reduces values of the local partition to values of the whole k-vector list. */
void rbe_reduce_over_plane(const rbe_process_plane *plane, rbe_reduction operation, double *values,
                           int count);

/* Sums a loop's totals struct over the plane, for decisions on which all ranks must agree. Two
 * devices may round differently, so rank 0's result is broadcast. */
void rbe_reduce_totals(const rbe_process_plane *plane, void *totals, size_t bytes);

#endif
