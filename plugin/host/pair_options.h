// Options for a real-space kernel that matches the accuracy of the kspace style, if any.
#pragma once

#include "rbe_pair.h"

#include "force.h"
#include "kspace.h"

#include <algorithm>

namespace rbe {

// Single-threaded. For a Coulomb term the caller must set cutoff and g_ewald.
inline rbe_pair_options make_pair_options(const LAMMPS_NS::Force &force) {
    // An accuracy above max_accuracy is meant for the kspace style, or is a placeholder used with
    // `mesh` and `gewald`. At min_accuracy, the error of LAMMPS's erfc is already 1000 times
    // larger.
    constexpr double max_accuracy = 1e-4, min_accuracy = 1e-10, accuracy_without_kspace = 1e-5;
    const LAMMPS_NS::KSpace *solver = force.kspace;
    rbe_pair_options options{};
    const double two_charge_force =
        force.qqr2e * force.qelectron * force.qelectron / (force.angstrom * force.angstrom);
    options.force_unit = two_charge_force;
    options.accuracy =
        solver ? std::clamp(solver->accuracy / two_charge_force, min_accuracy, max_accuracy)
               : accuracy_without_kspace;
    options.coulomb = force.qqrd2e;
    options.threads.count = 1;
    return options;
}

} // namespace rbe
