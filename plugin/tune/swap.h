// Substitutes the /rbe pair styles in a LAMMPS that was started without `-sf rbe`.
#pragma once

#include "host/result.h"

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

// Collective. Replaces each pair style or sub-style that has an /rbe variant with that variant,
// keeping its settings and its name. LAMMPS must be set up again before the next step. An error is
// the reason why no style was replaced.
[[nodiscard]] Result substitute_rbe_pair_styles(LAMMPS_NS::LAMMPS *lmp);

} // namespace rbe
