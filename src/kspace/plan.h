/* The plan: the k-vector list, the grid and the method, chosen from the error and cost models. All
 * ranks make the same decisions, from globally reduced totals. Functions that return a status are
 * collective. */
#ifndef RBE_KSPACE_PLAN_H
#define RBE_KSPACE_PLAN_H

#include "kspace/solver.h"

/* Called first in every evaluation. Sets `box` from `cell`, and rebuilds the plan if the strain
 * exceeds its limit. */
rbe_status rbe_update_box(rbe_solver *solver, const rbe_cell *cell, rbe_box *box);

/* Builds a new k-vector list and grid for `box`, and ends the epoch. */
rbe_status rbe_build_plan(rbe_solver *solver, const rbe_box *box);

/* Like rbe_build_plan, but permanently replicates the k-vectors on all ranks, as the direct
 * evaluator requires. */
rbe_status rbe_build_replicated_plan(rbe_solver *solver, const rbe_box *box);

/* Like rbe_build_plan, but first enlarges `box` along z, after sites were found beyond the slab's
 * limits. The caller writes the message for RBE_OUTSIDE_SLAB. */
rbe_status rbe_extend_slab(rbe_solver *solver, rbe_box *box);

/* Builds a new grid for the same k-vector list, from the last measured spectrum. */
rbe_status rbe_plan_grid(rbe_solver *solver);

/* Reserves the sampler's lists, and the sums of a batch of `entry_count` entries. */
rbe_status rbe_reserve_batch(rbe_solver *solver, int entry_count);

/* Returns the grid's modelled rms force error, with the measured spectrum scaled by `growth`. */
double rbe_estimate_plan_aliasing(const rbe_solver *solver, double growth);

/* Returns the tolerance for that error, including the refinements. */
double rbe_get_aliasing_limit(const rbe_solver *solver);

/* Returns the estimated rms force error of the k-space sum, excluding the sampling noise. */
double rbe_estimate_kspace_error(const rbe_solver *solver, rbe_method method);

/* Choose the method for a full-batch sum in double precision, or for a dynamics step. */
rbe_method rbe_choose_exact_method(const rbe_solver *solver);
rbe_method rbe_choose_dynamics_method(const rbe_solver *solver, bool is_full_batch);

#endif
