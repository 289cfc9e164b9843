#include "ewald/splitting.h"

#include "base/macros.h"

/* The k-vectors beyond this fraction of the band edge are all sampled alike. */
static constexpr double EDGE_FRACTION = 0.96;

rbe_splitting rbe_make_gaussian_splitting(double g) {
    return (rbe_splitting){.g = g, .self_potential = 2 * g / sqrt(RBE_PI)};
}

rbe_splitting rbe_make_prolate_splitting(double bandwidth, double cutoff) {
    rbe_splitting splitting = {.prolate = rbe_make_prolate(bandwidth),
                               .inverse_band_k2 = pow(cutoff / bandwidth, 2)};
    splitting.band_edge = rbe_find_prolate_band_edge(&splitting.prolate) / cutoff;
    splitting.g = 0.5 / sqrt(rbe_compute_filter(&splitting, 0).damping);
    splitting.self_potential =
        (double)rbe_compute_prolate_term(&splitting.prolate, 0).energy / cutoff;
    splitting.min_importance =
        rbe_compute_filter(&splitting, pow(EDGE_FRACTION * splitting.band_edge, 2)).value;
    return splitting;
}
