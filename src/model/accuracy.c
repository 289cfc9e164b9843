#include "model/accuracy.h"

#include "base/box.h"

#include <math.h>

/* Assumed ratio of the charge structure factor at the cutoff to its mean. */
static constexpr double STRUCTURE_MARGIN = 2.0;

/* Mean q^2 of a charge selected with probability proportional to q^2. */
static double compute_typical_q2(const rbe_charge_stats *charges) {
    return charges->q2 > 0 ? charges->q4 / charges->q2 : 0;
}

/* Sum of q^2 per volume around such a charge. */
static double compute_q2_density(const rbe_charge_stats *charges) {
    return charges->clustering * charges->q2 / charges->volume;
}

/* `field_variance` is the integral of a unit charge's squared field error, times the density of
 * q^2. */
static double compute_force_error(const rbe_problem *problem, double field_variance) {
    return problem->coulomb *
           sqrt(problem->charges.q2 / problem->charges.atom_count * field_variance);
}

/* The second term models an atom's intramolecular neighbors, at any dilution. If the charges have
 * no close neighbors, it still allows for two pairs in close contact. */
double rbe_estimate_local_q2_density(const rbe_problem *problem) {
    const rbe_charge_stats *charges = &problem->charges;
    const double close_q2 =
        charges->close_q2 + 4 * compute_typical_q2(charges) / charges->atom_count;
    return compute_q2_density(charges) +
           0.5 * pow(problem->splitting.g, 3) * fmin(close_q2, compute_typical_q2(charges));
}

/* In a small or dilute system, the few pairs near the cutoff dominate the error. The model
 * allows for one pair exactly at the cutoff, and for three standard deviations in the others. */
double rbe_estimate_real_error(const rbe_problem *problem) {
    const rbe_charge_stats *charges = &problem->charges;
    const rbe_splitting *splitting = &problem->splitting;
    if (charges->q2 == 0) return 0;
    const double charge_count =
        charges->q2 / compute_typical_q2(charges); /* without uncharged atoms */
    const double single_pair_term =
        2 * compute_typical_q2(charges) *
        rbe_estimate_residual_concentration(splitting, problem->cutoff) / charge_count;
    const double fluctuation =
        single_pair_term + 3 * sqrt(compute_q2_density(charges) * single_pair_term / 2);
    return compute_force_error(problem,
                               (charges->tail_excess * compute_q2_density(charges) + fluctuation) *
                                   rbe_integrate_squared_residual(splitting, problem->cutoff));
}

double rbe_estimate_truncation_error(const rbe_problem *problem, double k_cutoff) {
    if (rbe_is_prolate(&problem->splitting)) return 0;
    const double x = k_cutoff / (sqrt(2) * problem->splitting.g);
    const double continuum = 8 * problem->splitting.g * sqrt(RBE_PI / 2) * erfc(x);
    /* In a small box, 48 symmetry-equivalent k-vectors may lie just beyond k_cutoff. */
    const double shell_term =
        48 * pow(4 * RBE_PI / k_cutoff, 2) / problem->charges.volume * exp(-x * x);
    return compute_force_error(problem, STRUCTURE_MARGIN * rbe_estimate_local_q2_density(problem) *
                                            (continuum + shell_term));
}

double rbe_estimate_rms_force(const rbe_problem *problem) {
    return compute_force_error(problem,
                               rbe_estimate_local_q2_density(problem) * 10 * problem->splitting.g);
}

/* The mean square fluctuates like that of N independent vectors, where N is the minimum of the
 * charge count and the number of occupied cubes of side 1/g. */
double rbe_estimate_fluctuation_factor(const rbe_problem *problem) {
    const rbe_charge_stats *charges = &problem->charges;
    if (charges->q2 == 0) return 1;
    const double cube_count = charges->volume / charges->clustering * pow(problem->splitting.g, 3);
    return 1 +
           4 * sqrt(2 / (3 * fmax(1, fmin(charges->q2 / compute_typical_q2(charges), cube_count))));
}

/* The real-space error counts as at least RBE_REAL_ERROR_FRACTION, even if a crystal's neighbor
 * shells make it far smaller. The unused tolerance then covers the crystal's coherent errors, which
 * have the largest variance. */
static double compute_real_variance_fraction(const rbe_problem *problem) {
    const double real =
        hypot(rbe_estimate_real_error(problem), problem->pair_error) / problem->force_tolerance;
    return pow(fmax(real, RBE_REAL_ERROR_FRACTION), 2) + pow(RBE_PAIR_ROUNDING_ERROR_FRACTION, 2);
}

/* If g or the pair table is too coarse for the accuracy, k-space still gets about half of
 * force_tolerance. */
double rbe_compute_kspace_tolerance(const rbe_problem *problem) {
    return problem->force_tolerance * sqrt(1 - fmin(compute_real_variance_fraction(problem), 0.71));
}

/* The noise has the most heavy-tailed distribution of all the errors, so its tolerance is capped at
 * RBE_NOISE_ERROR_FRACTION. */
double rbe_compute_noise_tolerance(const rbe_problem *problem, double kspace_error) {
    const double remaining = 1 - compute_real_variance_fraction(problem) -
                             pow(kspace_error / problem->force_tolerance, 2);
    return problem->force_tolerance * fmin(sqrt(fmax(remaining, 0)), RBE_NOISE_ERROR_FRACTION);
}

double rbe_compute_aliasing_tolerance(const rbe_problem *problem) {
    const double remaining =
        pow(rbe_compute_kspace_tolerance(problem) / problem->force_tolerance, 2) -
        pow(RBE_TRUNCATION_ERROR_FRACTION, 2) - pow(RBE_ROUNDING_ERROR_FRACTION, 2);
    return problem->force_tolerance * fmin(RBE_GRID_ERROR_FRACTION, sqrt(remaining));
}

/* Twice the mean interatomic spacing, which is beyond a liquid's first coordination shell. */
double rbe_compute_min_cutoff(const rbe_charge_stats *charges) {
    return 2 * cbrt(charges->volume / (charges->atom_count * charges->clustering));
}
