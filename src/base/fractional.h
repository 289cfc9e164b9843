/* Conversion from Cartesian to fractional coordinates, for scalars or vectors: see generic.h. */
#ifndef RBE_BASE_FRACTIONAL_H
#define RBE_BASE_FRACTIONAL_H

#include "base/box.h"
#include "base/generic.h"

/* Fractional coordinates relative to the box center, wrapped into [-1, 1]. That range is twice the
 * period, so that atoms just outside the box stay adjacent to the rank's other atoms. */
RBE_INLINE void rbe_compute_fractional(const rbe_box *box, const rbe_wide r[3], rbe_wide s[3]) {
    const rbe_wide x = r[0] - box->center[0], y = r[1] - box->center[1], z = r[2] - box->center[2];
    RBE_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const rbe_wide unwrapped = x * box->reciprocal[axis][0] + y * box->reciprocal[axis][1] +
                                   z * box->reciprocal[axis][2];
        s[axis] = unwrapped - ((unwrapped + 2 * RBE_ROUNDING_CONSTANT(double)) -
                               2 * RBE_ROUNDING_CONSTANT(double));
    }
}

#endif
