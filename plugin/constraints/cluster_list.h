// The constrained clusters that contain local atoms, as LAMMPS's fix shake has defined them.
#pragma once

#include "constraints/shake.h"

#include "pointers.h"

#include <array>
#include <vector>

namespace LAMMPS_NS {
class Fix;
}

namespace rbe {

class ClusterList : protected LAMMPS_NS::Pointers {
public:
    using Pointers::Pointers;

    // The next build() reads the equilibrium lengths and angles again.
    void clear_lengths();

    // After each reneighboring.
    void build(LAMMPS_NS::Fix &shake);

    size_t count_bytes() const;

    std::array<std::vector<rbe_shake_group>, RBE_SHAPE_COUNT> groups;

    // By atom. build() sets it for the local members of the clusters that include a ghost.
    std::vector<char> is_communicated;

private:
    bool find_members(int index, const double *ids, int count, rbe_shake_group &cluster) const;
    void set_lengths(rbe_shake_shape shape, const double *types, rbe_shake_group &cluster);

    std::vector<double> bond_lengths, angle_cosines; // by type; NaN until a cluster needs one
};

} // namespace rbe
