// Determines when the solver may choose or change g_ewald and the Coulomb cutoff.
#pragma once

#include <string>

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

// From the most restricted to the least.
enum class SplittingFreedom {
    none,           // a result depends on g_ewald, so the base style's value defines the model
    at_setup,       // any g_ewald is valid, but LAMMPS reads it, so it is fixed for the run
    while_unscaled, // g_ewald may change during the run, until fix adapt scales a Coulomb term
    full            // g_ewald and the cutoff may both change
};

struct SplittingRule {
    SplittingFreedom freedom = SplittingFreedom::full;
    std::string reason; // names the command that restricts it
};

// Collective. Reads the host copy of the atoms' types and charges.
SplittingRule find_splitting_rule(LAMMPS_NS::LAMMPS *lmp);

// For SplittingFreedom::while_unscaled: whether fix adapt has scaled the real-space or the k-space
// term.
bool is_coulomb_term_scaled(LAMMPS_NS::LAMMPS *lmp);

// Whether a fix may change the charges or the number of atoms during a run.
bool may_change_charges(LAMMPS_NS::LAMMPS *lmp);

} // namespace rbe
