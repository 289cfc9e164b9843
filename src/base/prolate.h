/* The prolate spheroidal wave function psi of order 1 and bandwidth c, as a splitting function.
 *
 * The weight w(x) = (1 - x^2) psi(x) on [-1, 1] has the Fourier transform psi(k / c), up to a
 * constant. With lengths in units of the cutoff, the smooth part of 1 / r is the integral of w from
 * 0 to r, normalized and divided by r. The real-space energy and force are then both exactly zero
 * from the cutoff on, and the smooth part has the transform 4 pi psi(k / c) / (psi(0) k^2). */
#ifndef RBE_BASE_PROLATE_H
#define RBE_BASE_PROLATE_H

#include "rbe.h"

/* Beyond this bandwidth, the omitted part of the transform is below the rounding of doubles. */
static constexpr double RBE_MAX_BANDWIDTH = 30;

enum { RBE_MAX_PROLATE_TERMS = 46 };

/* psi(x) / psi(0) as a power series in t = 1 - x^2. No coefficient is negative, so the sum has no
 * cancellation for |x| <= 1. */
typedef struct rbe_prolate {
    double bandwidth;
    int degree;
    double series[RBE_MAX_PROLATE_TERMS];
} rbe_prolate;

typedef struct rbe_prolate_value {
    double value, slope; /* the slope is the derivative with respect to t */
} rbe_prolate_value;

RBE_INLINE rbe_prolate_value rbe_evaluate_prolate(const rbe_prolate *prolate, double t) {
    rbe_prolate_value sum = {0, 0};
    for (int n = prolate->degree; n >= 0; n--) {
        sum.slope = sum.slope * t + sum.value;
        sum.value = sum.value * t + prolate->series[n];
    }
    return sum;
}

/* For 1 <= bandwidth <= RBE_MAX_BANDWIDTH. */
rbe_prolate rbe_make_prolate(double bandwidth);

/* The smallest positive k at which psi(k / c) is zero. It is slightly above c. */
double rbe_find_prolate_band_edge(const rbe_prolate *prolate);

/* The smooth part of the interaction of two unit charges. */
typedef struct rbe_smooth_term {
    long double energy, force; /* the force is divided by r */
} rbe_smooth_term;

/* For 0 <= r_2 <= 1. */
rbe_smooth_term rbe_compute_prolate_term(const rbe_prolate *prolate, long double r_2);

#endif
