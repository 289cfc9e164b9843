/* Energies of improper torsions and out-of-plane angles. */
#ifndef RBE_BONDED_FORMULAS_IMPROPERS_H
#define RBE_BONDED_FORMULAS_IMPROPERS_H

#include "bonded/formulas/table.h"
#include "bonded/geometry.h"

/* K (|phi| - chi0)^2. c: K, chi0. As in LAMMPS, the force falls linearly to 0 within 0.001 of a
 * planar geometry, where |phi| has a cusp. */
RBE_FORMULA void rbe_evaluate_improper_harmonic(RBE_FORMULA_PARAMETERS) {
    const RBE_TORSION torsion = rbe_measure_torsion(term);
    const rbe_number sine = rbe_compute_magnitude(torsion.sine);
    const rbe_number deviation = rbe_compute_polar_angle(sine, torsion.cosine) - c[1];
    term->energy = c[0] * deviation * deviation;
    rbe_set_torsion_forces(term, &torsion,
                           2 * c[0] * deviation * torsion.sine / rbe_max(sine, RBE_SPLAT(0.001)));
}

/* c[0] + c[1] cos(omega) + c[2] cos(2 omega), for the out-of-plane angle of atom 3 about the
 * central atom 0. The other two out-of-plane angles have the weight c[3]. Omega exceeds 90 degrees
 * if the edge leans toward the other two. LAMMPS clamps lengths and cross products at 0.001. */
RBE_FORMULA void rbe_evaluate_improper_fourier(RBE_FORMULA_PARAMETERS) {
    const RBE_VECTOR3 *positions = term->positions;
    const RBE_VECTOR3 vectors[3] = {rbe_negate_vector(positions[0]),
                                    rbe_subtract_vectors(positions[1], positions[0]),
                                    rbe_subtract_vectors(positions[2], positions[0])};
    RBE_TRIPOD tripod;
    rbe_measure_tripod(term, vectors, &tripod);
    rbe_number by_angle[3], by_sine[3];
    term->energy = RBE_SPLAT(0);
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        const rbe_number area =
            tripod.edges[j].length * tripod.edges[k].length * tripod.angles[i].sine;
        const rbe_number projection = tripod.angles[j].cosine + tripod.angles[k].cosine;
        rbe_require_greater(term, tripod.edges[i].length, RBE_SPLAT(0.002));
        rbe_require_greater(term, area, RBE_SPLAT(0.002));
        rbe_require_greater(term, rbe_compute_magnitude(projection), RBE_SPLAT(1e-4));
        const rbe_number magnitude = tripod.out_of_plane_cosines[i];
        const rbe_number cosine = RBE_SELECT(projection > 0, -magnitude, magnitude);
        const rbe_number weight = i == 2 ? RBE_SPLAT(1) : c[3];
        term->energy += weight * (c[0] + c[1] * cosine + c[2] * (2 * cosine * cosine - 1));
        by_sine[i] = -weight * (c[1] / cosine + 4 * c[2]) * tripod.out_of_plane_sines[i];
        by_angle[i] = RBE_SPLAT(0);
    }
    rbe_add_tripod_forces(&tripod, by_angle, by_sine);
    term->forces[1] = tripod.edges[1].force;
    term->forces[2] = tripod.edges[2].force;
    term->forces[0] = rbe_negate_vector(
        rbe_add_vectors(tripod.edges[0].force, rbe_add_vectors(term->forces[1], term->forces[2])));
}

/* K (chi - chi0)^2 for the mean out-of-plane angle about atom 1, plus products of two angles. c: K,
 * chi0; M1, M2, M3, theta1, theta2, theta3. */
RBE_FORMULA void rbe_evaluate_improper_class2(RBE_FORMULA_PARAMETERS) {
    RBE_TRIPOD tripod;
    rbe_measure_tripod(term, term->positions, &tripod);
    rbe_number bends[3], by_sine[3], deviation = RBE_SPLAT(RBE_PI / 2) - c[1];
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        bends[i] = tripod.angles[i].radians - c[7 - i];
        deviation -= RBE_SPLAT(1.0 / 3) * rbe_compute_polar_angle(tripod.out_of_plane_cosines[i],
                                                                  tripod.out_of_plane_sines[i]);
    }
    RBE_UNROLL
    for (int i = 0; i < 3; i++)
        by_sine[i] = RBE_SPLAT(2.0 / 3) * c[0] * deviation / tripod.out_of_plane_cosines[i];
    const rbe_number by_angle[3] = {c[2] * bends[2] + c[4] * bends[1],
                                    c[3] * bends[2] + c[4] * bends[0],
                                    c[2] * bends[0] + c[3] * bends[1]};
    term->energy =
        c[0] * deviation * deviation + by_angle[2] * bends[2] + c[4] * bends[0] * bends[1];
    rbe_add_tripod_forces(&tripod, by_angle, by_sine);
    RBE_UNROLL
    for (int i = 0; i < 3; i++) term->forces[i] = tripod.edges[i].force;
}

#endif
