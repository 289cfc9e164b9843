// Evaluates the piecewise cubics of pair/curves.h for one pair. A pair in an unresolved interval
// contributes nothing here, and is recorded for pair/unresolved_pairs.h.
#pragma once

#include "pair/layout.h"

namespace rbe::device::pair {

template <class Real>
struct alignas(4 * sizeof(Real)) Cubic {
    Real coefficients[4];

    KOKKOS_FORCEINLINE_FUNCTION Real evaluate(Real t) const {
        return ((coefficients[3] * t + coefficients[2]) * t + coefficients[1]) * t +
               coefficients[0];
    }
};

template <class Real>
struct CurvePair {
    int sites[2];
    bool is_half; // if false, only sites[0] gets the result
    Real r_2;
};

template <class Real>
struct UnresolvedPair {
    CurvePair<Real> pair;
    int row;
    bool is_coulomb;
    Real weight;
    rbe_pair_term<Real> term; // set by the host, and includes `weight`
};

template <class Real>
struct CurveLookup {
    using Bits = std::conditional_t<is_single<Real>, uint32_t, uint64_t>;
    static constexpr int mantissa_bits = is_single<Real> ? 23 : 52;

    const Cubic<Real> *force_rows, *energy_rows;
    bool is_uniform, has_coulomb_curves;
    // Of a logarithmic grid. The interval index is the bits of r^2 + r_2_offset, shifted right,
    // less those of r_2_offset.
    Real r_2_offset, fraction_scale;
    int shift;

    UnresolvedPair<Real> *unresolved_pairs;
    int *unresolved_count; // may exceed the capacity
    int unresolved_capacity;

    // The members of `entry` have the meanings of RBE_COEFF_CURVE_ROW and the following indices.
    // Writes the position in the interval to `t`.
    KOKKOS_FORCEINLINE_FUNCTION int find_interval(const Coefficients<Real> &entry, Real r_2,
                                                  Real &t) const {
        if (is_uniform) {
            const Real unclamped = r_2 * entry.extra.inverse_rho + entry.extra.sigma_over_rho;
            const Real x = unclamped > 0 ? unclamped : 0;
            const int interval = int(x);
            t = x - Real(interval);
            return interval;
        }
        const Real shifted_r_2 = r_2 + r_2_offset;
        Bits bits, offset_bits;
        memcpy(&bits, &shifted_r_2, sizeof bits);
        memcpy(&offset_bits, &r_2_offset, sizeof bits);
        t = Real(bits & ((Bits{1} << shift) - 1)) * fraction_scale;
        return int((bits - offset_bits) >> shift);
    }

    // Adds one curve of the type pair, times `weight`, to `sum`.
    template <rbe_curve_kind kind>
    KOKKOS_FORCEINLINE_FUNCTION void add_term(const Coefficients<Real> &entry,
                                              const CurvePair<Real> &pair, Real weight,
                                              bool needs_energy, rbe_pair_term<Real> &sum) const {
        const Real first_row = kind == RBE_VDW_CURVE       ? entry.common.a
                               : kind == RBE_COULOMB_CURVE ? entry.extra.inverse_rho
                                                           : entry.extra.d;
        const Real cutoff_2 = kind == RBE_VDW_CURVE       ? entry.common.b
                              : kind == RBE_COULOMB_CURVE ? entry.extra.sigma_over_rho
                                                          : entry.extra.shift;
        if (!(pair.r_2 < cutoff_2) || weight == 0) return;
        Real t;
        const int row = int(first_row) + find_interval(entry, pair.r_2, t);
        const Real force = force_rows[row].evaluate(t);
        if (force == force) { // NOLINT(misc-redundant-expression): false for NaN
            sum.force += weight * force;
            if (needs_energy) sum.energy += weight * energy_rows[row].evaluate(t);
            return;
        }
        const int index = Kokkos::atomic_fetch_add(unresolved_count, 1);
        if (index < unresolved_capacity)
            unresolved_pairs[index] = {pair, row, kind != RBE_VDW_CURVE, weight, {0, 0}};
    }
};

} // namespace rbe::device::pair
