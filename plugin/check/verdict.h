// The report of rbe/check.
#pragma once

#include <string>

namespace rbe {

// The errors of one set of styles against the converged sum.
struct StyleErrors {
    double force = 0;  // rms over the atoms, in the worst step
    double energy = 0; // per atom; like the pressure, the mean over the steps
    double pressure = 0;
    double step_seconds = 0;
};

struct CheckResults {
    StyleErrors base, rbe;
    std::string replaced_styles;
    int step_count = 0;
    double accuracy = 0, force_unit = 0, rms_force = 0;
    double angstrom = 0, spacing = 0;   // the mean distance between atoms
    double pressure_unit = 0;           // the pressure of a unit energy per unit volume
    bool is_noise_allowed = false;      // beyond the accuracy, by the input script
    bool has_inexact_reference = false; // LAMMPS's erfc is inaccurate over a Drude bond
    bool has_other_virial = false;      // on purpose, as in a slab
};

// A table, and a last line that starts with "verdict = " and PASS, FAIL or NONE.
std::string describe_check(const CheckResults &results);

} // namespace rbe
