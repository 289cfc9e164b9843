// Input scripts for small test systems.
#pragma once

#include <string>

struct Box {
    std::string region = "block 0 16 -3 15 2 22";
    std::string boundary = "p p p";
};

inline const Box tilted_box{"prism 0 16 -3 15 2 22 4 -3 5"};
inline const Box slab_box{"block 0 16 -3 15 2 22", "p p f"};

// 120 ions at random positions, with soft cores. `units` is the LAMMPS unit style.
inline std::string make_ions(const Box &box = {}, const std::string &units = "real") {
    return "units " + units + "\natom_style charge\natom_modify map array\nboundary " +
           box.boundary + "\nregion box " + box.region + R"(
        create_box 2 box
        create_atoms 1 random 80 311 box overlap 2.0 maxtry 200
        create_atoms 2 random 40 877 box overlap 2.0 maxtry 200
        set type 1 charge 0.4
        set type 2 charge -0.8
        mass * 20
        pair_style lj/cut/coul/long 7
        pair_coeff * * 0.2 2.0
        velocity all create 300 99 loop geom
    )";
}

// 648 atoms of water on a lattice, with random orientations and SHAKE.
inline std::string make_water(const std::string &model = "spce",
                              const Box &box = {"block 0 6 0 6 0 6"}) {
    return "units real\natom_style full\nboundary " + box.boundary +
           "\nlattice sc 3.2 origin 0.5 0.5 0.5\nregion box " + box.region + R"(
        create_box 2 box bond/types 1 angle/types 1 extra/bond/per/atom 2 extra/angle/per/atom 1 extra/special/per/atom 2
        molecule water ")" RBE_POTENTIALS R"(/water.mol"
        create_atoms 0 box mol water 4093
        variable coulomb_cutoff index 8
        include ")" RBE_POTENTIALS "/" +
           model + R"(.inc"
        velocity all create 300 99 loop geom
    )";
}

inline const std::string nvt = "fix dynamics all nvt temp 300 300 100\n";
inline const std::string fixed_g_ewald = "kspace_modify gewald 0.33\n";

// Rock salt with cell_count cubic unit cells per side, without a pair style.
inline std::string make_rock_salt(double lattice_constant, double charge, int cell_count) {
    const std::string lattice = "lattice fcc " + std::to_string(lattice_constant),
                      size = std::to_string(cell_count);
    return "units real\natom_style charge\n" + lattice + "\nregion box block 0 " + size + " 0 " +
           size + " 0 " + size + "\ncreate_box 2 box\ncreate_atoms 1 box\n" + lattice +
           " origin 0.5 0 0\ncreate_atoms 2 box\nmass * 30\nset type 1 charge " +
           std::to_string(charge) + "\nset type 2 charge " + std::to_string(-charge) + "\n";
}

// Replaces the pair style of make_ions() by tables of it, computed with the current kspace style's
// g_ewald.
inline std::string make_table_commands(const std::string &file) {
    const std::string range = " 2000 r 0.5 6.9999 " + file;
    return "pair_write 1 1" + range + " A 0.4 0.4\npair_write 1 2" + range +
           " B 0.4 -0.8\npair_write 2 2" + range +
           " C -0.8 -0.8\npair_style table linear 2000 pppm\npair_coeff 1 1 " + file +
           " A\npair_coeff 1 2 " + file + " B\npair_coeff 2 2 " + file + " C\n";
}

// The system of make_ions(), for the DIELECTRIC package.
inline std::string make_dielectric_ions() {
    std::string script = make_ions();
    script.replace(script.find("atom_style charge"), 17, "atom_style dielectric");
    return script + "set type * epsilon 2\npair_style coul/long/dielectric 7\npair_coeff * *\n";
}
