// The seeded systems of the accuracy sweep. Lengths are in angstroms, and Coulomb's constant is 1.
#pragma once

#include "../system.h"

#include <string>

struct Case {
    std::string kind, description; // kind is one of case_kinds
    System system;
    rbe_options options;
    double kt;
    bool is_bulk; // a neutral crystal or liquid that fills its box
};

extern const std::vector<std::string> case_kinds;

// Consecutive seeds cycle through case_kinds.
Case make_case(unsigned seed);

// Displaces each atom at random by `jitter` rms along each axis, and all atoms by up to `drift`.
System displace_atoms(const System &system, double jitter, double drift, unsigned seed);
