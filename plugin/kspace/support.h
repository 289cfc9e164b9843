// Detects the boxes and pair styles for which rbe would give wrong results.
#pragma once

#include "host/result.h"
#include "kspace/arguments.h"

namespace LAMMPS_NS {
class KSpace;
class LAMMPS;
} // namespace LAMMPS_NS

namespace rbe {

constexpr int ew2d = 3; // KSpace::slabflag under `kspace_modify slab ew2d`

// An error is the rest of a sentence that starts with the style's name, and is the same on all
// ranks. has_fixed_g_ewald is true if the input script sets g_ewald.
[[nodiscard]] Result check_support(LAMMPS_NS::LAMMPS *lmp, const LAMMPS_NS::KSpace &style,
                                   ChargeModel charge_model, bool has_fixed_g_ewald);

} // namespace rbe
