// With `timer full`, logs the solver's time per stage after each run.
#pragma once

#include "host/registry.h"

namespace rbe {

// LAMMPS reports the end of a run only to fixes, so an internal fix writes the table.
void add_stage_times_fix(const Registry &registry);

// Adds that fix if `timer full` is set, and removes it otherwise. Call it from init().
void update_stage_times_fix(LAMMPS_NS::LAMMPS *lmp);

} // namespace rbe
