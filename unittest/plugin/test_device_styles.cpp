// Unmodified input scripts under `-k on -sf hybrid rbe kk`. With RBE_KERNELS=kokkos, a host back
// end selects the same styles and kernels as a GPU.
#include "lammps_instance.h"
#include "systems.h"

#include <cstdlib>

using testing::HasSubstr;
using testing::Not;

namespace {

const std::string hybrid_suffix = "-k on t 1 -sf hybrid rbe kk";

class DeviceStyles : public testing::Test {
    void SetUp() override { setenv("RBE_KERNELS", "kokkos", 1); }
    void TearDown() override { unsetenv("RBE_KERNELS"); }
};

// Runs five steps and compares the final forces with a converged sum. Returns the log.
std::string expect_accurate(const std::string &system, const std::string &style,
                            const std::string &reference_style = "ewald") {
    SCOPED_TRACE(style);
    const std::string file = get_scratch_path("frame.restart");
    Lammps lammps(system + "kspace_style " + style + " 1e-4\n" + nvt +
                      "run 2 post no\nunfix constraints\nrun 3 post no\nwrite_restart " + file,
                  MPI_COMM_WORLD, hybrid_suffix);
    const Lammps reference("read_restart " + file + "\nkspace_style " + reference_style +
                               " 1e-6\nrun 0 post no",
                           MPI_COMM_WORLD, "");
    EXPECT_LE(compute_rms_difference(lammps.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              1e-4 * two_charge_force);
    return lammps.read_log();
}

TEST_F(DeviceStyles, EachKspaceStyleRunsOnTheKokkosKernels) {
    for (const std::string style : {"pppm", "pppm/cg", "pppm/stagger", "ewald"})
        EXPECT_THAT(expect_accurate(make_water(), style),
                    testing::AllOf(testing::ContainsRegex("evaluator = .*Kokkos"),
                                   HasSubstr("lj/cut/coul/long is replaced, with Kokkos"),
                                   Not(HasSubstr("perpetual"))));
    EXPECT_THAT(expect_accurate(make_water("tip4p2005"), "pppm/tip4p", "pppm/tip4p"),
                testing::AllOf(testing::ContainsRegex("evaluator = .*Kokkos"),
                               HasSubstr("lj/cut/tip4p/long is replaced, with Kokkos")));
}

// Compares a dynamics step, with its pressure and per-atom terms, with LAMMPS's host styles.
void expect_same_step(const std::string &system, const std::string &kspace_style,
                      const std::string &package_options) {
    const std::string script = system + "kspace_style " + kspace_style + R"( 1e-5
        kspace_modify compute no gewald 0.35
        pair_modify table 0
        compute energy all pe/atom pair
        compute stress all stress/atom NULL pair
        compute sums all reduce sum c_energy c_stress[1]
        compute virial all pressure NULL pair
        thermo_style custom step epair c_virial[*] c_sums[*]
        fix dynamics all nve
        run 1 post no)";
    Lammps tested(script, MPI_COMM_WORLD, hybrid_suffix + package_options);
    const Lammps reference(script, MPI_COMM_WORLD, "");
    EXPECT_THAT(tested.read_log(), HasSubstr("is replaced, with Kokkos"));
    const double tolerance = 1e-5 * two_charge_force;
    constexpr double stress_unit = 68568.415;
    EXPECT_LE(compute_rms_difference(tested.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              tolerance);
    EXPECT_LE(compute_rms_difference(tested.get_per_atom("c_energy", 1),
                                     reference.get_per_atom("c_energy", 1), 1),
              tolerance);
    EXPECT_LE(compute_rms_difference(tested.get_per_atom("c_stress", 6),
                                     reference.get_per_atom("c_stress", 6), 1),
              tolerance * stress_unit);
    for (const char *formula :
         {"epair/atoms", "c_virial[1]*vol/atoms/68568", "c_virial[5]*vol/atoms/68568"})
        EXPECT_NEAR(tested.evaluate_formula(formula), reference.evaluate_formula(formula),
                    tolerance)
            << formula;
}

TEST_F(DeviceStyles, PairResultsMatchTheBaseStyles) {
    expect_same_step(make_water("tip4p2005") + "unfix constraints\n", "pppm/tip4p", "");
    expect_same_step(make_water() + "unfix constraints\n", "pppm",
                     " -pk kokkos neigh full newton off comm device");
    expect_same_step(make_ions(tilted_box) + R"(
        pair_style hybrid/overlay coul/long 7 morse 5
        pair_coeff * * coul/long
        pair_coeff * * morse 0.2 1.5 2.5
        )",
                     "ewald", "");
}

// These steps have no output, so the pair style leaves their completion to the kspace style. The
// atoms move far beyond the skin, and LAMMPS never reneighbors.
TEST_F(DeviceStyles, DeferredStepsRebuildStaleLists) {
    const std::string script = make_ions() + R"(
        kspace_style ewald 1e-5
        velocity all scale 3e4
        fix dynamics all nph iso 1 1 1e4
        comm_modify cutoff 14
        )";
    const std::string run = "run 30 post no";
    const Lammps tested(script + "neighbor 0.4 bin\nneigh_modify once yes\n" + run, MPI_COMM_WORLD,
                        hybrid_suffix);
    const Lammps reference(script + "neigh_modify every 1 delay 0\n" + run, MPI_COMM_WORLD, "");
    EXPECT_LE(compute_rms_difference(tested.gather_atoms("v", 3), reference.gather_atoms("v", 3)),
              1e-5);
    EXPECT_NEAR(tested.evaluate_formula("vol") / reference.evaluate_formula("vol"), 1, 1e-6);
}

TEST_F(DeviceStyles, PairFallbackRunsTheKokkosVariant) {
    const std::string script = make_ions() +
                               "kspace_style pppm 1e-4\nkspace_modify compute no gewald 3\n" + nvt +
                               "run 3 post no";
    Lammps tested(script, MPI_COMM_WORLD, hybrid_suffix);
    const Lammps reference(script, MPI_COMM_WORLD, "-k on t 1 -sf kk");
    EXPECT_THAT(tested.read_log(), testing::AllOf(HasSubstr("falls back to the base style"),
                                                  HasSubstr("kokkos_device")));
    EXPECT_LE(compute_rms_difference(tested.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              1e-9);
}

TEST_F(DeviceStyles, HybridSubStylesAreReplaced) {
    Lammps lammps(make_ions() + R"(
        pair_style hybrid/overlay coul/long 7 buck/coul/long 7
        pair_coeff * * coul/long
        pair_coeff 1 1 none
        pair_coeff 1 1 buck/coul/long 100 0.3 0
        kspace_style pppm 1e-4
        run 1 post no)",
                  MPI_COMM_WORLD, hybrid_suffix);
    EXPECT_THAT(lammps.read_log(),
                testing::AllOf(HasSubstr("style coul/long is replaced, with Kokkos"),
                               HasSubstr("buck/coul/long is replaced, in one pass")));
}

TEST_F(DeviceStyles, FallsBackToTheLammpsKokkosSolver) {
    const std::string script = make_ions() +
                               "kspace_style pppm 1e-4\nkspace_modify mesh 16 16 16\n" + nvt +
                               "run 3 post no";
    Lammps tested(script, MPI_COMM_WORLD, hybrid_suffix);
    const Lammps reference(script, MPI_COMM_WORLD, "-k on t 1 -sf kk");
    EXPECT_THAT(tested.read_log(), HasSubstr("is not replaced: rbe cannot reproduce"));
    // Only the pair forces differ, by at most a tenth of the accuracy.
    EXPECT_LE(compute_rms_difference(tested.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              1e-5 * two_charge_force);
}

TEST_F(DeviceStyles, HostBackEndUsesTheSimdStyles) {
    unsetenv("RBE_KERNELS");
    EXPECT_THAT(expect_accurate(make_water(), "pppm"),
                testing::AllOf(HasSubstr("lj/cut/coul/long is replaced"),
                               Not(testing::ContainsRegex("evaluator = .*Kokkos"))));
}

TEST_F(DeviceStyles, KkSuffixAloneLogsTheHybridSuffixHint) {
    EXPECT_THAT(Lammps("", MPI_COMM_WORLD, "-k on t 1 -sf kk").read_log(),
                HasSubstr("-sf hybrid rbe kk"));
    EXPECT_THAT(Lammps("", MPI_COMM_WORLD, hybrid_suffix).read_log(), Not(HasSubstr("to use rbe")));
}

} // namespace
