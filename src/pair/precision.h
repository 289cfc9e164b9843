/* Runs the pair kernels in single precision when a measurement shows that it meets the accuracy.
 * The measurement compares both precisions on the caller's atoms, so it covers the screening fit
 * and all rounding errors without an error model. */
#ifndef RBE_PAIR_PRECISION_H
#define RBE_PAIR_PRECISION_H

#include "pair/kernels.h"

typedef enum rbe_precision { RBE_DOUBLE_PRECISION, RBE_SINGLE_PRECISION } rbe_precision;

typedef struct rbe_pair_runner {
    const rbe_pair_options *options;
    const rbe_pair_kernels *kernels[2]; /* indexed by rbe_precision, as is `screening` */
    rbe_screening screening[2];
    double single_tolerance; /* of the single-precision fit */

    void *evaluator; /* only one precision holds lists at a time */
    rbe_precision precision;

    bool allows_single;
    double rounding_error;                         /* rms, in force units */
    double squared_forces, checked_squared_forces; /* single precision: last run, last check */
    int steps_until_check;
    int64_t list_build_count;
} rbe_pair_runner;

/* `options` must outlive the runner. Fails if no polynomial fits the screening function. */
rbe_status rbe_init_runner(rbe_pair_runner *runner, const rbe_pair_options *options);
void rbe_free_runner(rbe_pair_runner *runner);
size_t rbe_get_runner_bytes(const rbe_pair_runner *runner);

/* For a device: enqueues the kernels of the next rbe_run_pairs, unless that changes the precision.
 */
void rbe_launch_pairs(rbe_pair_runner *runner, rbe_pair_job job, rbe_purpose purpose);

/* Adds to the atoms' outputs and to `totals`. Sets job.screening and job.error. */
rbe_status rbe_run_pairs(rbe_pair_runner *runner, rbe_pair_job job, rbe_purpose purpose,
                         rbe_pair_totals *totals);

#endif
