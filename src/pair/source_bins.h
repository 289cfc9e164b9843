/* Finds the sources, and their periodic images, that may lie within the cutoff of a point. Lengths
 * are in units of the cutoff. */
#ifndef RBE_PAIR_SOURCE_BINS_H
#define RBE_PAIR_SOURCE_BINS_H

#include "base/box.h"
#include "base/buffer.h"
#include "pair/point_kernel.h"
#include "rbe_pair.h"

/* The bins along one box vector, in fractional coordinates. */
typedef struct rbe_bin_axis {
    bool periodic;
    int bin_count;
    double low, width; /* of the first bin */
    double cutoff;     /* as a fraction of the box */
} rbe_bin_axis;

typedef struct rbe_source_bins {
    rbe_box box;
    rbe_bin_axis axes[3];
    rbe_buffer first; /* int [bins + 1], x fastest: each bin's offset in `order` */
    rbe_buffer order; /* int [2][sources]; the second half is scratch */
} rbe_source_bins;

/* Wraps the sources into search->cell, which is in the caller's units. `error` may be null. */
rbe_status rbe_bin_sources(rbe_source_bins *bins, const rbe_source_search *search,
                           double inverse_cutoff, rbe_source *sources, int count, rbe_error *error);

/* Calls `visit` for each list of nearby sources, with the periodic image of `position` that is near
 * them. */
void rbe_visit_nearby_sources(const rbe_source_bins *bins, const double position[3],
                              void (*visit)(void *context, const int *list, int count,
                                            const double image[3]),
                              void *context);

#endif
