// The kspace suffix styles that `-sf rbe` substitutes for the base styles of an input script.
#include "lammps_instance.h"
#include "systems.h"

using testing::HasSubstr;
using testing::Not;

namespace {

// Only the kspace style gets the suffix, so that all other results are bitwise identical.
std::string make_suffix_command(const std::string &arguments) {
    return "suffix rbe\nkspace_style " + arguments + "\nsuffix off\n";
}

TEST(SuffixStyles, EachStyleRunsRbeAtItsDefaults) {
    for (const std::string style : {"pppm", "pppm/cg", "pppm/stagger", "ewald", "pppm/tip4p"}) {
        SCOPED_TRACE(style);
        const bool is_tip4p = style == "pppm/tip4p";
        const std::string system = make_water(is_tip4p ? "tip4p2005" : "spce"),
                          commands = nvt + "run 2 post no";
        Lammps lammps(system +
                      make_suffix_command(style + (style == "pppm/cg" ? " 1e-4 1e-5" : " 1e-4")) +
                      commands);
        EXPECT_EQ(lammps.get_kspace_style(), style + "/rbe");
        EXPECT_THAT(lammps.read_log(), HasSubstr("rbe replaces kspace style " + style + "\n"));
        const Lammps explicit_style(
            system + make_rbe_command("1e-4", is_tip4p ? "rbe/tip4p" : "rbe") + commands);
        EXPECT_EQ(lammps.get_per_atom("f", 3), explicit_style.get_per_atom("f", 3));
    }
}

TEST(SuffixStyles, AcceptsTheSameArgumentsAsTheBaseStyle) {
    for (const std::string line : {"pppm 0.5", "pppm -1e-3", "pppm 1e-3 ignored", "pppm", "pppm 2",
                                   "pppm x", "ewald 1e-3 100", "pppm/cg 1e-3 1 1", "ewald 1e-16"})
        EXPECT_EQ(Lammps(make_ions())
                      .run_and_get_error(make_suffix_command(line) + "run 1 post no")
                      .empty(),
                  Lammps(make_ions())
                      .run_and_get_error("kspace_style " + line + "\nrun 1 post no")
                      .empty())
            << line;
}

// Compares every kind of output, to rounding error: with comm_style tiled, ranks sum messages in
// the order of arrival.
void expect_fallback(const std::string &system, const std::string &style,
                     const std::string &commands, const std::string &reason) {
    SCOPED_TRACE(reason);
    const std::string run_commands = commands + R"(
        compute energy all pe/atom
        compute stress all stress/atom NULL
        compute sums all reduce sum c_energy c_stress[4]
        thermo_style custom pe pxx c_sums[*]
        run 4 post no)";
    Lammps tested(system + make_suffix_command(style) + run_commands);
    const Lammps reference(system + "kspace_style " + style + "\n" + run_commands);
    EXPECT_THAT(tested.read_log(), testing::ContainsRegex("is not replaced: rbe .*" + reason));
    for (const char *total : {"pe", "pxx"})
        EXPECT_NEAR(tested.evaluate_formula(total), reference.evaluate_formula(total),
                    1e-11 * std::abs(reference.evaluate_formula(total)));
    for (const auto &[name, column_count] : {std::pair{"f", 3}, {"c_energy", 1}, {"c_stress", 6}}) {
        const Values expected = reference.get_per_atom(name, column_count);
        EXPECT_LE(
            compute_rms_difference(tested.get_per_atom(name, column_count), expected, column_count),
            1e-11 * compute_rms_difference(expected, Values(expected.size()), column_count));
    }
}

TEST(SuffixStyles, FallsBackForUnsupportedSettings) {
    const std::string mesh = "kspace_modify mesh 15 16 18 order 4 diff ad\n";
    expect_fallback(make_ions(), "pppm 1e-4",
                    mesh + "fix 1 all npt temp 300 300 100 iso 1 1 100\nvariable s equal "
                           "ramp(1,0.5)\nfix 2 all adapt 1 kspace v_s\n",
                    "mesh");
    expect_fallback(make_ions(), "pppm/cg 1e-4 0.5",
                    mesh + nvt + "comm_style tiled\nfix 2 all balance 2 0.9 rcb\n", "mesh");
    expect_fallback(make_water("tip4p2005"), "pppm/tip4p 1e-4", mesh + nvt, "mesh");
    expect_fallback(make_ions(), "ewald 1e-4",
                    "kspace_modify kmax/ewald 3 4 5 gewald 0.3\nvariable q equal "
                    "ramp(0.4,0.6)\nfix 2 all adapt 1 atom charge v_q\n",
                    "kmax/ewald");
    expect_fallback(make_ions(slab_box), "ewald 1e-4", "kspace_modify slab ew2d force 0.01\n",
                    "ew2d");
    expect_fallback(make_ions(), "ewald 1e-15", "", "is outside the range 1e-14");
    expect_fallback(make_dielectric_ions(), "pppm 1e-4", "", "scaled charges");
}

TEST(SuffixStyles, PairTableFallsBackAndLaterRunsUseRbe) {
    const std::string tables = make_table_commands(get_scratch_path("suffix_style"));
    const std::string run_command = "run 0 post no";
    Lammps(make_ions() + "kspace_style pppm 1e-4\nrun 0 post no\n" + tables).run(run_command);
    const std::string read_table_commands = tables.substr(tables.find("pair_style"));
    Lammps tested(make_ions() + make_suffix_command("pppm 1e-4") + read_table_commands +
                  run_command);
    EXPECT_EQ(tested.evaluate_formula("pe"),
              Lammps(make_ions() + "kspace_style pppm 1e-4\n" + read_table_commands + run_command)
                  .evaluate_formula("pe"));
    EXPECT_THAT(tested.read_log(), HasSubstr("is not replaced"));
    tested.run("pair_style coul/long 7\npair_coeff * *\n" + run_command);
    EXPECT_THAT(tested.read_log(), HasSubstr("rbe replaces"));
}

TEST(SuffixStyles, PairTableFromTheSameScriptMatchesTheSolver) {
    const Lammps lammps(make_ions() + make_suffix_command("pppm 1e-4") + "run 0 post no");
    const double analytic = lammps.evaluate_formula("pe");
    lammps.run(make_table_commands(get_scratch_path("same_script")) + "run 0 post no");
    EXPECT_NEAR(lammps.evaluate_formula("pe"), analytic, 1e-3 * std::abs(analytic));
}

TEST(SuffixStyles, GroupGroupAndFixTuneKspaceWorkAfterFallback) {
    const std::string commands =
        "kspace_modify mesh 16 16 16\ngroup subset id 1:50\ncompute g subset "
        "group/group all kspace yes\nthermo_style custom c_g\nrun 0 post no";
    EXPECT_EQ(
        Lammps(make_ions() + make_suffix_command("pppm 1e-4") + commands).evaluate_formula("c_g"),
        Lammps(make_ions() + "kspace_style pppm 1e-4\n" + commands).evaluate_formula("c_g"));
    Lammps tuned(make_ions() + make_suffix_command("pppm 1e-4") +
                 "suffix rbe\nfix 1 all tune/kspace 5\nrun 8");
    EXPECT_THAT(tuned.read_log(),
                testing::AllOf(HasSubstr("tune/kspace"), Not(HasSubstr("RBE plan"))));
    EXPECT_EQ(tuned.evaluate_formula("step"), 8);
}

TEST(SuffixStyles, IgnoresFftbench) {
    Lammps lammps(make_ions() + make_suffix_command("pppm 1e-4") +
                  "kspace_modify fftbench yes\nrun 1");
    EXPECT_THAT(lammps.read_log(),
                testing::AllOf(HasSubstr("fftbench is ignored"), Not(HasSubstr("FFT time"))));
}

TEST(SuffixStyles, UsesTheThreadCountOfTheOpenMpPackage) {
    Lammps lammps(make_ions() + "kspace_style pppm 1e-4\nrun 1 post no", MPI_COMM_WORLD,
                  "-sf hybrid rbe omp -pk omp 2");
    EXPECT_THAT(lammps.read_log(), HasSubstr("kernels, 2 threads"));
}

TEST(SuffixStyles, SupportsRbeTune) {
    Lammps lammps(make_water() + "kspace_style pppm 1e-4\n" + nvt + "rbe/tune 200", MPI_COMM_WORLD,
                  "-sf rbe");
    EXPECT_THAT(lammps.read_log(), HasSubstr("to repeat this choice"));
}

} // namespace
