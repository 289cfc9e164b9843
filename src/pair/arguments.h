/* Validates the arguments of the public functions of rbe_pair.h, and writes their error messages.
 */
#ifndef RBE_PAIR_ARGUMENTS_H
#define RBE_PAIR_ARGUMENTS_H

#include "rbe_pair.h"

static inline bool rbe_has_coulomb_term(const rbe_pair_options *options) {
    return options->cutoff != 0 || options->g_ewald != 0;
}

rbe_status rbe_check_pair_options(const rbe_pair_options *options);

/* `are_bonds_valid` caches the check of the bonded partners between renumberings. */
rbe_status rbe_check_pair_step(const rbe_pair_options *options, bool *are_bonds_valid,
                               const rbe_pair_atoms *atoms, const rbe_pair_step *step);

rbe_status rbe_check_potential_arguments(const rbe_atoms *sources, const rbe_points *points,
                                         const rbe_source_search *search, rbe_error *error);

/* Writes the message of a failed evaluation if the failing stage could not name the cause: an
 * allocation failure, or a non-finite input that it detected only through its effect. `ignored` may
 * be null. */
rbe_status rbe_diagnose_pair_failure(rbe_status status, const rbe_atoms *atoms, int count,
                                     const bool *ignored, rbe_error *error);

#endif
