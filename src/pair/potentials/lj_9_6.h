/* The class 2 Lennard-Jones potential: a / r^9 - b / r^6 - shift. */
#ifndef RBE_PAIR_POTENTIALS_LJ_9_6_H
#define RBE_PAIR_POTENTIALS_LJ_9_6_H

#include "pair/potentials/formula.h"

RBE_FORMULA RBE_OF(rbe_pair_term) rbe_evaluate_lj_9_6(const RBE_OF(rbe_pair_input) * pair) {
    const rbe_number inverse_r_3 = pair->inverse_r_2 * pair->inverse_r;
    const rbe_number inverse_r_6 = inverse_r_3 * inverse_r_3;
    const rbe_number energy_numerator =
        rbe_multiply_add(pair->a * inverse_r_3, RBE_SPLAT(1.0 / 9), pair->b * RBE_SPLAT(-1.0 / 6));
    return rbe_make_pair_term(rbe_multiply_add(pair->a, inverse_r_3, -pair->b) * pair->inverse_r_2 *
                                  inverse_r_6,
                              energy_numerator * inverse_r_6 - pair->shift);
}

#ifdef RBE_DEFINE_POTENTIAL_INFO
/* From epsilon, sigma and the cutoff. */
static rbe_type_pair convert_class2(const double *values) {
    return (rbe_type_pair){.cutoff = values[2],
                           .a = 2 * values[0] * pow(values[1], 9),
                           .b = 3 * values[0] * pow(values[1], 6)};
}

static const rbe_potential_info rbe_lj_9_6_info = {
    .a_power = 9,
    .styles = {{"lj/class2/coul/long", true, 3, convert_class2},
               {"lj/class2/coul/long/cs", true, 3, convert_class2},
               {"lj/class2", false, 3, convert_class2}}};
#endif

#endif
