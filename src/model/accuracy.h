/* RMS force errors of the two truncated sums and of rounding, and the parameters that bound them.
 * Errors are in force units. The models assume uncorrelated charges (Kolafa and Perram, Mol. Simul.
 * 9, 351, 1992), with margins for the structure of real liquids. */
#ifndef RBE_MODEL_ACCURACY_H
#define RBE_MODEL_ACCURACY_H

#include "model/cost.h"
#include "model/residual.h"

/* Fractions of force_tolerance assigned to each error source. Their squares sum to less than 1. */
static constexpr double RBE_REAL_ERROR_FRACTION = 0.68;
static constexpr double RBE_GRID_ERROR_FRACTION = 0.62;
static constexpr double RBE_TRUNCATION_ERROR_FRACTION = 0.25;
static constexpr double RBE_ROUNDING_ERROR_FRACTION = 0.2;
/* Maximum fraction for the sampling noise, available if the other errors are below their fractions.
 */
static constexpr double RBE_NOISE_ERROR_FRACTION = 0.6;
/* Reserved for the rounding error of a real-space kernel; no k-space term uses it. */
static constexpr double RBE_PAIR_ROUNDING_ERROR_FRACTION = 0.1;

/* Pressure tolerance of each sum, in units of force_tolerance * g^2. That unit is 200 atm at an
 * accuracy of 1e-4 and a cutoff of 10 angstroms. */
static constexpr double RBE_REAL_PRESSURE_FRACTION = 0.5;
static constexpr double RBE_TRUNCATION_PRESSURE_FRACTION = 0.03;

/* Input of the error and cost models. */
typedef struct rbe_problem {
    rbe_charge_stats charges;
    double coulomb, cutoff;
    rbe_splitting splitting;
    double accuracy, force_tolerance; /* total tolerance: relative, and in force units */
    double pair_error;                /* of the caller's real-space tables */
    /* Converts a squared potential error to a squared force error; 0 without accurate_potentials.
     */
    double potential_weight;
    const rbe_costs *costs; /* of the back end */
} rbe_problem;

/* Density of q^2 around a typical charge. */
double rbe_estimate_local_q2_density(const rbe_problem *problem);

/* Errors from the splitting's residual, and from omitting the filter beyond `k_cutoff`. */
double rbe_estimate_real_error(const rbe_problem *problem);
double rbe_estimate_truncation_error(const rbe_problem *problem, double k_cutoff);

/* RMS k-space force among uncorrelated charges. */
double rbe_estimate_rms_force(const rbe_problem *problem);

/* Upper bound, at four standard deviations, on the mean square of a random field over the charges,
 * relative to its expected value. */
double rbe_estimate_fluctuation_factor(const rbe_problem *problem);

/* Tolerance that remains after the real-space error: for all of k-space, and for aliasing. */
double rbe_compute_kspace_tolerance(const rbe_problem *problem);
double rbe_compute_aliasing_tolerance(const rbe_problem *problem);

/* Tolerance that remains for one step's sampling noise after the real-space error and
 * `kspace_error`. */
double rbe_compute_noise_tolerance(const rbe_problem *problem, double kspace_error);

/* Minimum real-space cutoff for which the models have been validated. */
double rbe_compute_min_cutoff(const rbe_charge_stats *charges);

#endif
