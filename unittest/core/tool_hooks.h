// Counts device operations, and injects kernel errors, through Kokkos Tools callbacks.
#pragma once

#include <Kokkos_Core.hpp>

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

// Before Kokkos 3.5, an execution space's fence() does not invoke the callback.
constexpr bool reports_fences = KOKKOS_VERSION >= 30500;

struct Events {
    int allocation_count = 0, launch_count = 0, copy_count = 0; // copies include memsets
    uint64_t copied_bytes = 0;
    std::multiset<std::string> regions;
    std::vector<std::string> fence_regions; // the innermost region of each fence
};

class ToolHooks {
public:
    inline static Events recorded;
    inline static std::string failing_kernel;
    inline static std::vector<std::string> region_stack;

    ToolHooks() {
        namespace tools = Kokkos::Tools::Experimental;
        recorded = {};
        region_stack = {""};
        const auto on_launch = [](const char *name, uint32_t, uint64_t *) {
            recorded.launch_count++;
            if (failing_kernel.empty() || !std::string(name).starts_with(failing_kernel)) return;
            failing_kernel.clear();
            throw std::runtime_error("injected error");
        };
        tools::set_begin_parallel_for_callback(on_launch);
        tools::set_begin_parallel_reduce_callback(on_launch);
        tools::set_begin_parallel_scan_callback(on_launch);
        // Kokkos also fences around each kernel, but only while a tool is attached.
        tools::set_begin_fence_callback([](const char *name, uint32_t, uint64_t *) {
            if (!std::string(name).starts_with("Kokkos::Tools::"))
                recorded.fence_regions.push_back(region_stack.back());
        });
        tools::set_push_region_callback([](const char *name) {
            recorded.regions.insert(name);
            region_stack.emplace_back(name);
        });
        tools::set_pop_region_callback([] { region_stack.pop_back(); });
        tools::set_allocate_data_callback([](Kokkos_Profiling_SpaceHandle, const char *,
                                             const void *,
                                             uint64_t) { recorded.allocation_count++; });
        tools::set_begin_deep_copy_callback([](Kokkos_Profiling_SpaceHandle, const char *,
                                               const void *, Kokkos_Profiling_SpaceHandle,
                                               const char *, const void *, uint64_t bytes) {
            recorded.copy_count++;
            recorded.copied_bytes += bytes;
        });
    }
    ToolHooks(const ToolHooks &) = delete;
    ToolHooks &operator=(const ToolHooks &) = delete;
    ~ToolHooks() {
        Kokkos::Tools::Experimental::set_callbacks({});
        failing_kernel.clear();
    }
};
