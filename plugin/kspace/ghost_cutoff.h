// Extends the ghost cutoff when the private Coulomb cutoff exceeds the input script's.
#pragma once

#include "host/registry.h"

namespace rbe {

// LAMMPS takes the ghost cutoff from `comm_modify cutoff`, which restart files store. An internal
// fix increases it while LAMMPS acquires ghost atoms, and restores it before any output.
void add_ghost_cutoff_fix(const Registry &registry);

// Adds or removes that fix. Call it from init().
void set_ghost_cutoff_fix(LAMMPS_NS::LAMMPS *lmp, bool is_enabled);

// The maximum private cutoff that the fix supports in this run.
double get_max_private_cutoff(LAMMPS_NS::LAMMPS *lmp, double script_cutoff);

} // namespace rbe
