#include "exchange/ranks.h"

void rbe_sum_over_ranks(const rbe_ranks *ranks, double *values, int count) {
    if (ranks->sum) ranks->sum(ranks->context, values, count);
}

void rbe_broadcast(const rbe_ranks *ranks, void *bytes, size_t count) {
    if (ranks->broadcast) ranks->broadcast(ranks->context, bytes, (int)count);
}

rbe_process_plane rbe_make_process_plane(const rbe_ranks *ranks, const rbe_device *device,
                                         const rbe_box *box, bool distributed) {
    rbe_process_plane plane = {.ranks = ranks, .device = device};
    for (int axis = 0; axis < 3; axis++) {
        const int cell_axis = plane.cell_axis[axis] = rbe_map_box_axis(box, axis);
        plane.count[axis] = distributed ? ranks->bricks.count[cell_axis] : 1;
        plane.index[axis] = distributed ? ranks->bricks.place[cell_axis] : 0;
    }
    return plane;
}

void rbe_reduce_over_plane(const rbe_process_plane *plane, rbe_reduction operation, double *values,
                           int count) {
    if (!rbe_is_distributed(plane)) return;
    const unsigned axis_mask = 1U << plane->cell_axis[0] | 1U << plane->cell_axis[1];
    plane->ranks->bricks.reduce(plane->ranks->context, axis_mask, operation, values, count);
}

void rbe_reduce_totals(const rbe_process_plane *plane, void *totals, size_t bytes) {
    rbe_reduce_over_plane(plane, RBE_ADD_DOUBLES, totals, (int)(bytes / sizeof(double)));
    if (plane->device->calls) rbe_broadcast(plane->ranks, totals, bytes);
}
