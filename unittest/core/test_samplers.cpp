// Tests that batches are unbiased, follow their distributions, and have the predicted noise.
#include "reference.h"

extern "C" {
#include "base/philox.h"
#include "kspace/solver.h"
#include "sampling/metropolis.h"
}

#include <map>

namespace {

struct Scheme {
    const char *name;
    rbe_sampler_kind sampler;
    int batch;
};

struct Average {
    Values forces;
    double energy = 0, energy_variance = 0;
    double noise = 0; // rms deviation of one step's force from the exact force
};

Average compute_average(Solver &solver, const System &system, const Result &exact, int step_count) {
    Average mean{Values(exact.forces.size())};
    for (int step = 1; step <= step_count; step++) {
        const Result result = solver.run_step(system, RBE_DYNAMICS, step, false);
        for (size_t i = 0; i < mean.forces.size(); i++)
            mean.forces[i] += result.forces[i] / step_count;
        mean.energy += result.totals.energy / step_count;
        mean.energy_variance +=
            std::pow(result.totals.energy - exact.totals.energy, 2) / step_count;
        mean.noise += std::pow(compute_rms_difference(result.forces, exact.forces), 2) / step_count;
    }
    mean.noise = std::sqrt(mean.noise);
    return mean;
}

class EachScheme : public testing::TestWithParam<Scheme> {
protected:
    static Solver make_solver(const System &system, uint64_t seed = 7) {
        rbe_options options = make_options(1e-6);
        options.g_ewald = 0.35;
        options.sampler = GetParam().sampler;
        options.batch = GetParam().batch;
        options.heating = GetParam().sampler == RBE_METROPOLIS ? 0.5 : 0.003;
        options.seed = seed;
        Solver solver(options, system);
        solver.run_step(system, RBE_SETUP, 0, false);
        return solver;
    }

    // The bounds are about four standard errors, assuming independent steps.
    static void expect_unbiased(const System &system) {
        const Result exact = compute_reference_kspace(system, 0.35);
        for (const int step_count : {400, 25600}) {
            Solver solver = make_solver(system);
            const Average mean = compute_average(solver, system, exact, step_count);
            ASSERT_GT(mean.noise, 1e-4) << "the test requires a batch with nonzero noise";
            const double bound = 2 * mean.noise / std::sqrt(step_count);
            EXPECT_LT(compute_rms_difference(mean.forces, exact.forces), bound);
            EXPECT_NEAR(mean.energy, exact.totals.energy,
                        4 * std::sqrt(mean.energy_variance / step_count));
            if (step_count < 25600) continue;
            Values biased = mean.forces;
            for (double &force : biased) force *= 1.03;
            EXPECT_GT(compute_rms_difference(biased, exact.forces), bound)
                << "a 3% bias must be detected";
        }
    }
};

TEST_P(EachScheme, IsUnbiasedInElongatedBox) {
    expect_unbiased(make_random_charges(make_box(10, 10, 30), 20, 1));
}
TEST_P(EachScheme, IsUnbiasedInSmallBox) {
    expect_unbiased(make_random_charges(make_box(6, 7, 6.5), 20, 2));
}
TEST_P(EachScheme, IsUnbiasedInTriclinicBox) {
    expect_unbiased(make_random_charges(make_box(12, 11, 13, 4, -3, 2), 20, 3));
}

// Each mean must lie within four standard errors of the exact value. The injected bias reduces the
// contribution of the k-vectors by 3%, as too small weights would.
TEST_P(EachScheme, HasUnbiasedVirialAndPerAtomTerms) {
    const System system = make_random_charges(make_box(12, 11, 13, 4, -3, 2), 9, 3);
    const auto get_quantities = [](const Result &result) {
        return std::array{Values(result.totals.virial, result.totals.virial + 6), result.energies,
                          result.virials};
    };
    const auto exact = get_quantities(compute_reference_kspace(system, 0.35)),
               without_kvectors = get_quantities(compute_reference_kspace(system, 0.35, 0));
    constexpr int step_count = 12800;
    auto mean = get_quantities(Result{{}, Values(9), Values(54), {}}), variance = mean;
    Solver solver = make_solver(system);
    for (int step = 1; step <= step_count; step++) {
        const auto actual = get_quantities(solver.run_step(system, RBE_DYNAMICS, step));
        for (size_t q = 0; q < actual.size(); q++)
            for (size_t i = 0; i < actual[q].size(); i++) {
                mean[q][i] += actual[q][i] / step_count;
                variance[q][i] += std::pow(actual[q][i] - exact[q][i], 2) / step_count;
            }
    }
    for (size_t q = 0; q < exact.size(); q++) {
        SCOPED_TRACE((std::array{"virial", "per-atom energy", "per-atom virial"}[q]));
        bool is_bias_detected = false;
        for (size_t i = 0; i < exact[q].size(); i++) {
            const double bound = 4 * std::sqrt(variance[q][i] / step_count);
            ASSERT_GT(variance[q][i], 1e-10) << "the test requires a batch with nonzero variance";
            EXPECT_NEAR(mean[q][i], exact[q][i], bound) << i;
            const double biased = mean[q][i] - 0.03 * (mean[q][i] - without_kvectors[q][i]);
            is_bias_detected |= std::fabs(biased - exact[q][i]) > bound;
        }
        EXPECT_TRUE(is_bias_detected);
    }
}

TEST_P(EachScheme, NoiseMatchesPrediction) {
    const System system = make_random_charges(make_box(22, 24, 26), 200, 4);
    Solver solver = make_solver(system);
    const double predicted = solver.get_info().noise;
    if (GetParam().batch == RBE_BATCH_AUTO) {
        EXPECT_LE(solver.get_info().heating, solver.get_info().budget);
    }
    EXPECT_NEAR(
        compute_average(solver, system, compute_reference_kspace(system, 0.35), 2000).noise /
            predicted,
        1, 0.25);
}

TEST_P(EachScheme, DependsOnSeed) {
    const System system = make_random_charges(make_box(10, 10, 30), 20, 1);
    const auto compute_forces = [&](uint64_t seed) {
        return make_solver(system, seed).run_step(system, RBE_DYNAMICS, 1).forces;
    };
    EXPECT_EQ(compute_forces(1), compute_forces(1));
    EXPECT_NE(compute_forces(1), compute_forces(2));
}

INSTANTIATE_TEST_SUITE_P(Samplers, EachScheme,
                         testing::Values(Scheme{"stratified", RBE_STRATIFIED, 10},
                                         Scheme{"rotation", RBE_STRATIFIED, RBE_BATCH_AUTO},
                                         Scheme{"metropolis", RBE_METROPOLIS, 30}),
                         [](const auto &test) { return test.param.name; });

// The expected words come from Random123, the reference implementation of Philox.
TEST(Samplers, PhiloxMatchesKnownAnswer) {
    std::array<uint32_t, 4> words = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    rbe_apply_philox(0x299f31d0a4093822, words.data());
    EXPECT_EQ(words, (std::array<uint32_t, 4>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Samplers, MetropolisAutomaticBatchMeetsHeatingBudget) {
    const System system = make_random_charges(make_box(22, 24, 26), 200, 4);
    rbe_options options = make_options(1e-6);
    options.sampler = RBE_METROPOLIS;
    options.heating = 0.1;
    Solver solver(options, system);
    solver.run_step(system, RBE_SETUP);
    EXPECT_LT(solver.get_info().batch, solver.get_info().modes);
    EXPECT_LE(solver.get_info().heating, options.heating);
    EXPECT_GT(solver.get_info().heating, options.heating / 2);
}

TEST(Samplers, FixedSizeBatchDependsOnlyOnStepIndex) {
    const System system = make_random_charges(make_box(10, 10, 30), 20, 1);
    for (const rbe_sampler_kind sampler : {RBE_STRATIFIED, RBE_METROPOLIS}) {
        rbe_options options = make_options(1e-8);
        options.batch = 40;
        options.sampler = sampler;
        Solver continuous(options, system), restarted(options, system);
        const int64_t restart_step = 100000000000;
        for (int64_t step = restart_step - 21; step < restart_step; step++)
            continuous.run_step(system, RBE_DYNAMICS, step);
        EXPECT_LT(
            compute_rms_difference(continuous.run_step(system, RBE_DYNAMICS, restart_step).forces,
                                   restarted.run_step(system, RBE_DYNAMICS, restart_step).forces),
            1e-13);
    }
}

// The chi-squared statistic of the state after move_count moves, over independent chains, in
// standard deviations above its mean. A width_factor other than 1 injects an error into the target
// distribution.
double compute_chi_squared_score(const rbe_cell &cell, int move_count, double width_factor) {
    constexpr int chain_count = 60000;
    rbe_options options = make_options(1e-6);
    options.g_ewald = 0.3;
    options.sampler = RBE_METROPOLIS;
    options.batch = 10;
    const Solver solver(options, make_random_charges(cell, 2, 1));
    std::map<std::array<int, 3>, double> observed, target;
    for (int step = 0; step < chain_count; step++) {
        rbe_chain chain = rbe_start_chain(&solver.get_handle()->sampler, step);
        for (int move = 0; move < move_count; move++)
            rbe_advance_chain(&solver.get_handle()->sampler, &chain);
        observed[{chain.m[0], chain.m[1], chain.m[2]}]++;
    }
    double total_weight = 0;
    for (int i = 0; i < 31 * 31 * 31; i++) {
        const std::array<int, 3> m = {i % 31 - 15, i / 31 % 31 - 15, i / 961 - 15};
        double exponent = 0;
        for (int axis = 0; axis < 3; axis++)
            exponent += std::pow(M_PI * m[axis] / (0.3 * width_factor * cell.edge[axis][axis]), 2);
        if (exponent > 0) total_weight += target[m] = std::exp(-exponent);
    }
    double chi2 = 0, bin_count = 0, rare_observed = chain_count, rare_expected = chain_count;
    for (const auto &[m, weight] : target) {
        const double expected = chain_count * weight / total_weight;
        if (expected < 10) continue;
        chi2 += std::pow(observed[m] - expected, 2) / expected;
        bin_count++;
        rare_observed -= observed[m];
        rare_expected -= expected;
    }
    chi2 += std::pow(rare_observed - rare_expected, 2) / std::max(rare_expected, 1.0);
    return (chi2 - bin_count) / std::sqrt(2 * bin_count);
}

TEST(Samplers, MetropolisDrawsPassChiSquaredTest) {
    for (const rbe_cell &cell : {make_box(10, 10, 30), make_box(6, 6.5, 7)})
        for (const int move_count : {0, 1, 20}) {
            EXPECT_LT(compute_chi_squared_score(cell, move_count, 1), 3.5);
            EXPECT_GT(compute_chi_squared_score(cell, move_count, 1.04), 3.5)
                << "a 4% wider target distribution must be detected";
        }
}

} // namespace
