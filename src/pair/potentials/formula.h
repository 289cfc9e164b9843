/* The interface of a van der Waals potential. Each file of this directory defines
 *
 *     rbe_evaluate_NAME    the formula, which compiles for SIMD lanes and for device threads
 *     rbe_NAME_info        its rbe_potential_info, if RBE_DEFINE_POTENTIAL_INFO is defined
 *
 * and has one row in table.h. The kernels apply the cutoff.
 *
 * Two coincident atoms may reach a formula with zero coefficients, and the result must then be
 * zero. So a coefficient is multiplied in before a power of 1 / r can overflow. */
#ifndef RBE_PAIR_POTENTIALS_FORMULA_H
#define RBE_PAIR_POTENTIALS_FORMULA_H

#include "base/generic_math.h"
#include "pair/potential_info.h"

/* Constants of the switched potentials. The switching variable is x = x_offset + r^2 x_slope, which
 * runs from 0 to 1. The others undo the factors 12 and 6 in `a` and `b`. */
RBE_GENERIC struct rbe_switching {
    rbe_number x_offset, x_slope, derivative_scale;
    rbe_number inverse_cutoff_3, inner_shift_12, inner_shift_6, outer_scale_12, outer_scale_6;
};

/* The distance of a pair, and its coefficients (see rbe_type_pair). `a` and `b` have been through
 * rbe_scale_by_powers, since most steps need only the force. The compiler removes the loads and the
 * arithmetic of the members that a formula does not read. */
RBE_GENERIC struct rbe_pair_input {
    rbe_number r, r_2, inverse_r, inverse_r_2;
    rbe_number a, b, inverse_rho, sigma_over_rho, d, shift;
    const RBE_OF(rbe_switching) * switching;
};

RBE_GENERIC struct rbe_pair_term {
    rbe_number force; /* divided by r */
    rbe_number energy;
};

RBE_FORMULA RBE_OF(rbe_pair_term) rbe_make_pair_term(rbe_number force, rbe_number energy) {
    const RBE_OF(rbe_pair_term) term = {force, energy};
    return term;
}

RBE_FORMULA rbe_number rbe_compute_inverse_r_6(const RBE_OF(rbe_pair_input) * pair) {
    return pair->inverse_r_2 * pair->inverse_r_2 * pair->inverse_r_2;
}

/* For 0 <= inner < outer. */
RBE_FORMULA void rbe_init_switching(double inner, double outer, RBE_OF(rbe_switching) * switching) {
    const double width = outer * outer - inner * inner;
    const double inner_3 = pow(inner, 3.0), outer_3 = pow(outer, 3.0);
    switching->x_offset = RBE_SPLAT(-inner * inner / width);
    switching->x_slope = RBE_SPLAT(1 / width);
    switching->derivative_scale = RBE_SPLAT(2 / width);
    switching->inverse_cutoff_3 = RBE_SPLAT(1 / outer_3);
    switching->inner_shift_12 = RBE_SPLAT(pow(inner_3 * outer_3, -2.0) / 12);
    switching->inner_shift_6 = RBE_SPLAT(1 / (inner_3 * outer_3) / 6);
    switching->outer_scale_12 = RBE_SPLAT(1 / (1 - pow(inner_3 / outer_3, 2.0)) / 12);
    switching->outer_scale_6 = RBE_SPLAT(1 / (1 - inner_3 / outer_3) / 6);
}

#endif
