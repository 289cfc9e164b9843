// With `etypes on`, LAMMPS's electrode fixes skip the pairs between electrode atoms of two
// different types. An internal fix clears those skip flags before the list is built.
#pragma once

#include "host/registry.h"

namespace rbe {

// Call it from init(). It adds the fix if an electrode fix is defined, and removes it otherwise.
void complete_etypes_lists(LAMMPS_NS::LAMMPS *lmp);

void add_etypes_fix(const Registry &registry);

} // namespace rbe
