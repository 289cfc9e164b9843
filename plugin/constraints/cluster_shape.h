// Decodes the clusters of LAMMPS's fix shake, on the host and on the device.
#pragma once

#include "constraints/formulas.h"

namespace rbe {

// shake_flag is 1 for a triangle, and else the number of atoms.
RBE_INLINE rbe_shake_shape get_cluster_shape(int shake_flag) {
    if (shake_flag == 1) return RBE_TRIANGLE;
    if (shake_flag == 2) return RBE_ONE_BOND;
    return shake_flag == 3 ? RBE_TWO_BONDS : RBE_THREE_BONDS;
}

// Whether this column of shake_type holds an angle type rather than a bond type.
RBE_INLINE bool is_angle_constraint(rbe_shake_shape shape, int constraint) {
    return shape == RBE_TRIANGLE && constraint == 2;
}

} // namespace rbe
