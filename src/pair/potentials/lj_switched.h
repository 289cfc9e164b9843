/* Lennard-Jones times CHARMM's switching function. */
#ifndef RBE_PAIR_POTENTIALS_LJ_SWITCHED_H
#define RBE_PAIR_POTENTIALS_LJ_SWITCHED_H

#include "pair/potentials/lj.h"

RBE_FORMULA rbe_number rbe_compute_switching_variable(const RBE_OF(rbe_pair_input) * pair) {
    return rbe_max(rbe_multiply_add(pair->r_2, pair->switching->x_slope, pair->switching->x_offset),
                   RBE_SPLAT(0));
}

/* Falls from 1 at x = 0 to 0 at x = 1, with zero slope at both ends. */
RBE_FORMULA rbe_number rbe_compute_switching_function(rbe_number x) {
    return rbe_multiply_add(x * x, rbe_multiply_add(x, RBE_SPLAT(2), RBE_SPLAT(-3)), RBE_SPLAT(1));
}

RBE_FORMULA RBE_OF(rbe_pair_term) rbe_evaluate_lj_switched(const RBE_OF(rbe_pair_input) * pair) {
    const RBE_OF(rbe_pair_term) numerators = rbe_evaluate_lj_numerators(pair);
    const rbe_number x = rbe_compute_switching_variable(pair);
    const rbe_number value = rbe_compute_switching_function(x);
    const rbe_number slope = (x - x * x) * pair->switching->derivative_scale;
    const rbe_number force_numerator =
        rbe_multiply_add(numerators.energy, slope, numerators.force * pair->inverse_r_2 * value);
    return rbe_make_pair_term(force_numerator * rbe_compute_inverse_r_6(pair),
                              rbe_evaluate_unshifted_lj(pair).energy * value);
}

#ifdef RBE_DEFINE_POTENTIAL_INFO
/* The last two of the four values belong to the dihedral style. The cutoff is switch_to. */
static const rbe_potential_info rbe_lj_switched_info = {
    .a_power = 12, .is_switched = true, .styles = {{"lj/charmm/coul/long", true, 4, convert_lj}}};
#endif

#endif
