/* The first half of a step: the sums over the local atoms, and their reduction over ranks. */
#ifndef RBE_KSPACE_STRUCTURE_FACTORS_H
#define RBE_KSPACE_STRUCTURE_FACTORS_H

#include "kspace/solver.h"

/* One pass over the atoms and a batch. */
typedef struct rbe_pass {
    rbe_box box;
    rbe_batch batch;
    const rbe_process_plane *plane; /* the ranks over which the batch is partitioned */
    rbe_method method;
    bool rebuilds_remap_plan; /* allows its spans to shrink */
    bool needs_energy, needs_variance;
    /* Both may be null, and require a host back end. `receivers` receive the fields instead of the
     * summed atoms, and have no waters. `cached_sums` are added to the sums, which then equal those
     * of the receivers. */
    const rbe_atoms *receivers;
    const rbe_cached_sums *cached_sums;
    rbe_status pending_status; /* an earlier local error, to propagate to all ranks */

    /* Set by the pass. */
    rbe_site_summary receiver_summary;
    rbe_atoms sites;        /* receive the fields; water charges are at their M sites */
    rbe_step_totals totals; /* those requested, over the whole batch and at scale 1 */
} rbe_pass;

/* Collective. Stores the total sums in sum->message, which must have capacity for the batch.
 * `motion` is null except in a replanning step, whose totals are all reduced as doubles. */
rbe_status rbe_sum_structure_factors(rbe_solver *solver, rbe_summation *sum, const rbe_atoms *atoms,
                                     const rbe_motion *motion, rbe_pass *pass);

/* Collective. After rbe_sum_structure_factors, adds the quantity of `field` to `outputs`, which are
 * indexed like pass->sites. */
void rbe_apply_field(rbe_summation *sum, const rbe_pass *pass, const rbe_field *field,
                     const rbe_atoms *outputs);

#endif
