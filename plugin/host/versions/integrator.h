// LAMMPS's Integrate class. RBE_WITH_INTEGRATOR is defined if this build has it.
#pragma once

#if defined(RBE_WITH_LAMMPS_SOURCE)
#include "integrate.h"
#define RBE_WITH_INTEGRATOR

#elif RBE_LAMMPS_VERSION >= 20250204 && RBE_LAMMPS_VERSION <= 20261230
// LAMMPS does not install the header. The vtables of these releases all start with these entries.
#include "pointers.h"
#define RBE_WITH_INTEGRATOR

namespace LAMMPS_NS {

class Integrate : protected Pointers {
public:
    virtual void init() = 0;
    virtual void setup(int prints_output) = 0;
    virtual void setup_minimal(int rebuilds_lists) = 0;
    virtual void run(int step_count) = 0;
};

} // namespace LAMMPS_NS
#endif
