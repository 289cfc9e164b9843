/* Lennard-Jones: a / r^12 - b / r^6 - shift. */
#ifndef RBE_PAIR_POTENTIALS_LJ_H
#define RBE_PAIR_POTENTIALS_LJ_H

#include "pair/potentials/formula.h"

/* r^8 times the force, and 6 r^6 times the energy. */
RBE_FORMULA RBE_OF(rbe_pair_term) rbe_evaluate_lj_numerators(const RBE_OF(rbe_pair_input) * pair) {
    const rbe_number inverse_r_6 = rbe_compute_inverse_r_6(pair);
    return rbe_make_pair_term(rbe_multiply_add(pair->a, inverse_r_6, -pair->b),
                              rbe_multiply_add(pair->a * inverse_r_6, RBE_SPLAT(0.5), -pair->b));
}

RBE_FORMULA RBE_OF(rbe_pair_term) rbe_evaluate_unshifted_lj(const RBE_OF(rbe_pair_input) * pair) {
    const RBE_OF(rbe_pair_term) numerators = rbe_evaluate_lj_numerators(pair);
    const rbe_number inverse_r_6 = rbe_compute_inverse_r_6(pair);
    return rbe_make_pair_term(numerators.force * pair->inverse_r_2 * inverse_r_6,
                              numerators.energy * inverse_r_6 * RBE_SPLAT(1.0 / 6));
}

RBE_FORMULA RBE_OF(rbe_pair_term) rbe_evaluate_lj(const RBE_OF(rbe_pair_input) * pair) {
    const RBE_OF(rbe_pair_term) term = rbe_evaluate_unshifted_lj(pair);
    return rbe_make_pair_term(term.force, term.energy - pair->shift);
}

#ifdef RBE_DEFINE_POTENTIAL_INFO
/* From epsilon, sigma and the cutoff. */
static rbe_type_pair convert_lj(const double *values) {
    return (rbe_type_pair){.cutoff = values[2],
                           .a = 4 * values[0] * pow(values[1], 12),
                           .b = 4 * values[0] * pow(values[1], 6)};
}

static const rbe_potential_info rbe_lj_info = {
    .a_power = 12,
    .styles = {{"lj/cut/coul/long", true, 3, convert_lj},
               {"lj/cut/tip4p/long", true, 3, convert_lj},
               {"lj/cut/coul/long/cs", true, 3, convert_lj},
               {"lj/cut", false, 3, convert_lj}}};
#endif

#endif
