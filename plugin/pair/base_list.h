// The /rbe kernels do not use LAMMPS's neighbor list, but other commands read the pair style's
// list. These functions build it before such a read.
#pragma once

#include "host/registry.h"

namespace rbe {

// Whether a fix may read the list on any step, so that it must be perpetual.
bool needs_perpetual_list(LAMMPS_NS::LAMMPS *lmp);

// Whether fix balance or dump image may read it before the next force evaluation.
bool is_list_read_before_next_step(LAMMPS_NS::LAMMPS *lmp);

// Adds an internal fix that builds the list at the end of each run, for `balance`, `write_dump` and
// the library interface, which read it without calling a style. Call it from init_style().
void add_post_run_list_build(LAMMPS_NS::LAMMPS *lmp);

void add_base_list_fix(const Registry &registry);

} // namespace rbe
