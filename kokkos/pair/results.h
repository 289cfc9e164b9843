// Adds the sites' results to the caller's arrays.
#pragma once

#include "pair/sort.h"

namespace rbe::device::pair {

template <class Real>
struct WriteResults {
    PairData<Real> data;
    const int *atom_sites, *image_owners;
    int local_count;
    OutputArray forces, energies, virials;
    double unit_force, unit_energy;

    KOKKOS_INLINE_FUNCTION void operator()(int index) const {
        const int site = atom_sites[index];
        const int atom = index < local_count ? index : image_owners[index - local_count];
        if (site < 0 || atom < 0) return;
        for (int axis = 0; forces.target.data && axis < 3; axis++)
            forces.add_site_value(atom, axis,
                                  unit_force * data.forces[axis * data.result_count + site]);
        // Both sites of a pair have tallied all of it.
        if (energies.target.data)
            energies.add_site_value(atom, 0, unit_energy / 2 * data.tallies[site]);
        for (int i = 0; virials.target.data && i < 6; i++)
            virials.add_site_value(
                atom, i, unit_energy / 2 * data.tallies[(1 + i) * data.result_count + site]);
    }
};

} // namespace rbe::device::pair
