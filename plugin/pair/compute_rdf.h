// Compute rdf/rbe counts the pairs on clusters of its own, so that LAMMPS builds no neighbor list.
#pragma once

#include "host/registry.h"

namespace rbe {

// Adds nothing in a plugin that was built without LAMMPS's source.
void add_rdf_compute(const Registry &registry);

} // namespace rbe
