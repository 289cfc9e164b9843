// A single-precision variant of rbe_compute_phase, with three fewer multiply-adds.
#pragma once

#include "context/device.h"
#include "kspace/formulas/phase.h"

namespace rbe::device {

// Minimax polynomials of cos(pi t) and sin(pi t) on [-1/2, 1/2]. Their maximum error, 5.4e-8, is
// that of the truncated Taylor series in rbe_compute_phase.
KOKKOS_INLINE_FUNCTION void compute_short_phase(float cycles, float phase[2]) {
    const float t = cycles - rbe_round_to_nearest(cycles), t2 = t * t;
    const float c =
        (((0.220005676F * t2 - 1.33206213F) * t2 + 4.05844736F) * t2 - 4.93479538F) * t2 + 1;
    const float s =
        ((((0.0764328912F * t2 - 0.597625196F) * t2 + 2.54995775F) * t2 - 5.1677022F) * t2 +
         3.1415925F) * // NOLINT(modernize-use-std-numbers): a fitted coefficient
        t;
    phase[0] = c * c - s * s;
    phase[1] = (s + s) * c;
}

} // namespace rbe::device
