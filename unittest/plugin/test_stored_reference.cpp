// The systems of LAMMPS's force style tests, compared with the reference forces stored in LAMMPS.
#include "lammps_instance.h"
#include "stored_yaml.h"

#include <sstream>

namespace {

using Yaml = std::map<std::string, std::string>;

std::string make_stored_script(Yaml &yaml, const std::string &coefficient_commands) {
    return "variable input_dir index \"" RBE_STORED_TESTS "\"\n" + yaml["pre_commands"] +
           "include \"" RBE_STORED_TESTS "/" + yaml["input_file"] + "\"\npair_style " +
           yaml["pair_style"] + "\n" + coefficient_commands + yaml["post_commands"] +
           "run 0 post no";
}

double compute_stored_force_error(const Lammps &lammps, const Yaml &yaml) {
    Values expected_forces;
    std::istringstream lines(yaml.at("init_forces"));
    for (double id = 0, x = 0, y = 0, z = 0; lines >> id >> x >> y >> z;)
        expected_forces.insert(expected_forces.end(), {x, y, z});
    return compute_rms_difference(lammps.get_per_atom("f", 3), expected_forces);
}

TEST(StoredReference, ReproducesEwaldForces) {
    for (const std::string name : {"", "_slab", "_tri", "_tilted", "_nozforce"}) {
        SCOPED_TRACE(name);
        auto yaml = read_yaml(RBE_STORED_TESTS "/kspace-ewald" + name + ".yaml");
        std::string &post_commands = yaml.at("post_commands");
        post_commands.replace(post_commands.find("kspace_style ewald"), 18, "kspace_style rbe");
        const Lammps lammps(make_stored_script(yaml, "pair_coeff * *\n"));
        // Both solvers have an accuracy of 1e-6.
        EXPECT_LT(compute_stored_force_error(lammps, yaml), 2e-6 * two_charge_force);
    }
}

// LAMMPS's driver compares each component relatively, and these go down to 1e-41.
TEST(StoredReference, ReproducesGaussCutForces) {
    if (!Lammps().has_style("pair", "gauss/cut")) return;
    auto yaml = read_yaml(RBE_STORED_TESTS "/mol-pair-gauss_cut.yaml");
    yaml.at("pair_style").replace(0, 9, "gauss/cut/rbe");
    std::string commands;
    std::istringstream lines(yaml.at("pair_coeff"));
    for (std::string line; std::getline(lines, line);) commands += "pair_coeff" + line + "\n";
    Lammps lammps(make_stored_script(yaml, commands));
    EXPECT_THAT(lammps.read_log(), testing::HasSubstr("gauss/cut is replaced"));
    // The stored forces have an rms of 0.02.
    EXPECT_LT(compute_stored_force_error(lammps, yaml), 1e-5);
    EXPECT_NEAR(lammps.evaluate_formula("evdwl"), std::stod(yaml.at("init_vdwl")), 1e-5);
}

} // namespace
