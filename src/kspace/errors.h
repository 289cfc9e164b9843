/* Error messages of the solver's entry points. None is collective. The functions that search for
 * an atom read all positions, so they are called only after an error. */
#ifndef RBE_KSPACE_ERRORS_H
#define RBE_KSPACE_ERRORS_H

#include "base/status.h"
#include "kspace/solver.h"

/* Returns RBE_OK if min <= value <= max, and otherwise reports `status`. A `max` of DBL_MAX admits
 * any finite value. */
rbe_status rbe_check_range(rbe_error *error, rbe_status status, const char *name, double value,
                           double min, double max);

/* Returns RBE_BAD_STEP. */
rbe_status rbe_report_non_finite(rbe_error *error, const char *name, double value);

/* Returns RBE_DEVICE_FAULT. Writes a message only if this rank's device has failed. */
rbe_status rbe_report_device_error(const rbe_solver *solver);

/* Returns RBE_TOO_MANY_MODES, for `k_cutoff` in solver->box. */
rbe_status rbe_report_too_many_kvectors(const rbe_solver *solver, double k_cutoff);

/* Returns RBE_NO_MEMORY. `allocation` names what could not be allocated for `kvectors`. */
rbe_status rbe_report_kvector_memory(const rbe_solver *solver, const rbe_kvectors *kvectors,
                                     const char *allocation);

/* Describes why `atoms` gave RBE_BAD_ATOMS on this rank. `label` precedes the atom's index. */
void rbe_report_invalid_atom(rbe_solver *solver, const rbe_box *box, const rbe_atoms *atoms,
                             const char *label);

/* The same for `points`, whose charges may be null. */
void rbe_report_invalid_point(const rbe_solver *solver, const rbe_box *box,
                              const rbe_atoms *points);

/* After RBE_OUTSIDE_SLAB, these name the site farthest beyond the limit. They leave the message
 * unchanged if all local sites are inside. */
void rbe_report_outside_slab(rbe_solver *solver, const rbe_box *box, const rbe_atoms *atoms);
void rbe_report_point_outside_slab(const rbe_solver *solver, const rbe_box *box,
                                   const rbe_atoms *points);

/* Reports that the z extent of `points`, measured from `base_z`, exceeds the slab's upper limit. */
void rbe_report_z_extent(const rbe_solver *solver, const rbe_box *box, const rbe_atoms *points,
                         double base_z);

#endif
