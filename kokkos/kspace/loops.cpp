// The core's loops over k-vectors, on the device: see src/base/device.h.
#include "kspace/solver_state.h"

extern "C" {
#include "ewald/totals.h"
#include "kspace/check_loops.h"
#include "sampling/batch_lists.h"
#include "sampling/rotation.h"
}

#include <cstring>
#include <type_traits>

namespace rbe::device {
namespace {

#define RBE_DEFINE_LOOP(name)                                                                      \
    struct name##_loop {                                                                           \
        using Job = rbe_##name##_job;                                                              \
        using Totals = rbe_##name##_totals;                                                        \
        KOKKOS_INLINE_FUNCTION static void run_iteration(const Job &job, int index,                \
                                                         Totals *totals) {                         \
            rbe_run_##name##_iteration(&job, index, totals);                                       \
        }                                                                                          \
    };
RBE_LOOPS(RBE_DEFINE_LOOP)

template <class Loop>
struct ForLoop {
    Loop::Job job;

    KOKKOS_INLINE_FUNCTION void operator()(int index) const {
        Loop::run_iteration(job, index, nullptr);
    }
};

template <class Loop>
struct ReduceLoop {
    using value_type = double[]; // NOLINT(modernize-avoid-c-arrays): Kokkos's array reduction
    unsigned value_count;
    Loop::Job job;

    KOKKOS_INLINE_FUNCTION void operator()(int index, double *totals) const {
        Loop::run_iteration(job, index, reinterpret_cast<Loop::Totals *>(totals));
    }
};

// Each launch function returns the number of values that it will write to state.totals.
template <class Loop>
size_t launch_loop(SolverState &state, const char *name, const void *untyped_job, int count) {
    const auto &job = *static_cast<const Loop::Job *>(untyped_job);
    if constexpr (std::is_same_v<typename Loop::Totals, rbe_no_totals>) {
        Kokkos::parallel_for(name, Range(0, count), ForLoop<Loop>{job});
        return 0;
    } else {
        constexpr unsigned value_count = sizeof(typename Loop::Totals) / sizeof(double);
        Kokkos::parallel_reduce(
            name, Range(0, count), ReduceLoop<Loop>{value_count, job},
            UnmanagedView<double, Pinned>(state.totals.reserve(value_count), value_count));
        return value_count;
    }
}

// Uses atomics, since the histogram has too many levels for per-thread totals.
struct FillWeightHistogram {
    rbe_weight_histogram_job job;
    rbe_weight_histogram_totals *totals;

    KOKKOS_INLINE_FUNCTION void operator()(int symmetry_group) const {
        double terms[RBE_LEVEL_SUM_COUNT];
        const int level = rbe_assign_level(&job, symmetry_group, terms);
        for (int i = 0; i < RBE_LEVEL_SUM_COUNT; i++)
            Kokkos::atomic_add(&totals->sums[level][i], terms[i]);
        if (terms[RBE_LEVEL_POWER] > totals->max_power[level])
            Kokkos::atomic_fetch_max(&totals->max_power[level], terms[RBE_LEVEL_POWER]);
    }
};

size_t launch_weight_histogram(SolverState &state, const rbe_weight_histogram_job &job, int count) {
    constexpr size_t value_count = sizeof(rbe_weight_histogram_totals) / sizeof(double);
    double *const histogram = state.histogram.reserve(value_count);
    clear_array(histogram, value_count);
    Kokkos::parallel_for(
        "rbe::weight_histogram", Range(0, count),
        FillWeightHistogram{job, reinterpret_cast<rbe_weight_histogram_totals *>(histogram)});
    Kokkos::deep_copy(Space(),
                      UnmanagedView<double, Pinned>(state.totals.reserve(value_count), value_count),
                      UnmanagedView<double, Memory>(histogram, value_count));
    return value_count;
}

// Stream compaction: selected symmetry groups fill the batch from its start, and each of the others
// writes a padding entry from its end.
struct SelectEntries {
    rbe_select_job job;
    int symmetry_group_count;
    double *batch_length;

    KOKKOS_INLINE_FUNCTION void operator()(int symmetry_group, int &selected_count,
                                           bool is_final_pass) const {
        const bool is_selected = rbe_is_selected(&job, symmetry_group);
        if (is_final_pass && is_selected)
            job.batch[selected_count] = rbe_make_selected_entry(&job, symmetry_group);
        if (is_final_pass && !is_selected)
            job.batch[symmetry_group_count - 1 - (symmetry_group - selected_count)] =
                rbe_make_padding_entry();
        selected_count += is_selected;
        if (is_final_pass && batch_length && symmetry_group == symmetry_group_count - 1)
            *batch_length = selected_count;
    }
};

size_t launch_select(SolverState &state, const rbe_select_job &job, int count, bool needs_length) {
    Kokkos::parallel_scan(
        "rbe::select", Range(0, count),
        SelectEntries{job, count, needs_length ? state.totals.reserve(1) : nullptr});
    return needs_length;
}

size_t dispatch_loop(SolverState &state, rbe_loop loop, const void *job, int count,
                     bool needs_totals) {
    switch (loop) {
#define RBE_LAUNCH_LOOP(name)                                                                      \
    case RBE_LOOP_##name:                                                                          \
        return launch_loop<name##_loop>(state, "rbe::" #name, job, count);
        RBE_LOOPS(RBE_LAUNCH_LOOP)
    case RBE_LOOP_weight_histogram:
        return launch_weight_histogram(state, *static_cast<const rbe_weight_histogram_job *>(job),
                                       count);
    case RBE_LOOP_select:
        return launch_select(state, *static_cast<const rbe_select_job *>(job), count, needs_totals);
    }
    return 0;
}

} // namespace

void run_loop(void *solver_state, rbe_loop loop, const void *job, int count, void *totals) {
    if (count == 0) return;
    SolverState &state = get_solver_state(solver_state);
    const char *region = loop == RBE_LOOP_select                            ? "rbe::sampling"
                         : loop == RBE_LOOP_step || loop == RBE_LOOP_groups ? "rbe::totals"
                                                                            : "rbe::replanning";
    size_t value_count = 0;
    state.launch(region,
                 [&] { value_count = dispatch_loop(state, loop, job, count, totals != nullptr); });
    if (!totals) return;
    state.wait();
    if (value_count) std::memcpy(totals, state.totals.data(), value_count * sizeof(double));
}

} // namespace rbe::device
