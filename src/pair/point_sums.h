/* The real-space potential at points: the implementation of rbe_pair_potentials. */
#ifndef RBE_PAIR_POINT_SUMS_H
#define RBE_PAIR_POINT_SUMS_H

#include "pair/screening.h"
#include "pair/source_bins.h"

typedef struct rbe_point_sums {
    rbe_buffer sources; /* rbe_source */
    rbe_source_bins bins;
} rbe_point_sums;

/* `sources` must have no waters. */
rbe_status rbe_sum_at_points(rbe_point_sums *sums, const rbe_pair_options *options,
                             const rbe_screening *screening, const rbe_atoms *sources,
                             const rbe_points *points, const rbe_source_search *search);

/* As rbe_visit_buffers. */
size_t rbe_visit_point_sum_buffers(rbe_point_sums *sums, bool release);

#endif
