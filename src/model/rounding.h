/* RMS force error from rounding, in force units.
 *
 * Rounding adds white noise to the grid. Deconvolution by the window's transform amplifies it, most
 * strongly for k-vectors near the Nyquist limit along all three axes. In a strongly skewed box
 * these can have long wavelengths, which contribute much of the force. */
#ifndef RBE_MODEL_ROUNDING_H
#define RBE_MODEL_ROUNDING_H

#include "model/aliasing.h"

/* A k-vector's gain is the noise power in its structure factor, relative to that of one rounding of
 * each charge. */
typedef struct rbe_grid_gain {
    double at_origin, max; /* gain at m = 0, and maximum over the k-vector list */
    double field;          /* sum over k-vectors of u^2 k^2 gain */
    double potential;      /* sum of u^2 (gain - at_origin) */
    double weight_2;       /* integral of the squared window along one axis */
    double slope_2;        /* mean k^2 of white noise after gathering */
} rbe_grid_gain;

/* Collective over `plane`. */
rbe_grid_gain rbe_compute_grid_gain(const rbe_process_plane *plane, const rbe_kvectors *kvectors,
                                    const rbe_grid *grid, const rbe_box *box);

/* Returns c such that the squared force from rounding one k-vector's potential, relative to the
 * k-vector's squared force, is c * deconvolution^2 / k^2. */
double rbe_estimate_gather_rounding(const rbe_grid_gain *gain, bool single);

/* Infinite if rounding is significant in any single k-vector, since a batch may give it a large
 * weight. */
double rbe_estimate_grid_rounding_error(const rbe_problem *problem, const rbe_spectrum *spectrum,
                                        const rbe_grid_gain *gain, bool single);

double rbe_estimate_direct_rounding_error(const rbe_problem *problem, const rbe_kvectors *kvectors,
                                          const rbe_box *box, bool single);

#endif
