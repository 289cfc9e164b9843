// rbe/tune N: performs `run N`, and searches for the fastest Coulomb cutoff during it.
#pragma once

#include "host/registry.h"

namespace rbe {

void add_tune_command(const Registry &registry);

} // namespace rbe
