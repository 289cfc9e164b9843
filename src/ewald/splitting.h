/* The splitting function, which divides 1 / r into the real-space term and a smooth term. Its
 * filter is the transform of the smooth term, divided by 4 pi / k^2. */
#ifndef RBE_EWALD_SPLITTING_H
#define RBE_EWALD_SPLITTING_H

#include "base/prolate.h"

#include <math.h>

typedef struct rbe_splitting {
    /* The filter is 1 - k^2 / 4 g^2 at small k. For the Gaussian it is exp(-k^2 / 4 g^2). */
    double g;
    double self_potential; /* the smooth term at r = 0 */

    /* The rest is zero for the Gaussian. */
    rbe_prolate prolate;
    double inverse_band_k2; /* (cutoff / bandwidth)^2 */
    double band_edge;       /* the filter is zero from this k on */
    double min_importance;  /* see rbe_get_importance */
} rbe_splitting;

rbe_splitting rbe_make_gaussian_splitting(double g);
rbe_splitting rbe_make_prolate_splitting(double bandwidth, double cutoff);

RBE_INLINE bool rbe_is_prolate(const rbe_splitting *splitting) { return splitting->band_edge > 0; }

typedef struct rbe_filter {
    double value;
    double damping; /* -d ln(value) / d k^2 */
} rbe_filter;

RBE_INLINE double rbe_get_gaussian_damping(const rbe_splitting *splitting) {
    return 1 / (4 * splitting->g * splitting->g);
}

RBE_INLINE rbe_filter rbe_compute_prolate_filter(const rbe_splitting *splitting, double k2) {
    const rbe_prolate_value psi =
        rbe_evaluate_prolate(&splitting->prolate, 1 - k2 * splitting->inverse_band_k2);
    const bool is_in_band = k2 < splitting->band_edge * splitting->band_edge && psi.value > 0;
    const rbe_filter filter = {is_in_band ? psi.value : 0,
                               is_in_band ? psi.slope * splitting->inverse_band_k2 / psi.value : 0};
    return filter;
}

RBE_INLINE rbe_filter rbe_compute_filter(const rbe_splitting *splitting, double k2) {
    if (rbe_is_prolate(splitting)) return rbe_compute_prolate_filter(splitting, k2);
    const double damping = rbe_get_gaussian_damping(splitting);
    const rbe_filter filter = {exp(-damping * k2), damping};
    return filter;
}

/* A sampler's relative probability of a k-vector with this filter value. It is positive at the band
 * edge, since a strain of the box can move a k-vector into the band. */
RBE_INLINE double rbe_get_importance(const rbe_splitting *splitting, double filter) {
    return filter > splitting->min_importance ? filter : splitting->min_importance;
}

#endif
