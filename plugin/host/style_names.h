// Keeps the rbe suffix from hiding styles from the commands that look them up by name.
#pragma once

#include "host/registry.h"

namespace rbe {

// Call it from a style's init(), which precedes those of the fixes and computes.
//
// It renames each style that `-sf rbe` selected to its name without that suffix, for compute ti,
// write_data and the library interface. Since fix adapt and fix adapt/fep may try only the first
// suffix, it also swaps the two suffixes until the fixes are initialized.
void adjust_style_names(LAMMPS_NS::LAMMPS *lmp);

// The renaming of the bond, angle, dihedral and improper styles alone. It may be called at any
// time.
void adjust_bonded_style_names(LAMMPS_NS::LAMMPS *lmp);

void add_suffix_order_fix(const Registry &registry);

} // namespace rbe
