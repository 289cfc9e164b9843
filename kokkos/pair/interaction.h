// The force and energy of one pair of sites.
#pragma once

#include "pair/curve_lookup.h"

#include <cmath>

namespace rbe::device::pair {

// Template arguments for a value that is read at run time, and for a sum without a Coulomb term.
constexpr int any_potential = -1, any_degree = -1, no_coulomb = 0;
// The degrees that have an unrolled polynomial. They suit accuracies of 1e-4 to 1e-5.
constexpr int low_degree = 8, medium_degree = 10, high_degree = 12;

// Added to each r^2, far below its rounding, so that padding on top of a site stays finite.
template <class Real>
constexpr Real min_r_2 = Real(is_single<Real> ? 0x1p-40 : 0x1p-120);
// Beyond every cutoff.
constexpr int far_r_2 = 2;

KOKKOS_FORCEINLINE_FUNCTION float compute_inverse_sqrt(float x) {
#ifdef __CUDA_ARCH__
    // rsqrtf adds three instructions for subnormal arguments, which min_r_2 rules out.
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1 / sqrtf(x);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION double compute_inverse_sqrt(double x) { return 1 / sqrt(x); }

template <class Real>
struct Distance {
    Real r_2, inverse_r, inverse_r_2;

    KOKKOS_FORCEINLINE_FUNCTION explicit Distance(Real r_2)
        : r_2(r_2), inverse_r(compute_inverse_sqrt(r_2)), inverse_r_2(inverse_r * inverse_r) {}
};

template <class Real>
struct Interaction {
    using Term = rbe_pair_term<Real>;

    int potential;
    rbe_switching<Real> switching;
    Real coulomb_cutoff_2; // 0 without a Coulomb term
    // The polynomials of rbe_screening, in t = r^2 - center.
    int degree;
    Real center;
    Real unrolled_force[high_degree + 1]; // padded with zeros
    const Real *force_polynomial, *energy_polynomial;

    KOKKOS_FORCEINLINE_FUNCTION static Real evaluate_polynomial(const Real *coefficients,
                                                                int degree, Real t) {
        Real value = coefficients[degree];
        for (int n = degree - 1; n >= 0; n--) value = value * t + coefficients[n];
        return value;
    }

    // For unit charges, without the cutoff. `bare_fraction` scales the 1 / r part.
    template <int fixed_degree>
    KOKKOS_FORCEINLINE_FUNCTION Real compute_coulomb_force(const Distance<Real> &distance,
                                                           Real bare_fraction = 1) const {
        const Real t = distance.r_2 - center;
        Real smooth = 0;
        if constexpr (fixed_degree == any_degree) {
            smooth = evaluate_polynomial(force_polynomial, degree, t);
        } else {
            smooth = unrolled_force[fixed_degree];
            RBE_UNROLL
            for (int n = fixed_degree - 1; n >= 0; n--) smooth = smooth * t + unrolled_force[n];
        }
        return bare_fraction * distance.inverse_r * distance.inverse_r_2 - smooth;
    }

    KOKKOS_FORCEINLINE_FUNCTION Real compute_coulomb_energy(const Distance<Real> &distance,
                                                            Real bare_fraction = 1) const {
        return bare_fraction * distance.inverse_r -
               evaluate_polynomial(energy_polynomial, degree + 1, distance.r_2 - center);
    }

    // With the cutoff. Coefficients that are not finite have no effect beyond it.
    template <int fixed_potential>
    KOKKOS_FORCEINLINE_FUNCTION Term
    compute_vdw_term(const Distance<Real> &distance, const Coefficients<Real>::Common &common,
                     const Coefficients<Real>::Extra &extra) const {
        const rbe_pair_input<Real> input = {distance.r_2 * distance.inverse_r,
                                            distance.r_2,
                                            distance.inverse_r,
                                            distance.inverse_r_2,
                                            common.a,
                                            common.b,
                                            extra.inverse_rho,
                                            extra.sigma_over_rho,
                                            extra.d,
                                            extra.shift,
                                            &switching};
        const Term term = rbe_evaluate_potential(
            fixed_potential == any_potential ? potential : fixed_potential, &input);
        return distance.r_2 < common.cutoff_2 ? term : Term{0, 0};
    }
};

// The index pairs of a symmetric tensor, in the order of rbe.h.
KOKKOS_FORCEINLINE_FUNCTION constexpr int get_tensor_row(int k) { return k < 3 ? k : k == 5; }
KOKKOS_FORCEINLINE_FUNCTION constexpr int get_tensor_column(int k) {
    return k < 3 ? k : k == 3 ? 1 : 2;
}

// Which results a step needs beyond the forces and the global virial.
enum class Tallies { none, energy, per_atom };

struct BondedFractions {
    double coulomb[RBE_BOND_LEVELS], vdw[RBE_BOND_LEVELS];
    double coulomb_cutoff_2; // beyond it, a bonded pair keeps its whole Coulomb term
};

template <class Real>
struct ForceJob {
    PairData<Real> data;
    Interaction<Real> interaction;
    Tallies tallies;
    bool needs_energy, needs_virial;
    CurveLookup<Real> curves; // for RBE_TABULATED
};

// Both enqueue one kernel. They are compiled for float and double, in forces.cpp.
template <class Real>
void launch_list_forces(const ForceJob<Real> &job, LaunchShape shape);
template <class Real>
void launch_bonded_forces(const ForceJob<Real> &job, const BondedFractions &fractions);

} // namespace rbe::device::pair
