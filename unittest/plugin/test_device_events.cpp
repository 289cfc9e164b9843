// Counts the launches, fences, copies and allocations of a whole LAMMPS step on the device kernels.
#include "event_counter.h"
#include "lammps_instance.h"
#include "systems.h"

#include <algorithm>
#include <span>

namespace {

// Most steps have no reneighboring, replanning or output, so the median step is an ordinary one.
step_events count_ordinary_step(const std::string &system) {
    Lammps lammps(system + "kspace_style pppm 1e-4\n" + nvt + "timestep 0.5\n", MPI_COMM_WORLD,
                  "-k on t 1 -sf hybrid rbe kk -pk kokkos neigh full newton off comm device");
    event_log &log = *get_event_log();
    log = {};
    lammps.run("run 30 post no");
    EXPECT_THAT(lammps.read_log(), testing::Not(testing::HasSubstr("perpetual")));
    EXPECT_GE(log.step_count, 30);
    const std::span steps(log.steps, log.step_count);
    std::ranges::sort(steps, {}, [](const step_events &step) {
        return step.plugin.launch_count + step.lammps.launch_count;
    });
    return steps[steps.size() / 2];
}

TEST(DeviceEvents, OrdinaryStepHasFewLaunchesAndOneFence) {
    const step_events small = count_ordinary_step(make_water());
    const step_events large = count_ordinary_step(make_water("spce", {"block 0 10 0 10 0 10"}));

    for (const step_events &step : {small, large}) {
        EXPECT_GT(step.plugin.launch_count, 0);
        EXPECT_LE(step.plugin.launch_count + step.plugin.copy_count, 20);
        EXPECT_EQ(step.plugin.fence_count, 1);
        EXPECT_EQ(step.plugin.allocation_count, 0);
        EXPECT_LT(step.plugin.copied_bytes,
                  8 * 3000U); // one double for each atom of the large system
        for (const auto &[owner, counts] :
             {std::pair("plugin", step.plugin), {"LAMMPS", step.lammps}})
            std::printf("%s: %d launches, %d fences, %d copies of %zu bytes, %d allocations\n",
                        owner, counts.launch_count, counts.fence_count, counts.copy_count,
                        static_cast<size_t>(counts.copied_bytes), counts.allocation_count);
    }
}

} // namespace
