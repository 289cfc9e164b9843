// Compares the /rbe pair styles with the base styles under `table 0`, on seeded random scripts.
#include "lammps_instance.h"
#include "pair_scripts.h"

#include <cmath>
#include <regex>

namespace {

const std::string output_commands = R"(
    compute energy all pe/atom pair
    compute stress all stress/atom NULL pair
    compute sums all reduce sum c_energy c_stress[1]
    compute virial all pressure NULL pair
    thermo_style custom step evdwl ecoul nbuild c_virial[*] c_sums[*]
)";

constexpr double stress_per_energy = 68568.415; // nktv2p in real units

struct Outputs {
    Values forces, energies, stresses, totals;
};

Outputs read_outputs(const Lammps &lammps) {
    Values totals = {lammps.evaluate_formula("evdwl"), lammps.evaluate_formula("ecoul")};
    for (int i = 1; i <= 6; i++)
        totals.push_back(lammps.evaluate_formula("c_virial[" + std::to_string(i) + "]*vol") /
                         stress_per_energy);
    return {lammps.get_per_atom("f", 3), lammps.get_per_atom("c_energy", 1),
            lammps.get_per_atom("c_stress", 6), totals};
}

// Returns the maximum ratio of error to tolerance. The energy tolerance is the force tolerance
// times one angstrom, and the virial tolerance is the force tolerance times the cutoff.
double compute_max_error_ratio(const Outputs &actual, const Outputs &expected,
                               const PairScript &script) {
    const double force_tolerance = script.accuracy / 10 * two_charge_force;
    const auto atom_count = static_cast<double>(expected.energies.size());
    double max_error = std::max({compute_rms_difference(actual.forces, expected.forces),
                                 compute_rms_difference(actual.energies, expected.energies, 1),
                                 compute_rms_difference(actual.stresses, expected.stresses, 1) /
                                     stress_per_energy / script.cutoff});
    for (size_t i = 0; i < actual.totals.size(); i++)
        max_error = std::max(max_error, std::abs(actual.totals[i] - expected.totals[i]) /
                                            atom_count / (i < 2 ? 1 : script.cutoff));
    return max_error / force_tolerance;
}

// With Kokkos, a hybrid style must be the /kk variant even if its sub-styles are not.
std::string get_pair_commands(const PairScript &script) {
    if (!uses_device_kernels()) return script.pair_commands;
    return std::regex_replace(script.pair_commands, std::regex("pair_style hybrid[^ ]*"), "$&/kk");
}

std::string make_suffix_script(const PairScript &script) {
    return script.system + script.kspace_commands + "suffix rbe\n" + get_pair_commands(script) +
           "suffix off\n" + output_commands;
}

// The Kokkos test host lacks the CLASS2 package.
bool has_pair_styles(const PairScript &script) {
    return !uses_device_kernels() || !script.pair_commands.contains("class2");
}

int count_steps_before_rebuild(const PairScript &script) {
    const Lammps lammps(make_suffix_script(script) + "run 1 post no");
    while (lammps.evaluate_formula("nbuild") == 0) lammps.run("run 1 pre no post no");
    return static_cast<int>(lammps.evaluate_formula("step")) - 1;
}

Outputs compute_base_outputs(const Lammps &lammps, const PairScript &script) {
    lammps.run("pair_style none\n" + get_pair_commands(script) + "run 0 post no");
    return read_outputs(lammps);
}

TEST(PairProperties, LastStepBeforeARebuildMatchesTheBaseStyle) {
    const std::string requested_count = get_environment_variable("RBE_TEST_SCRIPT_COUNT");
    int single_precision_count = 0, tested_count = 0;
    const int script_count = requested_count.empty() ? 42 : std::stoi(requested_count);
    for (int seed = 0; seed < script_count; seed++) {
        const PairScript script = generate_pair_script(seed);
        if (!has_pair_styles(script)) continue;
        tested_count++;
        SCOPED_TRACE(script.system + script.kspace_commands + script.pair_commands.substr(0, 300));
        const int step_count = count_steps_before_rebuild(script);
        ASSERT_GT(step_count, 1);
        Lammps lammps(make_suffix_script(script) + "run " + std::to_string(step_count) +
                      " post no");
        ASSERT_EQ(lammps.evaluate_formula("nbuild"), 0);
        const std::string log = lammps.read_log();
        EXPECT_THAT(log, testing::HasSubstr(uses_device_kernels() ? "is replaced, with Kokkos"
                                                                  : "is replaced"));
        single_precision_count += log.find("kernels in single precision") != std::string::npos;
        const Outputs tested = read_outputs(lammps);
        EXPECT_LE(compute_max_error_ratio(tested, compute_base_outputs(lammps, script), script), 1);
    }
    EXPECT_GT(tested_count, script_count / 2);
    EXPECT_GT(single_precision_count, tested_count / 2);
}

// LAMMPS's neighbor lists would miss pairs here.
TEST(PairProperties, NoPairIsMissedWithInfrequentRebuilds) {
    for (const unsigned seed : {0, 8, 19}) {
        PairScript script = generate_pair_script(seed);
        // Disables special bonds, since bonded atoms would drift half a box length apart.
        script.system += "special_bonds lj/coul 1 1 1\n";
        const Lammps lammps(make_suffix_script(script) +
                            "comm_modify cutoff 19\nneigh_modify once yes\nrun 30 post no");
        const Outputs tested = read_outputs(lammps);
        EXPECT_LE(compute_max_error_ratio(tested, compute_base_outputs(lammps, script), script), 1)
            << seed;
    }
}

// The excluded pair lies within one angstrom of the cutoff, where a neighbor list could miss it.
TEST(PairProperties, ComparisonDetectsOneMissingPair) {
    PairScript script{};
    script.system =
        "units real\natom_style charge\nlattice sc 3\nregion box block 0 8 0 8 0 8\ncreate_box 1 "
        "box\n"
        "create_atoms 1 box\nmass 1 20\nset type 1 charge 0.25\nregion near sphere 2 2 2 0.1\n"
        "region far sphere 4 4 2 0.1\ngroup near region near\ngroup far region far\n";
    script.pair_commands = "pair_style coul/long 8.9\npair_coeff * *\npair_modify table 0\n";
    script.kspace_commands = "kspace_style ewald 1e-4\nkspace_modify compute no gewald 0.15\n";
    script.accuracy = 1e-4;
    script.cutoff = 8.9;
    const Lammps complete(make_suffix_script(script) + "run 1 post no");
    const Lammps with_exclusion(make_suffix_script(script) +
                                "neigh_modify exclude group near far\nrun 1 post no");
    const Outputs actual = read_outputs(complete),
                  expected = compute_base_outputs(complete, script);
    EXPECT_LE(compute_max_error_ratio(actual, expected, script), 1);
    EXPECT_GT(compute_max_error_ratio(read_outputs(with_exclusion), expected, script), 1);
}

} // namespace
