/* Cartesian vectors whose components are SIMD vectors or scalars. */
#ifndef RBE_BONDED_VECTOR3_H
#define RBE_BONDED_VECTOR3_H

#include "base/generic_math.h"

RBE_GENERIC struct rbe_vector3 {
    rbe_number x, y, z;
};
#define RBE_VECTOR3 RBE_OF(rbe_vector3)

RBE_FORMULA RBE_VECTOR3 rbe_make_vector3(rbe_number x, rbe_number y, rbe_number z) {
    const RBE_VECTOR3 vector = {x, y, z};
    return vector;
}

RBE_FORMULA RBE_VECTOR3 rbe_add_vectors(RBE_VECTOR3 a, RBE_VECTOR3 b) {
    return rbe_make_vector3(a.x + b.x, a.y + b.y, a.z + b.z);
}

RBE_FORMULA RBE_VECTOR3 rbe_subtract_vectors(RBE_VECTOR3 a, RBE_VECTOR3 b) {
    return rbe_make_vector3(a.x - b.x, a.y - b.y, a.z - b.z);
}

RBE_FORMULA RBE_VECTOR3 rbe_negate_vector(RBE_VECTOR3 a) {
    return rbe_make_vector3(-a.x, -a.y, -a.z);
}

RBE_FORMULA RBE_VECTOR3 rbe_scale_vector(rbe_number scale, RBE_VECTOR3 a) {
    return rbe_make_vector3(scale * a.x, scale * a.y, scale * a.z);
}

RBE_FORMULA void rbe_add_scaled_vector(RBE_VECTOR3 *sum, rbe_number scale, RBE_VECTOR3 a) {
    *sum = rbe_add_vectors(*sum, rbe_scale_vector(scale, a));
}

RBE_FORMULA rbe_number rbe_compute_dot(RBE_VECTOR3 a, RBE_VECTOR3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

RBE_FORMULA RBE_VECTOR3 rbe_compute_cross(RBE_VECTOR3 a, RBE_VECTOR3 b) {
    return rbe_make_vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* The components are ordered as those of a virial. */
RBE_FORMULA void rbe_add_outer_product(rbe_number sums[6], RBE_VECTOR3 position,
                                       RBE_VECTOR3 force) {
    sums[0] += position.x * force.x;
    sums[1] += position.y * force.y;
    sums[2] += position.z * force.z;
    sums[3] += position.x * force.y;
    sums[4] += position.x * force.z;
    sums[5] += position.y * force.z;
}

#endif
