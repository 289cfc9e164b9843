/* Energies of a bond's length r. */
#ifndef RBE_BONDED_FORMULAS_BONDS_H
#define RBE_BONDED_FORMULAS_BONDS_H

#include "bonded/formulas/table.h"
#include "bonded/geometry.h"

/* Returns k[0] x^2 + k[1] x^3 + k[2] x^4. */
RBE_FORMULA rbe_number rbe_evaluate_quartic(const rbe_number k[3], rbe_number x,
                                            rbe_number *derivative) {
    *derivative = x * (2 * k[0] + x * (3 * k[1] + x * (4 * k[2])));
    return x * x * (k[0] + x * (k[1] + x * k[2]));
}

/* c: r0, K2, K3, K4. */
RBE_FORMULA void rbe_evaluate_bond_polynomial(RBE_FORMULA_PARAMETERS) {
    const RBE_EDGE bond = rbe_measure_edge(term, term->positions[0]);
    rbe_number derivative;
    term->energy = rbe_evaluate_quartic(c + 1, bond.length - c[0], &derivative);
    term->forces[0] = rbe_scale_vector(-derivative, bond.direction);
}

/* D (1 - exp(-alpha (r - r0)))^2. c: D, alpha, r0. */
RBE_FORMULA void rbe_evaluate_bond_morse(RBE_FORMULA_PARAMETERS) {
    const RBE_EDGE bond = rbe_measure_edge(term, term->positions[0]);
    const rbe_number exponent = c[1] * (c[2] - bond.length), decay = rbe_exp(exponent);
    rbe_require_greater(term, RBE_SPLAT(20), exponent);
    term->energy = c[0] * (1 - decay) * (1 - decay);
    term->forces[0] = rbe_scale_vector(2 * c[0] * c[1] * (decay - 1) * decay, bond.direction);
}

/* -K R0^2 log(1 - r^2 / R0^2) / 2, plus the repulsive part of Lennard-Jones. c: K, R0, epsilon,
 * sigma. LAMMPS warns once the logarithm's argument is below 0.1. */
RBE_FORMULA void rbe_evaluate_bond_fene(RBE_FORMULA_PARAMETERS) {
    const rbe_number r_2 = rbe_compute_dot(term->positions[0], term->positions[0]);
    const rbe_number argument = 1 - r_2 / (c[1] * c[1]), inverse_r_2 = 1 / r_2;
    const rbe_number ratio_2 = c[3] * c[3] * inverse_r_2;
    rbe_require_greater(term, argument, RBE_SPLAT(0.1001));
    rbe_require_greater(term, RBE_SPLAT(100), ratio_2);
    const rbe_number ratio_6 = ratio_2 * ratio_2 * ratio_2;
    const rbe_number excess = rbe_max(2 * ratio_6 - 1, RBE_SPLAT(0));
    term->energy =
        c[2] * excess * excess - c[0] * c[1] * c[1] * rbe_compute_fraction_log(argument) / 2;
    term->forces[0] = rbe_scale_vector(24 * c[2] * ratio_6 * excess * inverse_r_2 - c[0] / argument,
                                       term->positions[0]);
}

#endif
