// The pair cutoffs of LAMMPS's electrode fixes.
#pragma once

#include "force.h"
#include "pair.h"

namespace rbe {

// Indexed by the two atom types. With a hybrid style they are those of its first Coulomb sub-style.
inline double **get_squared_electrode_cutoffs(LAMMPS_NS::Force &force) {
    const LAMMPS_NS::Pair *pair = force.pair_match("coul", 0);
    return (pair ? pair : force.pair_match("coul", 0, 1))->cutsq;
}

} // namespace rbe
