#include "host/step_workload.h"

#include "force.h"
#include "lammps.h"
#include "neighbor.h"
#include "update.h"

using namespace LAMMPS_NS;

namespace rbe {

StepWorkload get_step_workload(LAMMPS *lmp, int eflag, int vflag) {
    const Update &update = *lmp->update;
    const rbe_purpose dynamics_kind = update.setupflag ? RBE_SETUP : RBE_DYNAMICS;
    return {.kind = update.whichflag == 1 ? dynamics_kind : RBE_EXACT,
            .needs_global_energy = (eflag & ENERGY_GLOBAL) != 0,
            .needs_global_virial = (vflag & (VIRIAL_PAIR | VIRIAL_FDOTR)) != 0,
            .needs_per_atom_energy = (eflag & ENERGY_ATOM) != 0,
            .needs_per_atom_virial = (vflag & (VIRIAL_ATOM | VIRIAL_CENTROID)) != 0,
            .has_rebuilt_neighbor_lists = lmp->neighbor->ago == 0};
}

} // namespace rbe
