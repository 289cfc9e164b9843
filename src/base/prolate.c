#include "base/prolate.h"

#include <math.h>

/* The series ends where a coefficient is below this fraction of psi(1), which is the size of the
 * splitting's own error. */
static constexpr double SERIES_TOLERANCE = 1e-4;

enum { RECURRENCE_LENGTH = RBE_MAX_PROLATE_TERMS + 16, BISECTION_COUNT = 60 };

/* psi solves (1 - x^2) psi'' - 4 x psi' + (eigenvalue - c^2 x^2) psi = 0, so its coefficients obey
 *
 *     4 (n + 1) (n + 2) a[n + 1] - (2 n (2 n + 3) + c^2 - eigenvalue) a[n] + c^2 a[n - 1] = 0.
 *
 * Sets ratios[n] = a[n] / a[n - 1]. The recurrence is stable upward while the coefficients grow,
 * and downward where they decay. Returns the residual of the equation at which the two meet, which
 * is positive below the lowest eigenvalue, or -1 if a coefficient is negative. */
static double compute_ratios(double c, double eigenvalue, double ratios[RECURRENCE_LENGTH + 1]) {
    const int middle = (int)(c / 2);
    const double c_2 = c * c, offset = c_2 - eigenvalue;
    ratios[0] = INFINITY;
    ratios[RECURRENCE_LENGTH] = 0;
    for (int n = 0; n < middle; n++) {
        ratios[n + 1] = (2 * n * (2 * n + 3) + offset - c_2 / ratios[n]) / (4 * (n + 1) * (n + 2));
        if (!(ratios[n + 1] > 0)) return -1;
    }
    for (int n = RECURRENCE_LENGTH - 1;; n--) {
        const double remainder =
            2 * n * (2 * n + 3) + offset - 4 * (n + 1) * (n + 2) * ratios[n + 1];
        if (n == middle) return remainder - c_2 / ratios[n];
        if (!(remainder > 0)) return -1;
        ratios[n] = c_2 / remainder;
    }
}

rbe_prolate rbe_make_prolate(double bandwidth) {
    double ratios[RECURRENCE_LENGTH + 1], low = 0, high = bandwidth;
    for (int i = 0; i < BISECTION_COUNT; i++) {
        const double middle = (low + high) / 2;
        *(compute_ratios(bandwidth, middle, ratios) > 0 ? &low : &high) = middle;
    }
    compute_ratios(bandwidth, low, ratios);

    rbe_prolate prolate = {.bandwidth = bandwidth, .series = {1}};
    while (prolate.degree + 1 < RBE_MAX_PROLATE_TERMS &&
           prolate.series[prolate.degree] > SERIES_TOLERANCE) {
        prolate.degree++;
        prolate.series[prolate.degree] =
            prolate.series[prolate.degree - 1] * ratios[prolate.degree];
    }
    const double at_origin = rbe_evaluate_prolate(&prolate, 1).value;
    for (int n = 0; n <= prolate.degree; n++) prolate.series[n] /= at_origin;
    return prolate;
}

/* psi is convex in t up to its first zero, so Newton's iteration approaches it from above. */
double rbe_find_prolate_band_edge(const rbe_prolate *prolate) {
    double t = 0;
    for (int i = 0; i < 10; i++) {
        const rbe_prolate_value psi = rbe_evaluate_prolate(prolate, t);
        t -= psi.value / psi.slope;
    }
    return prolate->bandwidth * sqrt(1 - t);
}

/* With y from 0 to 1, the energy is the integral of w(r y), and the force that of 2 y^2 dw/dt. The
 * integrals of the powers of t = 1 - r^2 y^2 follow from one another by parts. */
static rbe_smooth_term integrate_weight(const rbe_prolate *prolate, long double r_2) {
    rbe_smooth_term sum = {0, 0};
    long double power = 1, integral = 1, second_moment = 1.0L / 3;
    for (int n = 1; n <= prolate->degree + 1; n++) {
        sum.force += 2 * n * second_moment * prolate->series[n - 1];
        power *= 1 - r_2;
        integral = (power + 2 * n * integral) / (2 * n + 1);
        second_moment = (power + 2 * n * second_moment) / (2 * n + 3);
        sum.energy += integral * prolate->series[n - 1];
    }
    return sum;
}

rbe_smooth_term rbe_compute_prolate_term(const rbe_prolate *prolate, long double r_2) {
    const rbe_smooth_term term = integrate_weight(prolate, r_2);
    const long double norm = integrate_weight(prolate, 1).energy;
    return (rbe_smooth_term){term.energy / norm, term.force / norm};
}
