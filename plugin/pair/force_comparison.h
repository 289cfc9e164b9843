// Compares two evaluations of a pair style on the run's atoms.
#pragma once

#include "host/result.h"

#include "pair.h"

#include <functional>
#include <vector>

namespace rbe {

// Returns the complete forces of the local atoms, and sets the energies of the style.
using ForceFunction = std::function<std::vector<double>()>;

// `max_force_error` is an rms value. The error names the quantity that differs.
//
// Collective, with the same result on all ranks.
[[nodiscard]] Result compare_with_base_style(LAMMPS_NS::LAMMPS *lmp, const LAMMPS_NS::Pair &style,
                                             double max_force_error,
                                             const ForceFunction &run_base_style,
                                             const ForceFunction &run_kernels);

} // namespace rbe
