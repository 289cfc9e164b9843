// The 32-bit fixed-point format for spreading a chunk of sites. GPUs add integers in team scratch
// natively, but floats with a compare-and-swap loop.
//
// Let w be the window width, B the largest 3D weight, and Q+ and Q- the magnitudes of the chunk's
// total positive and negative charge. Let Q = max(Q+ + Q-, 2 max |q|).
//
// Range: every sum lies in [-B Q-, B Q+], so with the resolution h = B Q / 2^32 it is determined by
// its value modulo 2^32, and each term fits in an int32_t. `margin` widens both ends, to cover
// rounding and slightly negative weights.
//
// Error: integer adds are exact, and each of the w^3 terms of m sites is rounded once, so the total
// variance is m w^3 h^2 / 12. By Cauchy-Schwarz, Q^2 <= max(m, 4) sum q^2. model/rounding.c assumes
// a total variance of FLT_EPSILON^2 W^3 sum q^2, where W is the integral of the squared window.
// The ratio of the two depends only on m and the window, so max_site_count bounds it for any
// charges.
#pragma once

#include "context/device.h"

extern "C" {
#include "ewald/window.h"
}

#include <cfloat>
#include <cmath>

namespace rbe::device {

struct ChargeBounds {
    float positive_sum, negative_sum, max_magnitude; // all are >= 0

    KOKKOS_INLINE_FUNCTION void add_charge(float q) {
        positive_sum += fmaxf(q, 0);
        negative_sum += fmaxf(-q, 0);
        max_magnitude = fmaxf(max_magnitude, fabsf(q));
    }
};

// The conversions for one chunk. Charges are first divided by Q, so that any unit of charge works.
struct FixedPointScale {
    float charge_range; // Q
    float resolution;   // h / Q
    uint32_t max_positive_sum;

    KOKKOS_INLINE_FUNCTION float encode_charge(float q) const {
        return q / charge_range / resolution;
    }
    KOKKOS_INLINE_FUNCTION float decode_sum(uint32_t sum) const {
        const bool is_positive = sum <= max_positive_sum;
        return static_cast<float>(is_positive ? sum : 0 - sum) * resolution *
               (is_positive ? charge_range : -charge_range);
    }
};

class FixedPointFormat {
public:
    // The remainder of the model's variance is for the weights and the transforms.
    static constexpr double max_variance_fraction = 0.5;

    explicit FixedPointFormat(const rbe_window &window) {
        constexpr int sample_count = 128;
        double min_weight = 0, max_weight = 0, squared_integral = 0;
        for (int point = 0; point < window.width; point++)
            for (int sample = 0; sample < sample_count; sample++) {
                const double offset = (sample + 0.5) / sample_count - 0.5;
                double weight = 0;
                for (int power = window.width + 1; power >= 0; power--)
                    weight = weight * offset + window.power[point][power];
                min_weight = std::min(min_weight, weight);
                max_weight = std::max(max_weight, weight);
                squared_integral += weight * weight / sample_count;
            }
        resolution = static_cast<float>(std::pow(max_weight, 3) * (1 + 2 * margin) / 0x1p32);
        const double site_count_limit =
            FLT_EPSILON / resolution *
            std::sqrt(12 * max_variance_fraction * std::pow(squared_integral / window.width, 3));
        if (site_count_limit >= 4 && min_weight >= -margin / 2 * max_weight)
            max_site_count = static_cast<int>(site_count_limit);
    }

    // The largest chunk, or 0 if the format is invalid for the window.
    int get_max_site_count() const { return max_site_count; }

    KOKKOS_INLINE_FUNCTION FixedPointScale make_scale(const ChargeBounds &bounds) const {
        // FLT_MIN is for charges that underflow in single precision.
        const float charge_range = fmaxf(
            fmaxf(bounds.positive_sum + bounds.negative_sum, 2 * bounds.max_magnitude), FLT_MIN);
        const float positive_fraction =
            (bounds.positive_sum / charge_range + margin) / (1 + 2 * margin);
        return {charge_range, resolution, static_cast<uint32_t>(positive_fraction * 0x1p32F)};
    }

private:
    static constexpr float margin = 1.0F / 128;
    float resolution = 0;
    int max_site_count = 0;
};

} // namespace rbe::device
