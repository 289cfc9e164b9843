/* Sampling noise of one symmetry group, and the loops that measure its inputs: see base/device.h.
 */
#ifndef RBE_MODEL_SYMMETRY_GROUP_NOISE_H
#define RBE_MODEL_SYMMETRY_GROUP_NOISE_H

#include "ewald/kvectors.h"

/* Shells of k are 3g/8 thick and extend to 12 g, which covers the k-vector list at any accuracy. */
enum { RBE_SHELL_COUNT = 32 };

/* A random fluctuation raises a symmetry group's power to this multiple of its mean with
 * probability below 1e-3. */
static constexpr double RBE_OUTLIER_RATIO = 8.0;

/* Grid error at one m along one axis. The squared force of a k-vector's aliases, relative to that
 * of the k-vector, is the sum over the axes of aliased + aliased_k2 / k^2. */
typedef struct rbe_axis_error {
    double aliased, aliased_k2, deconvolve;
} rbe_axis_error;

/* State measured at the last replanning step. Its arrays are on the device. */
typedef struct rbe_noise_model {
    rbe_kvector_list kvector_list;
    double *measured; /* u^2 k^2 |rho|^2 per symmetry group, or -1 if not in that step's batch */
    double excess[RBE_SHELL_COUNT]; /* last measured / thermal power of each shell of k */
    double kt;                      /* 0 while there is no temperature */
    double moving_atom_count, q2, g, prefactor;
    double screening; /* kappa^2 kT, for the Debye length 1 / kappa */
    bool keeps_peaks;
    const rbe_axis_error *grid_errors[3]; /* indexed by m; null for the direct evaluator */
    double rounding;                      /* from rbe_estimate_gather_rounding */
} rbe_noise_model;

typedef struct rbe_symmetry_group_noise {
    double power;    /* expected u^2 k^2 |rho|^2, summed over the group's k-vectors */
    double energy_2; /* expected squared energy, in kT^2, divided by the atom count */
    double boost;    /* 1, or for an outlier (a Bragg peak), its power relative to its shell's */
} rbe_symmetry_group_noise;

/* Mean square of a symmetry group's power or energy, divided by its squared mean. The standard
 * deviation of each k-vector's |rho|^2 equals its mean. */
RBE_INLINE double rbe_get_mean_square_ratio(const uint16_t m[3]) {
    return 1 + 1 / rbe_get_multiplicity(m);
}

RBE_INLINE int rbe_get_shell_index(const rbe_noise_model *model,
                                   const rbe_symmetry_group *symmetry_group) {
    const int shell = (int)(sqrt(symmetry_group->k2) / model->g * (double)RBE_SHELL_COUNT / 12);
    return shell < RBE_SHELL_COUNT ? shell : RBE_SHELL_COUNT - 1;
}

/* A symmetry group's u^2 k^2 |rho|^2 under Debye-Hueckel screening, |rho|^2 = q2 k^2 / (k^2 +
 * kappa^2). This is exact for long wavelengths in a conductor at equilibrium, and it approximates
 * the future vibrations of a lattice that is still perfect. */
RBE_INLINE double rbe_compute_thermal_power(const rbe_noise_model *model,
                                            const rbe_symmetry_group *symmetry_group) {
    const double k2_kt = symmetry_group->k2 * model->kt;
    return symmetry_group->u2k2 * model->q2 * k2_kt / (k2_kt + model->screening);
}

RBE_INLINE double rbe_compute_expected_power(const rbe_noise_model *model,
                                             const rbe_symmetry_group *symmetry_group) {
    const double excess = model->excess[rbe_get_shell_index(model, symmetry_group)];
    return (excess > 1 ? excess : 1) * rbe_compute_thermal_power(model, symmetry_group);
}

/* A k-vector's grid error is scaled by its sampling weight, and so multiplies its noise. In a
 * strongly skewed box a long wavelength may lie near the Nyquist limit, and then the factor can be
 * large. */
RBE_INLINE double rbe_compute_grid_noise_factor(const rbe_noise_model *model, const uint16_t m[3],
                                                double k2) {
    double aliased = 0, aliased_k2 = 0, deconvolution = 1;
    for (int axis = 0; axis < 3; axis++) {
        const rbe_axis_error *error = &model->grid_errors[axis][m[axis]];
        aliased += error->aliased;
        aliased_k2 += error->aliased_k2;
        deconvolution *= error->deconvolve;
    }
    return 1 + aliased + (aliased_k2 + model->rounding * deconvolution * deconvolution) / k2;
}

RBE_INLINE rbe_symmetry_group_noise rbe_estimate_symmetry_group_noise(const rbe_noise_model *model,
                                                                      int index) {
    const rbe_symmetry_group *symmetry_group = &model->kvector_list.symmetry_groups[index];
    const uint16_t *m = model->kvector_list.entries[index].m;
    const double measured = model->measured[index];
    const bool has_temperature = model->kt > 0;
    const double expected = has_temperature ? rbe_compute_expected_power(model, symmetry_group)
                            : measured > 0  ? measured
                                            : 0;
    const bool is_outlier = measured > RBE_OUTLIER_RATIO * expected;
    rbe_symmetry_group_noise noise = {is_outlier ? measured : expected, 0,
                                      is_outlier ? measured / expected : 1};
    if (has_temperature) {
        const double energy =
            noise.power / (model->prefactor * symmetry_group->importance * model->kt);
        noise.energy_2 = rbe_get_mean_square_ratio(m) * energy * energy / model->moving_atom_count;
    }
    /* A crystal's Bragg peaks are all in phase at its atoms, so their noise would add coherently,
     * not in quadrature as the limits assume. They are few, so every batch includes them. In a thin
     * crystal they dominate their shell, and so are not outliers relative to its mean. */
    if (model->keeps_peaks &&
        (is_outlier || measured > RBE_OUTLIER_RATIO * model->q2 * symmetry_group->u2k2))
        noise.boost = INFINITY;
    if (!model->grid_errors[0]) return noise;
    const double factor = rbe_compute_grid_noise_factor(model, m, symmetry_group->k2);
    noise.power *= factor;
    noise.boost *= sqrt(factor);
    return noise;
}

/* Loop over the k-vector list: marks every symmetry group as not measured. */
typedef struct rbe_reset_power_job {
    double *measured;
} rbe_reset_power_job;
typedef rbe_no_totals rbe_reset_power_totals;

RBE_INLINE void rbe_run_reset_power_iteration(const rbe_reset_power_job *job, int index,
                                              rbe_reset_power_totals *unused) {
    (void)unused;
    job->measured[index] = -1;
}

/* Loop over a batch: measures the symmetry groups that are in this rank's k-vector list. */
typedef struct rbe_record_power_job {
    rbe_field field;
    rbe_kvector_list kvector_list;
    const rbe_entry *entries;
    rbe_sums sums;
    double *measured;
} rbe_record_power_job;
typedef rbe_no_totals rbe_record_power_totals;

RBE_INLINE void rbe_run_record_power_iteration(const rbe_record_power_job *job, int entry_index,
                                               rbe_record_power_totals *unused) {
    (void)unused;
    const rbe_entry *list_entries = job->kvector_list.entries;
    const uint64_t key = rbe_get_sort_key(job->entries[entry_index].m);
    const int index = job->entries == list_entries
                          ? entry_index
                          : rbe_find_lower_bound(list_entries, job->kvector_list.count, key);
    if (index < job->kvector_list.count && rbe_get_sort_key(list_entries[index].m) == key)
        job->measured[index] =
            rbe_compute_entry_power(&job->field, &list_entries[index], job->sums, entry_index)
                .field;
}

/* Loop over the k-vector list: sums the measured and the thermal power per shell. */
typedef struct rbe_shells_job {
    rbe_noise_model model;
    bool skips_outliers;
} rbe_shells_job;

typedef struct rbe_shells_totals {
    double measured[RBE_SHELL_COUNT], thermal[RBE_SHELL_COUNT];
    double all_capped, all_thermal; /* over all symmetry groups, with outliers clamped */
} rbe_shells_totals;

RBE_INLINE void rbe_run_shells_iteration(const rbe_shells_job *job, int index,
                                         rbe_shells_totals *totals) {
    const rbe_noise_model *model = &job->model;
    const rbe_symmetry_group *symmetry_group = &model->kvector_list.symmetry_groups[index];
    const double power = model->measured[index],
                 thermal = rbe_compute_thermal_power(model, symmetry_group);
    totals->all_capped += power < 0                             ? 0
                          : power < RBE_OUTLIER_RATIO * thermal ? power
                                                                : RBE_OUTLIER_RATIO * thermal;
    totals->all_thermal += thermal;
    if (power < 0 ||
        (job->skips_outliers &&
         power > RBE_OUTLIER_RATIO * rbe_compute_expected_power(model, symmetry_group)))
        return;
    const int shell = rbe_get_shell_index(model, symmetry_group);
    totals->measured[shell] += power;
    totals->thermal[shell] += thermal;
}

#endif
