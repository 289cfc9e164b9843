// Queries of the real-space part of the Ewald sum, which the pair style computes.
#pragma once

#include "host/sub_styles.h"
#include "rbe_pair.h"

#include <optional>

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

// The pair styles, or hybrid sub-styles, that declare themselves the real-space part.
std::vector<SubStyle> get_real_space_styles(LAMMPS_NS::Force *force);

// Empty unless all of those styles have the same Coulomb cutoff.
std::optional<double> get_coulomb_cutoff(LAMMPS_NS::Force *force);

// Collective. The request without its max_cutoff. Reads the host copy of the atoms' types.
rbe_cutoff_request describe_vdw_terms(LAMMPS_NS::LAMMPS *lmp);

// The rms force error, in force units, of the table and polynomial by which LAMMPS's pair styles
// approximate erfc. mean_q2 is the mean squared charge per atom.
double estimate_pair_style_error(LAMMPS_NS::LAMMPS *lmp, double cutoff, double mean_q2);

// Stores a private cutoff in the /rbe pair styles for later runs. Passing 0 clears it.
void set_tuned_cutoff(LAMMPS_NS::Force *force, double cutoff);
// The stored cutoff, or 0. It is invalidated when the script changes its Coulomb cutoff.
double get_tuned_cutoff(LAMMPS_NS::Force *force);

} // namespace rbe
