// Input scripts for the tests of fix shake.
#pragma once

#include "systems.h"

// LAMMPS's solvated peptide has SHAKE clusters of two, three and four atoms, and angle clusters.
inline const std::string peptide = R"(
    units real
    atom_style full
    pair_style lj/charmm/coul/charmm 4 5
    bond_style harmonic
    angle_style charmm
    dihedral_style charmm
    improper_style harmonic
    read_data ")" RBE_STORED_TESTS R"(/../../../examples/peptide/data.peptide"
    timestep 2
)";
inline const std::string peptide_shake = "1e-4 10 0 b 4 6 8 10 12 14 18 a 31";

inline std::string make_unconstrained_water(const Box &box = {"block 0 6 0 6 0 6"}) {
    return make_water("spce", box) + R"(
        unfix constraints
        pair_style lj/cut/coul/cut 5
        pair_coeff * * 0 1
        pair_coeff 1 1 0.15535 3.166
        timestep 2
    )";
}

inline const std::string run_twelve_steps = R"(
    compute stress all stress/atom NULL fix
    compute virial all pressure NULL fix
    compute sums all reduce sum c_stress[1]
    thermo_style custom pe c_virial[*] c_sums
    neighbor 0.5 bin
    run 12 post no
)";
