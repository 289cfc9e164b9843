// Compares the device variant of fix shake/rbe with LAMMPS's fix shake, run without Kokkos. Only
// that fix gets the rbe suffix.
#include "lammps_instance.h"
#include "shake_systems.h"

#include "library.h"

#include <cstdlib>

using testing::HasSubstr;

namespace {

const std::string kokkos_arguments = "-k on t 1 -sf kk", rigid_water = "1e-6 100 0 b 1 a 1";

class DeviceShake : public testing::Test {
    void SetUp() override { setenv("RBE_KERNELS", "kokkos", 1); }
    void TearDown() override { unsetenv("RBE_KERNELS"); }
};

std::string make_device_command(const std::string &arguments, const std::string &group = "all") {
    return "suffix hybrid rbe kk\nfix constraints " + group + " shake " + arguments +
           "\nsuffix kk\n";
}

// The forces are continuous, so it does not matter whether rounding moves a pair across the cutoff.
std::string make_switched_water(const Box &box = {"block 0 6 0 6 0 6"}) {
    return make_unconstrained_water(box) + R"(
        pair_style lj/charmm/coul/charmm 4 5
        pair_coeff * * 0 1
        pair_coeff 1 1 0.15535 3.166
    )";
}

// In kcal/mol/Angstrom. Positions of 50 Angstrom in single precision are rounded by 2e-6, and a
// constraint force is that times mass / timestep^2, about 1e3. The trajectory amplifies it tenfold.
double get_force_tolerance() {
    return lammps_config_accelerator("KOKKOS", "precision", "double") ? 1e-8 : 2e-2;
}

void expect_matches_lammps(const std::string &system, const std::string &arguments,
                           const std::string &commands) {
    Lammps tested(system + make_device_command(arguments) + commands, MPI_COMM_WORLD,
                  kokkos_arguments);
    const Lammps reference(system + "fix constraints all shake " + arguments + "\n" + commands,
                           MPI_COMM_WORLD, "");
    EXPECT_THAT(tested.read_log(), HasSubstr("rbe replaces fix shake/kk"));
    const double tolerance = get_force_tolerance();
    for (const std::string total : {"pe", "vol", "c_virial[1]", "c_virial[2]", "c_virial[3]",
                                    "c_virial[4]", "c_virial[5]", "c_virial[6]"})
        EXPECT_NEAR(tested.evaluate_formula(total), reference.evaluate_formula(total),
                    100 * tolerance)
            << total;
    EXPECT_LT(compute_rms_difference(tested.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              tolerance);
    EXPECT_LT(compute_rms_difference(tested.get_per_atom("c_stress", 6),
                                     reference.get_per_atom("c_stress", 6)),
              tolerance * 68568);
}

// The peptide's waters cross all periodic boundaries.
TEST_F(DeviceShake, EveryClusterTypeMatchesLammps) {
    expect_matches_lammps(peptide, peptide_shake, nvt + run_twelve_steps);
}

// The velocities are seeded by atom ID, since `loop geom` depends on the rounding of positions.
TEST_F(DeviceShake, TriclinicBoxWithBarostatMatchesLammps) {
    expect_matches_lammps("newton off\n" + make_switched_water({"prism 0 6 0 6 0 6 1 -2 1"}) +
                              "displace_atoms all move 1.5 1.5 1.5 units box\n"
                              "velocity all create 300 99 loop all\n",
                          rigid_water,
                          "fix 1 all npt temp 300 300 100 tri 1 1 500\n" + run_twelve_steps);
}

TEST_F(DeviceShake, PerAtomMassesAndEmptyRanksMatchLammps) {
    expect_matches_lammps(make_switched_water() + R"(
        fix masses all property/atom rmass ghost yes
        variable mass atom 2+14*(type==1)+0.001*id
        set group all mass v_mass
        displace_atoms all move 1.5 1.5 0 units box
        change_box all z final -60 80 units box
    )",
                          rigid_water, nvt + run_twelve_steps);
}

TEST_F(DeviceShake, DynamicTimestepMatchesLammps) {
    expect_matches_lammps(make_switched_water(), rigid_water,
                          "fix 1 all nve\nfix adapt all dt/reset 2 1 2 0.03 units box\n" +
                              run_twelve_steps);
}

TEST_F(DeviceShake, ContinuesFromARestartFile) {
    const std::string file = get_scratch_path("shake.restart");
    const Lammps writer(make_switched_water() + make_device_command(rigid_water) + nvt +
                            "run 3 post no\nwrite_restart " + file,
                        MPI_COMM_WORLD, kokkos_arguments);
    expect_matches_lammps("read_restart " + file + "\n", rigid_water, nvt + run_twelve_steps);
}

TEST_F(DeviceShake, StatisticsAreLoggedAndTheFixCanBeReplaced) {
    Lammps lammps(make_switched_water() + make_device_command("1e-2 2 0 b 1") +
                      make_device_command("1e-6 100 2 b 1 a 1") + nvt + "run 2 post no",
                  MPI_COMM_WORLD, kokkos_arguments);
    EXPECT_THAT(lammps.read_log(),
                testing::ContainsRegex("on step 2\nBond: +1 +1[.0]* .*\nAngle: +1 +109[.]4"));
}

TEST_F(DeviceShake, WarnsOfAFailureInTheLastStep) {
    Lammps lammps(make_switched_water() + R"(
        group bonded id 1:648:3 2:648:3
        group hydrogens type 2
        variable push equal 1e4*(step==2)
        fix push hydrogens addforce v_push 0 0
    )" + make_device_command("1e-6 100 0 b 1", "bonded") +
                      nvt + "run 2 post no",
                  MPI_COMM_WORLD, kokkos_arguments);
    EXPECT_THAT(lammps.read_log(),
                HasSubstr("Shake determinant < 0.0 in fix constraints at or before step 2"));
}

} // namespace
