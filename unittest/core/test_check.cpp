// Tests the run-time accuracy check with injected errors that no error model covers, and with
// systems for which the models fail.
#include "reference.h"

extern "C" {
#include "kspace/simd/backends.h"
}

namespace {

// The SIMD kernels, with the forces of the single-precision grid scaled by 1 +
// relative_force_error.
class ErrorInjectingBackend {
public:
    explicit ErrorInjectingBackend(double initial_error) {
        relative_force_error = initial_error;
        single_evaluators = *simd_backend.single_precision;
        single_evaluators.grid.apply_field = [](void *evaluator, const rbe_field *field,
                                                const rbe_atoms *atoms, rbe_batch batch,
                                                const void *sums) {
            rbe_field scaled_field = *field;
            scaled_field.axes[0] = nullptr;
            scaled_field.prefactor *= 1 + relative_force_error;
            simd_backend.single_precision->grid.apply_field(evaluator, &scaled_field, atoms, batch,
                                                            sums);
        };
    }

    rbe_options get_options() const {
        rbe_options options = make_options(1e-4);
        options.evaluator = RBE_GRID;
        options.backend = &backend;
        return options;
    }

    inline static double relative_force_error = 0;

private:
    inline static const rbe_backend simd_backend = rbe_get_simd_backend(RBE_ISA_BEST);
    rbe_evaluators single_evaluators{};
    rbe_backend backend = {"error injection", simd_backend.double_precision, &single_evaluators,
                           simd_backend.costs, nullptr};
};

double compute_force_error(Solver &solver, const System &system, int step) {
    const Values forces = solver.run_step(system, RBE_DYNAMICS, step, false).forces;
    return compute_rms_difference(
        forces, compute_reference_kspace(system, solver.get_info().g_ewald).forces);
}

TEST(AccuracyCheck, DetectsInjectedErrorAtSetup) {
    const System system = make_random_charges(make_box(14, 15, 16), 300, 1);
    for (const double relative_force_error : {0.0, 0.002, 1.0}) {
        const ErrorInjectingBackend backend(relative_force_error);
        Solver solver(backend.get_options(), system);
        solver.run_step(system, RBE_SETUP);
        EXPECT_EQ(solver.get_info().single_precision, relative_force_error == 0);
        EXPECT_LT(compute_force_error(solver, system, 1), 1e-4);
    }
}

TEST(AccuracyCheck, DetectsInjectedErrorAtNextReplanning) {
    const System system = make_random_charges(make_box(14, 15, 16), 300, 1);
    const ErrorInjectingBackend backend(0);
    Solver solver(backend.get_options(), system);
    solver.run_step(system, RBE_SETUP);
    ErrorInjectingBackend::relative_force_error = 0.05;
    EXPECT_GT(compute_force_error(solver, system, 127), 1e-3);
    EXPECT_LT(compute_force_error(solver, system, 128), 1e-4);
    EXPECT_LT(compute_force_error(solver, system, 129), 1e-4);
}

// With fewer than 100 charges, the check samples nearly all of them.
TEST(AccuracyCheck, MeasuresRealSpaceErrorOfScaledCharges) {
    constexpr double box_length = 30, cutoff = 8;
    System system = make_random_charges(make_box(box_length, box_length, box_length), 80, 1);
    for (double &charge : system.charges) charge = std::copysign(1, charge);
    const Solver solver(make_options(1e-4, cutoff), system);
    const double g = solver.get_info().g_ewald;
    Values truncated_forces(system.positions.size());
    for (size_t i = 0; i < system.charges.size(); i++)
        for (size_t j = 0; j < system.charges.size(); j++) {
            double d[3];
            for (size_t axis = 0; axis < 3; axis++)
                d[axis] = std::remainder(
                    system.positions[3 * i + axis] - system.positions[3 * j + axis], box_length);
            const double r = std::hypot(d[0], d[1], d[2]);
            for (size_t axis = 0; r >= cutoff && axis < 3; axis++)
                truncated_forces[3 * i + axis] +=
                    system.charges[i] * system.charges[j] * d[axis] / (r * r) *
                    (std::erfc(g * r) / r + M_2_SQRTPI * g * std::exp(-g * g * r * r));
        }
    for (const double factor : {1, 3}) {
        for (double &charge : system.charges) charge *= factor;
        const rbe_atoms atoms = system.get_atoms();
        rbe_real_space_check check{};
        ASSERT_EQ(rbe_check_real_space(solver.get_handle(), &system.cell, &atoms, &check), RBE_OK);
        EXPECT_NEAR(check.error / (factor * factor * compute_rms(truncated_forces)), 1, 0.1);
        EXPECT_EQ(check.needs_higher_g, factor > 1);
    }
}

// For some of these values of g, the k-vector list from the error models ends just below the first
// Bragg peak.
TEST(AccuracyCheck, ExtendsKvectorListToBraggPeak) {
    const System crystal = make_rock_salt(8, 0.1);
    int extended_count = 0;
    for (const double g : {0.78, 0.81, 0.84, 0.87, 0.9}) {
        rbe_options options = make_options(1e-4, 4.1);
        options.g_ewald = g;
        Solver solver(options, crystal);
        const int64_t initial_kvector_count = solver.get_info().modes;
        const rbe_totals actual = solver.run_step(crystal).totals;
        extended_count += solver.get_info().modes > initial_kvector_count;
        const double expected = compute_reference_kspace(crystal, g).totals.virial[0];
        EXPECT_NEAR(actual.virial[0] / 512, expected / 512, 0.1 * 1e-4 * g * g) << g;
    }
    EXPECT_GT(extended_count, 0);
}

TEST(AccuracyCheck, ElongatedTriclinicBoxMeetsAccuracyInDynamics) {
    const System elongated = make_random_charges(make_box(200, 8, 8, 100, 100), 600, 1);
    for (const rbe_evaluator_kind evaluator : {RBE_GRID, RBE_DIRECT}) {
        rbe_options options = make_options(1e-4, 12);
        options.evaluator = evaluator;
        options.batch = RBE_BATCH_ALL;
        Solver solver(options, elongated);
        EXPECT_LT(compute_force_error(solver, elongated, 1), 1e-4);
    }
}

TEST(AccuracyCheck, ExcessNoiseTriggersReplanning) {
    const System perfect = make_rock_salt(12), hot = make_rock_salt(12, 0.2);
    Solver solver(make_options(1e-4, 3.5), perfect);
    solver.run_step(perfect, RBE_SETUP);
    const double batch = solver.get_info().batch;
    EXPECT_LT(compute_force_error(solver, hot, 1), 1e-4);
    EXPECT_GT(solver.get_info().batch, batch);
}

TEST(AccuracyCheck, OnlyPerfectLatticeIsReplannedEarly) {
    for (const double jitter : {0.0, 0.1}) {
        const System crystal = make_rock_salt(12, jitter);
        Solver solver(make_options(1e-4, 3.5), crystal);
        solver.run_step(crystal, RBE_SETUP);
        const double setup_check_time = solver.get_info().seconds[RBE_STAGE_CHECK];
        for (int step = 1; step <= 16; step++) solver.run_step(crystal, RBE_DYNAMICS, step, false);
        EXPECT_EQ(solver.get_info().seconds[RBE_STAGE_CHECK] > setup_check_time, jitter == 0);
    }
}

// At a tight accuracy the batch is drawn from large k-vectors, where a molecule's structure factor
// rises steeply.
TEST(AccuracyCheck, StationarySystemIsNotReplannedEveryStep) {
    System dipoles = make_random_charges(make_box(30, 30, 30), 1600, 1);
    for (size_t i = 3; i < dipoles.positions.size(); i += 6)
        for (size_t axis = 0; axis < 3; axis++)
            dipoles.positions[i + axis] =
                dipoles.positions[i + axis - 3] + (axis == i / 6 % 3 ? 0.8 : 0);
    for (const double accuracy : {1e-4, 1e-6, 1e-8}) {
        Solver solver(make_options(accuracy), dipoles);
        solver.run_step(dipoles, RBE_SETUP, 0, false);
        const rbe_info plan = solver.get_info();
        EXPECT_LT(plan.batch, plan.modes);
        for (int step = 1; step < 16; step++) solver.run_step(dipoles, RBE_DYNAMICS, step, false);
        EXPECT_EQ(solver.get_info().seconds[RBE_STAGE_CHECK], plan.seconds[RBE_STAGE_CHECK])
            << accuracy;
    }
}

TEST(AccuracyCheck, ForcesAreIndependentOfRequestedOutput) {
    const System system = make_rock_salt(8, 0.1);
    Solver forces_only(make_options(1e-4, 3.5), system),
        with_output(make_options(1e-4, 3.5), system);
    for (int step = 0; step < 150; step++) {
        const rbe_purpose purpose = step ? RBE_DYNAMICS : RBE_SETUP;
        Result result;
        rbe_atoms atoms = system.get_atoms(result);
        atoms.energies = atoms.virials = nullptr;
        ASSERT_EQ(forces_only.compute(system, atoms, purpose, step, nullptr), RBE_OK);
        ASSERT_EQ(with_output.run_step(system, purpose, step).forces, result.forces) << step;
    }
}

double compute_real_space_error(const System &system, double g, double cutoff) {
    return compute_rms_difference(compute_reference_real_space(system, g, cutoff).forces,
                                  compute_reference_real_space(system, g, 2 * cutoff).forces);
}

// Shells of 30 and of 48 neighbors lie at r = 3 and r = sqrt(14).
TEST(RealSpaceErrorModel, IncludesNeighborShellAtCutoffOfPerfectLattice) {
    for (const double cutoff : {3.0, std::sqrt(14.0)}) {
        const rbe_info plan = Solver(make_options(1e-6, cutoff), make_rock_salt(8)).get_info();
        for (const double jitter : {0.02, 0.1})
            EXPECT_LT(compute_real_space_error(make_rock_salt(8, jitter), plan.g_ewald, cutoff),
                      0.8e-6);
    }
}

TEST(RealSpaceErrorModel, CrystalPressureTruncationErrorIsWithinBudget) {
    const System crystal = make_rock_salt(8, 0.05);
    for (int tenths = 30; tenths <= 42; tenths += 2) {
        const double cutoff = 0.1 * tenths + 0.03;
        const double g = Solver(make_options(1e-4, cutoff), crystal).get_info().g_ewald;
        const double truncated_virial =
            compute_reference_real_space(crystal, g, 6).totals.virial[0] -
            compute_reference_real_space(crystal, g, cutoff).totals.virial[0];
        EXPECT_LT(std::fabs(truncated_virial) / 512, 0.7 * 1e-4 * g * g) << cutoff;
    }
}

TEST(RealSpaceErrorModel, ClusterGEwaldIsIndependentOfVacuumSize) {
    System cluster = make_random_charges(make_box(20, 20, 20), 400, 1);
    const auto get_g_ewald = [&](double box_length) {
        cluster.cell = make_box(box_length, box_length, box_length);
        return Solver(make_options(1e-4, 12), cluster).get_info().g_ewald;
    };
    EXPECT_NEAR(get_g_ewald(400) / get_g_ewald(60), 1, 0.01);
    EXPECT_LT(compute_real_space_error(cluster, get_g_ewald(400), 12), 0.8e-4);
}

} // namespace
