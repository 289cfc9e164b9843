#include "pair_scripts.h"

#include "lammps_instance.h"

#include "library.h"

#include <array>
#include <fstream>
#include <random>
#include <sstream>

namespace {

constexpr double spacing = 3;

class ScriptGenerator {
public:
    explicit ScriptGenerator(unsigned seed) : seed(seed), random(seed) {}
    PairScript generate_script();

private:
    double draw_uniform(double low, double high) {
        return std::uniform_real_distribution<double>(low, high)(random);
    }
    bool draw_bernoulli(double probability) { return draw_uniform(0, 1) < probability; }
    std::string make_data_file(bool tilted, bool slab, bool tiled);
    std::string make_coefficients(const std::string &style, int i, int j);
    std::string make_pair_commands(double cutoff);
    std::string make_exclusions();

    unsigned seed;
    std::mt19937 random;
    int type_count = 0;
};

// Branched molecules on a randomly displaced lattice with vacancies. Some bonds cross the periodic
// boundaries.
std::string ScriptGenerator::make_data_file(bool tilted, bool slab, bool tiled) {
    std::array<int, 3> site_counts{};
    // The counts are odd. Otherwise bonded atoms could lie half a box length apart, where the
    // nearest image that LAMMPS chooses depends on the step of the neighbor list rebuild.
    for (int &count : site_counts) count = 2 * static_cast<int>(draw_uniform(tiled ? 3 : 1, 5)) + 1;
    // LAMMPS's single-precision positions would resolve only 0.03 angstrom at the distant origin.
    const bool has_float_positions =
        uses_device_kernels() && !lammps_config_accelerator("KOKKOS", "precision", "double");
    const double origin = draw_bernoulli(0.2) && !has_float_positions ? 3e5 : -4,
                 tilt = tilted ? 0.25 * spacing * 3 : 0;
    const double xy = draw_uniform(-tilt, tilt), xz = slab ? 0 : draw_uniform(-tilt, tilt),
                 yz = slab ? 0 : draw_uniform(-tilt, tilt);
    const int site_count = site_counts[0] * site_counts[1] * site_counts[2];
    std::vector<int> ids(site_count);
    int atom_count = 0, bond_count = 0;
    for (int &id : ids) id = draw_bernoulli(0.85) ? ++atom_count : 0;
    const bool neutral_atoms = draw_bernoulli(0.5), bonded = draw_bernoulli(0.75);
    std::ostringstream atoms, bonds, file;
    atoms.precision(15);
    for (int site = 0; site < site_count; site++) {
        if (!ids[site]) continue;
        const int x = site % site_counts[0], y = site / site_counts[0] % site_counts[1],
                  z = site / site_counts[0] / site_counts[1];
        const double a = (x + draw_uniform(0, 0.2)) / site_counts[0],
                     b = (y + draw_uniform(0, 0.2)) / site_counts[1],
                     c = (z + draw_uniform(0.4, 0.6)) / site_counts[2];
        atoms << ids[site] << ' ' << 1 + site / 12 << ' ' << 1 + ids[site] % type_count << ' '
              << (neutral_atoms && draw_bernoulli(0.4) ? 0 : draw_uniform(-0.5, 0.5)) << ' '
              << origin + a * spacing * site_counts[0] + b * xy + c * xz << ' '
              << origin + b * spacing * site_counts[1] + c * yz << ' '
              << origin + c * spacing * site_counts[2] << '\n';
        for (const int neighbor : {site - x + (x + 1) % site_counts[0],
                                   site + ((y + 1) % site_counts[1] - y) * site_counts[0]})
            if (bonded && ids[neighbor] && draw_bernoulli(0.4))
                bonds << ++bond_count << " 1 " << ids[site] << ' ' << ids[neighbor] << '\n';
    }
    file.precision(15);
    file << "seed " << seed << "\n\n"
         << atom_count << " atoms\n"
         << bond_count << " bonds\n"
         << type_count << " atom types\n1 bond types\n";
    for (int axis = 0; axis < 3; axis++)
        file << origin << ' ' << origin + spacing * site_counts[axis] << ' ' << "xyz"[axis] << "lo "
             << "xyz"[axis] << "hi\n";
    if (tilted) file << xy << ' ' << xz << ' ' << yz << " xy xz yz\n";
    file << "\nAtoms\n\n" << atoms.str() << (bond_count ? "\nBonds\n\n" + bonds.str() : "");
    return file.str();
}

// Type 2 has no van der Waals term.
std::string ScriptGenerator::make_coefficients(const std::string &style, int i, int j) {
    const double strength = i == 2 || j == 2 ? 0 : draw_uniform(0.05, 0.2);
    std::ostringstream text;
    if (style == "born/coul/long")
        text << 10 * strength << ' ' << draw_uniform(0.3, 0.4) << " 2.3 " << 100 * strength << ' '
             << 50 * strength;
    else if (style == "buck/coul/long")
        text << 5000 * strength << ' ' << draw_uniform(0.3, 0.4) << ' ' << 100 * strength;
    else if (style != "coul/long")
        text << strength << ' ' << draw_uniform(2.2, 2.6);
    if (style.find("charmm") == std::string::npos && style != "coul/long" && seed % 3 == 0)
        text << ' ' << draw_uniform(4, i == 3 ? 14 : 8);
    return text.str();
}

std::string ScriptGenerator::make_pair_commands(double cutoff) {
    static const std::array<std::string, 7> styles = {"lj/cut/coul/long",
                                                      "lj/charmm/coul/long",
                                                      "lj/charmmfsw/coul/long",
                                                      "lj/class2/coul/long",
                                                      "buck/coul/long",
                                                      "born/coul/long",
                                                      "coul/long"};
    const std::string &style = styles[seed % styles.size()];
    const bool charmm = style.find("charmm") != std::string::npos;
    const std::string hybrid = draw_bernoulli(0.2)   ? "hybrid"
                               : draw_bernoulli(0.2) ? "hybrid/overlay"
                                                     : "";
    const double vdw_cutoff = draw_bernoulli(0.5) ? cutoff : draw_uniform(5, 9);
    std::ostringstream text;
    text.precision(15);
    text << "pair_style " << hybrid << (hybrid.empty() || type_count == 1 ? " " : " lj/cut 5 ")
         << style << ' ';
    if (charmm) text << 0.8 * vdw_cutoff << ' ';
    if (style != "coul/long") text << vdw_cutoff << ' ';
    text << cutoff << '\n';
    const bool mixed = hybrid.empty() && style[0] == 'l' && draw_bernoulli(0.5);
    for (int i = 1; i <= type_count; i++)
        for (int j = i; j <= (mixed ? i : type_count); j++) {
            const std::string prefix =
                "pair_coeff " + std::to_string(i) + " " + std::to_string(j) + " ";
            text << prefix << (hybrid.empty() ? "" : style) << ' ' << make_coefficients(style, i, j)
                 << '\n';
            if (!hybrid.empty() && j == type_count && type_count > 1 && i == 1)
                text << prefix << "lj/cut 0.1 2.4\n";
        }
    text << "pair_modify table 0 mix " << (draw_bernoulli(0.5) ? "arithmetic" : "geometric")
         << (draw_bernoulli(0.4)   ? " shift yes\n"
             : draw_bernoulli(0.5) ? " tail yes\n"
                                   : "\n");
    return text.str();
}

std::string ScriptGenerator::make_exclusions() {
    if (draw_bernoulli(0.6)) return "";
    std::string text = "group odd id 1:999:2\ngroup third id 1:999:3\n";
    if (draw_bernoulli(0.4))
        text += "neigh_modify exclude type 1 " + std::to_string(type_count) + "\n";
    if (draw_bernoulli(0.4)) text += "neigh_modify exclude group odd third\n";
    if (draw_bernoulli(0.4)) text += "neigh_modify exclude molecule/intra odd\n";
    if (draw_bernoulli(0.4)) text += "neigh_modify exclude molecule/inter third\n";
    // LAMMPS never zeroes the forces on atoms outside the `neigh_modify include` group.
    if (draw_bernoulli(0.3)) text += "neigh_modify include first\nfix 2 late setforce 0 0 0\n";
    return text;
}

PairScript ScriptGenerator::generate_script() {
    type_count = draw_bernoulli(0.3) ? 20 : static_cast<int>(draw_uniform(1, 5));
    // comm_style tiled requires a box that is longer than the cutoff.
    const bool tiled = draw_bernoulli(0.3), tilted = draw_bernoulli(0.4),
               slab = !tilted && draw_bernoulli(0.2);
    const std::string path = get_scratch_path("pairs" + std::to_string(seed)),
                      data = make_data_file(tilted, slab, tiled);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) std::ofstream(path) << data;
    MPI_Barrier(MPI_COMM_WORLD);

    std::ostringstream system, kspace_commands;
    system << "units real\natom_style full\natom_modify first first\nnewton "
           << (draw_bernoulli(0.6)   ? "on"
               : draw_bernoulli(0.5) ? "off"
                                     : "off on")
           << "\nboundary p p " << (slab ? 'f' : 'p') << "\nspecial_bonds lj 0 "
           << (draw_bernoulli(0.5) ? "0 0.5" : "1 1") << " coul "
           << (draw_bernoulli(0.5) ? "0 0 0.8333" : "0.3 1 0") << "\nread_data " << path << '\n';
    system << "group late id 1:999:5\ngroup first subtract all late\nmass * 20\nbond_style "
              "zero\nbond_coeff *\n"
           << "neighbor " << draw_uniform(0.5, 1.5)
           << " bin\nneigh_modify delay 0 every 1 check yes one 5000\n"
           << "velocity all create 2000 " << seed + 1 << " loop geom\nfix 1 all nve\ntimestep 2\n"
           << make_exclusions() << (slab ? "fix walls all wall/reflect zlo EDGE zhi EDGE\n" : "")
           << (tiled ? "comm_style tiled\nbalance 0.5 rcb\n" : "");

    const double cutoff = draw_uniform(5, 10), accuracy = draw_bernoulli(0.5) ? 1e-4 : 1e-6;
    kspace_commands << "kspace_style ewald " << accuracy << "\nkspace_modify compute no gewald "
                    << draw_uniform(1, 3) / cutoff << (slab ? " slab 3\n" : "\n");
    return {system.str(), make_pair_commands(cutoff), kspace_commands.str(), accuracy, cutoff};
}

} // namespace

PairScript generate_pair_script(unsigned seed) { return ScriptGenerator(seed).generate_script(); }
