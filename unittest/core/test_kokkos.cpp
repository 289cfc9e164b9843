// Compares the Kokkos kernels, on the default execution space, with the SIMD kernels.
#include "on_device.h"
#include "sweep/cases.h"

namespace {

using rbe::device::Mirror;

// If `simulated_ranks` is not null, the Kokkos kernels run on those ranks.
rbe_info expect_matches_simd(rbe_options options, History history,
                             SimulatedRanks *simulated_ranks = nullptr) {
    options.backend = rbe::device::get_simd_backend_with_device_costs();
    rbe_info simd{}, device{};
    const std::vector<Result> expected = history.run_on_one_rank(options, &simd);
    history.run_step = run_step_on_device;
    expect_equal_histories(
        simulated_ranks
            ? history.run_on_ranks(*simulated_ranks, make_device_options(options), &device)
            : history.run_on_one_rank(make_device_options(options), &device),
        expected, simd.single_precision);
    EXPECT_NEAR(device.batch, simd.batch, 1e-9 * simd.batch);
    EXPECT_NEAR(device.noise, simd.noise, 1e-2 * simd.noise);
    return device;
}

rbe_options make_seeded_options(unsigned seed, rbe_evaluator_kind evaluator) {
    rbe_options options = make_options(seed % 2 ? 1e-4 : std::pow(10, -5.0 - seed % 7));
    options.batch = std::array<int, 3>{RBE_BATCH_ALL, RBE_BATCH_AUTO, 50}[seed % 3];
    options.sampler = seed % 4 ? RBE_STRATIFIED : RBE_METROPOLIS;
    options.boundary = seed % 7 ? RBE_PERIODIC : RBE_SLAB;
    options.evaluator = evaluator;
    return options;
}

TEST(Kokkos, MatchesSimdKernels) {
    for (unsigned seed = 1; seed <= 18; seed++)
        for (const rbe_evaluator_kind evaluator : {RBE_DIRECT, RBE_GRID}) {
            SCOPED_TRACE(seed);
            const System system = seed == 1 ? make_random_charges(make_box(24, 25, 26), 2500, 1)
                                            : make_arbitrary_system(seed);
            expect_matches_simd(make_seeded_options(seed, evaluator), make_history(system));
        }
}

TEST(Kokkos, MatchesSimdInExtremeSweepBoxes) {
    for (unsigned seed = 0; seed < 30; seed++) {
        Case test_case = make_case(seed);
        if (test_case.kind != "needle" && test_case.kind != "sheet" && test_case.kind != "tilted" &&
            test_case.kind != "droplet" && test_case.kind != "film")
            continue;
        SCOPED_TRACE(test_case.description);
        test_case.options.evaluator = RBE_GRID;
        expect_matches_simd(
            test_case.options,
            {{test_case.system, displace_atoms(test_case.system, 0.05, 0.3, seed)}, {0, 1}});
    }
}

TEST(Kokkos, MatchesSimdWhenFftLineExceedsFastScratch) {
    rbe_options options = make_options(1e-4, 4);
    options.evaluator = RBE_GRID;
    for (const rbe_cell &cell : {make_box(2500, 5, 5), make_box(5, 5, 2500)}) {
        const System system = make_random_charges(cell, 200, 1);
        const rbe_info info = expect_matches_simd(options, {{system, system}, {0, 1}});
        EXPECT_GT(std::max(info.grid[0], info.grid[2]), 1500);
    }
}

TEST(Kokkos, MatchesSimdAt300000Atoms) {
    const System system = make_rock_salt(68, 0.15);
    const rbe_info info = expect_matches_simd(
        make_options(1e-3, 3), {{system, displace_atoms(system, 0.02, 0.1, 1)}, {0, 1}});
    EXPECT_STREQ(info.evaluator, "grid");
}

// Most sites overflow their bin, whose capacity comes from an earlier step.
TEST(Kokkos, MatchesSimdWhenBinsOverflow) {
    rbe_options options = make_options(1e-4, 5);
    options.evaluator = RBE_GRID;
    options.batch = RBE_BATCH_ALL;
    const System uniform = make_random_charges(make_box(40, 41, 42), 3000, 1);
    System clustered = uniform;
    for (double &position : clustered.positions) position = 10 + position / 2;
    // The steps span a resizing of the bins, and every spreading candidate.
    History history = {{uniform, uniform}, {0, 1}};
    for (int step = 2; step < 12; step++) {
        history.systems.push_back(step < 9 ? clustered : uniform);
        history.step_indices.push_back(step);
    }
    expect_matches_simd(options, history);
}

TEST(Kokkos, MatchesSimdOnMultipleRanks) {
    for (unsigned seed = 1; seed <= 12; seed++) {
        SCOPED_TRACE(seed);
        SimulatedRanks simulated_ranks(seed % 2 ? SimulatedRanks::Counts{2, 2, 2}
                                                : SimulatedRanks::Counts{3, 1, 2});
        simulated_ranks.accepts_device_memory = seed / 2 % 2;
#ifdef KOKKOS_ENABLE_CUDA
        simulated_ranks.copy_bytes = [](void *target, const void *source, size_t bytes) {
            EXPECT_EQ(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), cudaSuccess);
            EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
        };
#else
        simulated_ranks.accepts_device_memory &= rbe::device::is_host_space;
#endif
        rbe_options options = make_seeded_options(seed, seed == 5 ? RBE_DIRECT : RBE_GRID);
        options.sharing = seed % 5 < 4 ? RBE_SHARE_ALWAYS : RBE_SHARE_NEVER;
        History history =
            make_history(make_random_charges(make_box(20, 22, 21, seed % 4), 400, seed));
        history = {{history.systems[0], history.systems[1], history.systems[4]}, {0, 1, 2}};
        const rbe_info info = expect_matches_simd(options, history, &simulated_ranks);
        if (options.batch <= 0) {
            EXPECT_EQ(info.shares > 1, options.sharing == RBE_SHARE_ALWAYS);
        }
    }
}

TEST(Kokkos, MatchesSimdForFourSiteWater) {
    System system = make_random_charges(make_box(14, 15, 16), 91, 1);
    std::vector<int> waters(60);
    for (int i = 0; i < 60; i++) waters[i] = i;
    for (int i = 0; i < 3 * 60; i++)
        system.positions[i] = system.positions[i / 9 * 9 + i % 3] + std::sin(i) / 2;
    for (const rbe_evaluator_kind evaluator : {RBE_DIRECT, RBE_GRID}) {
        rbe_options options = make_options(1e-6);
        options.evaluator = evaluator;
        options.backend = rbe::device::get_simd_backend_with_device_costs();
        Result expected, actual;
        rbe_atoms simd_atoms = system.get_atoms(expected),
                  mirrored_atoms = system.get_atoms(actual);
        simd_atoms.waters = mirrored_atoms.waters = {20, waters.data(), 0.3};
        ASSERT_EQ(
            Solver(options, system).compute(system, simd_atoms, RBE_EXACT, 0, &expected.totals),
            RBE_OK);
        const Mirror mirror(mirrored_atoms);
        ASSERT_EQ(Solver(make_device_options(options), system)
                      .compute(system, mirror.get_atoms(), RBE_EXACT, 0, &actual.totals),
                  RBE_OK);
        mirror.copy_outputs_to_host();
        expect_close(actual, expected, 1e-12, 0.3);
        EXPECT_GT(
            compute_rms_difference(actual.forces, Solver(options, system).run_step(system).forces),
            1e-4);
    }
}

TEST(Kokkos, HostThreadsRunTheSimdKernels) {
    const History history = make_history(make_random_charges(make_box(24, 25, 26), 2500, 1));
    rbe_options options = make_options(1e-4);
    const std::vector<Result> expected = history.run_on_one_rank(options);
    options.threads = rbe_kokkos_host_threads();
    expect_equal_histories(history.run_on_one_rank(options), expected, true);
}

TEST(Kokkos, ReadsAndWritesSinglePrecisionColumns) {
    System system = make_random_charges(make_box(12, 13, 14), 64, 1);
    std::vector<float> host_values(7 * size_t{64});
    for (int i = 0; i < 3 * 64; i++)
        system.positions[i] = host_values[i % 3 * 64 + i / 3] =
            static_cast<float>(system.positions[i]);
    for (int i = 0; i < 64; i++)
        system.charges[i] = host_values[3 * 64 + i] = static_cast<float>(system.charges[i]);
    rbe::device::Buffer<float> columns;
    rbe::device::copy_to_device(columns, host_values.data(), host_values.size());
    const auto make_array = [&](ptrdiff_t column) {
        return rbe_kokkos_array{columns.data() + 64 * column, 1, 64, true};
    };
    const rbe_kokkos_arrays arrays = {
        make_array(0), make_array(3), make_array(4), {}, {}, nullptr, 0};

    rbe_options options = make_options(1e-4);
    options.backend = rbe::device::get_simd_backend_with_device_costs();
    const Values expected = Solver(options, system).run_step(system).forces;
    options.backend = rbe_kokkos_backend();
    ASSERT_EQ(Solver(options, system)
                  .compute(system, rbe_kokkos_atoms(64, &arrays), RBE_EXACT, 0, nullptr),
              RBE_OK);
    rbe::device::copy_to_host(host_values.data(), columns.data(), host_values.size());
    for (int i = 0; i < 3 * 64; i++)
        EXPECT_NEAR(host_values[(4 + i % 3) * 64 + i / 3], expected[i], 1e-7);
}

TEST(Kokkos, ReportsInvalidAtoms) {
    System system = make_random_charges(make_box(12, 13, 14), 64, 1);
    rbe_options options = make_options(1e-4);
    options.backend = rbe_kokkos_backend();
    Solver solver(options, system);
    system.positions[100] = NAN;
    EXPECT_EQ(solver.compute(system, system.get_atoms(), RBE_EXACT, 0, nullptr), RBE_BAD_ATOMS)
        << "host atoms passed to a device solver";
    const Mirror mirror(system.get_atoms());
    EXPECT_EQ(solver.compute(system, mirror.get_atoms(), RBE_EXACT, 0, nullptr), RBE_BAD_ATOMS);
}

TEST(Kokkos, RejectsPotentialComputation) {
    const System system = make_random_charges(make_box(12, 13, 14), 20, 1);
    const Solver solver(make_device_options(make_options(1e-4)), system);
    const rbe_atoms sources = system.get_atoms();
    const rbe_points no_points{};
    EXPECT_EQ(rbe_compute_potentials(solver.get_handle(), &system.cell, &sources, RBE_REAL_SOURCES,
                                     &no_points),
              RBE_HOST_ONLY);
}

} // namespace

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    const Kokkos::ScopeGuard kokkos(argc, argv);
    return RUN_ALL_TESTS();
}
