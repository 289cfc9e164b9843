// The 1-2, 1-3 and 1-4 pairs, which the lists omit. Each local site sums over its partners.
#pragma once

#include "pair/interaction.h"

namespace rbe::device::pair {

// The reciprocal-space sum includes a bonded pair in full, so the fraction of the bare Coulomb term
// that the pair lacks is subtracted here, also beyond the real-space cutoff.
template <class Real>
struct BondedForces {
    ForceJob<Real> job;
    BondedFractions fractions;

    struct Terms {
        rbe_pair_term<Real> coulomb, vdw;
    };

    KOKKOS_INLINE_FUNCTION Terms compute_terms(const CurvePair<Real> &pair, Real charges,
                                               const Coefficients<Real> &coefficients,
                                               int separation) const {
        const Interaction<Real> &interaction = job.interaction;
        const Distance<Real> distance(pair.r_2);
        const CurveLookup<Real> &curves = job.curves;
        Terms terms{};
        // The term of a very close pair may be infinite, so a fraction of 0 must not multiply it.
        if (const auto fraction = Real(fractions.vdw[separation]);
            interaction.potential == RBE_TABULATED) {
            curves.template add_term<RBE_VDW_CURVE>(coefficients, pair, fraction, job.needs_energy,
                                                    terms.vdw);
        } else if (fraction != 0) {
            const auto vdw = interaction.template compute_vdw_term<any_potential>(
                distance, coefficients.common, coefficients.extra);
            terms.vdw = {fraction * vdw.force, fraction * vdw.energy};
        }
        charges *= coefficients.common.coulomb_scale;
        if (charges == 0) return terms;
        if (curves.has_coulomb_curves) {
            const auto fraction = Real(fractions.coulomb[separation]);
            curves.template add_term<RBE_COULOMB_CURVE>(coefficients, pair, charges * fraction,
                                                        job.needs_energy, terms.coulomb);
            curves.template add_term<RBE_EXCLUDED_COULOMB_CURVE>(
                coefficients, pair, charges * (1 - fraction), job.needs_energy, terms.coulomb);
            return terms;
        }
        const Real fraction = distance.r_2 < Real(fractions.coulomb_cutoff_2)
                                  ? Real(fractions.coulomb[separation])
                                  : 1;
        if (distance.r_2 < interaction.coulomb_cutoff_2) {
            terms.coulomb.force = charges * interaction.template compute_coulomb_force<any_degree>(
                                                distance, fraction);
            if (job.needs_energy)
                terms.coulomb.energy =
                    charges * interaction.compute_coulomb_energy(distance, fraction);
        } else {
            terms.coulomb.energy = charges * (fraction - 1) * distance.inverse_r;
            terms.coulomb.force = terms.coulomb.energy * distance.inverse_r_2;
        }
        return terms;
    }

    // Sums over the partners of one site, and writes its force and per-atom tallies.
    KOKKOS_INLINE_FUNCTION void add_site(int site, Real totals[total_count]) const {
        const PairData<Real> &data = job.data;
        const int partner_count = data.bonded_counts[site];
        if (partner_count == 0) return;
        const Site<Real> center = data.sites[site];
        const Coefficients<Real> *row = data.coefficients + data.site_types[site] * data.type_count;
        Real force[3] = {}, coulomb_energy = 0, vdw_energy = 0, virial[6] = {};
        for (int k = 0; k < partner_count; k++) {
            const BondedSite partner = data.bonded_sites[int64_t{k} * data.local_site_count + site];
            const Site<Real> other = data.sites[partner.site];
            Real d[3], r_2 = min_r_2<Real>;
            for (int axis = 0; axis < 3; axis++) {
                d[axis] =
                    get_coordinate(center, center, axis) - get_coordinate(other, center, axis);
                r_2 += d[axis] * d[axis];
            }
            const Terms terms =
                compute_terms({{site, partner.site}, false, r_2}, center.q * other.q,
                              row[data.site_types[partner.site]], partner.separation);
            const Real pair_force = terms.coulomb.force + terms.vdw.force;
            for (int axis = 0; axis < 3; axis++) force[axis] += pair_force * d[axis];
            coulomb_energy += terms.coulomb.energy;
            vdw_energy += terms.vdw.energy;
            RBE_UNROLL
            for (int i = 0; i < 6; i++)
                virial[i] += pair_force * d[get_tensor_row(i)] * d[get_tensor_column(i)];
        }
        for (int axis = 0; axis < 3; axis++) {
            data.forces[axis * data.result_count + site] += force[axis];
            totals[force_squares_total] += force[axis] * force[axis];
        }
        // Each pair is visited from both of its sites.
        totals[coulomb_energy_total] += coulomb_energy / 2;
        totals[vdw_energy_total] += vdw_energy / 2;
        for (int i = 0; i < 6; i++) totals[first_virial_total + i] += virial[i] / 2;
        if (job.tallies != Tallies::per_atom) return;
        data.tallies[site] += coulomb_energy + vdw_energy;
        for (int i = 0; i < 6; i++) data.tallies[(1 + i) * data.result_count + site] += virial[i];
    }

    // Large systems give each thread several sites, which saves atomic operations on the totals.
    static constexpr int max_thread_count = 1 << 17;

    KOKKOS_INLINE_FUNCTION void operator()(int thread) const {
        Real totals[total_count] = {};
        for (int site = thread; site < job.data.local_site_count; site += max_thread_count)
            add_site(site, totals);
        double *const target = job.data.status->totals[thread % Status::copy_count];
        RBE_UNROLL
        for (int k = 0; k < total_count; k++) {
            const bool is_requested =
                k == force_squares_total ||
                (k < first_virial_total ? job.needs_energy : job.needs_virial);
            if (is_requested && totals[k] != 0) Kokkos::atomic_add(target + k, double(totals[k]));
        }
    }
};

} // namespace rbe::device::pair
