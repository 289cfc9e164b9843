// Helpers for programs that compare the Kokkos kernels with the SIMD kernels, without LAMMPS.
#pragma once

#include "context/device.h"

extern "C" {
#include "kspace/simd/backends.h"
}

namespace rbe::device {

// The SIMD kernels with the device's costs, so that both make the same plan.
inline const rbe_backend *get_simd_backend_with_device_costs() {
    static rbe_backend backend = rbe_get_simd_backend(RBE_ISA_BEST);
    backend.costs = rbe_kokkos_backend()->costs;
    return &backend;
}

// A device copy of host atoms.
class Mirror {
public:
    // Each output that is non-null in `source_atoms` is allocated and zeroed.
    explicit Mirror(const rbe_atoms &source_atoms) : source_atoms(source_atoms) {
        const size_t atom_count = source_atoms.count;
        arrays.positions = {copy_to_device(buffers[0], source_atoms.positions, 3 * atom_count), 3,
                            1, false};
        arrays.charges = {copy_to_device(buffers[1], source_atoms.charges, atom_count), 1, 1,
                          false};
        arrays.forces = make_output_array(2, 3, source_atoms.forces);
        arrays.energies = make_output_array(3, 1, source_atoms.energies);
        arrays.virials = make_output_array(4, 6, source_atoms.virials);
        set_waters(arrays, hydrogens, source_atoms.waters, source_atoms.count);
    }

    rbe_atoms get_atoms() const { return rbe_kokkos_atoms(source_atoms.count, &arrays); }

    // Overwrites the host's output arrays.
    void copy_outputs_to_host() const {
        for (const auto &[target, source] : {std::pair(source_atoms.forces, arrays.forces),
                                             std::pair(source_atoms.energies, arrays.energies),
                                             std::pair(source_atoms.virials, arrays.virials)})
            if (target)
                copy_to_host(target, static_cast<double *>(source.data),
                             static_cast<size_t>(source.atom_stride * source_atoms.count));
    }

private:
    rbe_kokkos_array make_output_array(int buffer_index, int column_count, bool is_requested) {
        if (!is_requested) return {};
        return {
            buffers[buffer_index].reserve(static_cast<size_t>(column_count) * source_atoms.count),
            column_count, 1, false};
    }

    rbe_atoms source_atoms;
    Buffer<double> buffers[5];
    Buffer<int> hydrogens;
    rbe_kokkos_arrays arrays{};
};

} // namespace rbe::device
