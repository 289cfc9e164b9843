// Tests the two sums of the prolate splitting together, and the choice of their cutoff.
#include "reference.h"

namespace {

rbe_options make_prolate_options(double accuracy, double cutoff) {
    rbe_options options = make_options(accuracy, cutoff);
    options.splitting = RBE_PROLATE;
    return options;
}

Result compute_total(Solver &solver, const System &system) {
    return solver.run_step(system) + solver.run_pairs(system);
}

TEST(Prolate, GivesMadelungConstantOfRockSalt) {
    const System crystal = make_rock_salt(4);
    Solver solver(make_prolate_options(1e-8, 3.1), crystal);
    EXPECT_GT(solver.get_info().bandwidth, 15);
    EXPECT_NEAR(compute_total(solver, crystal).totals.energy / -32, 1.747564594633, 1e-7);
}

// An odd atom count gives a net charge.
TEST(Prolate, MatchesTheTextbookSum) {
    for (const int atom_count : {300, 301})
        for (const double accuracy : {1e-3, 1e-5, 1e-7}) {
            SCOPED_TRACE(testing::Message() << atom_count << " atoms, accuracy " << accuracy);
            const System system =
                make_random_charges(make_box(14, 17, 20, 3, -2, 4), atom_count, 1);
            Solver solver(make_prolate_options(accuracy, 6), system);
            const Result actual = compute_total(solver, system),
                         expected = compute_reference_total(system, 1e-11);
            EXPECT_LT(compute_rms_difference(actual.forces, expected.forces), accuracy);
            EXPECT_NEAR(actual.totals.energy, expected.totals.energy, atom_count * accuracy);
            for (int i = 0; i < 6; i++)
                EXPECT_NEAR(actual.totals.virial[i], expected.totals.virial[i],
                            atom_count * accuracy);
        }
}

TEST(Prolate, KspaceForcesAndVirialMatchFiniteDifferences) {
    const System system = make_random_charges(make_box(12, 13, 11), 41, 3);
    Solver solver(make_prolate_options(1e-3, 6), system);
    const Result result = solver.run_step(system);
    constexpr double step = 1e-6;
    const auto differentiate = [&](const System &minus, const System &plus) {
        return (solver.run_step(minus).totals.energy - solver.run_step(plus).totals.energy) /
               (2 * step);
    };
    for (int axis = 0; axis < 3; axis++) {
        System minus = system, plus = system;
        minus.positions[axis] -= step;
        plus.positions[axis] += step;
        EXPECT_NEAR(differentiate(minus, plus), result.forces[axis], 1e-7);
        for (const int other : {axis, 2})
            EXPECT_NEAR(differentiate(system.apply_strain(axis, other, -step),
                                      system.apply_strain(axis, other, step)),
                        result.totals.virial[axis == other ? axis : 4 + axis], 1e-6);
    }
}

TEST(Prolate, NeedsFewerKvectorsThanTheGaussian) {
    const System system = make_random_charges(make_box(30, 30, 30), 2000, 2);
    EXPECT_LT(2 * Solver(make_prolate_options(1e-5, 8), system).get_info().modes,
              Solver(make_options(1e-5, 8), system).get_info().modes);
}

// The mean of sampled steps converges to the full sum as their noise does. A bias of a fifth of
// one step's noise would exceed the limit.
TEST(Prolate, SampledForcesAreUnbiased) {
    constexpr int step_count = 400;
    const System system = make_random_charges(make_box(14, 14, 14), 100, 4);
    rbe_options options = make_prolate_options(1e-5, 6);
    options.batch = 40;
    Solver solver(options, system);
    const Values expected = solver.run_step(system).forces;
    solver.run_step(system, RBE_SETUP);
    Values mean(expected.size());
    double noise_squared = 0;
    for (int step = 1; step <= step_count; step++) {
        const Values forces = solver.run_step(system, RBE_DYNAMICS, step, false).forces;
        noise_squared += std::pow(compute_rms_difference(forces, expected), 2) / step_count;
        for (size_t i = 0; i < mean.size(); i++) mean[i] += forces[i] / step_count;
    }
    const double noise = std::sqrt(noise_squared), limit = 2 * noise / std::sqrt(step_count);
    EXPECT_GT(noise, 10 * options.accuracy);
    EXPECT_LT(compute_rms_difference(mean, expected), limit);
    for (double &force : mean) force *= 1 + 0.2 * noise / compute_rms(expected);
    EXPECT_GT(compute_rms_difference(mean, expected), limit);
}

rbe_cutoff_choice choose_cutoff(const rbe_options &options, const System &system,
                                const rbe_cutoff_request &request) {
    const rbe_atoms atoms = system.get_atoms();
    rbe_cutoff_choice choice{};
    EXPECT_EQ(rbe_choose_cutoff(&options, &system.cell, &atoms, &request, &choice), RBE_OK);
    return choice;
}

TEST(CutoffChoice, FollowsTheDensityAndTheVanDerWaalsTerms) {
    const rbe_options options = make_options(1e-4, 10);
    const System liquid = make_random_charges(make_box(40, 40, 40), 6400, 1),
                 gas = make_random_charges(make_box(400, 400, 400), 6400, 1);
    const rbe_cutoff_choice choice = choose_cutoff(options, liquid, {10, 1.0 / 3, false, 2, 0});
    EXPECT_EQ(choice.splitting, RBE_PROLATE);
    EXPECT_GE(choice.cutoff, choice.min_cutoff);
    EXPECT_LT(choice.cutoff, 8);
    EXPECT_EQ(choose_cutoff(options, gas, {10, 1, false, 2, 0}).cutoff, 10);
    const double extended = choose_cutoff(options, gas, {10, 1, false, 2, 40}).cutoff;
    EXPECT_GT(extended, 20);
    EXPECT_LE(extended, 40);
}

TEST(CutoffChoice, KeepsTheGaussianForTheMetropolisSampler) {
    rbe_options options = make_options(1e-4, 10);
    options.sampler = RBE_METROPOLIS;
    const rbe_cutoff_choice choice = choose_cutoff(
        options, make_random_charges(make_box(40, 40, 40), 6400, 1), {10, 0, false, 2, 0});
    EXPECT_EQ(choice.splitting, RBE_GAUSSIAN);
    EXPECT_EQ(choice.cutoff, 10);
}

} // namespace
