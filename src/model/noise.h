/* Force noise of each symmetry group, and the heating rate that the noise causes.
 *
 * A sampler's "variance" is the sum over k-vectors of (weight - 1) u^2 k^2 |rho|^2, or the scheme's
 * equivalent. The force on a charge q then has variance 2 q^2 times that. */
#ifndef RBE_MODEL_NOISE_H
#define RBE_MODEL_NOISE_H

#include "model/rounding.h"
#include "model/symmetry_group_noise.h"

/* Energy variance that sampling may add, in kT^2 per atom, per unit of the heating budget. A heat
 * capacity computed from the energy variance rises by the same number of k_B per atom. */
static constexpr double RBE_ENERGY_NOISE = 10.0;

typedef struct rbe_noise {
    rbe_noise_model model;
    rbe_dual_buffer measured, grid_errors;
    double mean_rate; /* heating per unit of variance, in kT per atom per time unit */
    double peak_rate; /* likewise, raised so that no atom type heats at more than twice it */
    bool is_thermal;  /* kT > 0, and the spectrum is at least half the thermal model's */
} rbe_noise;

/* Default heating budget, in kT per atom per time unit. `damping_time` is in that time unit, or 0
 * if unknown. */
double rbe_compute_default_budget(double accuracy, bool noise_within_accuracy, double damping_time);

/* Maximum variance of a step whose total error must stay within the accuracy. */
double rbe_compute_max_variance(const rbe_problem *problem, double kspace_error);

/* Call for each new k-vector list. Returns false if allocation fails. */
bool rbe_init_noise(rbe_noise *noise, const rbe_kvectors *kvectors, const rbe_device *device);
void rbe_free_noise(rbe_noise *noise);

/* Sets the temperature and the heating rates. The rates are zero if there is no temperature. */
void rbe_set_noise_motion(rbe_noise *noise, const rbe_motion *motion, double timestep,
                          double time_unit);

/* Call after rbe_set_noise_motion. Collective over `plane`. Sets the model, without grid errors,
 * from the globally reduced `sums` of one batch. */
void rbe_measure_noise(rbe_noise *noise, const rbe_process_plane *plane, const rbe_problem *problem,
                       const rbe_field *field, rbe_batch batch, rbe_sums sums);

/* Adds a grid's errors to the model. */
void rbe_add_grid_noise(rbe_noise *noise, const rbe_spectrum *spectrum,
                        const rbe_aliases aliases[3], const rbe_grid *grid, double rounding,
                        bool triclinic);

#endif
