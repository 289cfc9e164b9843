/* Morse: a e (e - 2) - shift, with e = exp((sigma - r) / rho). */
#ifndef RBE_PAIR_POTENTIALS_MORSE_H
#define RBE_PAIR_POTENTIALS_MORSE_H

#include "pair/potentials/formula.h"

RBE_FORMULA RBE_OF(rbe_pair_term) rbe_evaluate_morse(const RBE_OF(rbe_pair_input) * pair) {
    const rbe_number decay = rbe_exp(pair->sigma_over_rho - pair->r * pair->inverse_rho);
    const rbe_number scaled = pair->a * decay;
    return rbe_make_pair_term(scaled * (decay - 1) * (2 * pair->inverse_rho) * pair->inverse_r,
                              scaled * (decay - 2) - pair->shift);
}

#ifdef RBE_DEFINE_POTENTIAL_INFO
/* From D0, alpha, r0 and the cutoff. */
static rbe_type_pair convert_morse(const double *values) {
    return (rbe_type_pair){
        .cutoff = values[3], .a = values[0], .sigma = values[2], .rho = 1 / values[1]};
}

static const rbe_potential_info rbe_morse_info = {.has_exponential = true,
                                                  .styles = {{"morse", false, 4, convert_morse}}};
#endif

#endif
