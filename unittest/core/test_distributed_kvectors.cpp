// Tests that distributed k-vectors reproduce the single-rank results, with less memory and
// communication per rank.
#include "simulated_ranks.h"

#include <utility>

namespace {

const std::vector<SimulatedRanks::Counts> processor_grids = {{2, 1, 1}, {1, 2, 2}, {2, 2, 2},
                                                             {3, 2, 2}, {1, 7, 7}, {5, 3, 1}};

rbe_options make_distributed_options(double accuracy = 1e-4) {
    rbe_options options = make_options(accuracy, 5);
    options.sharing = RBE_SHARE_ALWAYS;
    options.evaluator = RBE_GRID;
    return options;
}

rbe_info expect_matches_single_rank(const rbe_options &options, const History &history,
                                    SimulatedRanks::Counts counts) {
    SCOPED_TRACE(testing::PrintToString(counts));
    SimulatedRanks simulated_ranks(counts);
    rbe_info single_rank_info{}, multi_rank_info{};
    const std::vector<Result> expected = history.run_on_one_rank(options, &single_rank_info);
    expect_equal_histories(history.run_on_ranks(simulated_ranks, options, &multi_rank_info),
                           expected, single_rank_info.single_precision);
    EXPECT_EQ(multi_rank_info.modes, single_rank_info.modes);
    EXPECT_NEAR(multi_rank_info.batch, single_rank_info.batch, 1e-9 * single_rank_info.batch);
    EXPECT_NEAR(multi_rank_info.noise, single_rank_info.noise, 1e-3 * single_rank_info.noise);
    return multi_rank_info;
}

TEST(DistributedKvectors, MatchSingleRankOnEveryProcessorGrid) {
    const History history = make_history(make_random_charges(make_box(21, 24, 22), 600, 1));
    for (const SimulatedRanks::Counts &counts : processor_grids) {
        const rbe_info info =
            expect_matches_single_rank(make_distributed_options(), history, counts);
        EXPECT_GT(info.shares, 1);
        EXPECT_LT(info.batch, info.modes);
    }
}

TEST(DistributedKvectors, MatchSingleRankForEveryBatchBoxAndKernel) {
    for (unsigned seed = 1; seed <= 36; seed++) {
        SCOPED_TRACE(seed);
        rbe_options options = make_distributed_options(seed % 4 ? 1e-4 : 1e-8);
        options.batch = std::array<int, 3>{RBE_BATCH_AUTO, RBE_BATCH_ALL, 20}[seed / 2 % 3];
        options.sampler = seed % 5 == 1 ? RBE_METROPOLIS : RBE_STRATIFIED;
        // Every fourth system has atoms in distant periodic images, which a slab does not have
        // along z.
        options.boundary = seed % 7 == 3 && seed % 4 ? RBE_SLAB : RBE_PERIODIC;
        if (options.batch > 0 && seed % 4 < 2) options.evaluator = RBE_DIRECT;
        const auto isa = static_cast<rbe_isa>(1 + seed / 12 % 3);
        if (rbe_isa_available(isa)) options.isa = isa;
        if (seed % 3 == 0)
            options.threads = {3, [](int count, void (*task)(void *, int), void *argument) {
                                   for (int i = count - 1; i >= 0; i--) task(argument, i);
                               }};
        expect_matches_single_rank(options, make_history(make_arbitrary_system(60 + seed)),
                                   processor_grids[seed % 4]);
    }
}

TEST(DistributedKvectors, SupportEmptyRanks) {
    System droplet = make_random_charges(make_box(7, 7, 7), 40, 2);
    droplet.cell = make_box(30, 28, 32);
    EXPECT_EQ(
        expect_matches_single_rank(make_distributed_options(), make_history(droplet), {3, 3, 3})
            .shares,
        9);
}

TEST(DistributedKvectors, SupportAtomsInAnyPeriodicImage) {
    System system = make_random_charges(make_box(21, 22, 24), 600, 1);
    for (size_t i = 0; i < system.positions.size(); i++)
        system.positions[i] += static_cast<double>(i % 7) * system.cell.edge[i % 3][i % 3];
    expect_matches_single_rank(make_distributed_options(), make_history(system), {2, 2, 2});
}

// The box and g_ewald correspond to a billion atoms of water. The mock callbacks add nothing for
// the other 4,095 ranks.
TEST(DistributedKvectors, SupportKvectorListOfBillionAtoms) {
    const System system = make_random_charges(make_box(2500, 2500, 2500), 10, 1);
    rbe_options options = make_distributed_options();
    options.cutoff = 10;
    options.g_ewald = 0.28;
    EXPECT_THROW(Solver(options, system), std::runtime_error);
    options.ranks.sum = [](void *, double *, int) {};
    options.ranks.bricks = {{16, 16, 16},
                            {3, 4, 5},
                            [](void *, unsigned, rbe_reduction, void *, int) {},
                            [](void *, int, rbe_parcels, rbe_parcels) {}};
    const rbe_info info = Solver(options, system).get_info();
    EXPECT_GT(info.reach[0], 530);
    EXPECT_LT(info.bytes, 100 << 20);
}

TEST(DistributedKvectors, AreReplannedAfterBoxChange) {
    History history = make_history(make_random_charges(make_box(21, 22, 24), 300, 1));
    for (size_t i = 2; i < history.systems.size(); i++)
        history.systems[i] = history.systems[i].apply_strain(0, 0, 0.05);
    expect_matches_single_rank(make_distributed_options(), history, {2, 2, 1});
}

TEST(DistributedKvectors, SupportGroupsAndExplicitKvectors) {
    History history = make_history(make_random_charges(make_box(21, 22, 24, 3), 300, 1));
    history.run_step = [](Solver &solver, const System &system, rbe_purpose /*purpose*/,
                          int64_t index) {
        Result result;
        const rbe_atoms atoms = system.get_atoms(result);
        const rbe_mode kvectors[] = {{{1, -2, 0}, 1}, {{0, 3, 1}, 2}};
        System positive = system;
        for (double &charge : positive.charges) charge = std::max(charge, 0.0);
        const rbe_atoms first = positive.get_atoms(), second = system.get_atoms();
        EXPECT_EQ(index % 2 ? rbe_compute_modes(solver.get_handle(), &system.cell, &atoms, kvectors,
                                                2, &result.totals)
                            : rbe_compute_groups(solver.get_handle(), &system.cell, &first, &second,
                                                 1, &result.totals.energy, result.totals.virial),
                  RBE_OK);
        return result;
    };
    expect_matches_single_rank(make_distributed_options(), history, {2, 3, 2});
}

TEST(DistributedKvectors, AreDisabledWhenUnsupportedOrSlower) {
    const History history = make_history(make_random_charges(make_box(9, 10, 11), 30, 1));
    rbe_options direct = make_distributed_options(), automatic = make_distributed_options(),
                gridless = make_distributed_options(1e-14);
    direct.evaluator = RBE_DIRECT;
    automatic.sharing = RBE_SHARE_IF_FASTER;
    gridless.evaluator = RBE_CHEAPER;
    for (const rbe_options &options : {direct, automatic, gridless})
        EXPECT_EQ(expect_matches_single_rank(options, history, {2, 2, 1}).shares, 1);
}

TEST(DistributedKvectors, TrafficAndMemoryDecreaseWithRankCount) {
    const System system = make_random_charges(make_box(70, 70, 70), 2000, 1);
    rbe_options options = make_options(1e-4, 5);
    options.batch = RBE_BATCH_ALL;
    std::vector<size_t> sent_bytes, allocated_bytes;
    for (const int ranks_per_axis : {2, 4}) {
        SimulatedRanks simulated_ranks({ranks_per_axis, ranks_per_axis, ranks_per_axis});
        rbe_info info{};
        History({{system, system}, {0, 1}}).run_on_ranks(simulated_ranks, options, &info);
        const size_t bytes_through_step_1 = std::exchange(simulated_ranks.bytes_from_rank_0, 0);
        History({{system, system, system}, {0, 1, 2}})
            .run_on_ranks(simulated_ranks, options, &info);
        sent_bytes.push_back(simulated_ranks.bytes_from_rank_0 - bytes_through_step_1);
        EXPECT_EQ(info.shares, ranks_per_axis * ranks_per_axis);
        allocated_bytes.push_back(info.bytes);
    }
    EXPECT_LT(sent_bytes.at(1), sent_bytes.at(0) / 3);
    EXPECT_LT(allocated_bytes.at(1), allocated_bytes.at(0) / 3);
}

TEST(DistributedKvectors, ErrorOnOneRankPropagatesToAllRanks) {
    const System system = make_random_charges(make_box(21, 22, 24), 40, 1);
    SimulatedRanks({2, 2, 2}).run([&](const rbe_ranks &ranks) {
        rbe_options options = make_distributed_options();
        options.ranks = ranks;
        const System local_system = select_atoms(system, {2 * ranks.rank, 2 * ranks.rank + 1});
        Solver solver(options, local_system);
        const Values before = solver.run_step(local_system).forces;
        System invalid_system = local_system;
        rbe_atoms negative_count = local_system.get_atoms();
        if (ranks.rank == 5) invalid_system.positions[1] = NAN, negative_count.count = -1;
        for (const rbe_purpose purpose : {RBE_EXACT, RBE_SETUP, RBE_DYNAMICS})
            for (const rbe_atoms &atoms : {invalid_system.get_atoms(), negative_count})
                EXPECT_EQ(solver.compute(local_system, atoms, purpose, 1, nullptr), RBE_BAD_ATOMS);
        EXPECT_LT(compute_rms_difference(solver.run_step(local_system).forces, before), 1e-13);
    });
}

} // namespace
