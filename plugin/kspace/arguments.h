// The arguments of `kspace_style rbe`.
#pragma once

#include "rbe.h"

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

constexpr double max_relative_accuracy = 0.01; // the core's limit; larger values are clamped

// The pppm variant that a style corresponds to.
enum class ChargeModel { points, cg, tip4p, electrode };

struct Command {
    rbe_options options = rbe_default_options();
    double alpha = 0; // set by the three-number form of the method's authors
    bool kokkos_kernels = false;
    bool has_charge_threshold = false; // as for pppm/cg
};

// Raises a LAMMPS error on invalid input.
Command parse_command(LAMMPS_NS::LAMMPS *lmp, ChargeModel charge_model, int narg, char **arg);

// Raises a LAMMPS error if alpha is out of range for the Coulomb cutoff.
void check_alpha(LAMMPS_NS::LAMMPS *lmp, double alpha, double cutoff);

} // namespace rbe
