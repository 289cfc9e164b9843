/* Energies of a torsion angle phi. */
#ifndef RBE_BONDED_FORMULAS_TORSIONS_H
#define RBE_BONDED_FORMULAS_TORSIONS_H

#include "bonded/formulas/table.h"
#include "bonded/geometry.h"

/* Advances the cosine and sine of n phi to those of (n + 1) phi. */
RBE_FORMULA void rbe_advance_harmonic(const RBE_TORSION *torsion, rbe_number *cosine,
                                      rbe_number *sine) {
    const rbe_number next_cosine = *cosine * torsion->cosine - *sine * torsion->sine;
    *sine = *sine * torsion->cosine + *cosine * torsion->sine;
    *cosine = next_cosine;
}

/* c[0] plus the sum of c[2 n] cos(n phi) + c[2 n + 1] sin(n phi) for n > 0. */
RBE_FORMULA void rbe_evaluate_torsion_series(RBE_FORMULA_PARAMETERS) {
    const RBE_TORSION torsion = rbe_measure_torsion(term);
    rbe_number cosine = torsion.cosine, sine = torsion.sine;
    rbe_number order = RBE_SPLAT(1), derivative = RBE_SPLAT(0);
    term->energy = c[0];
    for (int i = 2; i < coefficient_count; i += 2) {
        term->energy += c[i] * cosine + c[i + 1] * sine;
        derivative += order * (c[i + 1] * cosine - c[i] * sine);
        rbe_advance_harmonic(&torsion, &cosine, &sine);
        order += 1;
    }
    rbe_set_torsion_forces(term, &torsion, derivative);
}

/* A series of three harmonics whose cosine amplitudes depend on five coordinates: the middle bond,
 * the two end bonds, and the two angles. c:
 *
 *      0  the constant, then the amplitudes of cos(n phi) and sin(n phi) for n = 1, 2, 3
 *      7  for each coordinate, three amplitudes and the reference value
 *     27  angle-angle-torsion M, theta1, theta2
 *     30  bond-bond-13 N, r1, r3
 *
 * LAMMPS's torque vanishes at a planar geometry, even if a sine has an amplitude. */
RBE_FORMULA void rbe_evaluate_torsion_class2(RBE_FORMULA_PARAMETERS) {
    const RBE_TORSION torsion = rbe_measure_torsion(term);
    const rbe_number odd_part = c[2] * c[2] + c[4] * c[4] + c[6] * c[6];
    rbe_require_greater(term, rbe_compute_magnitude(torsion.sine),
                        RBE_SELECT(odd_part > 0, RBE_SPLAT(1e-4), RBE_SPLAT(-1)));
    RBE_EDGE first = rbe_measure_edge(term, term->positions[0]);
    RBE_EDGE middle = rbe_measure_edge(term, term->positions[1]), reversed = middle;
    RBE_EDGE last =
        rbe_measure_edge(term, rbe_subtract_vectors(term->positions[2], term->positions[1]));
    reversed.direction = rbe_negate_vector(middle.direction);
    const RBE_ANGLE angles[2] = {rbe_measure_angle(term, &first, &middle),
                                 rbe_measure_angle(term, &reversed, &last)};
    const rbe_number coordinates[5] = {middle.length, first.length, last.length, angles[0].radians,
                                       angles[1].radians};

    const rbe_number bends[2] = {angles[0].radians - c[28], angles[1].radians - c[29]};
    const rbe_number stretches[2] = {first.length - c[31], last.length - c[32]};
    rbe_number derivatives[5] = {RBE_SPLAT(0), c[30] * stretches[1], c[30] * stretches[0],
                                 c[27] * torsion.cosine * bends[1],
                                 c[27] * torsion.cosine * bends[0]};
    rbe_number cosine = torsion.cosine, sine = torsion.sine, by_torsion = RBE_SPLAT(0);
    term->energy = c[0] + c[30] * stretches[0] * stretches[1];
    RBE_UNROLL
    for (int n = 0; n < 3; n++) {
        rbe_number amplitude = c[1 + 2 * n];
        if (n == 0) amplitude += c[27] * bends[0] * bends[1];
        RBE_UNROLL
        for (int i = 0; i < 5; i++) {
            amplitude += c[7 + 4 * i + n] * (coordinates[i] - c[10 + 4 * i]);
            derivatives[i] += c[7 + 4 * i + n] * cosine;
        }
        term->energy += amplitude * cosine + c[2 + 2 * n] * sine;
        by_torsion += RBE_SPLAT(n + 1) * (c[2 + 2 * n] * cosine - amplitude * sine);
        rbe_advance_harmonic(&torsion, &cosine, &sine);
    }

    rbe_add_length_force(&middle, derivatives[0]);
    rbe_add_length_force(&first, derivatives[1]);
    rbe_add_length_force(&last, derivatives[2]);
    rbe_add_angle_force(&first, &middle, &angles[0], derivatives[3]);
    rbe_add_angle_force(&reversed, &last, &angles[1], derivatives[4]);
    rbe_set_torsion_forces(term, &torsion, by_torsion);
    term->forces[0] = rbe_add_vectors(term->forces[0], first.force);
    term->forces[1] = rbe_subtract_vectors(rbe_add_vectors(term->forces[1], middle.force),
                                           rbe_add_vectors(reversed.force, last.force));
    term->forces[2] = rbe_add_vectors(term->forces[2], last.force);
}

#endif
