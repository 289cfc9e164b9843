#include "host/kokkos_atoms.h"

#include "context/device.h"
#include "host/device_array.h"

#include "atom_kokkos.h"
#include "atom_masks.h"
#include "force.h"
#include "kokkos.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

rbe_kokkos_array make_zeroed_array(device::Buffer<double> &buffer, size_t row_count,
                                   int column_count) {
    if (row_count == 0) return {};
    device::clear_array(buffer.reserve(column_count * row_count), column_count * row_count);
    return {buffer.data(), column_count, 1, false};
}

rbe_kokkos_array upload_array(device::Buffer<double> &buffer, const double *values, size_t count) {
    return {device::copy_to_device(buffer, values, count), 1, 0, false};
}

} // namespace

struct KokkosAtoms::Buffers {
    device::Buffer<int> hydrogens;
    device::Buffer<double> energies, virials, group_charges[2], type_masses;
};

KokkosAtoms::KokkosAtoms(LAMMPS *lmp) : Pointers(lmp), buffers(std::make_unique<Buffers>()) {
    atomKK = static_cast<AtomKokkos *>(atom);
}

KokkosAtoms::~KokkosAtoms() = default;

bool KokkosAtoms::has_gpu() { return !device::is_host_space; }

ExecutionSpace KokkosAtoms::get_device_space() {
    return ExecutionSpaceFromDevice<LMPDeviceType>::space;
}

// The SIMD kernels use LAMMPS's legacy host arrays. If those alias the host views, the style
// declares the views' execution space, since dynamical_matrix/kk otherwise loses the pair forces.
ExecutionSpace KokkosAtoms::get_simd_space() const {
    using Positions = std::decay_t<decltype(atomKK->k_x.view<LMPHostType>())>;
    using Forces = std::decay_t<decltype(atomKK->k_f.view<LMPHostType>())>;
    const bool is_aliased = std::is_same_v<Positions::value_type, double> &&
                            std::is_same_v<Forces::array_layout, Kokkos::LayoutRight>;
    return is_aliased ? ExecutionSpaceFromDevice<LMPHostType>::space : Host;
}

bool KokkosAtoms::is_gpu_aware() const { return lmp->kokkos->gpu_aware_flag != 0; }

void KokkosAtoms::sync(ExecutionSpace space, uint64_t mask) const { atomKK->sync(space, mask); }

void KokkosAtoms::mark_modified(ExecutionSpace space, uint64_t mask) const {
    atomKK->modified(space, mask);
}

void KokkosAtoms::set_waters(const rbe_waters &waters) {
    device::set_waters(water_arrays, buffers->hydrogens, waters, atom->nlocal);
}

rbe_kokkos_arrays KokkosAtoms::get_inputs() const {
    rbe_kokkos_arrays inputs = water_arrays;
    inputs.positions = get_device_array(atomKK->k_x);
    inputs.charges = get_device_array(atomKK->k_q);
    return inputs;
}

rbe_atoms KokkosAtoms::get_step_atoms(size_t energy_count, size_t virial_count) {
    arrays[0] = get_inputs();
    arrays[0].forces = get_device_array(atomKK->k_f);
    arrays[0].energies = make_zeroed_array(buffers->energies, energy_row_count = energy_count, 1);
    arrays[0].virials = make_zeroed_array(buffers->virials, virial_row_count = virial_count, 6);
    return rbe_kokkos_atoms(atom->nlocal, &arrays[0]);
}

rbe_atoms KokkosAtoms::get_group_atoms(const std::vector<double> &charges, int group_index) {
    arrays[group_index] = get_inputs();
    arrays[group_index].charges =
        upload_array(buffers->group_charges[group_index], charges.data(), charges.size());
    return rbe_kokkos_atoms(atom->nlocal, &arrays[group_index]);
}

void KokkosAtoms::download_tallies(double *energies, double **virials) const {
    const auto add_values = [](double *sums, const double *device_values, size_t count) {
        std::vector<double> values(count);
        device::copy_to_host(values.data(), device_values, count);
        for (size_t i = 0; i < count; i++) sums[i] += values[i];
    };
    if (energy_row_count) add_values(energies, buffers->energies.data(), energy_row_count);
    if (virial_row_count) add_values(virials[0], buffers->virials.data(), 6 * virial_row_count);
}

rbe_motion KokkosAtoms::measure_motion(int group_bits) {
    sync(get_device_space(), V_MASK | MASK_MASK | TYPE_MASK | RMASS_MASK);
    rbe_kokkos_moving_atoms atoms{};
    atoms.count = atom->nlocal;
    atoms.velocities = get_device_array(atomKK->k_v);
    atoms.charges = get_device_array(atomKK->k_q);
    atoms.group_masks = atomKK->k_mask.view<LMPDeviceType>().data();
    atoms.group_bits = group_bits;
    atoms.mass_unit = force->mvv2e;
    if (atom->rmass_flag) {
        atoms.masses = get_device_array(atomKK->k_rmass);
    } else {
        atoms.masses = upload_array(buffers->type_masses, atom->mass, atom->ntypes + 1);
        atoms.types = atomKK->k_type.view<LMPDeviceType>().data();
    }
    return rbe_kokkos_measure_motion(&atoms);
}

} // namespace rbe
