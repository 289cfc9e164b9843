/* Lennard-Jones as in LAMMPS's lj/charmmfsw. The force has CHARMM's switching function and the
 * energy that of Steinbach and Brooks, so the force is not exactly the gradient of the energy. */
#ifndef RBE_PAIR_POTENTIALS_LJ_FORCE_SWITCHED_H
#define RBE_PAIR_POTENTIALS_LJ_FORCE_SWITCHED_H

#include "pair/potentials/lj_switched.h"

RBE_FORMULA RBE_OF(rbe_pair_term)
    rbe_evaluate_lj_force_switched(const RBE_OF(rbe_pair_input) * pair) {
    const RBE_OF(rbe_switching) *switching = pair->switching;
    const RBE_OF(rbe_pair_term) term = rbe_evaluate_unshifted_lj(pair);
    const rbe_number x = rbe_compute_switching_variable(pair);
    const rbe_number difference_3 =
        pair->inverse_r_2 * pair->inverse_r - switching->inverse_cutoff_3;
    const rbe_number difference_6 =
        rbe_compute_inverse_r_6(pair) - switching->inverse_cutoff_3 * switching->inverse_cutoff_3;
    const rbe_number inner =
        term.energy - pair->a * switching->inner_shift_12 + pair->b * switching->inner_shift_6;
    const rbe_number outer = pair->a * switching->outer_scale_12 * difference_6 * difference_6 -
                             pair->b * switching->outer_scale_6 * difference_3 * difference_3;
    return rbe_make_pair_term(term.force * rbe_compute_switching_function(x),
                              RBE_SELECT(x > 0, outer, inner));
}

#ifdef RBE_DEFINE_POTENTIAL_INFO
static const rbe_potential_info rbe_lj_force_switched_info = {
    .a_power = 12,
    .is_switched = true,
    .styles = {{"lj/charmmfsw/coul/long", true, 4, convert_lj}}};
#endif

#endif
