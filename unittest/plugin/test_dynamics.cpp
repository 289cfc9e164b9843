// The conditions under which MD uses a random batch, and the resulting energy conservation.
#include "lammps_instance.h"
#include "systems.h"

using testing::HasSubstr;
using testing::Not;

namespace {

// Compares a run with all k-vectors against a converged ewald.
void expect_same_trajectory(const std::string &script) {
    const Lammps tested(make_ions() + make_rbe_command("1e-8 batch all") + fixed_g_ewald + script);
    const Lammps exact(make_ions() + "kspace_style ewald 1e-14\n" + fixed_g_ewald + script);
    EXPECT_NEAR(tested.evaluate_formula("pe"), exact.evaluate_formula("pe"), 0.02);
    EXPECT_LT(compute_rms_difference(tested.get_per_atom("f", 3), exact.get_per_atom("f", 3)),
              0.005);
}

TEST(Dynamics, NptMatchesEwald) {
    expect_same_trajectory("change_box all triclinic\nfix dynamics all npt temp 300 300 100 tri 1 "
                           "1 300\nrun 60 post no");
}

TEST(Dynamics, LargeExpansionMatchesEwald) {
    expect_same_trajectory(
        nvt + "fix grow all deform 1 x scale 1.7 y scale 1.6 z scale 1.5\nrun 40 post no");
}

TEST(Dynamics, AdaptedScaleAndChargesMatchEwald) {
    expect_same_trajectory(
        nvt +
        "variable scale equal ramp(1,0.5)\nvariable q equal ramp(0.4,1.2)\ngroup cations type 1\n"
        "fix scale all adapt 1 kspace v_scale\nfix charge cations adapt 1 atom charge v_q\nrun 20 "
        "post no");
}

TEST(Dynamics, ComputeNoDisablesKspace) {
    expect_same_trajectory(nvt + "kspace_modify compute no\nrun 5 post no");
}

TEST(Dynamics, RebalancingMatchesEwald) {
    expect_same_trajectory(nvt +
                           "comm_style tiled\nfix balance all balance 5 0.9 rcb\nrun 20 post no");
}

// Returns the variance that sampling adds to pxy, divided by the variance of pxy, over 30 frames.
double measure_added_stress_variance(const std::string &system, const std::string &arguments) {
    constexpr int frame_count = 30;
    const Lammps lammps(system + make_rbe_command(arguments) + R"(
        compute kspace_pressure all pressure NULL kspace
        thermo_style custom pxy c_kspace_pressure[4]
        run 300 post no)");
    double added_variance_sum = 0, sum = 0, squared_sum = 0;
    for (int frame = 0; frame < frame_count; frame++) {
        lammps.run("run 20 post no");
        const double sampled = lammps.evaluate_formula("c_kspace_pressure[4]"),
                     stress = lammps.evaluate_formula("pxy");
        lammps.run("run 0 post no");
        added_variance_sum +=
            std::pow(sampled - lammps.evaluate_formula("c_kspace_pressure[4]"), 2);
        sum += stress;
        squared_sum += stress * stress;
    }
    return added_variance_sum / (squared_sum - sum * sum / frame_count);
}

// The added variance bounds the effect of sampling on a Green-Kubo viscosity.
TEST(StressNoise, DefaultBatchAddsNegligibleVariance) {
    const std::string liquid_water =
        make_water() + "timestep 2\nfix move all nve\nfix heat all temp/csvr 300 300 20 7\n";
    const std::string molten_salt =
        make_rock_salt(6.3, 1, 4) + "include \"" RBE_POTENTIALS "/molten_nacl.inc\"\n" + R"(
        velocity all create 3000 5 loop geom
        timestep 4
        fix dynamics all nvt temp 1300 1300 200
    )";
    for (const std::string &system : {liquid_water, molten_salt}) {
        const double fraction = measure_added_stress_variance(system, "1e-4");
        std::printf("added variance of pxy = %.1e\n", fraction);
        EXPECT_LT(fraction, 1e-4);
        EXPECT_GT(measure_added_stress_variance(system, "1e-4 batch 50"), 1e-4);
    }
}

std::string get_plan_log(const std::string &script, const std::string &arguments = "1e-4") {
    return Lammps(make_water() + make_rbe_command(arguments) + script + "\nrun 0 post no")
        .read_log();
}

TEST(Dynamics, SamplingRequiresAThermostatOnAllMovingAtoms) {
    const std::string groups = "group half molecule 1:100\ngroup rest subtract all half\n";
    for (const std::string &script :
         {nvt, std::string("fix 1 all nve\nfix 2 all langevin 300 300 100 1"),
          std::string("fix 1 all npt temp 300 300 100 iso 1 1 1000"),
          groups + "fix 1 half nvt temp 300 300 100",
          groups + "fix 1 half nvt temp 300 300 100\nfix 2 rest nvt temp 300 300 100"})
        EXPECT_THAT(get_plan_log(script), HasSubstr("(stratified sampler)")) << script;
    EXPECT_THAT(get_plan_log("fix 1 all nve"), HasSubstr("all k-vectors: there is no thermostat"));
    EXPECT_THAT(get_plan_log(groups + "fix 1 all nve\nfix 2 half langevin 300 300 100 1"),
                HasSubstr("some moving atoms have no thermostat"));
    EXPECT_THAT(get_plan_log(nvt + "velocity all set 0 0 0"),
                HasSubstr("all k-vectors: until the temperature"));
}

void expect_sampled(std::initializer_list<std::string> scripts) {
    for (const std::string &script : scripts)
        EXPECT_THAT(get_plan_log(script), HasSubstr("(stratified sampler)")) << script;
}

const std::string nve_and_fix_prefix = "fix 1 all nve\nfix 2 all ",
                  remove_constraints = "unfix constraints\n";

TEST(Dynamics, CompatibleCommandsKeepSamplingEnabled) {
    expect_sampled(
        {nvt + "compute unused all temp/com",
         nvt + "compute flow all temp/com\nfix_modify dynamics temp flow",
         nvt + "region low block INF INF INF INF INF 3\ngroup low dynamic all region low",
         nvt + "fix drag all viscous 0.001",
         remove_constraints + "group wall molecule 1:20\ngroup rest subtract all wall\n"
                              "fix 1 wall move linear 0.01 0 0\nfix 2 rest nvt temp 300 300 100"});
}

TEST(Dynamics, DetectsThermostatsWithAnyDampingTime) {
    expect_sampled(
        {nve_and_fix_prefix + "temp/berendsen 300 300 3e4",
         nve_and_fix_prefix + "temp/rescale 300 300 300 0 1",
         remove_constraints + "fix 1 all rigid/nvt/small molecule temp 300 300 100",
         remove_constraints + "fix 1 all rigid/small molecule langevin 300 300 100 1",
#if RBE_LAMMPS_VERSION < 20250402
         remove_constraints + "fix 2 all langevin 300 300 100 1 gjf vhalf\nfix 1 all nve",
#endif
         remove_constraints + "fix 1 all rigid molecule langevin 300 300 100 1"});
    for (const std::string &script :
         {remove_constraints + "fix 1 all rigid molecule", nve_and_fix_prefix + "viscous 0.001",
          remove_constraints + "fix 1 all rigid/small molecule\nfix_modify 1 bodyforces early",
          std::string("fix 1 all nph iso 1 1 1000")})
        EXPECT_THAT(get_plan_log(script), HasSubstr("there is no thermostat")) << script;
}

// The LAMMPS build with Kokkos lacks these fixes.
TEST(OtherPackages, DetectsCsvrAndCsldThermostats) {
    expect_sampled({nve_and_fix_prefix + "temp/csvr 300 300 100 1",
                    remove_constraints + nve_and_fix_prefix + "temp/csld 300 300 100 1"});
}

TEST(Dynamics, ExplicitBatchSizeIsUsedWithOneWarning) {
    Lammps lammps(make_water() + make_rbe_command("1e-4 20") +
                  "fix 1 all nve\nrun 20 post no\nrun 1 post no");
    const std::string log = lammps.read_log();
    EXPECT_EQ(Lammps::parse_logged_value(log, "batch"), 20);
    EXPECT_THAT(log, HasSubstr("exceeds its heating budget: predicted heating"));
    EXPECT_EQ(log.find("exceeds its heating"), log.rfind("exceeds its heating"));
    EXPECT_THAT(get_plan_log(nvt, "1e-4 20 heating 1000"), Not(HasSubstr("exceeds its heating")));
}

TEST(Dynamics, SamplingStartsAfterAColdStart) {
    const Lammps lammps(make_water() + make_rbe_command("1e-4 heating 0.001") + nvt +
                        "velocity all scale 1e-9\ncompute solver all rbe\nthermo_style custom "
                        "c_solver[*]\nrun 0 post no");
    const double kvector_count = lammps.evaluate_formula("c_solver[1]");
    EXPECT_EQ(lammps.evaluate_formula("c_solver[2]"), 0);
    lammps.run("run 40 post no");
    EXPECT_LT(lammps.evaluate_formula("c_solver[1]"), 0.9 * kvector_count);
    EXPECT_THAT(lammps.evaluate_formula("c_solver[3]"),
                testing::AllOf(testing::Gt(3e-4), testing::Le(1e-3)));
}

// The atoms do not move, so the difference from the exact forces is the total error of a step.
TEST(Dynamics, DefaultSamplingKeepsEachStepWithinTheAccuracy) {
    for (const std::string &system : {make_water() + remove_constraints, make_ions()}) {
        const std::string frozen_dynamics = "timestep 1e-9\nfix 1 all nvt temp 300 300 100\n";
        const Values exact =
            Lammps(system + "kspace_style ewald 1e-9\nrun 0 post no").get_per_atom("f", 3);
        Lammps lammps(system + make_rbe_command("1e-4") + frozen_dynamics + "run 0 post no");
        const std::string log = lammps.read_log();
        EXPECT_THAT(log, HasSubstr("(included in the accuracy)"));
        EXPECT_LE(Lammps::parse_logged_value(log, "estimated relative force accuracy"), 1e-4);
        for (int step = 0; step < 10; step++) {
            lammps.run("run 1 pre no post no");
            EXPECT_LT(compute_rms_difference(lammps.get_per_atom("f", 3), exact),
                      1e-4 * two_charge_force);
        }
    }
}

TEST(Dynamics, OutputChangesNoForce) {
    const auto compute_forces = [](const std::string &output) {
        return Lammps(make_ions() + make_rbe_command("1e-4 heating 0.1") + nvt + output +
                      "\nrun 40 post no")
            .get_per_atom("f", 3);
    };
    const Values without_output = compute_forces("");
    EXPECT_LT(
        compute_rms_difference(
            without_output,
            compute_forces(
                "compute e all pe/atom\ncompute sum all reduce sum c_e\ngroup subset id 1:50\n"
                "compute between subset group/group all kspace yes\nthermo_style custom pe press "
                "c_sum c_between\nthermo 1")),
        1e-4);
}

TEST(Dynamics, RestartDrawsTheSameBatches) {
    const std::string file = get_scratch_path("restart"),
                      commands = make_rbe_command("1e-8 30 seed 5") + "fix 1 all nve\n";
    const Lammps continuous(make_ions() + "reset_timestep 100000000\n" + commands +
                            "run 7 post no\nwrite_restart " + file + "\nrun 5 pre no post no");
    const Lammps restarted("read_restart " + file + "\n" + commands + "run 5 post no");
    const Lammps other_seed("read_restart " + file + "\n" + make_rbe_command("1e-8 30 seed 6") +
                            "fix 1 all nve\nrun 5 post no");
    // The setup of the second run is exact, which displaces the atoms by the sampling noise of one
    // step.
    const Values forces = continuous.get_per_atom("f", 3);
    EXPECT_LT(compute_rms_difference(restarted.get_per_atom("f", 3), forces),
              0.05 * compute_rms_difference(other_seed.get_per_atom("f", 3), forces));
}

TEST(Dynamics, ShortRunsWithoutSetupEqualOneLongRun) {
    const std::string system = make_ions() + make_rbe_command("1e-4 heating 0.1") + nvt;
    EXPECT_LT(compute_rms_difference(
                  Lammps(system + "run 20 post no").get_per_atom("f", 3),
                  Lammps(system + "run 9 post no\nrun 1 pre no post no\nrun 10 pre no post no")
                      .get_per_atom("f", 3)),
              1e-4);
}

// Returns the drift of the conserved energy, in kT per atom per ps, from two exact energies.
double measure_heating_rate(Lammps &lammps, int step_count) {
    lammps.run("timestep 2\nthermo_style custom econserve\nrun 0 post no");
    const double initial_energy = lammps.evaluate_formula("econserve");
    lammps.run("run " + std::to_string(step_count) + " post no\nrun 0 post no");
    return (lammps.evaluate_formula("econserve") - initial_energy) /
           (0.596 * lammps.evaluate_formula("atoms") * 0.002 * step_count);
}

const std::string equilibrated_water =
    make_water() +
    "kspace_style pppm 1e-4\ntimestep 2\nfix 1 all nve\nfix 2 all temp/berendsen 300 300 "
    "10\nrun 300 post no\nunfix 2\n";

TEST(Heating, PredictedRateBoundsTheMeasuredRate) {
    for (const std::string arguments : {"1e-4 25", "1e-4 100 sampler metropolis"}) {
        Lammps lammps(equilibrated_water + make_rbe_command(arguments));
        const double measured = measure_heating_rate(lammps, 1000);
        EXPECT_THAT(Lammps::parse_logged_value(lammps.read_log(), "predicted heating") / measured,
                    testing::AllOf(testing::Ge(1), testing::Le(8)))
            << arguments;
    }
}

TEST(Heating, NptStaysWithinTheBudgetAtALargeStepNumber) {
    Lammps lammps(equilibrated_water + make_rbe_command("1e-4 heating 0.02") +
                  "unfix 1\nreset_timestep 100000000\nfix 1 all npt temp 300 300 100 iso 1 1 1000 "
                  "mtk no pchain 0\n");
    EXPECT_LT(measure_heating_rate(lammps, 1000), 0.02);
    EXPECT_THAT(lammps.read_log(), HasSubstr("(stratified sampler)"));
}

// The KOKKOS package has no r-RESPA.
TEST(Respa, MatchesEwaldAndSamplesEachSubstep) {
    for (const std::string level : {"1", "2"})
        expect_same_trajectory("run_style respa 2 2 pair 1 kspace " + level + "\n" + nvt +
                               "run 10 post no");
    const auto compute_velocities = [](const std::string &script) {
        const Lammps lammps(
            make_ions() + make_rbe_command("1e-8 20") +
            "pair_modify compute no\nfix 1 all nve\ncompute v all property/atom vx vy vz\n" +
            script);
        return lammps.get_per_atom("c_v", 3);
    };
    EXPECT_LT(compute_rms_difference(
                  compute_velocities("run_style respa 2 2 pair 1 kspace 1\nrun 3 post no"),
                  compute_velocities("timestep 0.5\nreset_timestep 1\nrun 6 post no")),
              1e-10);
}

} // namespace
