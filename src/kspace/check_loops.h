/* The loops of the run-time check: see base/device.h. */
#ifndef RBE_KSPACE_CHECK_LOOPS_H
#define RBE_KSPACE_CHECK_LOOPS_H

#include "ewald/kvectors.h"

enum { RBE_OMITTED_SHELL_COUNT = 12 };

/* Loop over the reference k-vector list: bins the k-vectors that the plan omits into shells of
 * equal width in k^2. */
typedef struct rbe_omitted_power_job {
    rbe_field field;
    rbe_kvector_list kvector_list;
    rbe_sums sums;
    double min_k2, max_k2; /* squared cutoffs of the plan and the reference */
} rbe_omitted_power_job;

typedef struct rbe_omitted_power_totals {
    double field[RBE_OMITTED_SHELL_COUNT];  /* as in rbe_power */
    double virial[RBE_OMITTED_SHELL_COUNT]; /* magnitude of its trace */
} rbe_omitted_power_totals;

RBE_INLINE void rbe_run_omitted_power_iteration(const rbe_omitted_power_job *job, int index,
                                                rbe_omitted_power_totals *totals) {
    const double k2 = job->kvector_list.symmetry_groups[index].k2;
    if (k2 <= job->min_k2) return;
    const rbe_power power =
        rbe_compute_entry_power(&job->field, &job->kvector_list.entries[index], job->sums, index);
    int shell =
        (int)((double)RBE_OMITTED_SHELL_COUNT * (k2 - job->min_k2) / (job->max_k2 - job->min_k2));
    if (shell >= RBE_OMITTED_SHELL_COUNT) shell = RBE_OMITTED_SHELL_COUNT - 1;
    totals->field[shell] += power.field;
    totals->virial[shell] +=
        power.energy * (2 * rbe_compute_filter(&job->field.splitting, k2).damping * k2 - 1);
}

/* Loop over the atoms: sums the squared norms of `vectors`, and zeroes them. */
typedef struct rbe_sum_squares_job {
    double *vectors;
} rbe_sum_squares_job;

typedef struct rbe_sum_squares_totals {
    double squares;
} rbe_sum_squares_totals;

RBE_INLINE void rbe_run_sum_squares_iteration(const rbe_sum_squares_job *job, int atom,
                                              rbe_sum_squares_totals *totals) {
    double *vector = job->vectors + 3 * (ptrdiff_t)atom;
    totals->squares += vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
    vector[0] = vector[1] = vector[2] = 0;
}

#endif
