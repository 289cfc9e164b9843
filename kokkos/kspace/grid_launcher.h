// Launches the grid evaluator's kernels, each with the candidate that LaunchTuner chose for it.
#pragma once

#include "context/launch_tuner.h"
#include "kspace/chunked_spread.h"
#include "kspace/transforms.h"

#include <iterator>

namespace rbe::device {

// In each table, candidate 0 is the default.
struct SpreadCandidate {
    int team_size;
    bool is_per_face, is_fixed_point;
};
constexpr SpreadCandidate spread_candidates[] = {
    {128, false, false}, {64, false, false}, {256, false, false},
    {128, true, false},  {256, true, false}, {128, false, true},
    {64, false, true},   {128, true, true},  {256, true, true}};
// The lengths of the prefixes without any variant, and without fixed point.
constexpr int base_spread_candidate_count = 3, float_spread_candidate_count = 5;

struct GatherCandidate {
    int team_size, tasks_per_team;
    bool is_atomic;
};
constexpr GatherCandidate gather_candidates[] = {{128, 1, false}, {128, 1, true}, {64, 1, false},
                                                 {64, 1, true},   {256, 1, true}, {128, 4, false},
                                                 {128, 4, true},  {64, 4, true}};

struct TransformCandidate {
    int team_size, max_lane_count;
};
constexpr TransformCandidate transform_candidates[] = {{256, 16}, {128, 16}, {512, 16}, {256, 32},
                                                       {256, 8},  {128, 8},  {128, 4},  {64, 4}};

// Kernels in level 1 scratch keep candidate 0, since Kokkos reallocates that scratch for each
// shape.
template <class Real>
class GridLauncher {
public:
    GridLauncher(LaunchTuner &tuner, const rbe_window &window) : tuner(tuner), format(window) {}

    // Adds to binned.grid, which must be zero.
    template <int width>
    void launch_spread(const BinnedSites<Real, width> &binned, int site_count) {
        constexpr bool has_variants = std::is_same_v<Real, float> && width != 0;
        const auto launch = [&](int index) {
            const SpreadCandidate &candidate = spread_candidates[index];
            if constexpr (has_variants) {
                if (candidate.is_per_face) return launch_chunks<true>(binned, candidate);
                if (candidate.is_fixed_point) return launch_chunks<false>(binned, candidate);
            }
            launch_teams("rbe::spread", Spread<Real, width>{binned}, binned.count_tasks(),
                         candidate.team_size, binned.get_scratch());
        };
        const int candidate_count = !has_variants ? base_spread_candidate_count
                                    : format.get_max_site_count() == 0
                                        ? float_spread_candidate_count
                                        : static_cast<int>(std::size(spread_candidates));
        bool needs_clearing = false;
        if (binned.scratch_level == 0)
            update_choice(spread_choice, make_key("rbe::spread", binned, site_count),
                          candidate_count, [&](int index) {
                              launch(index);
                              needs_clearing = true;
                          });
        if (needs_clearing) clear_array(binned.grid.values, binned.grid.count_points());
        launch(spread_choice);
    }

    // Per-atom energies and virials use the candidate of the forces.
    template <bool with_forces, int width>
    void launch_gather(const BinnedSites<Real, width> &binned, const Output<Real> &output,
                       const Sites<Real> &sites) {
        const auto launch = [&](int index, const Output<Real> &target) {
            const GatherCandidate &candidate = gather_candidates[index];
            Gather<Real, width, with_forces> kernel = {{}, binned, target};
            kernel.output.set_atomic(candidate.is_atomic);
            Kokkos::parallel_reduce(
                "rbe::gather",
                make_team_policy<Kokkos::ParallelReduceTag>(
                    kernel, count_blocks(binned.count_tasks(), candidate.tasks_per_team),
                    candidate.team_size, binned.get_scratch()),
                kernel, with_forces ? sites.net_force : sites.unused_force);
        };
        if (with_forces && binned.scratch_level == 0)
            update_choice(gather_choice, make_key("rbe::gather", binned, sites.count),
                          std::size(gather_candidates),
                          [&](int index) { launch(index, output.make_zero_force_copy()); });
        launch(gather_choice, output);
    }

    // A transform overwrites its output and preserves its input, so it is repeatable.
    template <class Kernel>
    void launch_transform(Kernel kernel, int transpose, bool is_forward) {
        FftPlan<Real> &plan = kernel.get_plan();
        const auto launch = [&](int index) {
            plan.set_lane_count(transform_candidates[index].max_lane_count);
            launch_teams(Kernel::name, kernel, kernel.get_league_size(),
                         transform_candidates[index].team_size, plan.get_scratch());
        };
        int &choice = transform_choices[transpose][is_forward];
        if (plan.scratch_level == 0)
            update_choice(choice,
                          {Kernel::name, {transpose, plan.span.points}, kernel.count_lines()},
                          std::size(transform_candidates), launch);
        launch(choice);
    }

    // True only in a step that plans the grid, so that other steps never time a kernel.
    bool may_tune = false;

private:
    template <bool is_per_face, int width>
    void launch_chunks(const BinnedSites<float, width> &binned,
                       const SpreadCandidate &candidate) const {
        const SpreadChunks<width, is_per_face> kernel(binned, format, candidate.is_fixed_point);
        launch_teams("rbe::spread_chunks", kernel, binned.count_tasks(), candidate.team_size,
                     kernel.get_scratch());
    }

    // The tuner caches one choice for each key.
    struct Key {
        const char *kernel_name;
        int parameters[2], size;
    };

    template <int width>
    static Key make_key(const char *kernel_name, const BinnedSites<Real, width> &binned,
                        int site_count) {
        return {kernel_name, {width, std::ilogb(binned.lists.bin_count)}, site_count};
    }

    template <class Launch>
    void update_choice(int &choice, const Key &key, int candidate_count, const Launch &launch) {
        if (tuner.is_timing && !may_tune) return;
        std::string name = key.kernel_name;
        for (const int value :
             {int{sizeof(Real)}, candidate_count, key.parameters[0], key.parameters[1]})
            name.append(" ").append(std::to_string(value));
        choice = tuner.choose_fastest(name, key.size, candidate_count, launch);
    }

    LaunchTuner &tuner;
    FixedPointFormat format;
    int spread_choice = 0, gather_choice = 0, transform_choices[RBE_TRANSPOSE_COUNT][2] = {};
};

} // namespace rbe::device
