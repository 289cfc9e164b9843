// Some /omp bonded styles tally per-atom pair terms into arrays that only an /omp pair style
// allocates.
#pragma once

#include "host/registry.h"
#include "host/result.h"

namespace LAMMPS_NS {
class Force;
}

namespace rbe {

// The error names such a style if one is in use, including as a hybrid sub-style.
[[nodiscard]] Result check_bonded_styles(LAMMPS_NS::Force *force);

// Under `-sf hybrid rbe omp`, gives such a base style precedence by registering it under an /rbe
// name, unless it has an /rbe variant.
void add_base_bonded_styles(const Registry &registry);

} // namespace rbe
