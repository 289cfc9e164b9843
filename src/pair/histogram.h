/* Histograms of the pair distances between atom types, for radial distribution functions. The
 * distances are in double precision, so each pair falls in the same bin as in a direct sum. */
#ifndef RBE_PAIR_HISTOGRAM_H
#define RBE_PAIR_HISTOGRAM_H

#include "rbe_pair.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rbe_histograms {
    int type_count, bin_count;
    double inverse_bin_width;
    /* [type_count][type_count][bin_count], by the type of a local atom and then of its neighbor. */
    double *counts;
} rbe_histograms;

/* Counts the neighbors of each local atom in `counts`, which must be zeroed. The ghosts must
 * surround the local atoms on all sides. It omits `ignored` atoms, and bonded pairs whose
 * coulomb_share and vdw_share are both 0. `types` must be valid for all other atoms, and
 * `exclusions` is not read. `error` may be null.
 */
rbe_status rbe_count_pair_distances(const rbe_pair_atoms *atoms, const rbe_histograms *histograms,
                                    rbe_error *error);

#ifdef __cplusplus
}
#endif
#endif
