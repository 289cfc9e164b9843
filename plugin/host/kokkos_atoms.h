// LAMMPS's Kokkos atom arrays, as raw pointers for the kernels.
//
// The device compiler builds kokkos_atoms.cpp, so this header is C++20.
#pragma once

#include "rbe_kokkos.h"

#include "pointers.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace rbe {

class KokkosAtoms : protected LAMMPS_NS::Pointers {
public:
    // Kokkos must be enabled.
    explicit KokkosAtoms(LAMMPS_NS::LAMMPS *lmp);
    ~KokkosAtoms() override;

    // Whether Kokkos's default execution space is a GPU.
    static bool has_gpu();
    // The execution spaces of the arrays that the Kokkos kernels and the SIMD kernels read.
    static LAMMPS_NS::ExecutionSpace get_device_space();
    LAMMPS_NS::ExecutionSpace get_simd_space() const;
    // The `gpu/aware` setting of `package kokkos`.
    bool is_gpu_aware() const;

    void sync(LAMMPS_NS::ExecutionSpace space, uint64_t mask) const;
    void mark_modified(LAMMPS_NS::ExecutionSpace space, uint64_t mask) const;
    void set_waters(const rbe_waters &waters);

    // Each result is valid until the next call. The per-atom outputs are zeroed, and have
    // `energy_count` and `virial_count` rows.
    rbe_atoms get_step_atoms(size_t energy_count, size_t virial_count);
    rbe_atoms get_group_atoms(const std::vector<double> &charges, int group_index);
    // Copies the per-atom outputs of the last step to the host.
    void download_tallies(double *energies, double **virials) const;

    // Sums over the local atoms in any group of `group_bits`.
    rbe_motion measure_motion(int group_bits);

private:
    rbe_kokkos_arrays get_inputs() const;

    struct Buffers;
    std::unique_ptr<Buffers> buffers;
    rbe_kokkos_arrays arrays[2] = {}, water_arrays = {};
    size_t energy_row_count = 0, virial_row_count = 0;
};

} // namespace rbe
