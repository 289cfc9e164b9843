// Counts a step's device operations, and injects kernel errors, through Kokkos Tools callbacks.
#include "context/context.h"
#include "on_device.h"
#include "tool_hooks.h"

#include <memory>

namespace {

using ContextHandle = std::unique_ptr<rbe_kokkos_context, void (*)(rbe_kokkos_context *)>;

ContextHandle make_context() { return {rbe_kokkos_context_create(), rbe_kokkos_context_destroy}; }

struct EmptyTeamKernel {
    KOKKOS_INLINE_FUNCTION void operator()(const rbe::device::Team & /*team*/) const {}
};

// Returns the events of a setup step, and then of 8 ordinary steps. The first dynamics step is
// omitted, since it frees the double-precision evaluators.
std::vector<Events> record_steps(rbe_options options, const System &system, bool is_timing,
                                 bool needs_totals) {
    // A host back end would otherwise grow its team scratch as the tuner rotates through
    // candidates.
    if (!is_timing)
        rbe::device::launch_teams("reserve_scratch", EmptyTeamKernel{}, 1, 1,
                                  {rbe::device::fast_scratch_bytes, 0});
    const ContextHandle context = make_context();
    rbe::device::get_context(context.get()).tuner.is_timing = is_timing;
    options.backend = rbe_kokkos_context_backend(context.get());
    Solver solver(options, system);
    Result result;
    rbe_atoms atoms = system.get_atoms(result);
    atoms.energies = atoms.virials = nullptr;
    const rbe::device::Mirror mirror(atoms);
    std::vector<Events> steps;
    for (int step = 0; step < 10; step++) {
        const ToolHooks hooks;
        EXPECT_EQ(solver.compute(system, mirror.get_atoms(), step ? RBE_DYNAMICS : RBE_SETUP, step,
                                 needs_totals ? &result.totals : nullptr),
                  RBE_OK);
        if (step != 1) steps.push_back(ToolHooks::recorded);
    }
    EXPECT_EQ(solver.get_info().batch < solver.get_info().modes, options.batch != RBE_BATCH_ALL);
    return steps;
}

// Returns the mean launch count of the ordinary steps.
double expect_ordinary_steps(const std::vector<Events> &steps, int max_launch_count) {
    double launch_count = 0;
    for (size_t step = 1; step < steps.size(); step++) {
        SCOPED_TRACE(step);
        const Events &events = steps[step];
        EXPECT_EQ(events.allocation_count, 0);
        EXPECT_LE(events.launch_count + events.copy_count, max_launch_count);
        EXPECT_EQ(events.regions.count("rbe::wait"), 1U);
        if (reports_fences) {
            EXPECT_EQ(events.fence_regions, std::vector<std::string>{"rbe::wait"});
        }
        launch_count += events.launch_count + events.copy_count;
    }
    return launch_count / static_cast<double>(steps.size() - 1);
}

TEST(KokkosTools, HooksCountAllocationsCopiesAndFences) {
    const ToolHooks hooks;
    rbe::device::Buffer<double> buffer;
    const Values values(5);
    rbe::device::copy_to_device(buffer, values.data(), values.size());
    EXPECT_EQ(ToolHooks::recorded.allocation_count, 1);
    EXPECT_EQ(ToolHooks::recorded.copied_bytes, 5 * sizeof(double));
    rbe::device::clear_array(buffer.data(), values.size());
    EXPECT_EQ(ToolHooks::recorded.copy_count, 2);
    ToolHooks::recorded = {};
    rbe::device::Space().fence();
    EXPECT_EQ(ToolHooks::recorded.fence_regions.size(), size_t{reports_fences});
}

TEST(KokkosTools, GridStepHasOneFenceAndNoAllocationsOrCopies) {
    for (const int sites_per_axis : {14, 28}) {
        rbe_options options = make_options(1e-4, 3.5);
        options.evaluator = RBE_GRID;
        const std::vector<Events> steps =
            record_steps(options, make_rock_salt(sites_per_axis, 0.1), false, true);
        // One step in 8 also resizes the bins.
        EXPECT_EQ(expect_ordinary_steps(steps, 12), 11.125);
        for (size_t step = 1; step < steps.size(); step++) EXPECT_EQ(steps[step].copy_count, 0);
        for (const char *stage : {"sampling", "reading_atoms", "spreading", "forward_transform",
                                  "totals", "backward_transform", "gathering"})
            EXPECT_GE(steps[1].regions.count(std::string("rbe::") + stage), 1U) << stage;
    }
}

TEST(KokkosTools, FullBatchStepWithoutTotalsHasOneFence) {
    rbe_options options = make_options(1e-4, 3.5);
    options.batch = RBE_BATCH_ALL;
    options.evaluator = RBE_GRID;
    expect_ordinary_steps(record_steps(options, make_rock_salt(10, 0.1), false, false), 10);
}

TEST(KokkosTools, DirectStepHasOneFenceAndNoAllocations) {
    rbe_options options = make_options(1e-4, 3.5);
    options.batch = 100;
    options.evaluator = RBE_DIRECT;
    for (const bool is_timing : {false, true})
        expect_ordinary_steps(record_steps(options, make_rock_salt(10, 0.1), is_timing, true), 7);
}

TEST(KokkosTools, OnlyTheSetupStepTimesCandidates) {
    rbe_options options = make_options(1e-4, 3.5);
    options.evaluator = RBE_GRID;
    const System system = make_rock_salt(14, 0.1);
    const std::vector<Events> timed = record_steps(options, system, true, true),
                              untimed = record_steps(options, system, false, true);
    // There are 8 kernels with at least 8 candidates each.
    EXPECT_GE(timed[0].launch_count, untimed[0].launch_count + 64);
    EXPECT_EQ(expect_ordinary_steps(timed, 12), expect_ordinary_steps(untimed, 12));
}

TEST(KokkosTools, ReportsKernelExceptionMessage) {
    const System system = make_rock_salt(8, 0.1);
    rbe_options options = make_options(1e-4, 3.5);
    options.evaluator = RBE_GRID;
    Result result;
    const rbe::device::Mirror mirror(system.get_atoms(result));
    for (const char *kernel :
         {"rbe::load_sites", "rbe::spread", "rbe::step", "rbe::backward_tiles", "rbe::gather"}) {
        Solver solver(make_device_options(options), system);
        ASSERT_EQ(solver.compute(system, mirror.get_atoms(), RBE_SETUP, 0, nullptr), RBE_OK);
        const ToolHooks hooks;
        ToolHooks::failing_kernel = kernel;
        EXPECT_EQ(solver.compute(system, mirror.get_atoms(), RBE_DYNAMICS, 1, &result.totals),
                  RBE_DEVICE_FAULT)
            << kernel;
        ASSERT_TRUE(solver.get_info().device_fault);
        EXPECT_NE(std::string(solver.get_info().device_fault).find("injected error"),
                  std::string::npos);
    }
}

TEST(KokkosTools, ErrorWithDistributedKVectorsPropagatesToAllRanks) {
    const System system = make_random_charges(make_box(21, 22, 24), 400, 1);
    for (const char *kernel : {"rbe::bin_sites", "rbe::pack_blocks", "rbe::forward_lines"}) {
        const ToolHooks hooks;
        SimulatedRanks({2, 2, 1}).run([&](const rbe_ranks &ranks) {
            rbe_options options = make_device_options(make_options(1e-4));
            options.ranks = ranks;
            options.sharing = RBE_SHARE_ALWAYS;
            options.evaluator = RBE_GRID;
            Solver solver(options, system);
            const rbe::device::Mirror mirror(system.get_atoms());
            if (ranks.rank == 0) ToolHooks::failing_kernel = kernel;
            EXPECT_EQ(solver.compute(system, mirror.get_atoms(), RBE_SETUP, 0, nullptr),
                      RBE_DEVICE_FAULT)
                << kernel;
        });
    }
}

rbe_options make_context_options(const ContextHandle &context) {
    rbe_options options = make_options(1e-4, 3.5);
    options.evaluator = RBE_GRID;
    options.backend = rbe_kokkos_context_backend(context.get());
    return options;
}

TEST(KokkosContext, WaitFencesOnlyAfterALaunch) {
    const ContextHandle context = make_context();
    const ToolHooks hooks;
    rbe_kokkos_context_wait(context.get());
    EXPECT_EQ(ToolHooks::recorded.regions.count("rbe::wait"), 0U);
    rbe::device::get_context(context.get()).launch("rbe::test", [] {});
    EXPECT_TRUE(ToolHooks::recorded.fence_regions.empty());
    rbe_kokkos_context_wait(context.get());
    EXPECT_EQ(ToolHooks::recorded.regions.count("rbe::wait"), 1U);
    ToolHooks::recorded = {};
    rbe_kokkos_context_wait(context.get());
    EXPECT_TRUE(ToolHooks::recorded.regions.empty());
}

TEST(KokkosContext, ReportsTheFirstUnclearedError) {
    rbe::device::Context context;
    const int clients[2] = {};
    EXPECT_FALSE(context.try_launch("allocation", [] { throw std::bad_alloc(); }));
    EXPECT_EQ(context.get_error(), nullptr);
    context.launch("first", [] { throw std::runtime_error("injected error"); }, &clients[0]);
    context.launch("second", [] { throw std::bad_alloc(); }, &clients[0]);
    context.launch("third", [] { throw std::bad_alloc(); }, &clients[1]);
    EXPECT_STREQ(context.get_error(), "first: injected error");
    context.clear_error(&clients[0]);
    EXPECT_STREQ(context.get_error(), "third: out of memory");
    context.clear_error(&clients[1]);
    EXPECT_EQ(context.get_error(), nullptr);
}

TEST(KokkosContext, SharedSolversMatchAPrivateOneAndOutliveTheHandle) {
    const System system = make_rock_salt(8, 0.1);
    ContextHandle context = make_context();
    const rbe_options options = make_context_options(context);
    Solver private_solver(make_device_options(options), system);
    Solver first(options, system), second(options, system);
    const Result expected = run_step_on_device(private_solver, system, RBE_EXACT, 0);
    const auto expect_matches = [&](Solver &solver) {
        const Result actual = run_step_on_device(solver, system, RBE_EXACT, 0);
        EXPECT_LT(compute_rms_difference(actual.forces, expected.forces),
                  1e-4 * compute_rms(expected.forces));
    };
    expect_matches(first);
    expect_matches(second);
    context.reset();
    expect_matches(first);
}

TEST(KokkosContext, DestroyingASolverClearsItsError) {
    const System system = make_rock_salt(8, 0.1);
    Result result;
    const rbe::device::Mirror mirror(system.get_atoms(result));
    const ContextHandle context = make_context();
    Solver other_solver(make_context_options(context), system);
    {
        Solver failing_solver(make_context_options(context), system);
        ASSERT_EQ(failing_solver.compute(system, mirror.get_atoms(), RBE_SETUP, 0, nullptr),
                  RBE_OK);
        const ToolHooks hooks;
        ToolHooks::failing_kernel = "rbe::spread";
        EXPECT_EQ(
            failing_solver.compute(system, mirror.get_atoms(), RBE_DYNAMICS, 1, &result.totals),
            RBE_DEVICE_FAULT);
        EXPECT_TRUE(other_solver.get_info().device_fault);
    }
    EXPECT_FALSE(other_solver.get_info().device_fault);
    Solver later_solver(make_context_options(context), system);
    EXPECT_EQ(later_solver.compute(system, mirror.get_atoms(), RBE_SETUP, 0, nullptr), RBE_OK);
}

} // namespace
