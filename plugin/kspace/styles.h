// Registers the kspace styles.
#pragma once

#include "host/registry.h"

namespace rbe {

// Also registers compute rbe and the internal fixes that they use.
void add_kspace_styles(const Registry &registry);

} // namespace rbe
