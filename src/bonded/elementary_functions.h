/* The elementary functions that only the bonded formulas need, for SIMD vectors and for scalars. */
#ifndef RBE_BONDED_ELEMENTARY_FUNCTIONS_H
#define RBE_BONDED_ELEMENTARY_FUNCTIONS_H

#include "base/generic_math.h"

RBE_FORMULA rbe_number rbe_compute_square_root(rbe_number x) {
#ifdef RBE_VECTOR_BYTES
    return vec_sqrt(x);
#else
    return sqrt(x);
#endif
}

RBE_FORMULA rbe_number rbe_compute_magnitude(rbe_number x) { return rbe_max(x, -x); }

/* t (1 + u / 3 + u^2 / 5 + ...), which is atanh(t) for u = t^2 and atan(t) for u = -t^2. */
RBE_FORMULA rbe_number rbe_sum_odd_series(rbe_number t, rbe_number u, int term_count) {
    rbe_number sum = RBE_SPLAT(1.0 / (2 * term_count - 1));
    RBE_UNROLL
    for (int n = term_count - 2; n >= 0; n--) sum = sum * u + RBE_SPLAT(1.0 / (2 * n + 1));
    return t * sum;
}

/* atan2(sine, cosine) for sine >= 0. The series sees an angle of at most pi / 8. */
RBE_FORMULA rbe_number rbe_compute_polar_angle(rbe_number sine, rbe_number cosine) {
    const rbe_number width = rbe_compute_magnitude(cosine);
    const rbe_number high = rbe_max(sine, width), low = RBE_SELECT(sine > width, width, sine);
    const rbe_number limit = high * RBE_SPLAT(0.41421356237309503);
    const rbe_number rotation = RBE_SELECT(low > limit, RBE_SPLAT(1), RBE_SPLAT(0));
    const rbe_number t = (low - rotation * high) / (high + rotation * low);
    rbe_number angle = rbe_sum_odd_series(t, -t * t, sizeof(rbe_real) == 4 ? 8 : 19) +
                       rotation * RBE_SPLAT(RBE_PI / 4);
    angle = RBE_SELECT(sine > width, RBE_SPLAT(RBE_PI / 2) - angle, angle);
    return RBE_SELECT(cosine < 0, RBE_SPLAT(RBE_PI) - angle, angle);
}

/* log(x) for 1 / 16 < x <= 1. */
RBE_FORMULA rbe_number rbe_compute_fraction_log(rbe_number x) {
    const double factors[3] = {4, 2, 1.4142135623730951};
    rbe_number offset = RBE_SPLAT(0);
    RBE_UNROLL
    for (int i = 0; i < 3; i++) {
        const rbe_number scaled = x * RBE_SPLAT(factors[i]);
        offset = RBE_SELECT(scaled < 1, offset + RBE_SPLAT(1.3862943611198906 / (1 << i)), offset);
        x = RBE_SELECT(scaled < 1, scaled, x);
    }
    const rbe_number t = (x - 1) / (x + 1);
    return 2 * rbe_sum_odd_series(t, t * t, sizeof(rbe_real) == 4 ? 5 : 11) - offset;
}

#endif
