#include "model/vacuum.h"

#include "model/splitting_choice.h"

#include <math.h>

/* Fractions of the accuracy: for the residual amplitude of a wave across an open gap, and for the
 * residual image interaction under a truncated kernel. A small IMAGE_FRACTION has negligible cost.
 */
static constexpr double GAP_FRACTION = 0.1;
static constexpr double IMAGE_FRACTION = 1e-3;

/* An open gap must be wide enough for the longest in-plane wavelength to decay. A truncated kernel
 * does not need that, but its range must span the slab within half the box. Both must include the
 * width of the smoothed charges. */
rbe_vacuum rbe_choose_vacuum(const rbe_problem *problem, const rbe_box *unstretched,
                             double overhang) {
    const double height = fabs(unstretched->vectors[2][2]), occupied_height = height + 2 * overhang;
    const double smoothing_width =
        rbe_get_smoothing_width(problem, GAP_FRACTION * problem->accuracy);
    const double max_length =
        fmax(rbe_compute_norm(unstretched->vectors[0]), rbe_compute_norm(unstretched->vectors[1]));
    const double gap = -log(GAP_FRACTION * problem->accuracy) * max_length / (2 * RBE_PI);
    const double open_period = occupied_height + fmax(gap, smoothing_width),
                 truncated_period = 2 * (occupied_height + smoothing_width);
    const double period = fmin(open_period, truncated_period);
    return (rbe_vacuum){
        .stretch = period / height,
        .nominal_stretch = period / height,
        .max_height = occupied_height / (2 * period),
        .decay = truncated_period < open_period ? -log(IMAGE_FRACTION * problem->accuracy) : 0};
}
