// The same batch gives the same result from every evaluator, instruction set and thread count.
#include "system.h"

extern "C" {
#include "kspace/simd/backends.h"
}

#include <thread>

namespace {

rbe_options make_sampling_options(unsigned seed, rbe_evaluator_kind evaluator) {
    rbe_options options = make_options(seed % 3 ? 1e-4 : std::pow(10, -5.0 - seed % 5));
    options.batch = 20 + static_cast<int>(seed);
    options.sampler = seed % 4 ? RBE_STRATIFIED : RBE_METROPOLIS;
    options.evaluator = evaluator;
    return options;
}

Result run_one_step(const rbe_options &options, const System &system) {
    return Solver(options, system).run_step(system, RBE_DYNAMICS, 3);
}

template <class Mutation>
void expect_equal_within_rounding(Mutation mutate) {
    for (unsigned seed = 1; seed <= 30; seed++)
        for (const rbe_evaluator_kind evaluator : {RBE_DIRECT, RBE_GRID}) {
            SCOPED_TRACE(seed);
            const System system = seed == 1 ? make_random_charges(make_box(30, 31, 32), 5000, 1)
                                            : make_arbitrary_system(seed);
            rbe_options options = make_sampling_options(seed, evaluator);
            options.isa = RBE_ISA_BASELINE;
            const Result expected = run_one_step(options, system);
            const bool single_precision = Solver(options, system).get_info().single_precision;
            mutate(options);
            expect_close(run_one_step(options, system), expected,
                         (single_precision ? 2e-5 : 1e-12) * (compute_rms(expected.forces) + 0.01),
                         0.3);
        }
}

// The grid error of a sampled k-vector grows with its weight. A batch of half the k-vectors keeps
// the stratified weights small, but a rare Metropolis draw can have a weight in the thousands, so
// that case uses a finer grid.
TEST(Kernels, DirectAndGridEvaluatorsAgreeOnBatch) {
    for (unsigned seed = 1; seed <= 60; seed++) {
        SCOPED_TRACE(seed);
        const System system = make_arbitrary_system(seed);
        rbe_options options = make_sampling_options(seed, RBE_DIRECT);
        const double tolerance = options.accuracy;
        if (options.sampler == RBE_METROPOLIS) options.accuracy /= 100;
        options.batch = static_cast<int>(Solver(options, system).get_info().modes / 2 + 1);
        const Result direct = run_one_step(options, system);
        options.evaluator = RBE_GRID;
        expect_close(run_one_step(options, system), direct, tolerance, 0.3);
    }
}

// With its native cost model, an instruction set might select a different grid.
rbe_backend make_backend_with_baseline_costs(rbe_isa isa) {
    rbe_backend kernels = rbe_get_simd_backend(isa);
    kernels.costs = rbe_get_simd_backend(RBE_ISA_BASELINE).costs;
    return kernels;
}

class EachIsa : public testing::TestWithParam<rbe_isa> {};

TEST_P(EachIsa, MatchesBaseline) {
    if (!rbe_isa_available(GetParam())) GTEST_SKIP() << "this processor lacks the instruction set";
    const rbe_backend kernels = make_backend_with_baseline_costs(GetParam());
    expect_equal_within_rounding([&](rbe_options &options) { options.backend = &kernels; });
}

// A small grid with many sites uses face-wise spreading, and isolated uncharged atoms are not
// removed from their runs of sites.
TEST_P(EachIsa, DenseGridMatchesDirectSumWithDistantUnchargedAtoms) {
    if (!rbe_isa_available(GetParam())) GTEST_SKIP() << "this processor lacks the instruction set";
    System system = make_rock_salt(18, 0.2);
    for (const int atom : {0, 1, 300, 301}) system.charges[atom] = 0;
    rbe_options options = make_options(1e-3, 5);
    options.isa = RBE_ISA_BASELINE;
    options.batch = RBE_BATCH_ALL;
    options.evaluator = RBE_DIRECT;
    const Result direct = Solver(options, system).run_step(system, RBE_DYNAMICS, 1);
    options.evaluator = RBE_GRID;
    // An incorrect kernel would make the run-time check select a finer grid, so the baseline
    // kernels provide the expected result.
    const Result expected = run_one_step(options, system);
    const rbe_backend kernels = make_backend_with_baseline_costs(GetParam());
    options.backend = &kernels;
    Solver grid(options, system);
    expect_close(grid.run_step(system, RBE_DYNAMICS, 3), expected,
                 2e-5 * compute_rms(expected.forces), 0.3);
    system.positions[1] = system.positions[901] = 1e30;
    const Result result = grid.run_step(system, RBE_DYNAMICS, 4);
    EXPECT_EQ(grid.get_info().window, 4);
    EXPECT_TRUE(grid.get_info().single_precision);
    EXPECT_GT(compute_rms(direct.forces), 10 * options.accuracy);
    expect_close(result, direct, options.accuracy, grid.get_info().g_ewald);
    EXPECT_EQ(result.forces[1], 0);
}

INSTANTIATE_TEST_SUITE_P(Kernels, EachIsa, testing::Values(RBE_ISA_AVX2, RBE_ISA_AVX512),
                         [](const auto &test) {
                             return test.param == RBE_ISA_AVX2 ? "avx2" : "avx512";
                         });

// The atoms fill a small subdomain, as on one rank of many, where direct DFTs replace the FFTs.
TEST(Kernels, SmallSubdomainMatchesDirectSum) {
    for (const rbe_isa isa : {RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512})
        for (unsigned seed = 0; seed < 6 && rbe_isa_available(isa); seed++) {
            System system = make_random_charges(make_box(6 + seed, 9, 14 - seed), 40, seed);
            system.cell = make_box(60, 70, 80, seed % 2 * 9.0);
            system.cell.origin[seed % 3] -= 11.0 * seed;
            rbe_options options = make_options(seed < 3 ? 1e-4 : 1e-8, 12);
            options.isa = isa;
            options.batch = RBE_BATCH_ALL;
            options.evaluator = RBE_DIRECT;
            const Result direct = Solver(options, system).run_step(system, RBE_DYNAMICS, 1);
            options.evaluator = RBE_GRID;
            Solver grid(options, system);
            expect_close(grid.run_step(system, RBE_DYNAMICS, 1), direct, options.accuracy,
                         grid.get_info().g_ewald);
        }
}

TEST(Kernels, ResultsAreIndependentOfThreadCount) {
    expect_equal_within_rounding([](rbe_options &options) {
        options.threads = {3, [](int count, void (*task)(void *, int), void *argument) {
                               std::vector<std::thread> threads(count);
                               for (int i = 0; i < count; i++)
                                   threads[i] = std::thread(task, argument, i);
                               for (std::thread &thread : threads) thread.join();
                           }};
    });
}

} // namespace
