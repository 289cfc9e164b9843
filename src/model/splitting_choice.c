#include "model/splitting_choice.h"

#include "base/macros.h"

/* At this bandwidth the omitted k-vectors hold less than 0.1% of a charge's self energy. */
static constexpr double MIN_BANDWIDTH = 8;

/* Bandwidths are multiples of this, so that rounding in the measurements does not change the plan.
 */
static constexpr double BANDWIDTH_STEP = 0.125;

/* Pressure tolerances of the prolate function, in units of force_tolerance over the squared spacing
 * of the atoms. That unit does not depend on the cutoff, and is 490 atm for water at an accuracy of
 * 1e-4. The first is for the model of a liquid, and the second for the measurement. */
static constexpr double LIQUID_PRESSURE_FRACTION = 0.01;
static constexpr double MEASURED_PRESSURE_FRACTION = 0.02;

/* Bisects for the minimum x in [low, high] at which the decreasing function `error` is at most
 * `target`. */
static double bisect(double (*error)(const rbe_problem *, double), const rbe_problem *problem,
                     double target, double low, double high) {
    for (int i = 0; i < 40; i++) {
        const double middle = (low + high) / 2;
        *(error(problem, middle) > target ? &low : &high) = middle;
    }
    return high;
}

static double estimate_real_error_for_g(const rbe_problem *problem, double g) {
    rbe_problem trial = *problem;
    trial.splitting = rbe_make_gaussian_splitting(g);
    return rbe_estimate_real_error(&trial);
}

static double evaluate_erfc(const rbe_problem *problem, double x) {
    (void)problem;
    return erfc(x);
}

/* The x at which a truncated Gaussian sum omits `fraction` of its energy. */
static double invert_erfc(double fraction) {
    return bisect(evaluate_erfc, nullptr, fraction, 1.5, 10);
}

/* In a dilute system the force tolerance is met trivially, but the energy must still be accurate.
 * Potentials must also be accurate for charges assigned later. Omitting the energy fraction
 * `accuracy` gives each sum about a third of the potential tolerance, at the charge density of
 * water. */
static double compute_min_erfc_argument(const rbe_problem *problem, double fraction_per_accuracy,
                                        double min_fraction) {
    if (problem->potential_weight > 0) return invert_erfc(problem->accuracy);
    return invert_erfc(fmax(fraction_per_accuracy * problem->accuracy, min_fraction));
}

static double choose_g(const rbe_problem *problem) {
    return bisect(
        estimate_real_error_for_g, problem, RBE_REAL_ERROR_FRACTION * problem->force_tolerance,
        compute_min_erfc_argument(problem, 10, 1e-2) / problem->cutoff, 10 / problem->cutoff);
}

static double get_spacing(const rbe_problem *problem) {
    return rbe_compute_min_cutoff(&problem->charges) / 2;
}

static double get_prolate_pressure_unit(const rbe_problem *problem) {
    return problem->force_tolerance / pow(get_spacing(problem), 2);
}

/* A liquid's charges are correlated, so the residual forces do not cancel in the virial, and the
 * probes are too few to resolve that. The amplitude and the decay of the correlation with the
 * cutoff are the envelope of water's, from its charge structure factor. */
static double estimate_liquid_pressure_error(const rbe_problem *problem) {
    constexpr double AMPLITUDE = 0.2;
    constexpr double DECAY_PER_SPACING = 2;
    const rbe_charge_stats *charges = &problem->charges;
    const double cutoff = problem->cutoff;
    const double spacings_beyond_minimum = fmax(cutoff / get_spacing(problem) - 2, 0);
    return AMPLITUDE * exp(-DECAY_PER_SPACING * spacings_beyond_minimum) * problem->coulomb *
           charges->clustering * charges->q2 / charges->volume *
           sqrt(rbe_integrate_squared_residual(&problem->splitting, cutoff) / cutoff);
}

/* The residual decays about as exp(-bandwidth), and never faster. */
static rbe_splitting reduce_residual(double bandwidth, double factor, double cutoff) {
    bandwidth += BANDWIDTH_STEP * ceil(log(factor) / BANDWIDTH_STEP);
    return rbe_make_prolate_splitting(fmin(bandwidth, RBE_MAX_BANDWIDTH), cutoff);
}

static rbe_splitting choose_prolate_splitting(rbe_problem trial) {
    trial.splitting = rbe_make_prolate_splitting(MIN_BANDWIDTH, trial.cutoff);
    for (;;) {
        const double bandwidth = trial.splitting.prolate.bandwidth;
        const double excess = fmax(
            rbe_estimate_real_error(&trial) / (RBE_REAL_ERROR_FRACTION * trial.force_tolerance),
            estimate_liquid_pressure_error(&trial) /
                (LIQUID_PRESSURE_FRACTION * get_prolate_pressure_unit(&trial)));
        if (!(excess > 1) || bandwidth == RBE_MAX_BANDWIDTH) return trial.splitting;
        trial.splitting = reduce_residual(bandwidth, excess, trial.cutoff);
    }
}

rbe_splitting rbe_choose_splitting(const rbe_problem *problem, rbe_splitting_kind kind) {
    return kind == RBE_PROLATE ? choose_prolate_splitting(*problem)
                               : rbe_make_gaussian_splitting(choose_g(problem));
}

/* The Gaussian's omitted pressure decays about as exp(-g^2 cutoff^2). The new function targets 80%
 * of the tolerance. */
rbe_splitting rbe_narrow_splitting_for_pressure(const rbe_problem *problem) {
    const rbe_splitting *splitting = &problem->splitting;
    const double g = splitting->g;
    const double tolerance = rbe_is_prolate(splitting)
                                 ? MEASURED_PRESSURE_FRACTION * get_prolate_pressure_unit(problem)
                                 : RBE_REAL_PRESSURE_FRACTION * problem->force_tolerance * g * g;
    const double excess =
        problem->coulomb * problem->charges.tail_virial / (3 * problem->charges.volume) / tolerance;
    if (!(excess > 1)) return *splitting;
    if (rbe_is_prolate(splitting))
        return reduce_residual(splitting->prolate.bandwidth, excess / 0.8, problem->cutoff);
    return rbe_make_gaussian_splitting(sqrt(g * g + log(excess / 0.8) / pow(problem->cutoff, 2)));
}

double rbe_choose_k_cutoff(const rbe_problem *problem) {
    const rbe_splitting *splitting = &problem->splitting;
    if (rbe_is_prolate(splitting)) return splitting->band_edge;
    return bisect(rbe_estimate_truncation_error, problem,
                  RBE_TRUNCATION_ERROR_FRACTION * problem->force_tolerance,
                  2 * splitting->g * compute_min_erfc_argument(problem, 5, 1e-3),
                  20 * splitting->g);
}

double rbe_get_smoothing_width(const rbe_problem *problem, double fraction) {
    return rbe_is_prolate(&problem->splitting) ? 1.5 * problem->cutoff
                                               : invert_erfc(fraction) / problem->splitting.g;
}
