// Tests that the plan adapts to the box, the charges and the temperature, and that invalid input is
// rejected.
#include "reference.h"

#include <algorithm>

namespace {

TEST(Plan, UsesAllKvectorsAtZeroTemperature) {
    const System crystal = make_rock_salt(12);
    Solver solver(make_options(1e-4, 3.5), crystal);
    solver.kt = 0;
    solver.run_step(crystal, RBE_SETUP);
    EXPECT_EQ(solver.get_info().batch, solver.get_info().modes);
    solver.kt = 0.01;
    for (int step = 1; step <= 16; step++) solver.run_step(crystal, RBE_DYNAMICS, step, false);
    EXPECT_LT(solver.get_info().batch, solver.get_info().modes);
}

TEST(Plan, PerfectLatticeBatchAllowsForVibrations) {
    const System perfect = make_rock_salt(12), vibrating = make_rock_salt(12, 0.05);
    Solver solver(make_options(1e-4, 3.5), perfect);
    const Values exact = Solver(make_options(1e-4, 3.5), perfect).run_step(vibrating).forces;
    solver.run_step(perfect, RBE_SETUP);
    const rbe_info plan = solver.get_info();
    for (int step = 1; step < 16; step++)
        EXPECT_LT(compute_rms_difference(
                      solver.run_step(vibrating, RBE_DYNAMICS, step, false).forces, exact),
                  2 * plan.noise);
    EXPECT_LE(plan.heating, plan.budget);
}

// The timestep is too short to cause heating, so the energy noise alone determines the batch size.
TEST(Plan, EnergyNoiseIsSmallFractionOfThermalVariance) {
    const System gas = make_random_charges(make_box(60, 60, 60), 600, 3);
    rbe_options options = make_options(1e-4);
    options.heating = 1e-3;
    Solver solver(options, gas);
    solver.kt = 1;
    solver.timestep = 1e-6;
    const double exact = solver.run_step(gas, RBE_SETUP).totals.energy;
    const int step_count = 200;
    double variance = 0;
    for (int step = 1; step <= step_count; step++)
        variance +=
            std::pow(solver.run_step(gas, RBE_DYNAMICS, step, false).totals.energy - exact, 2);
    EXPECT_GT(variance / step_count / gas.get_atom_count(), 0.001);
    EXPECT_LT(variance / step_count / gas.get_atom_count(), 0.02);
}

TEST(Plan, NoiseExceedsAccuracyOnlyOnRequest) {
    const System crystal = make_rock_salt(12, 0.1);
    const auto get_plan = [&](const rbe_options &options) {
        Solver solver(options, crystal);
        solver.run_step(crystal, RBE_SETUP);
        return solver.get_info();
    };
    rbe_options heating_options = make_options(1e-4, 3.5), metropolis_options = heating_options;
    const rbe_info default_plan = get_plan(heating_options);
    EXPECT_TRUE(default_plan.noise_within_accuracy);
    EXPECT_EQ(default_plan.budget, 1e-4);
    EXPECT_LT(default_plan.batch, default_plan.modes);
    EXPECT_LT(std::hypot(default_plan.error, default_plan.noise), 1e-4);
    heating_options.heating = 1e-4;
    EXPECT_GT(get_plan(heating_options).noise, 1e-4);
    metropolis_options.sampler = RBE_METROPOLIS;
    EXPECT_FALSE(get_plan(metropolis_options).noise_within_accuracy);
    EXPECT_EQ(get_plan(metropolis_options).budget, 1e-3);
}

TEST(Plan, MasslessSiteContributesToHeating) {
    System crystal = make_rock_salt(8, 0.1);
    rbe_options options = make_options(1e-4, 3.5);
    options.batch = 20;
    Solver solver(options, crystal);
    solver.run_step(crystal, RBE_SETUP);
    const double heating_without_massless_sites = solver.get_info().heating;
    rbe_step step{RBE_SETUP, 0, solver.timestep, 1, nullptr, nullptr};
    step.measure_motion = [](void *, rbe_motion *motion) {
        for (int i = 0; i < 512; i++) rbe_motion_add(motion, 1, i % 4 ? 1 : 1e-100, 0.04);
    };
    const rbe_atoms atoms = crystal.get_atoms();
    ASSERT_EQ(rbe_compute(solver.get_handle(), &crystal.cell, &atoms, &step, nullptr), RBE_OK);
    EXPECT_NEAR(solver.get_info().heating / heating_without_massless_sites, 1, 0.1);
}

TEST(Plan, ReportsPrecisionAndStageTimes) {
    const System crystal = make_rock_salt(12, 0.1);
    Solver solver(make_options(1e-4, 3.5), crystal);
    solver.run_step(crystal, RBE_EXACT);
    EXPECT_FALSE(solver.get_info().single_precision);
    solver.run_step(crystal, RBE_SETUP);
    const rbe_info before = solver.get_info();
    EXPECT_TRUE(before.single_precision);
    solver.run_step(crystal, RBE_DYNAMICS, 1);
    for (int stage = RBE_STAGE_SAMPLE; stage < RBE_STAGES; stage++)
        EXPECT_GT(solver.get_info().seconds[stage], before.seconds[stage])
            << rbe_stage_name(static_cast<rbe_stage>(stage));
    EXPECT_EQ(solver.get_info().seconds[RBE_STAGE_CHECK], before.seconds[RBE_STAGE_CHECK]);
}

TEST(Plan, LongerTimestepIncreasesBatchSize) {
    const System crystal = make_rock_salt(12, 0.1);
    rbe_options options = make_options(1e-4, 3.5);
    options.heating = 1e-3;
    Solver solver(options, crystal);
    solver.timestep = 0.1; // long enough for the heating to determine the batch size
    solver.run_step(crystal, RBE_SETUP);
    const double before = solver.get_info().batch;
    solver.timestep *= 4;
    solver.run_step(crystal, RBE_SETUP);
    EXPECT_GT(solver.get_info().batch, 1.1 * before);
}

TEST(Plan, AdaptsToBoxExpansionCompressionAndShear) {
    System system = make_random_charges(make_box(12, 12, 12), 100, 1);
    rbe_options options = make_options(1e-5);
    options.batch = RBE_BATCH_ALL;
    Solver solver(options, system);
    const double g = solver.get_info().g_ewald;
    for (int step = 0; step < 120; step++) {
        for (int axis = 0; axis < 3; axis++)
            system = system.apply_strain(axis, axis, step < 40 ? 0.013 : -0.011);
        system = system.apply_strain(0, 1, 0.003);
        const Result result = solver.run_step(system, RBE_DYNAMICS, step);
        if (step % 13 == 0) {
            EXPECT_LT(
                compute_rms_difference(result.forces, compute_reference_kspace(system, g).forces),
                1e-5)
                << step;
        }
    }
}

TEST(Plan, AdaptsToInitiallyZeroCharges) {
    const System charged = make_random_charges(make_box(12, 12, 12), 100, 1);
    System uncharged = charged;
    uncharged.charges.assign(100, 0);
    rbe_options options = make_options(1e-6);
    options.g_ewald = 0.4;
    Solver solver(options, uncharged);
    EXPECT_EQ(solver.run_step(uncharged).totals.energy, 0);
    expect_close(solver.run_step(charged), compute_reference_kspace(charged, 0.4), 1e-6, 0.4);
}

TEST(Plan, RefinesGridWhenScreeningIsLost) {
    const System screened = make_rock_salt(10, 0.05);
    System shuffled = screened;
    std::shuffle(shuffled.charges.begin(), shuffled.charges.end(), std::mt19937(1));
    rbe_options options = make_options(1e-5, 4.5);
    options.batch = RBE_BATCH_ALL;
    Solver solver(options, screened);
    solver.run_step(screened);
    const rbe_info before = solver.get_info();
    EXPECT_LT(compute_rms_difference(solver.run_step(shuffled).forces,
                                     compute_reference_kspace(shuffled, before.g_ewald).forces),
              1e-5);
    const auto get_grid_resolution = [](const rbe_info &info) {
        return info.window * (info.grid[0] + info.grid[1] + info.grid[2]);
    };
    EXPECT_GT(get_grid_resolution(solver.get_info()), get_grid_resolution(before));
}

TEST(Plan, GridNetForceDoesNotAccumulate) {
    const System system = make_random_charges(make_box(14, 14, 14), 300, 1);
    rbe_options options = make_options(1e-3);
    options.batch = RBE_BATCH_ALL;
    options.evaluator = RBE_GRID;
    Solver solver(options, system);
    double first_net_force = 0, impulse = 0;
    for (int step = 0; step < 50; step++) {
        const Values forces = solver.run_step(system, RBE_DYNAMICS, step, false).forces;
        for (size_t i = 0; i < forces.size(); i += 3) impulse += forces[i];
        if (step == 0) first_net_force = impulse;
    }
    ASSERT_GT(std::fabs(first_net_force), 1e-4);
    EXPECT_NEAR(impulse / first_net_force, 1, 0.2);
}

// The accuracy check of a replanning step adds two reductions: of the reference structure factors,
// and of the squared error.
TEST(Plan, DynamicsStepUsesOneReduction) {
    struct CallCounts {
        int sum_count, broadcast_count;
    } calls{};
    const System system = make_rock_salt(12, 0.1);
    rbe_options options = make_options(1e-4, 3.5);
    options.ranks = {
        0,
        [](void *counts, double *, int) { static_cast<CallCounts *>(counts)->sum_count++; },
        [](void *counts, void *, int) { static_cast<CallCounts *>(counts)->broadcast_count++; },
        &calls,
        nullptr,
        {},
        false};
    Solver solver(options, system);
    solver.run_step(system, RBE_SETUP);
    calls = {};
    for (int step = 1; step <= 256; step++) {
        const bool is_replanning_step = step == 128;
        calls.sum_count = 0;
        solver.run_step(system, RBE_DYNAMICS, step, false);
        EXPECT_EQ(calls.sum_count, is_replanning_step ? 3 : 1) << step;
    }
    EXPECT_EQ(calls.broadcast_count, 1) << "one broadcast, for the random key of the second epoch";
}

// The callbacks simulate a second rank with the same atoms, which doubles every charge.
TEST(Plan, FloatReductionMatchesDoubleAndSkipsReplanningSteps) {
    const System system = make_rock_salt(12, 0.1);
    rbe_options options = make_options(1e-4, 3.5);
    int float_call_count = 0;
    const auto double_values = [](void *calls, auto *values, int count) {
        *static_cast<int *>(calls) += sizeof *values == sizeof(float);
        for (int i = 0; i < count; i++) values[i] *= 2;
    };
    options.ranks = {0, double_values, nullptr, &float_call_count, nullptr, {}, false};
    Solver double_solver(options, system);
    options.ranks.sum_floats = double_values;
    Solver float_solver(options, system);
    for (int step = 0; step <= 130; step++) {
        const rbe_purpose purpose = step ? RBE_DYNAMICS : RBE_SETUP;
        expect_close(float_solver.run_step(system, purpose, step),
                     double_solver.run_step(system, purpose, step), 1e-6, 1);
    }
    EXPECT_EQ(float_call_count, 129);
}

template <class Mutation>
rbe_status get_status_after(Mutation mutate) {
    System system = make_random_charges(make_box(12, 12, 12), 10, 1);
    rbe_options options = make_options(1e-4);
    mutate(options, system);
    const rbe_atoms atoms = system.get_atoms();
    rbe_solver *solver = nullptr;
    const rbe_status status = rbe_create(&options, &system.cell, &atoms, &solver);
    EXPECT_EQ(solver == nullptr, status != RBE_OK);
    rbe_destroy(solver);
    return status;
}

#define EXPECT_REJECTED(status, mutate)                                                            \
    EXPECT_EQ(get_status_after([](rbe_options &options, System &system) {                          \
                  (void)options, (void)system, mutate;                                             \
              }),                                                                                  \
              status)

TEST(InputValidation, CreateReturnsMatchingStatus) {
    EXPECT_REJECTED(RBE_BAD_ACCURACY, options.accuracy = 0.02);
    EXPECT_REJECTED(RBE_BAD_ACCURACY, options.accuracy = NAN);
    EXPECT_REJECTED(RBE_BAD_SPLITTING, options.cutoff = 0);
    EXPECT_REJECTED(RBE_BAD_SPLITTING, options.g_ewald = -1);
    EXPECT_REJECTED(RBE_BAD_BATCH, options.batch = RBE_BATCH_LIMIT + 1);
    EXPECT_REJECTED(RBE_BAD_OPTION, options.heating = -1);
    EXPECT_REJECTED(RBE_BAD_OPTION, options.threads.count = 2);
    EXPECT_REJECTED(RBE_BAD_OPTION, options.coulomb = 1e300);
    EXPECT_REJECTED(RBE_BAD_OPTION, options.force_unit = 1e-25);
    EXPECT_REJECTED(RBE_BAD_OPTION, options.time_unit = 1e-300);
    EXPECT_REJECTED(RBE_BAD_OPTION, options.pair_error = NAN);
    EXPECT_REJECTED(RBE_BAD_SPLITTING, options.cutoff = 1e200);
    EXPECT_REJECTED(RBE_BAD_CELL, system.cell.edge[1][1] = 0);
    EXPECT_REJECTED(RBE_BAD_ATOMS, system.positions[4] = NAN);
    EXPECT_REJECTED(RBE_NO_CHARGES, system.charges.assign(10, 0));
    EXPECT_REJECTED(RBE_TOO_MANY_MODES, options.g_ewald = 1000);
    EXPECT_REJECTED(RBE_TOO_MANY_MODES, system.cell.edge[2][2] = 1e9);
}

TEST(InputValidation, ComputeCallsRejectInvalidArguments) {
    const System system = make_random_charges(make_box(12, 12, 12), 10, 1);
    const rbe_options options = make_options(1e-4);
    Solver solver(options, system);
    const rbe_cell *cell = &system.cell;
    const rbe_atoms atoms = system.get_atoms();
    const auto get_compute_status = [&](rbe_purpose purpose, double timestep, double scale) {
        const rbe_step step{purpose, 0, timestep, scale, nullptr, nullptr};
        return rbe_compute(solver.get_handle(), cell, &atoms, &step, nullptr);
    };
    EXPECT_EQ(get_compute_status(RBE_EXACT, 1, NAN), RBE_BAD_STEP);
    EXPECT_EQ(get_compute_status(RBE_DYNAMICS, INFINITY, 1), RBE_BAD_STEP);
    EXPECT_EQ(get_compute_status(static_cast<rbe_purpose>(3), 1, 1), RBE_BAD_STEP);
    const rbe_mode kvector = {{1, 0, 0}, NAN};
    EXPECT_EQ(rbe_compute_modes(solver.get_handle(), cell, &atoms, &kvector, 1, nullptr),
              RBE_BAD_MODE);
    double energy = 0, force[3];
    EXPECT_EQ(rbe_compute_groups(solver.get_handle(), cell, &atoms, &atoms, NAN, &energy, force),
              RBE_BAD_STEP);

    rbe_atoms negative_count = atoms, null_charges = atoms;
    negative_count.count = -1;
    null_charges.charges = nullptr;
    for (const rbe_atoms &invalid_atoms : {negative_count, null_charges}) {
        EXPECT_EQ(solver.compute(system, invalid_atoms, RBE_EXACT, 0, nullptr), RBE_BAD_ATOMS);
        rbe_solver *created = nullptr;
        EXPECT_EQ(rbe_create(&options, cell, &invalid_atoms, &created), RBE_BAD_ATOMS);
    }
    EXPECT_EQ(get_compute_status(RBE_EXACT, 1, 1), RBE_OK);
}

// The other ranks detect the error through the reduction, so this rank must still take part in it.
TEST(InputValidation, RankWithNegativeAtomCountJoinsReduction) {
    const System system = make_random_charges(make_box(12, 12, 12), 10, 1);
    rbe_options options = make_options(1e-4);
    int sum_count = 0;
    options.ranks.sum = [](void *calls, double *, int) { ++*static_cast<int *>(calls); };
    options.ranks.context = &sum_count;
    Solver solver(options, system);
    rbe_atoms atoms = system.get_atoms();
    atoms.count = -1;
    sum_count = 0;
    EXPECT_EQ(solver.compute(system, atoms, RBE_EXACT, 0, nullptr), RBE_BAD_ATOMS);
    EXPECT_EQ(sum_count, 1);
}

TEST(InputValidation, SolverIsUsableAfterNonFinitePosition) {
    const System system = make_random_charges(make_box(12, 12, 12), 300, 1);
    Solver solver(make_options(1e-4), system);
    const Values before = solver.run_step(system).forces;
    for (const double value : {NAN, INFINITY})
        for (const size_t index : {0, 451, 899}) {
            System invalid_system = system;
            invalid_system.positions[index] = value;
            EXPECT_EQ(solver.compute(invalid_system, invalid_system.get_atoms(), RBE_DYNAMICS, 1,
                                     nullptr),
                      RBE_BAD_ATOMS);
        }
    EXPECT_EQ(solver.run_step(system).forces, before);
}

} // namespace
