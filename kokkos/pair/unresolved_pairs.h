// Completes the pairs that the force kernels found in unresolved intervals of the curves. The host
// evaluates their exact function, and a kernel adds the results.
#pragma once

#include "pair/interaction.h"

#include <vector>

namespace rbe::device::pair {

template <class Real>
struct AddUnresolvedPairs {
    ForceJob<Real> job;

    KOKKOS_INLINE_FUNCTION void operator()(int index) const {
        const PairData<Real> &data = job.data;
        const UnresolvedPair<Real> &record = job.curves.unresolved_pairs[index];
        const int *sites = record.pair.sites;
        const Site<Real> center = data.sites[sites[0]], other = data.sites[sites[1]];
        const Real force = record.term.force;
        Real d[3], values[tally_count] = {record.term.energy};
        for (int axis = 0; axis < 3; axis++)
            d[axis] = get_coordinate(center, center, axis) - get_coordinate(other, center, axis);
        for (int k = 0; k < 6; k++)
            values[1 + k] = force * d[get_tensor_row(k)] * d[get_tensor_column(k)];
        for (int side = 0; side < (record.pair.is_half ? 2 : 1); side++) {
            for (int axis = 0; axis < 3; axis++)
                Kokkos::atomic_add(data.forces + axis * data.result_count + sites[side],
                                   (side ? -force : force) * d[axis]);
            for (int k = 0; job.tallies == Tallies::per_atom && k < tally_count; k++)
                Kokkos::atomic_add(data.tallies + k * data.result_count + sites[side], values[k]);
        }
        double *const totals = data.status->totals[index % Status::copy_count];
        const double weight = record.pair.is_half ? 1 : 0.5;
        Kokkos::atomic_add(totals + force_squares_total, double(force * force * record.pair.r_2));
        if (job.needs_energy)
            Kokkos::atomic_add(totals +
                                   (record.is_coulomb ? coulomb_energy_total : vdw_energy_total),
                               weight * values[0]);
        for (int k = 0; job.needs_virial && k < 6; k++)
            Kokkos::atomic_add(totals + first_virial_total + k, weight * values[1 + k]);
    }
};

// `count` must not exceed job.curves.unresolved_capacity.
template <class Real>
void add_unresolved_pairs(const ForceJob<Real> &job, const rbe_pair_tables &tables,
                          Buffer<UnresolvedPair<Real>> &buffer, int count) {
    std::vector<UnresolvedPair<Real>> records(count);
    copy_to_host(records.data(), buffer.data(), records.size());
    const rbe_curve_function function = tables.curves->function;
    const double length_2 = tables.unit_length * tables.unit_length;
    for (UnresolvedPair<Real> &record : records) {
        const rbe_curve_value value =
            function.evaluate(function.context, rbe_find_curve_of_row(tables.curves, record.row),
                              record.pair.r_2 * length_2);
        const double scale = record.weight / tables.unit_energy;
        record.term = {Real(scale * length_2 * value.force), Real(scale * value.energy)};
    }
    copy_to_device(buffer, records.data(), records.size());
    Kokkos::parallel_for("rbe::unresolved_pairs", Range(0, count), AddUnresolvedPairs<Real>{job});
}

} // namespace rbe::device::pair
