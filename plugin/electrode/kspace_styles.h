// rbe/electrode, and the suffix styles for pppm/electrode and ewald/electrode.
#pragma once

#include "host/registry.h"

namespace rbe {

// Adds no style in a build that lacks their interface: see host/versions/electrode_kspace.h.
void add_electrode_kspace_styles(const Registry &registry);

} // namespace rbe
