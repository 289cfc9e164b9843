/* Force error of the grid evaluator, per axis. It has three terms:
 *
 * - short wavelengths of the charge distribution alias into the k-vectors during spreading;
 * - the potential of the k-vectors aliases into short wavelengths during gathering;
 * - the self force of each atom.
 *
 * The second would dominate for uncorrelated charges, but real systems screen long wavelengths, so
 * it is computed from the measured spectrum. */
#ifndef RBE_MODEL_ALIASING_H
#define RBE_MODEL_ALIASING_H

#include "ewald/kvectors.h"
#include "ewald/window.h"
#include "model/accuracy.h"

enum { RBE_SPECTRUM_BIN_COUNT = 25 };

/* Sums over the k-vectors, binned by |m| along one axis. */
typedef struct rbe_axis_spectrum {
    int bin_count;
    double bins_per_m; /* at most 1 */
    double k_step;     /* of one unit of m */
    double u[RBE_SPECTRUM_BIN_COUNT], u2[RBE_SPECTRUM_BIN_COUNT],
        u2k2[RBE_SPECTRUM_BIN_COUNT]; /* u, u^2 and u^2 k^2 */
    double potential[RBE_SPECTRUM_BIN_COUNT],
        field[RBE_SPECTRUM_BIN_COUNT]; /* u^2 and u^2 k^2 times the measured |rho|^2 */
} rbe_axis_spectrum;

typedef struct rbe_spectrum {
    rbe_axis_spectrum axis[3];
    const int *kmax; /* of the k-vector list */
    double volume;
} rbe_spectrum;

/* For one grid axis, per bin: the ratio of the window's transform at an alias to that at the
 * k-vector, squared and summed over the aliases. */
typedef struct rbe_aliases {
    double power[RBE_SPECTRUM_BIN_COUNT],
        slope[RBE_SPECTRUM_BIN_COUNT]; /* slope is weighted by the alias's k^2 */
    double self_force;                 /* mean square, for a unit charge */
} rbe_aliases;

/* m = 0 has a separate bin: it has no aliases, and its potential can be very large. */
RBE_INLINE int rbe_get_spectrum_bin(double bins_per_m, int m) {
    return m ? 1 + (int)((m - 1) * bins_per_m) : 0;
}

typedef struct rbe_spectrum_job {
    rbe_field field;
    const rbe_entry *entries;
    rbe_sums sums;
    double bins_per_m[3];
} rbe_spectrum_job;

typedef struct rbe_spectrum_totals {
    double potential[3][RBE_SPECTRUM_BIN_COUNT], field[3][RBE_SPECTRUM_BIN_COUNT];
} rbe_spectrum_totals;

RBE_INLINE void rbe_run_spectrum_iteration(const rbe_spectrum_job *job, int index,
                                           rbe_spectrum_totals *totals) {
    const rbe_entry *entry = &job->entries[index];
    if (!entry->members) return;
    const rbe_power power = rbe_compute_entry_power(&job->field, entry, job->sums, index);
    for (int axis = 0; axis < 3; axis++) {
        const int bin = rbe_get_spectrum_bin(job->bins_per_m[axis], entry->m[axis]);
        totals->potential[axis][bin] += power.potential;
        totals->field[axis][bin] += power.field;
    }
}

/* Both are collective over `plane`, which holds the k-vector list or the batch. rbe_init_spectrum
 * bins the list and zeroes the measured sums; rbe_measure_spectrum sets them. */
void rbe_init_spectrum(rbe_spectrum *spectrum, const rbe_process_plane *plane,
                       const rbe_field *field, const rbe_kvectors *kvectors);
void rbe_measure_spectrum(rbe_spectrum *spectrum, const rbe_process_plane *plane,
                          const rbe_field *field, rbe_batch batch, rbe_sums sums);

rbe_aliases rbe_compute_aliases(const rbe_spectrum *spectrum, int axis_index, int point_count,
                                int width, double shape);

/* Squared RMS force error from one axis, with the measured spectrum scaled by `growth`. Includes
 * the potential error if problem->potential_weight is nonzero. */
double rbe_estimate_aliasing_variance(const rbe_problem *problem, const rbe_spectrum *spectrum,
                                      int axis, const rbe_aliases *aliases, double growth);

/* RMS force error from all three axes. */
double rbe_estimate_aliasing_error(const rbe_problem *problem, const rbe_spectrum *spectrum,
                                   const rbe_aliases aliases[3], double growth);

#endif
