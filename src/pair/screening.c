#include "pair/screening.h"

#include "base/macros.h"
#include "base/prolate.h"

#include <math.h>

enum { NODE_COUNT = 64, MIN_DEGREE = 2 };

/* At s = r^2. The force is (4 g^3 / sqrt(pi)) exp(-z) sum (2 z)^n / (2 n + 3)!! with z = g^2 s.
 * Unlike the closed form, this series has no cancellation. */
static rbe_smooth_term compute_gaussian_term(long double g, long double s) {
    const long double z = g * g * s, r = sqrtl(s);
    long double term = 1.0L / 3, sum = term;
    for (int n = 1; term > 1e-21L * sum; n++) sum += term *= 2 * z / (2 * n + 3);
    return (rbe_smooth_term){erfl(g * r) / r, 4 * g * g * g / sqrtl(RBE_PI) * expl(-z) * sum};
}

static double evaluate_polynomial(const double *coefficients, int degree, double t) {
    double value = 0;
    for (int n = degree; n >= 0; n--) value = value * t + coefficients[n];
    return value;
}

/* Adds `weight` times a Chebyshev polynomial to a sum. Both arrays are coefficients of powers of t.
 */
static void add_scaled_polynomial(long double weight, const long double *chebyshev, int degree,
                                  long double *sum) {
    for (int p = 0; p <= degree; p++) sum[p] += weight * chebyshev[p];
}

/* T(n + 1) = 2 x T(n) - T(n - 1), with x = 2 s - 1 = 2 t + offset. It replaces T(n - 1). */
static void advance_chebyshev(const long double *current, int degree, long double offset,
                              long double *previous) {
    for (int p = 0; p <= degree + 1; p++)
        previous[p] = 2 * (offset * current[p] + (p ? 2 * current[p - 1] : 0)) - previous[p];
}

/* dE/ds = -F/2. The constant term zeroes the mean error of E, weighted by the pair count at each
 * distance. */
static void integrate_force(const rbe_smooth_term *exact, const long double *s,
                            rbe_screening *fit) {
    fit->energy[0] = 0;
    for (int p = 0; p <= fit->degree; p++) fit->energy[p + 1] = -fit->force[p] / (2 * (p + 1));
    long double residual_sum = 0, weight_sum = 0;
    for (int k = 0; k < NODE_COUNT; k++) {
        const long double weight = s[k] * sqrtl(1 - s[k]);
        residual_sum +=
            weight * (exact[k].energy - evaluate_polynomial(fit->energy, fit->degree + 1,
                                                            (double)s[k] - fit->center));
        weight_sum += weight;
    }
    fit->energy[0] = (double)(residual_sum / weight_sum);
}

bool rbe_fit_screening(double g_cutoff, double bandwidth, double tolerance, double center,
                       rbe_screening *fit) {
    if (!(g_cutoff < 20)) return false;
    /* F(0) is 0.75 g^3, and double precision limits the tolerance to a few ulps of that. */
    tolerance = fmax(tolerance, 4e-15 * pow(g_cutoff, 3));
    const rbe_prolate prolate = bandwidth > 0 ? rbe_make_prolate(bandwidth) : (rbe_prolate){};
    rbe_smooth_term exact[NODE_COUNT];
    long double s[NODE_COUNT], node_values[2][NODE_COUNT];
    for (int k = 0; k < NODE_COUNT; k++) {
        const long double x = cosl(acosl(-1) * (k + 0.5L) / NODE_COUNT);
        s[k] = (1 + x) / 2;
        exact[k] = bandwidth > 0 ? rbe_compute_prolate_term(&prolate, s[k])
                                 : compute_gaussian_term(g_cutoff, s[k]);
        node_values[0][k] = 1;
        node_values[1][k] = x;
    }
    /* These start as T(0) and T(-1), which equals T(1). */
    long double monomial_coefficients[2][RBE_MAX_SCREENING_TERMS + 1] = {{1}, {2 * center - 1, 2}};
    long double sum[RBE_MAX_SCREENING_TERMS] = {0};
    fit->center = center;
    for (int n = 0; n < RBE_MAX_SCREENING_TERMS; n++) {
        long double weight = 0;
        for (int k = 0; k < NODE_COUNT; k++) weight += exact[k].force * node_values[n % 2][k];
        add_scaled_polynomial(weight * (n ? 2 : 1) / NODE_COUNT, monomial_coefficients[n % 2], n,
                              sum);
        advance_chebyshev(monomial_coefficients[n % 2], n, 2 * center - 1,
                          monomial_coefficients[1 - n % 2]);
        for (int p = 0; p <= n; p++) fit->force[p] = (double)sum[p];
        fit->degree = n;

        long double max_error = 0;
        for (int k = 0; k < NODE_COUNT; k++) {
            const double fitted = evaluate_polynomial(fit->force, n, (double)s[k] - center);
            max_error = fmaxl(max_error, fabsl(fitted - exact[k].force) * sqrtl(s[k]));
            node_values[1 - n % 2][k] =
                2 * (2 * s[k] - 1) * node_values[n % 2][k] - node_values[1 - n % 2][k];
        }
        if (n < MIN_DEGREE || max_error > tolerance) continue;
        integrate_force(exact, s, fit);
        return true;
    }
    return false;
}

rbe_screening rbe_scale_screening(const rbe_screening *screening, double cutoff, double divisor) {
    const double cutoff_2 = cutoff * cutoff;
    rbe_screening scaled = {.degree = screening->degree, .center = screening->center * cutoff_2};
    if (cutoff == 0) return scaled;
    double scale = 1 / (divisor * cutoff);
    for (int n = 0; n <= screening->degree + 1; n++) {
        scaled.energy[n] = scale * screening->energy[n];
        scale /= cutoff_2;
        if (n <= screening->degree) scaled.force[n] = scale * screening->force[n];
    }
    return scaled;
}
