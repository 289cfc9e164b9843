// Memory, launch and reduction helpers for Kokkos 3.4 and later.
#pragma once

#include "rbe_kokkos.h"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <string>
#include <vector>

namespace rbe::device {

using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
using Pinned = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using Pinned = Kokkos::CudaHostPinnedSpace;
#else
using Pinned = Kokkos::HostSpace;
#endif

// Without this hint Kokkos passes a large functor through constant memory, which blocks the host.
using LightWeightHint = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>, LightWeightHint>;
using TeamPolicy = Kokkos::TeamPolicy<Space, LightWeightHint>;
using Team = TeamPolicy::member_type;

constexpr bool is_host_space = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

// Host back ends run the same kernels with one thread per team. Tests raise this with
// RBE_TEAM_SIZE, to exercise the barriers and the work distribution as a GPU would.
inline int get_host_team_size() {
    static const char *const setting = std::getenv("RBE_TEAM_SIZE");
    const long size = setting ? std::strtol(setting, nullptr, 10) : 1;
    return static_cast<int>(std::clamp<long>(size, 1, Space().concurrency()));
}

// The level 0 scratch memory that a team has on every back end.
constexpr size_t fast_scratch_bytes = 30000;

KOKKOS_INLINE_FUNCTION constexpr int count_blocks(int item_count, int block_size) {
    return (item_count + block_size - 1) / block_size;
}

struct Scratch {
    size_t bytes;
    int level;
};

// The team size is the largest power of two up to `requested_team_size` that `kernel` supports.
template <class Tag, class Kernel>
TeamPolicy make_team_policy(const Kernel &kernel, int league_size, int requested_team_size,
                            Scratch scratch) {
    const auto make_policy = [&](int team_size) {
        return TeamPolicy(league_size, team_size)
            .set_scratch_size(scratch.level, Kokkos::PerTeam(scratch.bytes + 64));
    };
    const int max_team_size = std::min(is_host_space ? get_host_team_size() : requested_team_size,
                                       make_policy(1).team_size_max(kernel, Tag()));
    int team_size = 1;
    while (2 * team_size <= max_team_size) team_size *= 2;
    return make_policy(team_size);
}

template <class Kernel>
void launch_teams(const char *name, const Kernel &kernel, int league_size, int requested_team_size,
                  Scratch scratch) {
    Kokkos::parallel_for(
        name,
        make_team_policy<Kokkos::ParallelForTag>(kernel, league_size, requested_team_size, scratch),
        kernel);
}

template <class Value>
KOKKOS_INLINE_FUNCTION Value *allocate_scratch(const Team &team, int level, size_t count) {
    return static_cast<Value *>(
        team.team_scratch(level).get_shmem_aligned(sizeof(Value) * count, 16));
}

// Calls body(i) for each i in [0, count), distributed over the team's threads.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each(const Team &team, int count, const Body &body) {
    for (int i = team.team_rank(); i < count; i += team.team_size()) body(i);
}

// The arguments of a reducer's join() are volatile before Kokkos 3.7.
#if KOKKOS_VERSION < 30700
#define RBE_JOIN_VOLATILE volatile
#else
#define RBE_JOIN_VOLATILE
#endif

// Base class of a functor that reduces to a Value. The overloads init_value(Value &) and
// join_values(Value &, const Value &) must be in Value's namespace.
template <class Value>
struct Reduction {
    using value_type = Value;
    KOKKOS_INLINE_FUNCTION void init(Value &value) const { init_value(value); }
    KOKKOS_INLINE_FUNCTION void join(RBE_JOIN_VOLATILE Value &target,
                                     const RBE_JOIN_VOLATILE Value &source) const {
        join_values(target, source);
    }
};

// Never shrinks, so that steady-state steps allocate nothing. Growing discards the contents and
// gives zeroed memory.
template <class Value, class MemorySpace = Memory>
class Buffer {
public:
    // Throws std::bad_alloc on failure, whichever exception Kokkos throws.
    Value *reserve(size_t count) {
        if (count <= view.extent(0)) return data();
        view = {};
        try {
            view = View(std::string("rbe"), count + count / 16);
        } catch (const std::exception &) {
            throw std::bad_alloc();
        }
        return data();
    }
    Value *data() const { return view.data(); }
    size_t count_bytes() const { return view.extent(0) * sizeof(Value); }

private:
    using View = Kokkos::View<Value *, MemorySpace>;
    View view;
};

template <class Value, class MemorySpace>
using UnmanagedView = Kokkos::View<Value *, MemorySpace, Kokkos::MemoryUnmanaged>;

// Both copies are synchronous, so the host memory need not be pinned.
template <class Value>
Value *copy_to_device(Buffer<Value> &target, const Value *source, size_t count) {
    Kokkos::deep_copy(UnmanagedView<Value, Memory>(target.reserve(count), count),
                      UnmanagedView<const Value, Kokkos::HostSpace>(source, count));
    return target.data();
}

template <class Value>
void copy_to_host(Value *target, const Value *source, size_t count) {
    Kokkos::deep_copy(UnmanagedView<Value, Kokkos::HostSpace>(target, count),
                      UnmanagedView<const Value, Memory>(source, count));
}

// Asynchronous.
template <class Value>
void clear_array(Value *data, size_t count) {
    if (count) Kokkos::deep_copy(Space(), UnmanagedView<Value, Memory>(data, count), Value{});
}

// Sets arrays.hydrogens and arrays.alpha from the host list `waters`. `buffer` holds the indices.
inline void set_waters(rbe_kokkos_arrays &arrays, Buffer<int> &buffer, const rbe_waters &waters,
                       int atom_count) {
    std::vector<int> hydrogens(waters.count ? 2 * static_cast<size_t>(atom_count) : 0, -1);
    for (const int *water = waters.atoms; water < waters.atoms + 3 * ptrdiff_t{waters.count};
         water += 3)
        std::copy_n(water + 1, 2, &hydrogens[2 * static_cast<size_t>(water[0])]);
    arrays.hydrogens =
        waters.count ? copy_to_device(buffer, hydrogens.data(), hydrogens.size()) : nullptr;
    arrays.alpha = waters.alpha;
}

KOKKOS_INLINE_FUNCTION double load_element(const rbe_kokkos_array &array, int atom,
                                           int component = 0) {
    const int64_t index = atom * array.atom_stride + component * array.component_stride;
    return array.single_precision ? static_cast<const float *>(array.data)[index]
                                  : static_cast<const double *>(array.data)[index];
}

} // namespace rbe::device
