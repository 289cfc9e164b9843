// Describes what a force evaluation must compute, for the kspace and pair styles alike.
#pragma once

#include "rbe.h"

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

struct StepWorkload {
    rbe_purpose kind; // RBE_EXACT outside dynamics: minimization, rerun, pair_write
    bool needs_global_energy, needs_global_virial;
    bool needs_per_atom_energy, needs_per_atom_virial;
    bool has_rebuilt_neighbor_lists;

    // The step kind that one style passes to the core. It is RBE_EXACT if the input script
    // compares energies, or in a setup step after which the style needs no plan for dynamics.
    rbe_purpose resolve_kind(bool compares_energies, bool needs_planning) const {
        return compares_energies || (kind == RBE_SETUP && !needs_planning) ? RBE_EXACT : kind;
    }
};

// eflag and vflag are the arguments of a style's compute().
StepWorkload get_step_workload(LAMMPS_NS::LAMMPS *lmp, int eflag, int vflag);

} // namespace rbe
