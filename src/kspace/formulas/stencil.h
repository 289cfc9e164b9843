/* The grid points of an atom's stencil, and their weights. */
#ifndef RBE_KSPACE_FORMULAS_STENCIL_H
#define RBE_KSPACE_FORMULAS_STENCIL_H

#include "base/generic.h"
#include "ewald/span.h"
#include "ewald/window.h"

/* Returns the global index of the stencil's first point. The offset lies in [-1/2, 1/2]. */
RBE_FORMULA rbe_number rbe_locate_stencil(rbe_number s, rbe_real point_count, int width,
                                          rbe_number *offset) {
    const rbe_real shift = (rbe_real)0.5 * (rbe_real)(width - 1);
    const rbe_number first = rbe_round_to_nearest(s * point_count - shift);
    *offset = (s * point_count - first) - shift;
    return first;
}

/* Computes the weights of the mirror-symmetric points i and width - 1 - i. `coefficients` is the
 * polynomial of point i. */
RBE_FORMULA void rbe_compute_weight_pair(const rbe_real *coefficients, int width, rbe_number t,
                                         rbe_number pair[2]) {
    const rbe_number t2 = t * t;
    const int max_even_degree = (width + 1) & ~1, max_odd_degree = width | 1;
    rbe_number even = coefficients[max_even_degree] * t2 + coefficients[max_even_degree - 2];
    rbe_number odd = coefficients[max_odd_degree] * t2 + coefficients[max_odd_degree - 2];
    for (int p = max_even_degree - 4; p >= 0; p -= 2) even = even * t2 + coefficients[p];
    for (int p = max_odd_degree - 4; p >= 0; p -= 2) odd = odd * t2 + coefficients[p];
    pair[0] = even + t * odd;
    pair[1] = even - t * odd;
}

/* The window table in the kernels' precision holds each point's polynomial, followed by its
 * derivative, which is antisymmetric under the reflection. */
enum {
    RBE_COEFFICIENT_COUNT = RBE_MAX_WIDTH + 2,
    RBE_WINDOW_TABLE_SIZE = RBE_MAX_WIDTH * RBE_COEFFICIENT_COUNT
};

RBE_INLINE double rbe_get_window_coefficient(const rbe_window *window, int index) {
    const int point = index / (2 * RBE_COEFFICIENT_COUNT), p = index % RBE_COEFFICIENT_COUNT;
    if (index / RBE_COEFFICIENT_COUNT % 2 == 0) return window->power[point][p];
    return p + 1 < RBE_COEFFICIENT_COUNT ? (p + 1) * window->power[point][p + 1] : 0;
}

/* Computes each point's weight, or its `derivative` with respect to `offset`. */
RBE_FORMULA void rbe_compute_stencil_weights(const rbe_real table[RBE_WINDOW_TABLE_SIZE], int width,
                                             bool derivative, rbe_number offset,
                                             rbe_number *weights) {
    for (ptrdiff_t i = 0; i < (width + 1) / 2; i++) {
        rbe_number pair[2];
        rbe_compute_weight_pair(table + (2 * i + derivative) * RBE_COEFFICIENT_COUNT,
                                width - derivative, offset, pair);
        weights[width - 1 - i] = derivative ? -pair[1] : pair[1];
        weights[i] = pair[0];
    }
}

#endif
