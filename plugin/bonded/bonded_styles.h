// The /rbe bond, angle, dihedral and improper styles.
#pragma once

#include "host/registry.h"

namespace rbe {

void add_bonded_styles(const Registry &registry);

} // namespace rbe
