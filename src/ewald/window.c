#include "ewald/window.h"

#include <math.h>
#include <string.h>

enum { COEFFICIENT_COUNT = RBE_MAX_WIDTH + 2, SERIES_TERMS = 24 };

/* One polynomial on [-1/2, 1/2] per unit segment of a function, from left to right. */
typedef double piecewise_polynomial[RBE_MAX_WIDTH][COEFFICIENT_COUNT];

static double compute_bessel_i0(double x) {
    double sum = 1, term = 1;
    for (int n = 1; term > 1e-17 * sum; n++) sum += term *= x * x / (4.0 * n * n);
    return sum;
}

static double evaluate_polynomial(const double *power, double t) {
    double value = 0;
    for (int p = COEFFICIENT_COUNT - 1; p >= 0; p--) value = value * t + power[p];
    return value;
}

/* Interpolates one unit segment of the Kaiser-Bessel profile at `count` Chebyshev nodes, by
 * Newton's divided differences. */
static void interpolate_profile(int width, double beta, int segment, int count, double *power) {
    double node[COEFFICIENT_COUNT] = {0}, difference[COEFFICIENT_COUNT] = {0};
    for (int i = 0; i < count; i++) {
        node[i] = 0.5 * cos(RBE_PI * (i + 0.5) / count);
        const double x = (segment + 0.5 + node[i]) * 2 / width - 1;
        difference[i] = compute_bessel_i0(beta * sqrt(1 - x * x)) / compute_bessel_i0(beta);
    }
    for (int order = 1; order < count; order++)
        for (int i = count - 1; i >= order; i--)
            difference[i] = (difference[i] - difference[i - 1]) / (node[i] - node[i - order]);
    for (int i = count - 1; i >= 0; i--) {
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it assumes that count - 1 overflows
        for (int p = count - 1; p > 0; p--) power[p] = power[p - 1] - node[i] * power[p];
        power[0] = difference[i] - node[i] * power[0];
    }
}

/* Each output segment is the integral of the same input segment up to t, plus the integral of the
 * previous one from t. */
static void convolve_with_boxcar(piecewise_polynomial function, int width) {
    piecewise_polynomial result = {{0}};
    for (int segment = 0; segment < width; segment++) {
        double integral[COEFFICIENT_COUNT] = {0};
        for (int p = 1; p < COEFFICIENT_COUNT; p++) integral[p] = function[segment][p - 1] / p;
        for (int p = 1; p < COEFFICIENT_COUNT; p++) {
            result[segment][p] += integral[p];
            result[segment + 1][p] -= integral[p];
        }
        result[segment][0] -= evaluate_polynomial(integral, -0.5);
        result[segment + 1][0] += evaluate_polynomial(integral, 0.5);
    }
    memcpy(function, result, sizeof result);
}

void rbe_init_window(int width, double shape, rbe_window *window) {
    piecewise_polynomial function = {{0}};
    for (int segment = 0; segment < width - 2; segment++)
        interpolate_profile(width - 2, shape * RBE_PI * (width - 2), segment, width,
                            function[segment]);
    convolve_with_boxcar(function, width - 2);
    convolve_with_boxcar(function, width - 1);
    *window = (rbe_window){.width = width};
    /* Stencil points use the segments in reverse order: point 0 uses the rightmost segment. */
    for (int point = 0; point < width; point++)
        memcpy(window->power[point], function[width - 1 - point], sizeof function[0]);
}

void rbe_compute_deconvolution(const rbe_window *window, int points, int kmax, double *inverse) {
    double moment[RBE_MAX_WIDTH][SERIES_TERMS] = {{0}};
    for (int point = 0; point < window->width; point++)
        for (int n = 0; n < SERIES_TERMS; n++)
            for (int p = n % 2; p < COEFFICIENT_COUNT; p += 2)
                moment[point][n] += ldexp(window->power[point][p], -(n + p)) / (n + p + 1);
    for (int m = 0; m <= kmax; m++) {
        const double frequency = 2 * RBE_PI * m / points;
        double transform = 0;
        for (int point = 0; point < window->width; point++) {
            /* The Taylor series of cos(angle + frequency t), integrated term by term. */
            const double angle = frequency * (0.5 * (window->width - 1) - point);
            const double derivative[4] = {cos(angle), -sin(angle), -cos(angle), sin(angle)};
            double factor = 1;
            for (int n = 0; n < SERIES_TERMS; n++, factor *= frequency / n)
                transform += moment[point][n] * factor * derivative[n % 4];
        }
        inverse[m] = 1 / transform;
    }
}

double rbe_compute_profile_transform(int width, double shape, double frequency) {
    const double square = RBE_PI * shape * RBE_PI * shape - frequency * frequency / 4;
    const double x = (width - 2) * sqrt(fabs(square));
    return x == 0 ? 1 : (square > 0 ? sinh(x) : sin(x)) / x;
}
