// Tests rbe/check: its verdicts, and that it leaves the simulation as it was.
#include "lammps_instance.h"
#include "systems.h"

#include <sstream>

using testing::HasSubstr;
using testing::Not;

namespace {

const std::string pppm = "kspace_style pppm 1e-4\n";

std::string get_suffix_arguments() {
    return uses_device_kernels() ? "-k on t 1 -sf hybrid rbe kk" : "-sf rbe";
}

std::string run_with_suffix(const std::string &script) {
    return Lammps(script, MPI_COMM_WORLD, get_suffix_arguments()).read_log();
}

TEST(CheckCommand, PassesOnDifferentSystems) {
    for (const std::string &script :
         {make_water() + pppm + nvt + "run 10 post no\n",
          make_water("spcfw") + "kspace_style rbe 1e-5\n",
          make_water("tip4p2005") + "kspace_style pppm/tip4p 1e-4\n" + nvt,
          make_ions(tilted_box) + "kspace_style ewald 1e-4\n",
          make_ions(slab_box) + pppm + "kspace_modify slab 3\n",
          make_ions() + "pair_style lj/cut/coul/cut 7\npair_coeff * * 0.2 2\n"})
        EXPECT_THAT(run_with_suffix(script + "rbe/check 3"), HasSubstr("verdict = PASS")) << script;
}

// The error of the base styles is not the check's own, so this also tests the converged sum.
TEST(CheckCommand, ReportsTheErrorThatEwaldMeasures) {
    const std::string system = make_ions() + "pair_modify table 0\n";
    const Lammps base(system + pppm + "run 0 post no", MPI_COMM_WORLD, ""),
        exact(system + "kspace_style ewald 1e-9\nrun 0 post no", MPI_COMM_WORLD, "");
    const double expected =
        compute_rms_difference(base.get_per_atom("f", 3), exact.get_per_atom("f", 3)) /
        two_charge_force;
    const std::string log = run_with_suffix(system + pppm + "rbe/check 2"),
                      label = "\n  relative force error";
    double base_error = 0, rbe_error = 0;
    std::istringstream(log.substr(log.rfind(label) + label.size())) >> base_error >> rbe_error;
    EXPECT_NEAR(base_error, expected, 0.05 * expected);
    EXPECT_GT(rbe_error, 1e-6);
    EXPECT_LT(rbe_error, 1e-4);
}

TEST(CheckCommand, GivesNoVerdictForAnExplicitBatch) {
    EXPECT_THAT(run_with_suffix(make_ions() + "kspace_style rbe 1e-4 10\n" + nvt + "rbe/check 2"),
                HasSubstr("verdict = NONE"));
}

#ifdef RBE_PLANTED_PAIR
TEST(PlantedCoefficient, FailsTheCheck) {
    const std::string log =
        run_with_suffix("plugin load " RBE_PLANTED_PAIR "\n" + make_water() + pppm + "rbe/check 2");
    EXPECT_THAT(log, HasSubstr("lj/cut/coul/long is replaced"));
    EXPECT_THAT(log,
                HasSubstr("verdict = FAIL: rbe exceeds the limit of the relative force error"));
}
#endif

// The thermostat draws its random numbers in the order of the atoms, and the average needs the
// pressure on a step that the check passes.
TEST(CheckCommand, LeavesTheTrajectoryUnchanged) {
    for (const std::string dynamics : {"fix 1 all nve\nfix 2 all langevin 300 300 100 77\n",
                                       "fix 1 all npt temp 300 300 100 iso 1 1 1000\n"}) {
        const std::string script = make_water() + pppm + dynamics +
                                   "atom_modify sort 7 2\nfix mean all ave/time 4 2 16 "
                                   "c_thermo_press\nrun 10 post no\n",
                          run = "run 10 post no";
        const Lammps checked(script + "rbe/check 5\n" + run, MPI_COMM_WORLD,
                             get_suffix_arguments()),
            reference(script + run, MPI_COMM_WORLD, get_suffix_arguments());
        EXPECT_EQ(checked.evaluate_formula("step"), 20);
        EXPECT_NEAR(checked.evaluate_formula("time"), reference.evaluate_formula("time"), 1e-9);
        EXPECT_LT(
            compute_rms_difference(checked.gather_atoms("x", 3), reference.gather_atoms("x", 3)),
            1e-6);
        EXPECT_LT(
            compute_rms_difference(checked.gather_atoms("v", 3), reference.gather_atoms("v", 3)),
            1e-6);
    }
}

TEST(CheckCommand, NextRunIsSetUpDespitePreNo) {
    const std::string script = make_water() + pppm + nvt + "run 10 post no\n";
    const Lammps checked(script + "rbe/check 2\nrun 5 pre no post no", MPI_COMM_WORLD,
                         get_suffix_arguments()),
        reference(script + "run 5 post no", MPI_COMM_WORLD, get_suffix_arguments());
    EXPECT_LT(compute_rms_difference(checked.gather_atoms("x", 3), reference.gather_atoms("x", 3)),
              1e-6);
}

TEST(CheckCommand, ReportsInvalidInput) {
    const std::pair<std::string, std::string> cases[] = {
        {"rbe/check 0", "an integer from 1 to 1000000, not '0'"},
        {"rbe/check 2.5", "an integer"},
        {"rbe/check many", "an integer"},
        {"rbe/check 1e9", "an integer"},
        {"rbe/check 2 3", "at most the step count"},
        {"run_style respa 2 2\nrbe/check", "needs run_style verlet"},
        {"clear\n" + make_plugin_load_command() + "\nrbe/check", "needs a box with atoms"}};
    for (const auto &[commands, message] : cases)
        EXPECT_THAT(Lammps(make_ions() + pppm, MPI_COMM_WORLD, get_suffix_arguments())
                        .run_and_get_error(commands),
                    HasSubstr(message));
}

// In these two tests one part takes nearly all of the step.
TEST(RunSummary, NamesTheReplacedStylesAndTheSlowestOtherPart) {
    const std::string log =
        run_with_suffix(make_water() +
                        "pair_style lj/long/coul/long long long 14\npair_coeff * * 0.1 1\n"
                        "kspace_style pppm/disp 1e-2\nkspace_modify compute no force/disp/real 0.1 "
                        "force/disp/kspace 0.1\n" +
                        nvt + "run 20 post no");
    EXPECT_THAT(log, HasSubstr("  replaced: fix shake\n"));
    EXPECT_THAT(
        log, HasSubstr("  slowest part that is not replaced: pair style lj/long/coul/long, with "));
    EXPECT_THAT(log, HasSubstr("  reason: there is no /rbe variant\n"));
}

TEST(RunSummary, GivesTheReasonOfAFallback) {
    const std::string log =
        run_with_suffix(make_ions() + "pair_style lj/cut/coul/long 3\npair_coeff * * 0.2 2\n" +
                        pppm + "kspace_modify mesh 64 64 64\nrun 20 post no");
    EXPECT_THAT(log, HasSubstr("not replaced: kspace style pppm, with "));
    EXPECT_THAT(log,
                HasSubstr("  reason: rbe cannot reproduce the accuracy of 'kspace_modify mesh"));
}

TEST(RunSummary, ShortRunsRepeatNeitherTheSummaryNorThePressureWarning) {
    Lammps lammps(make_ions(slab_box) + pppm + "kspace_modify slab 3\nrun 2 post no",
                  MPI_COMM_WORLD, get_suffix_arguments());
    const std::string warning = "WARNING: The pressure differs from pppm's";
    EXPECT_THAT(lammps.read_log(), testing::AllOf(HasSubstr("RBE summary"), HasSubstr(warning)));
    lammps.run("run 2 post no\nrun 2 pre no post no");
    EXPECT_THAT(lammps.read_log(),
                Not(testing::AnyOf(HasSubstr("RBE summary"), HasSubstr(warning))));
    lammps.run("kspace_style ewald 1e-4\nkspace_modify slab 3\nrun 2 post no");
    EXPECT_THAT(lammps.read_log(), HasSubstr("kspace style ewald\n  slowest"));
}

} // namespace
