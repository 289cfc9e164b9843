/* The run-time accuracy check, which makes none of the error models' assumptions about the system.
 * It sums the same atoms over a larger k-vector list on a finer grid in double precision, and
 * compares every atom's force. The force and pressure of the k-vectors that the plan omits are also
 * tested separately. */
#ifndef RBE_KSPACE_CHECK_H
#define RBE_KSPACE_CHECK_H

#include "kspace/structure_factors.h"

/* Collective. Compares the forces from the full-batch structure factors just summed with the
 * reference forces. If the difference exceeds the tolerance, it refines the plan and sets
 * `changed`. The higher this step's `failure_count`, the more parameters it refines. */
rbe_status rbe_check_plan(rbe_solver *solver, const rbe_pass *pass, int failure_count,
                          bool *changed);

#endif
