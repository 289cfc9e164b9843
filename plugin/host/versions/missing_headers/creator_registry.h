// From 2 Sep 2026 on, the installed force.h, input.h and modify.h include a header of this name,
// which LAMMPS does not install. They use the class only by reference, so a declaration is enough.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

namespace LAMMPS_NS {
template <typename Creator>
class CreatorRegistry;
}
