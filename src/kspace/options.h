/* Defaults, validation and resolution of the caller's options. */
#ifndef RBE_KSPACE_OPTIONS_H
#define RBE_KSPACE_OPTIONS_H

#include "kspace/evaluator.h"
#include "model/accuracy.h"

/* The resolved options, except those stored by the error models and the sampler. */
typedef struct rbe_settings {
    rbe_ranks ranks;
    rbe_threads threads;
    rbe_backend backend;
    rbe_costs costs; /* rank 0's, so that ranks on different processors choose the same plan */
    rbe_evaluator_kind evaluator;
    rbe_sharing sharing;
    rbe_boundary boundary;
    double slab_factor;         /* as requested; 1 in a periodic box */
    double heating, time_unit;  /* heating budget, in kT per atom per time_unit */
    bool noise_within_accuracy; /* true for the default batch */
    bool potentials_omit_net_charge;
    rbe_error *error; /* may be null */
} rbe_settings;

rbe_status rbe_check_options(const rbe_options *options);

/* Names an option that requires the Gaussian splitting, or returns null. */
const char *rbe_find_prolate_conflict(const rbe_options *options);

/* The transform's cost falls with a rank's extent only along the third box vector, and domain
 * decomposition divides the longest box vector first. The choice depends only on `cell`, so the
 * batches are the same for any rank count. A slab's third box vector must stay along z. */
static inline bool rbe_should_swap_box_vectors(const rbe_cell *cell, rbe_boundary boundary) {
    return boundary == RBE_PERIODIC &&
           rbe_compute_norm(cell->edge[1]) > rbe_compute_norm(cell->edge[2]);
}

/* Collective. Measures the charges, and from them determines the splitting, the accuracy and
 * `settings`. */
rbe_status rbe_resolve_options(const rbe_options *options, const rbe_cell *cell,
                               const rbe_atoms *atoms, rbe_problem *problem,
                               rbe_settings *settings);

#endif
