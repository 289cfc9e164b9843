// Prevents LAMMPS from building a neighbor list for a pair style that it does not manage.
#pragma once

namespace LAMMPS_NS {
class LAMMPS;
class Pair;
} // namespace LAMMPS_NS

namespace rbe {

// Calls the style's init_style(), and removes its request for a half list. Returns the flags with
// which Neighbor::add_request() requests the same list.
int init_style_without_list(LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::Pair &style);

} // namespace rbe
