/* CHARMM's interaction between the outer atoms of a dihedral. */
#ifndef RBE_BONDED_FORMULAS_PAIR_14_H
#define RBE_BONDED_FORMULAS_PAIR_14_H

#include "bonded/elementary_functions.h"

/* The energy is repulsion (r^-12 - shift_12) - dispersion (r^-6 - shift_6), plus
 * charge_product (1 - r inverse_cutoff)^2 / r. */
RBE_GENERIC struct rbe_pair_14 {
    rbe_number repulsion, dispersion, charge_product;
    rbe_number shift_12, shift_6, inverse_cutoff;
};

RBE_GENERIC struct rbe_pair_14_result {
    rbe_number force; /* divided by r */
    rbe_number vdw_energy, coulomb_energy;
};

RBE_FORMULA RBE_OF(rbe_pair_14_result)
    rbe_evaluate_pair_14(const RBE_OF(rbe_pair_14) * pair, rbe_number r_2) {
    const rbe_number r = rbe_compute_square_root(r_2), inverse_r = 1 / r;
    const rbe_number inverse_r_2 = inverse_r * inverse_r;
    const rbe_number inverse_r_6 = inverse_r_2 * inverse_r_2 * inverse_r_2;
    const rbe_number repulsion = pair->repulsion * inverse_r_6 * inverse_r_6;
    const rbe_number dispersion = pair->dispersion * inverse_r_6;
    const rbe_number coulomb = pair->charge_product * inverse_r, ratio = r * pair->inverse_cutoff;
    const RBE_OF(rbe_pair_14_result)
        result = {(12 * repulsion - 6 * dispersion + coulomb * (1 - ratio * ratio)) * inverse_r_2,
                  (repulsion - pair->repulsion * pair->shift_12) -
                      (dispersion - pair->dispersion * pair->shift_6),
                  coulomb * (1 - ratio) * (1 - ratio)};
    return result;
}

#endif
