#include "model/residual.h"

#include "base/macros.h"

/* In cutoffs. It holds about two thirds of the squared residual. A node of the table lies at the
 * cutoff, where the residual has a kink. */
static constexpr double PROLATE_RANGE = 2;

enum { INTERVAL_COUNT = RBE_RESIDUAL_INTERVAL_COUNT };

/* The series is summed up to k = sqrt(2) c. Beyond that the filter is 3 psi(1) cos(z) / z^2, with
 * z^2 = k^2 - c^2, whose square has a closed integral. */
static double integrate_squared_side_lobes(const rbe_prolate *prolate, double band_edge) {
    enum { NODE_COUNT = 64 };
    const double c = prolate->bandwidth, step = (sqrt(2) * c - band_edge) / NODE_COUNT;
    double integral = 1.2 * pow(prolate->series[0], 2) / pow(c, 3);
    for (int node = 0; node < NODE_COUNT; node++) {
        const double x = (band_edge + (node + 0.5) * step) / c;
        integral += step * pow(rbe_evaluate_prolate(prolate, 1 - x * x).value, 2);
    }
    return integral;
}

double rbe_integrate_squared_residual(const rbe_splitting *splitting, double cutoff) {
    if (rbe_is_prolate(splitting))
        return 8 / cutoff *
               integrate_squared_side_lobes(&splitting->prolate, splitting->band_edge * cutoff);
    const double x2 = pow(splitting->g * cutoff, 2);
    return 4 / cutoff * exp(-2 * x2) * (1 + 1 / x2);
}

/* The prolate function's factor is fitted to its table. */
double rbe_estimate_residual_concentration(const rbe_splitting *splitting, double cutoff) {
    return rbe_is_prolate(splitting) ? 0.045 * splitting->prolate.bandwidth / pow(cutoff, 3)
                                     : splitting->g * splitting->g / (RBE_PI * cutoff);
}

double rbe_get_residual_range(const rbe_splitting *splitting, double cutoff) {
    return rbe_is_prolate(splitting) ? PROLATE_RANGE * cutoff : hypot(cutoff, 2 / splitting->g);
}

/* Node `index` of the Gauss-Legendre rule with `count` nodes on [0, 1]. */
static double find_quadrature_node(int count, int index, double *weight) {
    double x = cos(RBE_PI * (index + 0.75) / (count + 0.5)), slope = 0;
    for (int iteration = 0; iteration < 5; iteration++) {
        double value = 1, previous = 0;
        for (int n = 1; n <= count; n++) {
            const double next = ((2 * n - 1) * x * value - (n - 1) * previous) / n;
            previous = value;
            value = next;
        }
        slope = count * (x * value - previous) / (x * x - 1);
        x -= value / slope;
    }
    *weight = 1 / ((1 - x * x) * slope * slope);
    return (1 + x) / 2;
}

/* Subtracts the force of the k-vectors in the band: 2 / pi times the integral of the filter times
 * k j1(k r). */
static void subtract_band_forces(const rbe_splitting *splitting, rbe_residual *residual) {
    const double edge = splitting->band_edge, spacing = residual->range / INTERVAL_COUNT;
    const int node_count = 10 + (int)(0.6 * edge * residual->range);
    for (int node = 0; node < node_count; node++) {
        double weight;
        const double k = edge * find_quadrature_node(node_count, node, &weight);
        const double factor =
            2 / RBE_PI * edge * weight * k * rbe_compute_filter(splitting, k * k).value;
        for (int i = 1; i <= INTERVAL_COUNT; i++) {
            const double x = k * spacing * i;
            residual->forces[i] -= factor * (sin(x) / x - cos(x)) / x;
        }
    }
}

static void tabulate_prolate_residual(const rbe_splitting *splitting, rbe_residual *residual) {
    const double cutoff = residual->cutoff;
    residual->is_tabulated = true;
    const double spacing = residual->range / INTERVAL_COUNT;
    for (int i = 1; i <= INTERVAL_COUNT; i++) {
        const double x = spacing * i / cutoff;
        const double smooth_force =
            x < 1 ? x * (double)rbe_compute_prolate_term(&splitting->prolate, x * x).force
                  : 1 / (x * x);
        residual->forces[i] = smooth_force / (cutoff * cutoff);
    }
    subtract_band_forces(splitting, residual);
    for (int i = 1; i <= INTERVAL_COUNT; i++)
        residual->squared_integral +=
            4 * RBE_PI * pow(residual->forces[i] * spacing * i, 2) * spacing;
}

rbe_residual rbe_make_residual(const rbe_splitting *splitting, double cutoff) {
    rbe_residual residual = {
        .cutoff = cutoff, .g = splitting->g, .range = rbe_get_residual_range(splitting, cutoff)};
    if (rbe_is_prolate(splitting))
        tabulate_prolate_residual(splitting, &residual);
    else
        residual.squared_integral = rbe_integrate_squared_residual(splitting, cutoff);
    return residual;
}

double rbe_evaluate_residual(const rbe_residual *residual, double r_2) {
    if (residual->is_tabulated) {
        const double r = sqrt(r_2), position = r / residual->range * INTERVAL_COUNT;
        if (!(position < INTERVAL_COUNT)) return 0;
        const double *forces = residual->forces + (int)position;
        return (forces[0] + (position - (int)position) * (forces[1] - forces[0])) / r;
    }
    if (r_2 < residual->cutoff * residual->cutoff) return 0;
    /* erfc is approximated by its leading asymptotic term. */
    const double x2 = residual->g * residual->g * r_2;
    return 2 * residual->g / sqrt(RBE_PI) * exp(-x2) * (1 + 0.5 / x2) / r_2;
}
