// Commands that compare energies get the sum over all k-vectors, for any batch size.
#include "lammps_instance.h"
#include "systems.h"

#include <cmath>
#include <fstream>
#include <iterator>

namespace {

// Runs `script` with a batch size of 5 and with ewald. The values of `formula` agree only if the
// k-vectors are not sampled.
void expect_exact(const std::string &script, const std::string &formula, double tolerance,
                  const std::string &system = make_ions()) {
    const Lammps sampled(system + make_rbe_command("1e-9 5") + fixed_g_ewald + script);
    const Lammps exact(system + "kspace_style ewald 1e-14\n" + fixed_g_ewald + script);
    EXPECT_NEAR(sampled.evaluate_formula(formula), exact.evaluate_formula(formula), tolerance);
}

TEST(Callers, SmallBatchChangesTheEnergyInDynamics) {
    const Lammps lammps(make_ions() + make_rbe_command("1e-9 5") + fixed_g_ewald + "run 0 post no");
    const double exact = lammps.evaluate_formula("pe");
    lammps.run("run 1 post no");
    EXPECT_GT(std::fabs(lammps.evaluate_formula("pe") - exact), 0.1);
}

// Simulates an unknown fix that calls the solver again to compare energies.
TEST(Callers, SecondCallInOneStepIsExact) {
    expect_exact("thermo_style custom step\nrun 1 post no\nreset_timestep 0\nrun 1 pre no post no",
                 "fx[1]", 1e-3);
}

TEST(Callers, MinimizationIsExact) { expect_exact("minimize 0 0 15 100", "pe", 1e-3); }

TEST(Callers, BoxRelaxIsExact) {
    expect_exact("fix relax all box/relax aniso 0 vmax 0.01\nminimize 0 0 15 100", "lx", 1e-5);
}

TEST(Callers, RerunIsExact) {
    const std::string dump = get_scratch_path("frames");
    Lammps(make_ions() + "kspace_style ewald 1e-3\n" + nvt + "dump frames all atom 10 " + dump +
           "\nrun 20 post no")
        .run("undump frames");
    expect_exact("rerun " + dump + " dump x y z", "pe", 1e-4);
}

TEST(Callers, MonteCarloIsExact) {
    expect_exact(
        "fix swap all atom/swap 1 4 29 3000 types 1 2\nthermo_style custom pe\nrun 5 post no", "pe",
        1e-3);
}

TEST(Callers, GrandCanonicalInsertionsAreExact) {
    expect_exact("compute_modify thermo_temp dynamic/dof yes\ngroup cations type 1\nfix exchange "
                 "cations gcmc 1 10 0 1 29 3000 -5 0.5 charge 0.4 full_energy\nrun 4 post no",
                 "pe", 1e-3);
}

TEST(Callers, FreeEnergyPerturbationIsExact) {
    expect_exact("variable change equal 0.01\ncompute fep all fep 300 atom charge 1 "
                 "v_change\nthermo_style custom c_fep[1]\nrun 2 post no",
                 "c_fep[1]", 1e-4);
}

// Styles that this LAMMPS build lacks are skipped.
TEST(Callers, OtherCommandsThatCompareEnergiesAreExact) {
    struct Caller {
        const char *category, *style;
        std::string commands, formula;
        double tolerance;
    };
    const std::string output_commands =
        "\nthermo_style custom pe press v_result\nthermo 1\nrun 2 post no";
    const Caller callers[] = {
        {"fix", "numdiff",
         "group one id 1\nfix 1 one numdiff 1 1e-4\ncompute 1 one reduce sum f_1[1]", "c_1", 1e-3},
        {"fix", "numdiff/virial", "fix 1 all numdiff/virial 1 1e-6", "f_1[1]", 0.1},
        {"fix", "widom", "fix 1 all widom 1 4 1 29 3000 charge 0.4 full_energy", "f_1[1]", 1e-3},
        {"fix", "mol/swap",
         "fix 0 all property/atom mol ghost yes\ngroup balanced id 1:40 81:120\nset group balanced "
         "mol 1\n"
         "fix 1 balanced mol/swap 1 2 1 2 29 3000",
         "pe", 1e-3},
        {"fix", "sgcmc", "fix 1 all sgcmc 1 0.05 3000 0 randseed 29 window_size 1", "pe", 1e-3},
        {"fix", "hmc", "fix 0 all nve\nfix 1 all hmc 1 29 300", "pe", 1e-3},
        {"compute", "fep/ta", "compute 1 all fep/ta 300 xy 1.001", "c_1[1]", 1e-4},
        {"compute", "born/matrix",
         "compute 0 all pressure NULL virial\ncompute 1 all born/matrix numdiff 1e-4 0", "c_1[1]",
         0.1}};
    int rank_count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    for (const Caller &caller : callers) {
        if (!Lammps().has_style(caller.category, caller.style)) continue;
        // Without an EAM potential, LAMMPS runs fix sgcmc on one rank only.
        if (caller.commands.contains("sgcmc") && rank_count > 1) continue;
        SCOPED_TRACE(caller.style);
        EXPECT_NO_THROW(expect_exact(caller.commands + "\nvariable result equal " + caller.formula +
                                         output_commands,
                                     "v_result", caller.tolerance));
    }
}

// `command` must write at least min_value_count numbers to its output file.
void expect_same_derivatives(const std::string &command, size_t min_value_count, double tolerance) {
    Values tensors[2];
    for (int i = 0; i < 2; i++) {
        const std::string path = get_scratch_path("derivatives" + std::to_string(i));
        Lammps(make_ions() + (i ? make_rbe_command("1e-9 5") : "kspace_style ewald 1e-14\n") +
                   fixed_g_ewald,
               MPI_COMM_WORLD, i ? get_environment_variable("RBE_TEST_ARGUMENTS") : "")
            .run(command + " file " + path);
        MPI_Barrier(MPI_COMM_WORLD);
        std::ifstream file(path);
        tensors[i].assign(std::istream_iterator<double>(file), {});
    }
    ASSERT_GE(tensors[0].size(), min_value_count);
    EXPECT_THAT(tensors[1], testing::Pointwise(testing::DoubleNear(tolerance), tensors[0]));
}

TEST(Callers, DynamicalMatrixIsExact) {
    expect_same_derivatives("group pair id 1 100\ndynamical_matrix pair regular 1e-5", 36, 1e-6);
}

TEST(OtherPackages, ThirdOrderIsExact) {
    expect_same_derivatives("group one id 1\nthird_order one regular 1e-2", 27, 1e-3);
}

} // namespace
