// rbe/check [N]: compares the /rbe styles with LAMMPS's base styles on the current system.
#pragma once

#include "host/registry.h"

namespace rbe {

void add_check_command(const Registry &registry);

} // namespace rbe
