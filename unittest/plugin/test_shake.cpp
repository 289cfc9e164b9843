// Compares fix shake/rbe with LAMMPS's fix shake. Only that fix gets the suffix.
#include "lammps_instance.h"
#include "shake_systems.h"

#include <cmath>

using testing::HasSubstr;

namespace {

std::string make_shake_command(const std::string &arguments, bool use_suffix) {
    const std::string fix = "fix constraints all shake " + arguments + "\n";
    return use_suffix ? "suffix rbe\n" + fix + "suffix off\n" : fix;
}

// Rounding error grows along a trajectory, but stays far below the effect of one SHAKE iteration.
void expect_same_results(const std::string &system, const std::string &arguments,
                         const std::string &commands, const std::string &per_atom_name = "c_stress",
                         int column_count = 6) {
    Lammps tested(system + make_shake_command(arguments, true) + commands);
    const Lammps reference(system + make_shake_command(arguments, false) + commands);
    EXPECT_THAT(tested.read_log(), HasSubstr("rbe replaces fix shake"));
    for (const std::string total : {"pe", "c_virial[1]", "c_virial[4]", "c_virial[6]", "atoms"})
        EXPECT_NEAR(tested.evaluate_formula(total), reference.evaluate_formula(total), 1e-6)
            << total;
    EXPECT_LT(compute_rms_difference(tested.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              1e-8);
    EXPECT_LT(compute_rms_difference(tested.get_per_atom(per_atom_name, column_count),
                                     reference.get_per_atom(per_atom_name, column_count)),
              1e-8 * 68568);
}

TEST(Shake, EveryClusterTypeMatchesLammps) {
    expect_same_results(peptide, peptide_shake, nvt + run_twelve_steps);
    expect_same_results("newton off\n" + peptide, "1e-12 2 0 m 1.008", nvt + run_twelve_steps);
}

TEST(Shake, TriclinicBoxesBarostatsAndTiledDomainsMatchLammps) {
    expect_same_results(make_unconstrained_water({"prism 0 6 0 6 0 6 1 -2 1"}) +
                            "comm_style tiled\nbalance 0.9 rcb\n",
                        "1e-6 100 0 b 1 a 1",
                        "fix 1 all npt temp 300 300 100 tri 1 1 500\n" + run_twelve_steps);
}

TEST(Shake, PerAtomMassesAndEmptyRanksMatchLammps) {
    expect_same_results(make_unconstrained_water() + R"(
        fix masses all property/atom rmass ghost yes
        variable mass atom 2+14*(type==1)+0.001*id
        set group all mass v_mass
        change_box all z final -60 80 units box
    )",
                        "1e-6 100 0 b 1 a 1", nvt + run_twelve_steps);
}

TEST(Shake, RespaMinimizationAndCentroidStressMatchLammps) {
    const std::string arguments = "1e-6 100 0 b 1 a 1";
    expect_same_results(make_unconstrained_water(), arguments,
                        nvt + "run_style respa 2 2 pair 2\n" + run_twelve_steps);
    expect_same_results(make_unconstrained_water(), arguments,
                        "minimize 0 0 3 9\n" + nvt + run_twelve_steps);
    expect_same_results(
        make_unconstrained_water(), arguments,
        nvt +
            "compute centroid all centroid/stress/atom NULL fix\ncompute one all reduce "
            "sum c_centroid[7]\nfix use all ave/time 4 1 4 c_one\n" +
            run_twelve_steps,
        "c_centroid", 9);
}

// fix ehex finds fix shake by its style name, and calls it again at the end of each step.
TEST(Shake, WorksWithFixEhex) {
    expect_same_results(make_unconstrained_water(), "1e-6 100 0 b 1 a 1",
                        "fix 1 all nve\nfix heat all ehex 1 0.01 com constrain\n" +
                            run_twelve_steps);
}

TEST(Shake, InsertedMoleculesAreConstrained) {
    const std::string system = make_unconstrained_water() + R"(
        change_box all z final 0 40 units box
        molecule inserted ")" RBE_STORED_TESTS R"(/../../../examples/mc/H2O.txt"
        region above block 2 17 2 17 26 34 units box
        compute_modify thermo_temp dynamic/dof yes
    )";
    for (const std::string insert :
         {"deposit 3 0 3 77 region above near 3 mol inserted shake constraints units box",
          "gcmc 3 4 0 0 77 300 5 0.5 region above mol inserted shake constraints"}) {
        const std::string commands =
            "fix 1 all nve\nfix add all " + insert + "\n" + run_twelve_steps;
        expect_same_results(system, "1e-6 100 0 b 1 a 1 mol inserted", commands);
        EXPECT_GT(
            Lammps(system + make_shake_command("1e-6 100 0 b 1 a 1 mol inserted", true) + commands)
                .evaluate_formula("atoms"),
            648);
    }
}

TEST(Shake, StatisticsAreLoggedOnceAndTheFixCanBeReplaced) {
    const auto get_statistics = [](bool use_suffix) {
        Lammps lammps(make_unconstrained_water() + make_shake_command("1e-2 2 0 b 1", use_suffix) +
                      make_shake_command("1e-3 9 2 b 1 a 1", use_suffix));
        lammps.read_log();
        lammps.run(nvt + "thermo_style custom step\nrun 4 post no");
        const std::string log = lammps.read_log();
        const size_t start_position = log.find("SHAKE stats (type/ave/delta/count) on step 2");
        return log.substr(start_position, log.find("Loop time") - start_position);
    };
    EXPECT_EQ(get_statistics(true), get_statistics(false));
}

// The addforce fixes show whether SHAKE has kept its index among the fixes.
TEST(Shake, RedefinedAndDeletedFixesMatchLammps) {
    const std::string arguments = "1e-6 100 0 b 1 a 1", pull = " all addforce 0.3 0 0\n";
    const std::string first = make_shake_command("1e-2 3 0 b 1", true);
    for (const std::string &history :
         {first + "fix 1" + pull, first + "fix 1" + pull + first + "run 1 post no\n",
          first + "run 1 post no\nfix 1" + pull + "unfix constraints\nrun 1 post no\n",
          std::string("group some id <= 30\nsuffix rbe\nfix other some shake 1e-4 9 0 b 1\nsuffix "
                      "off\nunfix "
                      "other\ngroup some delete\n")})
        expect_same_results(make_unconstrained_water() + history, arguments,
                            nvt + run_twelve_steps);
    EXPECT_THAT(Lammps(make_unconstrained_water() + make_shake_command(arguments, false) + nvt)
                    .run_and_get_error(make_shake_command(arguments, true)),
                HasSubstr("use 'unfix constraints'"));
}

} // namespace
