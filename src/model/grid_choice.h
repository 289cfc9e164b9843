/* Selects the lowest-cost grid and window that keep the aliasing error within its tolerance. */
#ifndef RBE_MODEL_GRID_CHOICE_H
#define RBE_MODEL_GRID_CHOICE_H

#include "model/aliasing.h"

/* The spectrum may grow by this factor before a newly chosen grid exceeds the tolerance. */
static constexpr double RBE_SPECTRUM_HEADROOM = 2.0;

/* Sets the points, shape and window width of `grid`, and leaves its tables unchanged. The width is
 * 0 if no grid keeps the RMS force error within `tolerance`. Each axis gets at least `oversampling`
 * times the points that its kmax requires. */
void rbe_choose_grid(const rbe_problem *problem, const rbe_spectrum *spectrum, double tolerance,
                     double oversampling, rbe_grid *grid);

#endif
