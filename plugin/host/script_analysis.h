// Inspects the input script's fixes, computes and current command to decide whether random batches
// are safe.
#pragma once

#include <string>

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

struct ScriptAnalysis {
    // Each reason is empty if its condition does not hold.
    std::string exact_sum_reason;            // a fix, compute or command compares energies
    std::string potentials_reason;           // a fix solves for charges from potentials
    std::string heating_reason;              // no known thermostat removes the heat of the noise
    bool only_fep_compares_energies = false; // compute fep, which needs no exact forces
    int moving_groups = 0;                   // group bits of the atoms that the forces move
};

// Collective. Reads the host copy of the atoms' masks.
ScriptAnalysis analyze_script(LAMMPS_NS::LAMMPS *lmp);

} // namespace rbe
