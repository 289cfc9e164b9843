// Translates the atom IDs in LAMMPS's Kokkos arrays into indices, on the device.
//
// The device compiler builds kokkos_topology.cpp, so this header is C++20.
#pragma once

#include "rbe_kokkos.h"

#include "pointers.h"

#include <memory>

namespace LAMMPS_NS {
class NeighRequest;
}

namespace rbe {

class KokkosTopology : protected LAMMPS_NS::Pointers {
public:
    // Kokkos must be enabled.
    explicit KokkosTopology(LAMMPS_NS::LAMMPS *lmp);
    ~KokkosTopology() override;

    // Both are needed whenever the atoms have been reordered. The second returns the ID of a local
    // oxygen that lacks a hydrogen, or 0.
    void update();
    LAMMPS_NS::tagint find_hydrogens(int oxygen_type, int hydrogen_type);

    // Sets the types, groups, molecules, bonded partners, image owners and hydrogens.
    void get_arrays(rbe_kokkos_pair_arrays &arrays) const;

    void fill_forces_with_nan() const;

    // Without a device list, LAMMPS would check displacements and build bond lists on the host.
    void keep_neighboring_on_device() const;
    // Makes `request` one for the list that a /kk pair style uses.
    static void make_device_request(LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::NeighRequest &request);

private:
    void find_bonded_partners();
    void find_image_owners();

    struct Buffers;
    std::unique_ptr<Buffers> buffers;
    int max_partner_count = 0;
    bool has_image_owners = false;
};

} // namespace rbe
