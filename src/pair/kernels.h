/* The interface of the pair kernels. Each instruction set or device has one function table per
 * precision. An evaluator holds the clusters, the neighbor lists and the results of its last run.
 */
#ifndef RBE_PAIR_KERNELS_H
#define RBE_PAIR_KERNELS_H

#include "pair/screening.h"
#include "pair/tables.h"

typedef struct rbe_pair_job {
    const rbe_pair_tables *tables;
    const rbe_screening *screening;
    const rbe_pair_atoms *atoms; /* without waters, except on a device */
    int64_t properties_revision; /* changes with the atoms' charges, types and `ignored` */
    bool energy, virial;         /* which totals are requested */
    rbe_error *error;            /* may be null */
    /* For a device: atoms.forces is a zeroed host array, which gets the sites' forces. */
    bool has_host_forces;
} rbe_pair_job;

typedef struct rbe_pair_run_info {
    bool is_representable; /* false if a value overflowed this precision */
    double squared_forces; /* sum of squared partial forces, which scales the rounding error */
    bool is_rebuilt;       /* the neighbor lists */
} rbe_pair_run_info;

typedef struct rbe_pair_kernels {
    /* Returns null if allocation fails. */
    void *(*create)(const rbe_pair_options *options);
    void (*destroy)(void *evaluator);
    /* Stores the results in the evaluator, so that the caller can discard them. Requires at least
     * one local atom. */
    rbe_status (*run)(void *evaluator, const rbe_pair_job *job, rbe_pair_run_info *run_info);
    /* Adds the stored results to the job's atoms and to `totals`. The job may request fewer outputs
     * than in `run`. */
    void (*add_results)(void *evaluator, const rbe_pair_job *job, rbe_pair_totals *totals);
    size_t (*get_bytes)(void *evaluator);
    /* Null for the SIMD kernels. Enqueues the work of the next `run`, which has the same job. */
    void (*launch)(void *evaluator, const rbe_pair_job *job);
} rbe_pair_kernels;

/* The kernels of a device. They take the atoms' arrays, and any waters, from rbe_atoms.device. */
typedef struct rbe_pair_backend {
    const char *name;
    const rbe_pair_kernels *double_precision, *single_precision;
    void *context;
} rbe_pair_backend;

#endif
