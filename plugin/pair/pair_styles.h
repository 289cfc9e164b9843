// The /rbe variants of LAMMPS's pair styles. The base style still does the parsing, mixing, tail
// corrections, single() and restart files. Only the sum over pairs is replaced.
#pragma once

#include "host/registry.h"

namespace rbe {

// Registers each variant whose base style exists in this LAMMPS.
void add_pair_styles(const Registry &registry);

} // namespace rbe
