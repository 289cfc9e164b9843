// The force kernel. A group of lanes holds one cluster and its forces in registers. Each lane takes
// one listed site at a time, and adds that site's force with one atomic operation per component.
#pragma once

#include "pair/interaction.h"

namespace rbe::device::pair {

// What the lanes of a group sum.
template <class Real, Tallies tallies>
struct ClusterSums {
    static constexpr int virial = 3 * cluster_size, coulomb_energy = virial + 6;
    static constexpr int vdw_energy = coulomb_energy + 1, per_atom = vdw_energy + 1;
    static constexpr int count = tallies == Tallies::none ? coulomb_energy
                                 : tallies == Tallies::energy
                                     ? per_atom
                                     : per_atom + tally_count * cluster_size;
    Real values[count] = {}; // the forces come first

    KOKKOS_FORCEINLINE_FUNCTION void
    operator+=(const RBE_JOIN_VOLATILE ClusterSums &other) RBE_JOIN_VOLATILE {
        RBE_UNROLL
        for (int k = 0; k < count; k++) values[k] = values[k] + other.values[k];
    }
};

} // namespace rbe::device::pair

template <class Real, rbe::device::pair::Tallies tallies>
struct Kokkos::reduction_identity<rbe::device::pair::ClusterSums<Real, tallies>> {
    KOKKOS_FORCEINLINE_FUNCTION static rbe::device::pair::ClusterSums<Real, tallies> sum() {
        return {};
    }
};

namespace rbe::device::pair {

template <class Real, int potential, int degree, Tallies tallies>
struct ListForces {
    // Three blocks on a multiprocessor allow 168 registers. With 128, some potentials spill.
    using Policy =
        Kokkos::TeamPolicy<Space, LightWeightHint,
                           Kokkos::LaunchBounds<max_block_size, tallies == Tallies::none ? 3 : 2>>;
    using Sums = ClusterSums<Real, tallies>;

    ForceJob<Real> job;
    int lane_count;

    struct Cluster {
        Site<Real> origin;
        Real x[cluster_size][3], q[cluster_size];
        unsigned rows[cluster_size]; // in the coefficients
        int first_site;
    };

    struct List {
        const int *entries;
        const uint8_t *masks;
        Real *forces[3];
        int masked_begin, masked_end;
        bool is_half; // each pair is in one list only
    };

    // The other site of an entry, and its sums over the cluster.
    struct Other {
        Real x[3], q;
        unsigned site, type, mask;
        bool is_half; // as in its List
        Real force[3], atom_tallies[tally_count];
    };

    KOKKOS_FORCEINLINE_FUNCTION void add_tallies(int i, const Real d[3], Real force,
                                                 Real coulomb_energy, Real vdw_energy, Other &other,
                                                 Sums &sums) const {
        sums.values[Sums::coulomb_energy] += coulomb_energy;
        sums.values[Sums::vdw_energy] += vdw_energy;
        if constexpr (tallies == Tallies::per_atom) {
            RBE_UNROLL
            for (int k = 0; k < tally_count; k++) {
                const Real value =
                    k == 0 ? coulomb_energy + vdw_energy
                           : force * d[get_tensor_row(k - 1)] * d[get_tensor_column(k - 1)];
                sums.values[Sums::per_atom + tally_count * i + k] += value;
                other.atom_tallies[k] += value;
            }
        }
    }

    KOKKOS_FORCEINLINE_FUNCTION bool has_curves() const {
        return potential == RBE_TABULATED ||
               (potential == any_potential && job.interaction.potential == RBE_TABULATED);
    }

    // A Coulomb curve replaces the Ewald term, whose cutoff is then 0.
    KOKKOS_FORCEINLINE_FUNCTION void add_curve_terms(const Coefficients<Real> &coefficients,
                                                     const CurvePair<Real> &pair, Real charges,
                                                     rbe_pair_term<Real> &vdw,
                                                     rbe_pair_term<Real> &coulomb) const {
        const bool needs_energy = tallies != Tallies::none && job.needs_energy;
        job.curves.template add_term<RBE_VDW_CURVE>(coefficients, pair, 1, needs_energy, vdw);
        if (job.curves.has_coulomb_curves)
            job.curves.template add_term<RBE_COULOMB_CURVE>(coefficients, pair, charges,
                                                            needs_energy, coulomb);
    }

    template <bool is_general>
    KOKKOS_FORCEINLINE_FUNCTION void add_pair(const Cluster &cluster, int i, Other &other,
                                              Sums &sums) const {
        const Interaction<Real> &interaction = job.interaction;
        Real d[3], r_2 = min_r_2<Real>;
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            d[axis] = cluster.x[i][axis] - other.x[axis];
            r_2 += d[axis] * d[axis];
        }
        if (is_general && other.mask >> i & 1) r_2 = far_r_2;
        const Distance<Real> distance(r_2);
        Real charges = cluster.q[i] * other.q;
        rbe_pair_term<Real> vdw = {0, 0}, coulomb_curve = {0, 0};
        if constexpr (is_general) {
            const Coefficients<Real> &coefficients =
                job.data.coefficients[cluster.rows[i] + other.type];
            const auto common = coefficients.common;
            if (has_curves()) {
                add_curve_terms(coefficients,
                                {{cluster.first_site + i, int(other.site)}, other.is_half, r_2},
                                charges, vdw, coulomb_curve);
                vdw.force += coulomb_curve.force;
            } else {
                vdw = interaction.template compute_vdw_term<potential>(distance, common,
                                                                       coefficients.extra);
            }
            charges *= common.coulomb_scale;
            // As in LAMMPS, coincident atoms that interact give a result that is not a number.
            if (!is_single<Real> && !has_curves() && r_2 == min_r_2<Real> &&
                (charges != 0 || common.cutoff_2 != 0))
                vdw.force = NAN;
        }
        // Far beyond the cutoff the polynomials overflow, so this selects rather than multiplies.
        const bool has_coulomb = degree != no_coulomb && r_2 < interaction.coulomb_cutoff_2;
        const Real coulomb_force =
            charges * interaction.template compute_coulomb_force<degree>(distance);
        const Real force = !is_general   ? coulomb_force
                           : has_coulomb ? vdw.force + coulomb_force
                                         : vdw.force;
        if (!is_general && !has_coulomb) return;
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            sums.values[3 * i + axis] += force * d[axis];
            other.force[axis] -= force * d[axis];
        }
        if constexpr (tallies != Tallies::none)
            if (job.needs_energy)
                add_tallies(i, d, force,
                            has_coulomb ? charges * interaction.compute_coulomb_energy(distance)
                                        : coulomb_curve.energy,
                            vdw.energy, other, sums);
    }

    // The virial of a list is the sum of position times force over both sides of its pairs.
    KOKKOS_FORCEINLINE_FUNCTION static void add_virial(const Cluster &cluster, const Real x[3],
                                                       const Real force[3], Sums &sums) {
        RBE_UNROLL
        for (int k = 0; k < 6; k++) {
            const int axis = get_tensor_column(k);
            sums.values[Sums::virial + k] +=
                (is_single<Real> ? x[axis] : x[axis] - cluster.x[0][axis]) *
                force[get_tensor_row(k)];
        }
    }

    template <bool is_general>
    KOKKOS_FORCEINLINE_FUNCTION void add_entries(const Cluster &cluster, const List &list,
                                                 int begin, int end, Sums &sums) const {
        const PairData<Real> &data = job.data;
        // Each index is loaded one iteration ahead. The entries have spare capacity for that.
        unsigned next_site = begin < end ? list.entries[begin] : 0;
        for (int entry = begin; entry < end; entry += lane_count) {
            const unsigned site = next_site;
            const Site<Real> loaded = data.sites[site];
            next_site = list.entries[entry + lane_count];
            Other other{};
            other.q = loaded.q;
            RBE_UNROLL
            for (int axis = 0; axis < 3; axis++)
                other.x[axis] = get_coordinate(loaded, cluster.origin, axis);
            if constexpr (is_general) {
                other.site = site;
                other.is_half = list.is_half;
                other.type = data.site_types[site];
                if (entry >= list.masked_begin && entry < list.masked_end)
                    other.mask = list.masks[entry];
            }
            RBE_UNROLL
            for (int i = 0; i < cluster_size; i++) add_pair<is_general>(cluster, i, other, sums);
            if (job.needs_virial) add_virial(cluster, other.x, other.force, sums);
            if (!list.is_half) continue;

            for (int axis = 0; axis < 3; axis++)
                Kokkos::atomic_add(list.forces[axis] + site, other.force[axis]);
            for (int k = 0; tallies == Tallies::per_atom && k < tally_count; k++)
                Kokkos::atomic_add(data.tallies + k * data.result_count + site,
                                   other.atom_tallies[k]);
        }
    }

    // Each of the first lanes writes one site of the cluster.
    KOKKOS_FORCEINLINE_FUNCTION void write_site(int first_site, int lane, const Sums &sums) const {
        const PairData<Real> &data = job.data;
        constexpr int value_count = tallies == Tallies::per_atom ? 3 + tally_count : 3;
        RBE_UNROLL
        for (int k = 0; k < value_count; k++) {
            // A run-time index would move the sums out of the registers.
            Real value = 0;
            RBE_UNROLL
            for (int i = 0; i < cluster_size; i++)
                if (i == lane)
                    value =
                        sums.values[k < 3 ? 3 * i + k : Sums::per_atom + tally_count * i + k - 3];
            Real *const row = k < 3 ? data.forces + k * data.result_count
                                    : data.tallies + (k - 3) * data.result_count;
            Kokkos::atomic_add(row + first_site + lane, value);
        }
    }

    // The pairs of a full list are computed from both sides.
    KOKKOS_FORCEINLINE_FUNCTION void write_totals(const Cluster &cluster, int cluster_index,
                                                  bool is_half, Sums sums) const {
        double *const totals = job.data.status->totals[cluster_index % Status::copy_count];
        const double weight = is_half ? 1 : 0.5;
        Real force_squares = 0;
        RBE_UNROLL
        for (int k = 0; k < 3 * cluster_size; k++) force_squares += sums.values[k] * sums.values[k];
        Kokkos::atomic_add(totals + force_squares_total, double(force_squares));
        if constexpr (tallies != Tallies::none) {
            Kokkos::atomic_add(totals + coulomb_energy_total,
                               weight * sums.values[Sums::coulomb_energy]);
            Kokkos::atomic_add(totals + vdw_energy_total, weight * sums.values[Sums::vdw_energy]);
        }
        if (!job.needs_virial) return;
        RBE_UNROLL
        for (int i = 0; i < cluster_size; i++)
            add_virial(cluster, cluster.x[i], sums.values + 3 * i, sums);
        RBE_UNROLL
        for (int k = 0; k < 6; k++)
            Kokkos::atomic_add(totals + first_virial_total + k,
                               weight * sums.values[Sums::virial + k]);
    }

    // The farthest distance bin from which a site can have come within the cutoff.
    KOKKOS_FORCEINLINE_FUNCTION int find_last_bin(int first_site) const {
        const PairData<Real> &data = job.data;
        float cluster_displacement = 0, max_displacement;
        memcpy(&max_displacement, &data.status->max_displacement_bits, sizeof max_displacement);
        for (int i = 0; i < cluster_size; i++)
            cluster_displacement = fmaxf(cluster_displacement, data.displacements[first_site + i]);
        constexpr float rounding_margin = 0.01F;
        return int(fminf((cluster_displacement + max_displacement) * data.bins_per_length +
                             rounding_margin,
                         distance_bin_count - 1));
    }

    KOKKOS_INLINE_FUNCTION void operator()(const Policy::member_type &team) const {
        const PairData<Real> &data = job.data;
        const int cluster_count = data.local_site_count / cluster_size,
                  group = get_group_index(team);
        const bool is_local = group < cluster_count;
        const int index = is_local ? group : group - cluster_count,
                  first_site = index * cluster_size;
        if (index >= cluster_count) return;
        const ClusterLists &lists = data.lists[index];
        const int *offsets = lists.offsets + (is_local ? 0 : bucket_count);
        if (offsets[0] == offsets[bucket_count]) return;
        const int last_bin = find_last_bin(first_site);
        const int begin = offsets[masked_bucket - 1 - last_bin],
                  end = offsets[masked_bucket + 2 + last_bin];
        const List list = {
            data.entries + lists.start,
            data.masks + lists.start,
            {data.forces, data.forces + data.result_count, data.forces + 2 * data.result_count},
            offsets[masked_bucket],
            offsets[masked_bucket + 1],
            is_local || data.has_images};
        // The general loop also takes the Coulomb-only entries that fill its last iteration.
        const int rounded = begin + ((list.masked_end - begin + lane_count - 1) & -lane_count);
        const int middle = rounded < end ? rounded : end;

        Cluster cluster;
        cluster.first_site = first_site;
        cluster.origin = data.sites[first_site];
        RBE_UNROLL
        for (int i = 0; i < cluster_size; i++) {
            const Site<Real> site = data.sites[first_site + i];
            for (int axis = 0; axis < 3; axis++)
                cluster.x[i][axis] = get_coordinate(site, cluster.origin, axis);
            cluster.q[i] = site.q;
            cluster.rows[i] = data.site_types[first_site + i] * data.type_count;
        }
        Sums sums;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, lane_count),
            [&](int lane, Sums &lane_sums) {
                // Kernels with tallies have one loop, which halves their code.
                constexpr bool has_coulomb_loop =
                    tallies == Tallies::none && degree != no_coulomb && potential != RBE_TABULATED;
                add_entries<true>(cluster, list, begin + lane, has_coulomb_loop ? middle : end,
                                  lane_sums);
                if constexpr (has_coulomb_loop)
                    add_entries<false>(cluster, list, middle + lane, end, lane_sums);
            },
            Kokkos::Sum<Sums>(sums));
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, cluster_size), [&](int lane) {
            write_site(first_site, lane, sums);
            if (lane == 0) write_totals(cluster, index, list.is_half, sums);
        });
    }
};

} // namespace rbe::device::pair
