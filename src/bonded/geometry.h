/* The internal coordinates of bonded terms, and the forces that follow from an energy's derivative
 * with respect to each. The same code compiles for SIMD lanes and for scalars.
 *
 * LAMMPS's styles clamp, warn or fail near singular geometries, each in its own way. Such a term is
 * marked irregular here. Its results are then undefined, and the caller evaluates it otherwise. */
#ifndef RBE_BONDED_GEOMETRY_H
#define RBE_BONDED_GEOMETRY_H

#include "bonded/elementary_functions.h"
#include "bonded/vector3.h"

/* The vectors are those of atoms 0, 2 and 3, as far as the term has them. Atom 1 is the origin, and
 * its force is minus the sum of the others. */
RBE_GENERIC struct rbe_bonded_term {
    RBE_VECTOR3 positions[3];
    RBE_VECTOR3 forces[3];
    rbe_number energy;
    rbe_number is_regular; /* 1 or 0; initially 1 */
};
#define RBE_TERM RBE_OF(rbe_bonded_term)

/* Marks the term irregular unless value > limit, and so also if either is not a number. */
RBE_FORMULA void rbe_require_greater(RBE_TERM *term, rbe_number value, rbe_number limit) {
    term->is_regular = RBE_SELECT(value > limit, term->is_regular, RBE_SPLAT(0));
}

/* A reciprocal of anything larger is finite in single precision. */
#define RBE_MIN_DIVISOR 1e-30

/* A vector between two atoms. `force` accumulates on the atom at its head. */
RBE_GENERIC struct rbe_edge {
    RBE_VECTOR3 direction, force;
    rbe_number length, inverse_length;
};
#define RBE_EDGE RBE_OF(rbe_edge)

RBE_FORMULA RBE_EDGE rbe_measure_edge(RBE_TERM *term, RBE_VECTOR3 vector) {
    const rbe_number squared_length = rbe_compute_dot(vector, vector), zero = RBE_SPLAT(0);
    rbe_require_greater(term, squared_length, RBE_SPLAT(RBE_MIN_DIVISOR));
    const rbe_number length = rbe_compute_square_root(squared_length), inverse = 1 / length;
    const RBE_EDGE edge = {rbe_scale_vector(inverse, vector), {zero, zero, zero}, length, inverse};
    return edge;
}

RBE_FORMULA void rbe_add_length_force(RBE_EDGE *edge, rbe_number derivative) {
    rbe_add_scaled_vector(&edge->force, -derivative, edge->direction);
}

/* The angle between two edges that start at the same atom. */
RBE_GENERIC struct rbe_angle {
    rbe_number cosine, sine, inverse_sine, radians;
};
#define RBE_ANGLE RBE_OF(rbe_angle)

/* The sine comes from the cross product, which stays accurate for nearly linear molecules. LAMMPS
 * clamps it at 0.001. */
RBE_FORMULA RBE_ANGLE rbe_measure_angle(RBE_TERM *term, const RBE_EDGE *a, const RBE_EDGE *b) {
    const RBE_VECTOR3 normal = rbe_compute_cross(a->direction, b->direction);
    const rbe_number cosine = rbe_compute_dot(a->direction, b->direction);
    const rbe_number sine = rbe_compute_square_root(rbe_compute_dot(normal, normal));
    rbe_require_greater(term, sine, RBE_SPLAT(0.002));
    const RBE_ANGLE angle = {cosine, sine, 1 / sine, rbe_compute_polar_angle(sine, cosine)};
    return angle;
}

/* `derivative` is with respect to the angle's cosine. */
RBE_FORMULA void rbe_add_cosine_force(RBE_EDGE *a, RBE_EDGE *b, rbe_number cosine,
                                      rbe_number derivative) {
    RBE_VECTOR3 toward_b = b->direction, toward_a = a->direction;
    rbe_add_scaled_vector(&toward_b, -cosine, a->direction);
    rbe_add_scaled_vector(&toward_a, -cosine, b->direction);
    rbe_add_scaled_vector(&a->force, -derivative * a->inverse_length, toward_b);
    rbe_add_scaled_vector(&b->force, -derivative * b->inverse_length, toward_a);
}

RBE_FORMULA void rbe_add_angle_force(RBE_EDGE *a, RBE_EDGE *b, const RBE_ANGLE *angle,
                                     rbe_number derivative) {
    rbe_add_cosine_force(a, b, angle->cosine, -derivative * angle->inverse_sine);
}

/* The torsion angle of the chain 0-1-2-3, which is 0 for cis. */
RBE_GENERIC struct rbe_torsion {
    rbe_number cosine, sine;
    RBE_VECTOR3 normals[2];
    rbe_number gradient_scales[2]; /* times a normal: the gradient at atom 0, or at atom 3 */
    rbe_number projections[2];     /* of the outer bonds on the axis, in units of the axis */
};
#define RBE_TORSION RBE_OF(rbe_torsion)

/* Improper harmonic clamps the squared sine of either bond angle at 0.001. */
RBE_FORMULA RBE_TORSION rbe_measure_torsion(RBE_TERM *term) {
    const RBE_VECTOR3 axis = term->positions[1];
    const RBE_VECTOR3 bonds[2] = {term->positions[0],
                                  rbe_subtract_vectors(term->positions[2], axis)};
    const rbe_number squared_length = rbe_compute_dot(axis, axis);
    const rbe_number length = rbe_compute_square_root(squared_length);
    const rbe_number inverse_squared_length = 1 / squared_length;
    RBE_TORSION torsion;
    rbe_number squared_normals[2];
    RBE_UNROLL
    for (int i = 0; i < 2; i++) {
        const rbe_number dot = rbe_compute_dot(bonds[i], axis);
        torsion.normals[i] = rbe_compute_cross(axis, bonds[i]);
        torsion.projections[i] = dot * inverse_squared_length;
        squared_normals[i] = rbe_compute_dot(torsion.normals[i], torsion.normals[i]);
        rbe_require_greater(term, squared_normals[i], RBE_SPLAT(0.002) * dot * dot);
    }
    const rbe_number product = squared_normals[0] * squared_normals[1];
    rbe_require_greater(term, product, RBE_SPLAT(RBE_MIN_DIVISOR));
    const rbe_number scale = 1 / rbe_compute_square_root(product);
    torsion.cosine = scale * rbe_compute_dot(torsion.normals[0], torsion.normals[1]);
    torsion.sine = scale * length * rbe_compute_dot(torsion.normals[0], bonds[1]);
    torsion.gradient_scales[0] = -(scale * length) * (scale * squared_normals[1]);
    torsion.gradient_scales[1] = (scale * length) * (scale * squared_normals[0]);
    return torsion;
}

RBE_FORMULA void rbe_set_torsion_forces(RBE_TERM *term, const RBE_TORSION *torsion,
                                        rbe_number derivative) {
    RBE_VECTOR3 *forces = term->forces;
    forces[0] = rbe_scale_vector(-derivative * torsion->gradient_scales[0], torsion->normals[0]);
    forces[2] = rbe_scale_vector(-derivative * torsion->gradient_scales[1], torsion->normals[1]);
    forces[1] = rbe_scale_vector(-torsion->projections[0], forces[0]);
    rbe_add_scaled_vector(&forces[1], -1 - torsion->projections[1], forces[2]);
}

/* Three edges from a central atom. Angle i lies between the two edges other than i, and
 * out-of-plane angle i between edge i and their plane. */
RBE_GENERIC struct rbe_tripod {
    RBE_EDGE edges[3];
    RBE_ANGLE angles[3];
    RBE_VECTOR3 normals[3];
    rbe_number volume;                                         /* of the three directions */
    rbe_number out_of_plane_sines[3], out_of_plane_cosines[3]; /* the cosines are positive */
};
#define RBE_TRIPOD RBE_OF(rbe_tripod)

RBE_FORMULA void rbe_measure_tripod(RBE_TERM *term, const RBE_VECTOR3 vectors[3],
                                    RBE_TRIPOD *tripod) {
    RBE_UNROLL
    for (int i = 0; i < 3; i++) tripod->edges[i] = rbe_measure_edge(term, vectors[i]);
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        const RBE_EDGE *a = &tripod->edges[(i + 1) % 3], *b = &tripod->edges[(i + 2) % 3];
        tripod->angles[i] = rbe_measure_angle(term, a, b);
        tripod->normals[i] = rbe_compute_cross(a->direction, b->direction);
    }
    tripod->volume = rbe_compute_dot(tripod->normals[0], tripod->edges[0].direction);
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        const rbe_number sine = tripod->volume * tripod->angles[i].inverse_sine;
        rbe_require_greater(term, 1 - sine * sine, RBE_SPLAT(0.001));
        tripod->out_of_plane_sines[i] = sine;
        tripod->out_of_plane_cosines[i] = rbe_compute_square_root(1 - sine * sine);
    }
}

/* The derivatives are with respect to the angles, and to the sines of the out-of-plane angles. */
RBE_FORMULA void rbe_add_tripod_forces(RBE_TRIPOD *tripod, const rbe_number by_angle[3],
                                       const rbe_number by_sine[3]) {
    rbe_number by_volume = RBE_SPLAT(0);
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        const RBE_ANGLE *angle = &tripod->angles[i];
        const rbe_number scaled = by_sine[i] * angle->inverse_sine;
        by_volume += scaled;
        rbe_add_angle_force(&tripod->edges[(i + 1) % 3], &tripod->edges[(i + 2) % 3], angle,
                            by_angle[i] - scaled * tripod->out_of_plane_sines[i] * angle->cosine);
    }
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        RBE_EDGE *edge = &tripod->edges[i];
        RBE_VECTOR3 gradient = tripod->normals[i];
        rbe_add_scaled_vector(&gradient, -tripod->volume, edge->direction);
        rbe_add_scaled_vector(&edge->force, -by_volume * edge->inverse_length, gradient);
    }
}

#endif
