// fix shake/rbe: defines LAMMPS's fix shake, with a ShakeSolver next to it. This needs no header of
// the RIGID package, which LAMMPS does not install.
#pragma once

#include "host/registry.h"

namespace rbe {

// Registers nothing in a LAMMPS without the RIGID package.
void add_shake_fix(const Registry &registry);

} // namespace rbe
