/* Energies of an angle theta and the lengths r1 and r2 of its bonds. */
#ifndef RBE_BONDED_FORMULAS_ANGLES_H
#define RBE_BONDED_FORMULAS_ANGLES_H

#include "bonded/formulas/bonds.h"

/* K (theta - theta0)^2. c: K, theta0. */
RBE_FORMULA void rbe_evaluate_angle_harmonic(RBE_FORMULA_PARAMETERS) {
    RBE_EDGE a = rbe_measure_edge(term, term->positions[0]);
    RBE_EDGE b = rbe_measure_edge(term, term->positions[1]);
    const RBE_ANGLE angle = rbe_measure_angle(term, &a, &b);
    const rbe_number deviation = angle.radians - c[1];
    term->energy = c[0] * deviation * deviation;
    rbe_add_angle_force(&a, &b, &angle, 2 * c[0] * deviation);
    term->forces[0] = a.force;
    term->forces[1] = b.force;
}

/* Adds a harmonic Urey-Bradley bond between the outer atoms. c: K, theta0, K_ub, r_ub. */
RBE_FORMULA void rbe_evaluate_angle_charmm(RBE_FORMULA_PARAMETERS) {
    rbe_evaluate_angle_harmonic(term, c, coefficient_count);
    const RBE_EDGE outer =
        rbe_measure_edge(term, rbe_subtract_vectors(term->positions[1], term->positions[0]));
    const rbe_number stretch = outer.length - c[3], derivative = 2 * c[2] * stretch;
    term->energy += c[2] * stretch * stretch;
    rbe_add_scaled_vector(&term->forces[0], derivative, outer.direction);
    rbe_add_scaled_vector(&term->forces[1], -derivative, outer.direction);
}

/* c: theta0, K2, K3, K4; bond-bond M, r1, r2; bond-angle N1, N2, r1, r2. */
RBE_FORMULA void rbe_evaluate_angle_class2(RBE_FORMULA_PARAMETERS) {
    RBE_EDGE a = rbe_measure_edge(term, term->positions[0]);
    RBE_EDGE b = rbe_measure_edge(term, term->positions[1]);
    const RBE_ANGLE angle = rbe_measure_angle(term, &a, &b);
    const rbe_number deviation = angle.radians - c[0];
    const rbe_number stretch_a = a.length - c[5], stretch_b = b.length - c[6];
    const rbe_number coupling = c[7] * (a.length - c[9]) + c[8] * (b.length - c[10]);
    rbe_number derivative;
    term->energy = rbe_evaluate_quartic(c + 1, deviation, &derivative) +
                   c[4] * stretch_a * stretch_b + coupling * deviation;
    rbe_add_angle_force(&a, &b, &angle, derivative + coupling);
    rbe_add_length_force(&a, c[4] * stretch_b + c[7] * deviation);
    rbe_add_length_force(&b, c[4] * stretch_a + c[8] * deviation);
    term->forces[0] = a.force;
    term->forces[1] = b.force;
}

/* The sum of c[n] cos(n theta), as Chebyshev polynomials T_n, whose derivatives are n U_(n-1). */
RBE_FORMULA void rbe_evaluate_angle_series(RBE_FORMULA_PARAMETERS) {
    RBE_EDGE a = rbe_measure_edge(term, term->positions[0]);
    RBE_EDGE b = rbe_measure_edge(term, term->positions[1]);
    const rbe_number cosine = rbe_compute_dot(a.direction, b.direction);
    rbe_number t = RBE_SPLAT(1), u = RBE_SPLAT(0), derivative = RBE_SPLAT(0);
    term->energy = c[0];
    for (int n = 1; n < coefficient_count; n++) {
        const rbe_number next_t = cosine * t - (1 - cosine * cosine) * u;
        u = cosine * u + t;
        t = next_t;
        term->energy += c[n] * t;
        derivative += RBE_SPLAT(n) * c[n] * u;
    }
    rbe_add_cosine_force(&a, &b, cosine, derivative);
    term->forces[0] = a.force;
    term->forces[1] = b.force;
}

#endif
