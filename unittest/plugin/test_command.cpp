// The kspace_style command, loading and unloading of the plugin, and input errors.
#include "lammps_instance.h"
#include "systems.h"

#include <cmath>
#include <regex>

using testing::HasSubstr;

namespace {

TEST(Command, RunsTheExpectedVariant) {
    Lammps lammps(make_ions() + make_rbe_command("1e-4") + "run 1 post no");
    EXPECT_EQ(lammps.get_kspace_style(), "rbe" + get_environment_variable("RBE_TEST_SUFFIX"));
    const std::string log = lammps.read_log(),
                      expected_text = get_environment_variable("RBE_TEST_LOGS");
    if (!expected_text.empty())
        EXPECT_THAT(log, HasSubstr(expected_text));
    else
        EXPECT_THAT(log, testing::ContainsRegex("precision, (AVX2|AVX-512|baseline) kernels"));
}

TEST(Command, LogsThePlan) {
    const std::string log =
        Lammps(make_water() + make_rbe_command("1e-4") + nvt + "run 0 post no").read_log();
    EXPECT_GT(Lammps::parse_logged_value(log, "G vector (1/distance)"), 0.2);
    EXPECT_LE(Lammps::parse_logged_value(log, "estimated relative force accuracy"), 1e-4);
    EXPECT_LE(Lammps::parse_logged_value(log, "predicted heating"), 1e-4);
    EXPECT_THAT(log, testing::ContainsRegex("batch = [0-9]+ of [0-9]+ k-vectors"));
    EXPECT_THAT(log, testing::ContainsRegex("evaluator = grid .* kernels"));
}

TEST(Command, EquivalentBatchArgumentsGiveTheSameForces) {
    const auto compute_forces = [](const std::string &arguments) {
        return Lammps(make_ions() + make_rbe_command(arguments) + "run 1 post no")
            .get_per_atom("f", 3);
    };
    const Values expected = compute_forces("1e-4 100");
    for (const char *arguments :
         {"1.0E-4 batch 100", "0.0001 1e+02", "-1e-4 100.0", "'1e-4'\t+100 sampler stratified"})
        EXPECT_LT(compute_rms_difference(compute_forces(arguments), expected), 1e-4) << arguments;
}

TEST(Command, ParsesThreeNumbersAsAlphaBatchAndRanks) {
    const std::string log =
        Lammps(make_ions() + make_rbe_command("0.14 200 4") + "run 0 post no").read_log();
    EXPECT_NEAR(Lammps::parse_logged_value(log, "G vector (1/distance)"), std::sqrt(0.14), 1e-7);
    EXPECT_EQ(Lammps::parse_logged_value(log, "batch"), 200);
    EXPECT_THAT(log, HasSubstr("three numbers read as alpha"));
}

TEST(Command, MeetsAnAbsoluteForceAccuracy) {
    const std::string log =
        Lammps(make_ions() + make_rbe_command("1e-3") + "kspace_modify force 1e-4\nrun 0 post no")
            .read_log();
    EXPECT_THAT(Lammps::parse_logged_value(log, "estimated absolute RMS force accuracy"),
                testing::AllOf(testing::Gt(5e-5), testing::Le(1e-4)));
}

// Each line is a command for a pppm variant with only "pppm" replaced by "rbe".
TEST(Command, PppmArgumentsSelectTheDefaults) {
    const auto compute_forces = [](const std::string &line) {
        return Lammps(make_ions() + line + "run 1 post no").get_per_atom("f", 3);
    };
    const Values expected = compute_forces(make_rbe_command("1e-4"));
    for (const std::string &line :
         {make_rbe_command("1e-4", "rbe/cg"), make_rbe_command("1e-4 1e-5", "rbe/cg"),
          make_rbe_command("1e-4 2", "rbe/cg"), make_rbe_command("1e-4", "rbe/stagger"),
          make_rbe_command("1e-4 1e-5"), make_rbe_command("1e-4 1.0"), make_rbe_command("1e-4 0")})
        EXPECT_LT(compute_rms_difference(compute_forces(line), expected), 1e-4) << line;
    EXPECT_LT(compute_rms_difference(compute_forces(make_rbe_command("0.3")),
                                     compute_forces(make_rbe_command("0.01"))),
              1e-4);
}

TEST(Command, TimerFullShowsTheStagesOfEachRun) {
    Lammps lammps(make_water() + make_rbe_command("1e-4") + nvt +
                  "timer full\nrun 40 post no\nrun 20 pre no");
    const std::string full_log = lammps.read_log(),
                      log = full_log.substr(full_log.rfind("RBE stage timing"));
    const std::regex timing_row(R"(\n(\w[\w ]*?) *\| \S+ +\| (\S+) +\|)");
    double stage_time_sum = 0, kspace_time = 0;
    for (std::sregex_iterator match(log.begin(), log.end(), timing_row), end; match != end;
         ++match) {
        if (static_cast<size_t>(match->position()) < log.find("Loop time"))
            stage_time_sum += std::stod((*match)[2]);
        if ((*match)[1] == "Kspace") kspace_time = std::stod((*match)[2]);
    }
    // The stage times cover only the second run, and are included in its Kspace time.
    EXPECT_THAT(stage_time_sum, testing::AllOf(testing::Gt(0), testing::Le(kspace_time)));
    lammps.run("timer normal\nrun 1");
    EXPECT_THAT(lammps.read_log(), testing::Not(HasSubstr("RBE stage timing")));
}

TEST(Command, MinimizationLogsDoublePrecision) {
    Lammps lammps(make_ions() + make_rbe_command("1e-4") + "run 1 post no");
    EXPECT_THAT(lammps.read_log(), HasSubstr("single precision"));
    lammps.run("minimize 0 0 1 1");
    EXPECT_THAT(lammps.read_log(), HasSubstr("double precision"));
}

TEST(InputErrors, ReportsInvalidArguments) {
    for (const auto &[arguments, expected_message] :
         std::vector<std::pair<std::string, std::string>>{
             {"", "accuracy is missing"},
             {"tight", "not 'tight'"},
             {"1,0e-4", "not '1,0e-4'"},
             {"0", "out of range"},
             {"1.5", "out of range"},
             {"0.07 200", "alpha P ranks"},
             {"1e-4 batch 0", "an integer"},
             {"1e-4 2.5", "an integer"},
             {"1e-4 batch 1e12", "16777216"},
             {"1e-4 batch", "needs a value"},
             {"1e-4 Batch 5", "not 'Batch'"},
             {"1e-4 heating -1", "greater than 0"},
             {"1e-4 heating nan", "greater than 0"},
             {"1e-4 seed 0", "seed must be"},
             {"1e-4 sampler gibbs", "stratified, metropolis"},
             {"1e-4 evaluator fft", "auto, direct, grid"},
             {"1e-4 200 4", "is out of range for a Coulomb cutoff"},
             {"9 200 4", "is out of range for a Coulomb cutoff"},
             {"1e-20", "is outside the range 1e-14"}})
        EXPECT_THAT(
            Lammps(make_ions()).run_and_get_error("kspace_style rbe " + arguments + "\nrun 0"),
            HasSubstr(expected_message))
            << arguments;
}

TEST(InputErrors, ReportsUnsupportedScripts) {
    const std::string style = make_rbe_command("1e-4");
    const std::string system_2d =
        "dimension 2\natom_style charge\nregion box block 0 9 0 9 -1 1\ncreate_box 1 box\nmass 1 "
        "1\npair_style coul/long 3\npair_coeff * *\n";
    for (const auto &[script, expected_message] : std::vector<std::pair<std::string, std::string>>{
             {make_ions(slab_box) + style, "needs periodic boundaries"},
             {make_ions() + style + "kspace_modify slab 3\n", "needs 'boundary p p f'"},
             {make_ions(slab_box) + style + "kspace_modify slab ew2d\n", "ew2d"},
             {system_2d + style, "2d"},
             {make_ions() + "pair_style coul/cut 7\npair_coeff * *\n" + style,
              "not the real-space part"},
             {make_ions() + "pair_style lj/long/coul/long long long 7\npair_coeff * * 1 1\n" +
                  style,
              "dispersion"},
             {make_ions() + "pair_style none\n" + style, "needs a pair style"},
             {make_water("tip4p2005") + style, "needs kspace style rbe/tip4p"},
             {make_water() + make_rbe_command("1e-4", "rbe/tip4p"), "not a TIP4P style"},
             {make_ions() + style + "set type * charge 0\n", "gewald must be given"},
             {make_ions() + style + "kspace_modify gewald 500\n", "too many k-vectors"},
             {make_ions() + style +
                  "change_box all z final 0 1e7 units box\nkspace_modify gewald 0.3\n",
              "too many k-vectors"},
             {make_ions() + style + "fix tune all tune/kspace 10\n", "tune/kspace"},
             {make_ions() + "kspace_style ewald 1e-4\ncompute solver all rbe\n",
              "needs kspace style rbe"}})
        EXPECT_THAT(Lammps(script).run_and_get_error("run 0"), HasSubstr(expected_message));
}

#if RBE_LAMMPS_VERSION >= 20260704
TEST(InputErrors, RejectsEspPairStyles) {
    EXPECT_THAT(
        Lammps(make_ions() + "pair_style coul/esp 7\npair_coeff * *\n" + make_rbe_command("1e-4"))
            .run_and_get_error("run 0"),
        HasSubstr("esp uses a different splitting"));
}
#endif

// Only the rank that owns the atom detects the error, but every rank must stop.
TEST(InputErrors, NonNumericPositionStopsAllRanks) {
    EXPECT_THAT(
        Lammps(make_ions() + make_rbe_command("1e-4") +
               "pair_modify compute no\nneigh_modify once yes\nfix 1 all nve\ngroup one id 7\n"
               "variable kick equal exp(700)*exp(700)*0\nfix 2 one setforce v_kick 0 0")
            .run_and_get_error("run 3"),
        HasSubstr("non-numeric position"));
}

TEST(Lifecycle, WorksAfterClearUnloadAndReload) {
    const std::string script = make_ions() + make_rbe_command("1e-4") + "run 1 post no\n",
                      load_command = make_plugin_load_command();
    const Lammps lammps(script);
    const double energy = lammps.evaluate_formula("elong");
    lammps.run("clear\n" + load_command + script);
    EXPECT_NEAR(lammps.evaluate_formula("elong"), energy, 1e-3);
    lammps.run("plugin unload kspace rbe" + get_environment_variable("RBE_TEST_SUFFIX"));
    EXPECT_FALSE(
        lammps.has_style("kspace", ("rbe" + get_environment_variable("RBE_TEST_SUFFIX")).c_str()));
    lammps.run("plugin clear");
    // Some LAMMPS versions keep the style active after closing its shared library.
    if (lammps.get_kspace_style() != "none") lammps.run("run 1 post no");
    EXPECT_FALSE(lammps.has_style("kspace", "rbe"));
    lammps.run("clear\n" + load_command + script);
    EXPECT_NEAR(lammps.evaluate_formula("elong"), energy, 1e-3);
}

} // namespace
