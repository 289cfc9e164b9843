/* Tests the plan against the structure factors just summed, and adapts it to the charges and their
 * motion. Each function sets `changed` if the structure factors must be summed again. */
#ifndef RBE_KSPACE_REPLANNING_H
#define RBE_KSPACE_REPLANNING_H

#include "kspace/structure_factors.h"

/* Collective. Rebuilds the plan if any site is beyond the slab's limits. */
rbe_status rbe_check_slab_bounds(rbe_solver *solver, rbe_box *box, bool *changed);

/* Collective; called every step. Rebuilds the plan if a site is beyond the slab's limits or the
 * charges have grown. With `is_replanning`, it also measures the spectrum, and rebuilds the grid if
 * it is too coarse or needlessly fine. */
rbe_status rbe_update_plan(rbe_solver *solver, rbe_pass *pass, bool is_replanning, bool *changed);

/* Called every sampled step. Ends the epoch if this batch's variance exceeds the limit set by the
 * accuracy. */
void rbe_check_batch_noise(rbe_solver *solver, const rbe_pass *pass, bool *changed);

/* Collective; ends a replanning step. Starts the next epoch, and chooses its batch size. */
rbe_status rbe_replan_batch(rbe_solver *solver, const rbe_pass *pass, const rbe_step *step);

#endif
