/* Per-atom arithmetic before and after the sum over k-vectors. */
#ifndef RBE_KSPACE_FORMULAS_ATOM_H
#define RBE_KSPACE_FORMULAS_ATOM_H

#include "base/fractional.h"
#include "ewald/batch.h"
#include "ewald/field.h"

/* Accumulates the moments with indices below RBE_SUM_NET_FORCE. */
RBE_INLINE void rbe_add_moments(rbe_wide *moments, rbe_wide q, rbe_wide height) {
    moments[RBE_SUM_CHARGE] += q;
    moments[RBE_SUM_CHARGE_2] += q * q;
    moments[RBE_SUM_CHARGE_4] += (q * q) * (q * q);
    moments[RBE_SUM_HEIGHT] += q * height;
    moments[RBE_SUM_HEIGHT_2] += (q * height) * height;
}

/* `gradient` is the derivative of the potential with respect to the fractional coordinates. The
 * k-vector contribution to `force`, without the slab correction, is also added to `net`. */
RBE_FORMULA void rbe_compute_atom_force(const rbe_real terms[RBE_TERMS], rbe_number q,
                                        rbe_number height, const rbe_number gradient[3],
                                        rbe_number force[3], rbe_number net[3]) {
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        const int row = RBE_TERM_METRIC + 3 * i;
        const rbe_number kspace_force =
            q * (terms[row] * gradient[0] + terms[row + 1] * gradient[1] +
                 terms[row + 2] * gradient[2]);
        net[i] += kspace_force;
        force[i] = kspace_force + (q * terms[RBE_TERM_SELF + i]) * q;
    }
    force[2] += q * (terms[RBE_TERM_HEIGHT] + terms[RBE_TERM_HEIGHT + 1] * height);
}

/* Returns an atom's energy or one virial component, given the `potential` of that quantity at the
 * atom. */
RBE_FORMULA rbe_number rbe_compute_per_atom_value(const rbe_real terms[RBE_TERMS], rbe_number q,
                                                  rbe_number height, rbe_number potential) {
    const rbe_real *h = terms + RBE_TERM_HEIGHT;
    return q * ((rbe_real)0.5 * potential + h[0] + height * (h[1] + height * h[2]) +
                q * terms[RBE_TERM_SELF]);
}

#endif
