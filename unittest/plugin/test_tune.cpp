// Compares rbe/tune with `run`. The chosen Coulomb cutoff depends on timings, so most tests fix a
// short one with the `split` keyword.
#include "lammps_instance.h"
#include "systems.h"

#include <fstream>
#include <iomanip>
#include <regex>
#include <sstream>

using testing::HasSubstr;
using testing::Not;

namespace {

constexpr double force_tolerance = 1e-4 * two_charge_force;
const std::string tune_fixed_split = "rbe/tune 20 split 5.2 post no\n",
                  tune_with_search = "rbe/tune 200 post no\n";

// Dense enough for `split 5.2`. Type 3 has no atoms initially.
const std::string salt = R"(
    units real
    atom_style charge
    atom_modify map array
    region box block 0 20 0 22 0 21
    create_box 3 box
    create_atoms 1 random 280 8812 box overlap 2.0 maxtry 500
    create_atoms 2 random 280 517 box overlap 2.0 maxtry 500
    mass * 30
    set type 1 charge 0.3
    set type 2 charge -0.3
    pair_style lj/cut/coul/long 9
    pair_coeff * * 0.2 2.0
    pair_modify tail yes
    velocity all create 300 1 loop geom
    group cations type 1
    group anions type 2
    fix move all nve
)";

const std::string private_split_message = "private Coulomb cutoff = 5.2",
                  fallback_message = "rbe/tune has no effect: ";

// `query` defines the variable `result`, in one run before tuning and in another after it. The
// result must match that of the base pair style with ewald on the same configuration.
void expect_unchanged(const std::string &query, double tolerance, bool keeps_private_split,
                      const std::string &setup_commands = "") {
    const std::string output_command = "thermo_style custom step pe v_result\n";
    for (const bool is_before_tuning : {true, false}) {
        SCOPED_TRACE(query + (is_before_tuning ? "before" : "after"));
        Lammps lammps(salt + setup_commands + make_rbe_command("1e-4") +
                      (is_before_tuning
                           ? query + output_command + "run 0 post no\n" + tune_fixed_split
                           : tune_fixed_split + query + output_command) +
                      "run 0 post no");
        const double result = lammps.evaluate_formula("v_result");
        const std::string log = lammps.read_log();
        EXPECT_EQ(log.find(private_split_message, log.rfind("G vector (1/distance)")) !=
                      std::string::npos,
                  keeps_private_split);
        std::ostringstream gewald;
        gewald << std::setprecision(9) << Lammps::parse_logged_value(log, "G vector (1/distance)");
        const std::string file = get_scratch_path("frame.restart");
        lammps.run("write_restart " + file);
        Lammps reference("read_restart " + file +
                         "\nkspace_style ewald 1e-7\nkspace_modify gewald " + gewald.str() + "\n" +
                         query + output_command + "run 0 post no");
        EXPECT_THAT(reference.read_log(), Not(HasSubstr("is replaced")));
        EXPECT_NEAR(result, reference.evaluate_formula("v_result"), tolerance);
    }
}

TEST(Tune, SoluteWithZeroEpsilonKeepsItsCutoff) {
    const std::string solute = "create_atoms 3 single 5 5 5\npair_coeff * 3 0 2.4\n";
    expect_unchanged("variable grow equal 1e-6\ncompute fep all fep 300 pair "
                     "lj/cut/coul/long epsilon 1*2 3 v_grow\n"
                     "variable result equal ln(abs(c_fep[1]))\n",
                     1e-4, false, solute);
    expect_unchanged("variable grow equal 1e-9\nfix grow all adapt 1 pair "
                     "lj/cut/coul/long epsilon 1*2 3 v_grow\n"
                     "variable result equal ln(abs(evdwl*etail))\n",
                     1e-6, false, solute);
}

TEST(Tune, AnalysisComputesAreUnchanged) {
    expect_unchanged("compute g all rdf 9\nvariable result equal c_g[9][2]\n", 1e-9, true);
    expect_unchanged("compute near all coord/atom cutoff 8.5\ncompute mean all reduce ave c_near\n"
                     "variable result equal c_mean\n",
                     1e-9, true);
    expect_unchanged(
        "compute between cations group/group anions\nvariable result equal c_between\n", 0.01,
        false);
    expect_unchanged(
        "compute between cations group/group anions kspace yes\nvariable result equal c_between\n",
        0.5, false);
}

TEST(Tune, EnergyWithExclusionsIsUnchanged) {
    expect_unchanged("neigh_modify exclude group cations cations\nvariable result equal pe\n", 0.5,
                     false);
}

TEST(Tune, QeqChargesAreUnchanged) {
    const std::string file = get_scratch_path("qeq");
    std::ofstream(file) << "1 2 300 1 0 0\n2 6 300 1 0 0\n3 0 300 1 0 0\n";
    MPI_Barrier(MPI_COMM_WORLD);
    expect_unchanged("fix charges all qeq/point 1 8.5 1e-10 500 " + file +
                         "\nvariable q2 atom q*q\ncompute q2 all reduce sum v_q2\nvariable result "
                         "equal ln(c_q2)\n",
                     1e-6, true);
}

TEST(Tune, LongRigidBodiesAndDropletsRun) {
    const std::string rod =
        "region rod block 0 8.4 5 8 5 8\ngroup rod region rod\ngroup rest subtract all rod\n"
        "fix ids all property/atom mol ghost yes\nset group rod mol 1\n"
        "unfix move\nfix move rest nve\nfix body rod rigid/small molecule\n";
    for (const std::string &script :
         {rod, std::string("change_box all x scale 9 y scale 9 z scale 9\n")}) {
        const Lammps lammps(salt + make_rbe_command("1e-3") + script +
                            "rbe/tune 60 post no\nrun 5 post no");
        EXPECT_EQ(lammps.evaluate_formula("step"), 65);
    }
}

TEST(Tune, BehavesAsASingleRun) {
    const Lammps lammps(
        salt + make_rbe_command("1e-4") +
        "fix pull all deform 1 x vel 0.005 units box\nrun 40 post no\n"
        "fix heat all temp/rescale 1 300 500 0 1\nvariable t equal temp\nvariable e equal elapsed\n"
        "fix average all ave/time 1 1 1 v_e\nfix stop all halt 1 v_e >= 150 error continue\n" +
        tune_with_search);
    EXPECT_EQ(lammps.evaluate_formula("step"), 190);
    EXPECT_EQ(lammps.evaluate_formula("f_average"), 150);
    EXPECT_NEAR(lammps.evaluate_formula("lx"), 20 + 0.005 * 190, 1e-9);
    EXPECT_NEAR(lammps.evaluate_formula("temp"), 450, 1e-6);
    lammps.run("unfix stop\nrbe/tune 2e+02 upto post no");
    EXPECT_EQ(lammps.evaluate_formula("step"), 200);
}

TEST(Tune, RestartFilesAndLaterSolversKeepTheScriptCutoff) {
    const std::string file = get_scratch_path("tuned.restart");
    Lammps lammps(salt + make_rbe_command("1e-4") + tune_fixed_split + "write_restart " + file +
                  "\nkspace_style pppm 1e-4\nrun 0 post no");
    Lammps untuned(salt + "kspace_style pppm 1e-4\nrun 0 post no"),
        restarted("read_restart " + file + "\nkspace_style pppm 1e-4\nrun 0 post no");
    const double g_ewald = Lammps::parse_logged_value(untuned.read_log(), "G vector (1/distance)");
    EXPECT_EQ(Lammps::parse_logged_value(lammps.read_log(), "G vector (1/distance)"), g_ewald);
    EXPECT_EQ(Lammps::parse_logged_value(restarted.read_log(), "G vector (1/distance)"), g_ewald);
    EXPECT_NEAR(lammps.evaluate_formula("ecoul"), restarted.evaluate_formula("ecoul"), 0.01);
    lammps.run(make_rbe_command("1e-5") + "run 0 post no");
    EXPECT_THAT(lammps.read_log(), HasSubstr(private_split_message));
}

// Compares the unconstrained forces of the last step with those of the base styles on the same
// configuration. Returns the log.
std::string expect_accurate(const std::string &system, const std::string &pair_commands,
                            const std::string &tune_commands,
                            const std::string &style_variant = "") {
    Lammps lammps(system + "pair_style none\n" + pair_commands +
                  make_rbe_command("1e-4", "rbe" + style_variant) + nvt +
                  "thermo_style custom step pe evdwl etail\n" + tune_commands +
                  "unfix constraints\nrun 1 post no");
    std::string log = lammps.read_log();
    const Values forces = lammps.get_per_atom("f", 3);
    lammps.run("run 0 post no"); // A dynamics step's energy is sampled.
    const double vdw_energy = lammps.evaluate_formula("evdwl"),
                 energy = lammps.evaluate_formula("pe"),
                 atom_count = lammps.evaluate_formula("atoms");
    lammps.run("pair_style none\n" + pair_commands + "kspace_style pppm" + style_variant +
               " 1e-6\nrun 0 post no");
    EXPECT_NEAR(vdw_energy, lammps.evaluate_formula("evdwl"), 1e-5 * atom_count);
    EXPECT_NEAR(energy, lammps.evaluate_formula("pe"), force_tolerance * atom_count / 10);
    EXPECT_LT(compute_rms_difference(forces, lammps.get_per_atom("f", 3)), force_tolerance);
    return log;
}

const std::string water_coefficients = "pair_coeff 1 1 0.15535 3.166\npair_coeff 1*2 2 0 1\n";

TEST(Tune, KeepsTheModelAndTheAccuracy) {
    const std::string log = expect_accurate(
        make_water(), "pair_style lj/cut/coul/long 9\n" + water_coefficients, tune_with_search);
    if (get_environment_variable("RBE_TEST_SUFFIX") == "/kk") {
        EXPECT_THAT(log, HasSubstr(fallback_message + "pair style lj/cut/coul/long/kk"));
        return;
    }
    const std::regex trial_pattern("  split ([0-9.]+): ([-+.e0-9]+) ms");
    double min_time = INFINITY, chosen_time = INFINITY;
    int trial_count = 0;
    for (std::sregex_iterator match(log.begin(), log.end(), trial_pattern), end; match != end;
         ++match, trial_count++) {
        min_time = std::min(min_time, std::stod((*match)[2]));
        if (std::stod((*match)[1]) == Lammps::parse_logged_value(log, "  split"))
            chosen_time = std::stod((*match)[2]);
    }
    EXPECT_GE(trial_count, 3);
    EXPECT_LE(chosen_time, 1.04 * min_time);
    EXPECT_THAT(log, HasSubstr("to repeat this choice: rbe/tune 200 split "));
}

TEST(Tune, SupportsHybridTip4pAndCharmmStyles) {
    const std::string hybrid =
        "pair_style hybrid/overlay lj/cut 9 coul/long 9\npair_coeff * * coul/long\n"
        "pair_coeff 1 1 lj/cut 0.15535 3.166\n";
    EXPECT_THAT(expect_accurate(make_water(), hybrid, tune_fixed_split),
                HasSubstr(private_split_message));
    EXPECT_THAT(expect_accurate(make_water(),
                                "pair_style hybrid lj/charmmfsw/coul/long 7 9\n"
                                "pair_coeff 1 1 lj/charmmfsw/coul/long 0.15 3.1\n"
                                "pair_coeff 2 2 lj/charmmfsw/coul/long 0.04 0.4\n",
                                tune_fixed_split),
                HasSubstr(private_split_message));
    EXPECT_THAT(
        expect_accurate(make_water("tip4p2005"),
                        "pair_style lj/cut/tip4p/long 1 2 1 1 0.1546 8\n" + water_coefficients,
                        tune_fixed_split, "/tip4p"),
        HasSubstr(private_split_message));
}

// The hydrogens of each molecule are 1-3 neighbors, about 7 angstroms apart after minimization.
TEST(Tune, SupportsBondedAtomsBeyondTheCoulombCutoff) {
    const std::string stretch =
        "unfix constraints\nbond_style harmonic\nangle_style harmonic\nangle_coeff 1 50 150\n"
        "bond_coeff 1 200 3.6\npair_style lj/cut 5\npair_coeff * * 0.1 2\nneighbor 3 bin\n"
        "minimize 0 0 150 300\nfix constraints all setforce NULL NULL NULL\n";
    EXPECT_THAT(expect_accurate(make_water() + stretch,
                                "pair_style lj/cut/coul/long 9\npair_coeff * * 0.1 2\n",
                                tune_fixed_split),
                HasSubstr(private_split_message));
}

// With so few pairs, the search reaches Coulomb cutoffs beyond LAMMPS's ghost cutoff.
TEST(Tune, DiluteGasUsesALongerCoulombCutoff) {
    const std::string gas = "change_box all x scale 4 y scale 4 z scale 4 remap\nneighbor 0.5 bin\n"
                            "fix constraints all setforce NULL NULL NULL\nunfix move\n";
    const std::string pair_commands = "pair_style lj/cut/coul/long 7\npair_coeff * * 0.2 2\n",
                      file = get_scratch_path("gas.restart");
    EXPECT_THAT(expect_accurate(
                    salt + gas, pair_commands,
                    "fix compression all deform 1 x scale 0.99\nrbe/tune 60 split 25 post no\n"),
                HasSubstr("private Coulomb cutoff = 25"));
    // The restart file is written without a setup after the last trial.
    Lammps lammps(salt + gas + pair_commands + make_rbe_command("1e-4") + nvt + "restart 100 " +
                  file + " " + file + "\nrbe/tune 100 post no");
    EXPECT_GT(Lammps::parse_logged_value(lammps.read_log(), "  split"), 7);
    const Values forces = lammps.get_per_atom("f", 3);
    Lammps restarted("read_restart " + file + "\nkspace_style ewald 1e-7\nrun 0 post no");
    EXPECT_EQ(Lammps::parse_logged_value(restarted.read_log(), "ghost atom cutoff"), 9);
    EXPECT_LT(compute_rms_difference(forces, restarted.get_per_atom("f", 3)), force_tolerance);
}

TEST(Tune, FixedSplitIsReproducible) {
    const auto compute_forces = [] {
        return Lammps(salt + make_rbe_command("1e-4") + tune_fixed_split + "run 5 post no")
            .get_per_atom("f", 3);
    };
    EXPECT_EQ(compute_forces(), compute_forces());
}

TEST(Tune, UntunableScriptsRunAndLogTheReason) {
    const std::string style = make_rbe_command("1e-4");
    const std::pair<std::string, std::string> cases[] = {
        {"kspace_style pppm 1e-4\n", "the kspace style is not rbe"},
        {make_rbe_command("1e-4 100"), "sets gewald, alpha, the batch size or"},
        {style + "kspace_modify gewald 0.4\n", "sets gewald, alpha, the batch size or"},
        {style + "run_style respa 2 2 pair 1 kspace 2\n", "run_style respa may depend"},
        {style + "neigh_modify exclude type 1 1\n", "neigh_modify exclude may depend"},
        {style + "compute 1 cations group/group anions\n", "compute group/group may depend"},
        {style + "pair_modify compute no\n", "pair_modify compute no may depend"},
        {style + "pair_style lj/cut/coul/long/soft 2 0.5 10 7\npair_coeff * * 0.2 2 1\n",
         "lj/cut/coul/long/soft may depend"},
        {style + "pair_style hybrid lj/cut 7 coul/long 7\npair_coeff * * lj/cut 0.2 2\npair_coeff "
                 "1 1 coul/long\n",
         "types 1 and 2, whose real-space term is scaled"}};
    for (const auto &[script, message] : cases) {
        Lammps lammps(salt + script + "rbe/tune 3 post no");
        EXPECT_EQ(lammps.evaluate_formula("step"), 3);
        EXPECT_THAT(lammps.read_log(), HasSubstr(message)) << script;
    }
    EXPECT_THAT(Lammps(salt + style + "rbe/tune 0 split 2").read_log(),
                HasSubstr("split = 2 is outside"));
    EXPECT_THAT(Lammps(salt + style + "rbe/tune 0 split 11").read_log(),
                HasSubstr("split = 11 is outside"));
}

TEST(Tune, ReportsInvalidArguments) {
    const std::pair<std::string, std::string> cases[] = {{"", "an integer"},
                                                         {"200.5", "an integer"},
                                                         {"many", "an integer"},
                                                         {"-1", "an integer"},
                                                         {"1e30", "an integer"},
                                                         {"200 split", "greater than 0"},
                                                         {"200 split -3", "greater than 0"},
                                                         {"200 200", "Unknown run keyword"},
                                                         {"200 pre no", "'pre no'"}};
    for (const auto &[arguments, message] : cases)
        EXPECT_THAT(Lammps(make_ions() + make_rbe_command("1e-4"))
                        .run_and_get_error("rbe/tune " + arguments),
                    HasSubstr(message))
            << arguments;
}

} // namespace
