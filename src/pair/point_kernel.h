/* The SIMD kernel that sums erfc(g r) / r at one point, over a list of sources. */
#ifndef RBE_PAIR_POINT_KERNEL_H
#define RBE_PAIR_POINT_KERNEL_H

#include "pair/screening.h"

/* Lengths are in units of the cutoff. */
typedef struct rbe_source {
    double r[3], q;
} rbe_source;

typedef struct rbe_point_kernel {
    /* A source at `position` contributes only its smooth term, without the bare 1 / r. */
    double (*sum_potential)(const rbe_screening *screening, const rbe_source *sources,
                            const int *list, int count, const double position[3]);
} rbe_point_kernel;

#endif
