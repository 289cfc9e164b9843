// Queries of `run_style respa`, whose header LAMMPS does not install.
#pragma once

#include "host/registry.h"

namespace rbe {

bool is_respa_run(const LAMMPS_NS::LAMMPS *lmp);

// Whether this run splits the pair force by distance, with `inner` and `outer`. It needs a kspace
// style.
bool has_respa_pair_levels(LAMMPS_NS::LAMMPS *lmp);

// Call it at each init(); get_force_timestep() depends on it.
void update_respa_level_fix(LAMMPS_NS::LAMMPS *lmp);

// The time step of the level whose forces are being computed, or else that of the run.
double get_force_timestep(LAMMPS_NS::LAMMPS *lmp);

void add_respa_level_fix(const Registry &registry);

} // namespace rbe
