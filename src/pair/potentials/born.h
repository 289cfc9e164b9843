/* Born-Mayer-Huggins and Buckingham: a exp((sigma - r) / rho) - b / r^6 + d / r^8 - shift. */
#ifndef RBE_PAIR_POTENTIALS_BORN_H
#define RBE_PAIR_POTENTIALS_BORN_H

#include "pair/potentials/formula.h"

RBE_FORMULA RBE_OF(rbe_pair_term) rbe_evaluate_born(const RBE_OF(rbe_pair_input) * pair) {
    const rbe_number r_over_rho = pair->r * pair->inverse_rho;
    const rbe_number repulsion = pair->a * rbe_exp(pair->sigma_over_rho - r_over_rho);
    const rbe_number inverse_r_6 = rbe_compute_inverse_r_6(pair), d = pair->d * pair->inverse_r_2;
    const rbe_number dispersion = rbe_multiply_add(d, RBE_SPLAT(8), -pair->b) * inverse_r_6;
    return rbe_make_pair_term(
        rbe_multiply_add(repulsion, r_over_rho, dispersion) * pair->inverse_r_2,
        repulsion + (d - pair->b * RBE_SPLAT(1.0 / 6)) * inverse_r_6 - pair->shift);
}

#ifdef RBE_DEFINE_POTENTIAL_INFO
/* From A, rho, sigma, C, D and the cutoff. */
static rbe_type_pair convert_born(const double *values) {
    return (rbe_type_pair){.cutoff = values[5],
                           .a = values[0],
                           .b = values[3],
                           .sigma = values[2],
                           .rho = values[1],
                           .d = values[4]};
}

/* From A, rho, C and the cutoff. */
static rbe_type_pair convert_buckingham(const double *values) {
    return (rbe_type_pair){.cutoff = values[3], .a = values[0], .b = values[2], .rho = values[1]};
}

static const rbe_potential_info rbe_born_info = {
    .has_exponential = true,
    .has_d = true,
    .styles = {{"born/coul/long", true, 6, convert_born},
               {"buck/coul/long", true, 4, convert_buckingham},
               {"born/coul/long/cs", true, 6, convert_born},
               {"buck/coul/long/cs", true, 4, convert_buckingham},
               {"born", false, 6, convert_born},
               {"buck", false, 4, convert_buckingham}}};
#endif

#endif
