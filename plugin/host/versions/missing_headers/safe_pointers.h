// The installed citeme.h and variable.h include a header of this name, which LAMMPS does not
// install. The class is a private member of CiteMe and VarReader. The plugin neither constructs
// these nor reads their data members, so its layout does not matter.
#pragma once

namespace LAMMPS_NS {
class SafeFilePtr {};
} // namespace LAMMPS_NS
