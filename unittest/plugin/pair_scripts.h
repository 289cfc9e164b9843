// Seeded input scripts for the pair styles: random boxes, topologies, cutoffs and settings.
#pragma once

#include <string>

struct PairScript {
    std::string system;          // the commands before the pair style; high temperature, NVE
    std::string pair_commands;   // the pair style and its coefficients
    std::string kspace_commands; // a kspace style that only sets g_ewald and the accuracy
    double accuracy, cutoff;
};

// Collective, since rank 0 writes a data file.
PairScript generate_pair_script(unsigned seed);
