#include "model/rounding.h"

#include "base/box.h"

#include <float.h>
#include <math.h>

/* Maximum fraction of a k-vector's power that may be rounding noise. */
static constexpr double MAX_ROUNDING_POWER_FRACTION = 1e-3;

static double get_epsilon(bool single) { return single ? FLT_EPSILON : DBL_EPSILON; }

/* Integrals of the squared window and of its squared derivative, in grid units. */
static void integrate_squares(const rbe_window *window, double *weight_2, double *slope_2) {
    *weight_2 = *slope_2 = 0;
    for (int point = 0; point < window->width; point++)
        for (int p = 0; p < window->width + 2; p++)
            for (int n = p % 2; n < window->width + 2; n += 2) {
                const double product = window->power[point][p] * window->power[point][n];
                *weight_2 += ldexp(product, -(p + n)) / (p + n + 1);
                if (p && n) *slope_2 += p * n * ldexp(product, 2 - (p + n)) / (p + n - 1);
            }
}

static double compute_gain(const rbe_grid *grid, double weight_2, const uint16_t m[3]) {
    const double deconvolution =
        grid->deconvolve[0][m[0]] * grid->deconvolve[1][m[1]] * grid->deconvolve[2][m[2]];
    return deconvolution * deconvolution * weight_2 * weight_2 * weight_2;
}

rbe_grid_gain rbe_compute_grid_gain(const rbe_process_plane *plane, const rbe_kvectors *kvectors,
                                    const rbe_grid *grid, const rbe_box *box) {
    double weight_2, slope_2;
    integrate_squares(&grid->window, &weight_2, &slope_2);
    rbe_grid_gain sums = {.at_origin = compute_gain(grid, weight_2, (uint16_t[3]){0}),
                          .weight_2 = weight_2};
    for (int axis = 0; axis < 3; axis++)
        sums.slope_2 += slope_2 / weight_2 *
                        pow(grid->points[axis] * rbe_compute_norm(box->reciprocal[axis]), 2);
    const rbe_kvector_list list = kvectors->on_host;
    double totals[2] = {0, 0};
    for (int index = 0; index < list.count; index++) {
        const rbe_symmetry_group *symmetry_group = &list.symmetry_groups[index];
        const double gain = compute_gain(grid, weight_2, list.entries[index].m);
        if (gain > sums.max) sums.max = gain;
        totals[0] += symmetry_group->u2k2 * gain;
        totals[1] += symmetry_group->u2k2 / symmetry_group->k2 * (gain - sums.at_origin);
    }
    rbe_reduce_over_plane(plane, RBE_ADD_DOUBLES, totals, 2);
    rbe_reduce_over_plane(plane, RBE_MAX_OF_DOUBLES, &sums.max, 1);
    sums.field = totals[0];
    sums.potential = totals[1];
    return sums;
}

double rbe_estimate_gather_rounding(const rbe_grid_gain *gain, bool single) {
    return pow(get_epsilon(single), 2) * pow(gain->weight_2, 3) * gain->slope_2;
}

/* RMS force error from the arithmetic and from rounded positions, whose phase error grows with m.
 */
static double estimate_phase_error(const rbe_problem *problem, const int kmax[3], bool single) {
    const double largest_kmax = fmax(kmax[0], fmax(kmax[1], kmax[2]));
    return rbe_estimate_rms_force(problem) * get_epsilon(single) * (2.5 + 0.42 * largest_kmax);
}

double rbe_estimate_grid_rounding_error(const rbe_problem *problem, const rbe_spectrum *spectrum,
                                        const rbe_grid_gain *gain, bool single) {
    const rbe_charge_stats *charges = &problem->charges;
    const rbe_axis_spectrum *axis = spectrum->axis;
    const double epsilon_2 = pow(get_epsilon(single), 2);
    if (epsilon_2 * gain->max > MAX_ROUNDING_POWER_FRACTION) return INFINITY;
    double measured_potential = 0, measured_field = 0;
    for (int bin = 0; bin < axis->bin_count; bin++) {
        measured_potential += axis->potential[bin];
        measured_field += axis->field[bin];
    }
    /* Noise on the spread charges enters the structure factors; noise on the potential is gathered.
     */
    const double spread = charges->q2 * gain->field;
    const double gathered =
        gain->slope_2 * (charges->q2 * gain->potential + measured_potential * gain->at_origin);
    const double variance = 2 * epsilon_2 * charges->clustering * (spread + gathered) *
                            charges->q2 / charges->atom_count;
    /* The grid evaluator has a smaller phase error than the direct evaluator's recurrence, and
     * smaller again if screening weakens the force. The factors are fitted to the accuracy sweep.
     */
    const double force =
        sqrt(2 * charges->clustering * measured_field * charges->q2 / charges->atom_count);
    const double factor = fmin(0.6, 0.15 + 0.6 * force / rbe_estimate_rms_force(problem));
    return hypot(sqrt(variance), factor * estimate_phase_error(problem, spectrum->kmax, single));
}

/* The force is a sum of gradients along the box vectors. In a triclinic box the gradients nearly
 * cancel, but their errors do not. */
double rbe_estimate_direct_rounding_error(const rbe_problem *problem, const rbe_kvectors *kvectors,
                                          const rbe_box *box, bool single) {
    double skew = 1;
    for (int axis = 0; axis < 3; axis++)
        skew = fmax(skew,
                    rbe_compute_norm(box->vectors[axis]) * rbe_compute_norm(box->reciprocal[axis]));
    return skew * estimate_phase_error(problem, kvectors->kmax, single);
}
