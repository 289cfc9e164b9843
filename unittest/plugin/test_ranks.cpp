// The same seed and batch size give the same results for any decomposition.
#include "lammps_instance.h"
#include "systems.h"

#include <unistd.h>

namespace {

struct Outputs {
    Values forces, energies, stresses;
    double energy, pressure;
};

Outputs run_three_steps(const std::string &style, MPI_Comm communicator,
                        const std::string &arguments) {
    // Read from a file, since the IDs of created atoms depend on the ranks.
    const std::string file = get_scratch_path("ions" + std::to_string(getpid()));
    Lammps(make_ions(tilted_box) + make_rbe_command("1e-3"), MPI_COMM_SELF)
        .run("write_data " + file);
    const Lammps lammps("units real\natom_style charge\npair_style lj/cut/coul/long 7\nread_data " +
                            file + "\n" + style + R"(
        pair_modify compute no
        fix dynamics all nvt temp 300 300 100
        compute energy all pe/atom kspace
        compute stress all stress/atom NULL kspace
        compute sums all reduce sum c_energy c_stress[1]
        thermo_style custom elong pxy c_sums[*]
        run 3 post no)",
                        communicator, arguments);
    const double energy = lammps.evaluate_formula("elong"),
                 pressure = lammps.evaluate_formula("pxy");
    return {lammps.get_per_atom("f", 3), lammps.get_per_atom("c_energy", 1),
            lammps.get_per_atom("c_stress", 6), energy, pressure};
}

// The reference is rbe without a suffix on one rank. Each kernel set plans with its own cost model,
// so the device kernels are compared with themselves here, and with the other kernels in the core
// tests.
TEST(Ranks, ResultsAreIndependentOfRankCount) {
    for (const std::string accuracy : {"1e-4", "1e-9"})
        for (const std::string keywords :
             {" 60 evaluator direct", " 60 evaluator grid", " 60 sampler metropolis",
              " heating 0.1 evaluator grid", " heating 0.1 evaluator direct"}) {
            SCOPED_TRACE(accuracy + keywords);
            const bool on_device = !get_environment_variable("RBE_TEST_KEYWORDS").empty();
            const Outputs expected = run_three_steps(
                on_device ? make_rbe_command(accuracy + keywords)
                          : "suffix off\nkspace_style rbe " + accuracy + keywords + "\n",
                MPI_COMM_SELF,
                get_environment_variable("RBE_TEST_SUFFIX").empty()
                    ? "-sf opt"
                    : get_environment_variable("RBE_TEST_ARGUMENTS"));
            const Outputs actual =
                run_three_steps(make_rbe_command(accuracy + keywords), MPI_COMM_WORLD,
                                get_environment_variable("RBE_TEST_ARGUMENTS"));
            const double tolerance =
                accuracy == "1e-4" ? 2e-4 : 1e-10; // rounding error of forces of about 10
            EXPECT_LT(compute_rms_difference(actual.forces, expected.forces), tolerance);
            EXPECT_LT(compute_rms_difference(actual.energies, expected.energies, 1), tolerance);
            EXPECT_LT(compute_rms_difference(actual.stresses, expected.stresses, 1),
                      tolerance * 68568);
            EXPECT_NEAR(actual.energy, expected.energy, 10 * tolerance);
            EXPECT_NEAR(actual.pressure, expected.pressure, 100 * tolerance);
        }
}

// Needs two ranks.
TEST(Partitions, DrawDifferentBatchesAndTemperingIsExact) {
    // Each run replans, so two runs are comparable only with a fixed g_ewald and a tight accuracy.
    Lammps lammps(make_ions() + make_rbe_command("1e-10 20") +
                      "kspace_modify gewald 0.4\nrun 1 post no",
                  MPI_COMM_WORLD, "-partition 2x1 -in none -pscreen none");
    const double energy = lammps.evaluate_formula("elong");
    double energies[2];
    MPI_Allgather(&energy, 1, MPI_DOUBLE, energies, 1, MPI_DOUBLE, MPI_COMM_WORLD);
    EXPECT_GT(std::abs(energies[0] - energies[1]), 0.01);
    lammps.run(nvt + "temper 4 2 300 dynamics 0 58728");
    const double tempered_energy = lammps.evaluate_formula("elong");
    lammps.run("run 0 post no");
    EXPECT_NEAR(tempered_energy, lammps.evaluate_formula("elong"), 1e-6);
}

TEST(Partitions, VerletSplitGivesTheSameTrajectory) {
    const std::string system =
        make_ions() + make_rbe_command("1e-7") + fixed_g_ewald + "fix dynamics all nve\n";
    const Lammps split_run(system + "run_style verlet/split\nrun 10 post no", MPI_COMM_WORLD,
                           "-partition 2x1 -in none -pscreen none");
    const Lammps serial_run(system + "run 10 post no", MPI_COMM_SELF);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    // The second partition has only the k-space forces.
    if (rank != 0) return;
    EXPECT_LT(
        compute_rms_difference(split_run.gather_atoms("x", 3), serial_run.gather_atoms("x", 3)),
        1e-6);
}

} // namespace
