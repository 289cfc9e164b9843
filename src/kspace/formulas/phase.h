/* Arithmetic of the direct evaluator. A phase is stored as {cosine, sine}. */
#ifndef RBE_KSPACE_FORMULAS_PHASE_H
#define RBE_KSPACE_FORMULAS_PHASE_H

#include "base/generic.h"
#include "ewald/batch.h"

/* Returns the coefficient of t^n in the Taylor series of cos(pi t), or of sin(pi t) for odd n, for
 * n <= 22. The trip count is constant so that nvcc folds the divisions at compile time. */
RBE_INLINE double rbe_get_taylor_coefficient(int n) {
    double term = n / 2 % 2 ? -1 : 1;
    RBE_UNROLL
    for (int i = 1; i <= 22; i++) term *= i <= n ? RBE_PI / i : 1;
    return term;
}

/* Computes the cosine and sine of 2 pi `cycles` from the Taylor series of the half angle. */
RBE_FORMULA void rbe_compute_phase(rbe_number cycles, rbe_number phase[2]) {
    const int degree = sizeof(rbe_real) == 4 ? 12 : 22;
    const rbe_number t = cycles - rbe_round_to_nearest(cycles), t2 = t * t;
    rbe_number c = t2 * (rbe_real)rbe_get_taylor_coefficient(degree),
               s = t2 * (rbe_real)rbe_get_taylor_coefficient(degree - 1);
    c += (rbe_real)rbe_get_taylor_coefficient(degree - 2);
    s += (rbe_real)rbe_get_taylor_coefficient(degree - 3);
    RBE_UNROLL
    for (int n = degree - 4; n >= 2; n -= 2) {
        c = c * t2 + (rbe_real)rbe_get_taylor_coefficient(n);
        s = s * t2 + (rbe_real)rbe_get_taylor_coefficient(n - 1);
    }
    c = c * t2 + (rbe_real)1;
    s *= t;
    phase[0] = c * c - s * s;
    phase[1] = (s + s) * c;
}

RBE_FORMULA void rbe_add_phases(const rbe_number a[2], const rbe_number b[2], rbe_number sum[2]) {
    const rbe_number c = a[0] * b[0] - a[1] * b[1], s = a[1] * b[0] + a[0] * b[1];
    sum[0] = c;
    sum[1] = s;
}

/* Adds one atom to the eight sums of a symmetry group. The caller has multiplied one of the three
 * phases by q. */
RBE_FORMULA void rbe_add_symmetry_group_sums(const rbe_number x[2], const rbe_number y[2],
                                             const rbe_number z[2], rbe_number sums[RBE_SUMS]) {
    RBE_UNROLL
    for (int i = 0; i < RBE_SUMS; i++) sums[i] += (x[i / 4] * y[i / 2 % 2]) * z[i % 2];
}

/* The functions below expand a symmetry group's potential in the phases x + y and x - y, which
 * saves a fifth of the multiplications. Coefficient 4i + 2j + k multiplies the phase x - y if i =
 * 1, its sine if j = 1, and the sine along z if k = 1. */
RBE_INLINE double rbe_compute_diagonal_coefficient(const double potential[RBE_SUMS], int index) {
    const double sign = index & 4 ? -1 : 1, *p = potential + index % 2;
    return index & 2 ? (p[4] + sign * p[2]) / 2 : (p[0] - sign * p[6]) / 2;
}

RBE_FORMULA void rbe_compute_diagonal_phases(const rbe_number x[2], const rbe_number y[2],
                                             rbe_number diagonal[4]) {
    const rbe_number cc = x[0] * y[0], sc = x[1] * y[0];
    diagonal[0] = cc - x[1] * y[1];
    diagonal[1] = sc + x[0] * y[1];
    diagonal[2] = (cc + cc) - diagonal[0];
    diagonal[3] = (sc + sc) - diagonal[1];
}

/* Returns the terms of a symmetry group's potential that multiply the cosine along z, or the sine
 * if called with p + 1. */
RBE_FORMULA rbe_number rbe_sum_in_plane_terms(const rbe_real *p, const rbe_number diagonal[4]) {
    return p[0] * diagonal[0] + p[2] * diagonal[1] + p[4] * diagonal[2] + p[6] * diagonal[3];
}

RBE_FORMULA rbe_number rbe_evaluate_symmetry_group_potential(const rbe_real p[RBE_SUMS],
                                                             const rbe_number x[2],
                                                             const rbe_number y[2],
                                                             const rbe_number z[2]) {
    rbe_number d[4];
    rbe_compute_diagonal_phases(x, y, d);
    return rbe_sum_in_plane_terms(p, d) * z[0] + rbe_sum_in_plane_terms(p + 1, d) * z[1];
}

/* Adds the gradient of a symmetry group's potential with respect to the fractional coordinates.
 * `wavenumber` is 2 pi m. */
RBE_FORMULA void rbe_add_symmetry_group_gradient(const rbe_real p[RBE_SUMS],
                                                 const rbe_real wavenumber[3],
                                                 const rbe_number x[2], const rbe_number y[2],
                                                 const rbe_number z[2], rbe_number gradient[3]) {
    rbe_number d[4];
    rbe_compute_diagonal_phases(x, y, d);
    const rbe_number sum_derivative =
        (p[2] * d[0] - p[0] * d[1]) * z[0] + (p[3] * d[0] - p[1] * d[1]) * z[1];
    const rbe_number difference_derivative =
        (p[6] * d[2] - p[4] * d[3]) * z[0] + (p[7] * d[2] - p[5] * d[3]) * z[1];
    gradient[0] += wavenumber[0] * (sum_derivative + difference_derivative);
    gradient[1] += wavenumber[1] * (sum_derivative - difference_derivative);
    gradient[2] += wavenumber[2] *
                   (rbe_sum_in_plane_terms(p + 1, d) * z[0] - rbe_sum_in_plane_terms(p, d) * z[1]);
}

#endif
