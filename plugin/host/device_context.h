// The device context that all Kokkos styles of one LAMMPS instance share.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

struct rbe_kokkos_context;

namespace LAMMPS_NS {
class KSpace;
class LAMMPS;
} // namespace LAMMPS_NS

namespace rbe {

class DeviceContext {
public:
    // Throws std::bad_alloc on failure.
    DeviceContext();

    rbe_kokkos_context *get() const { return context.get(); }

    // The kspace style waits for the device once in each step. A style that runs before it can
    // launch its kernels and defer the rest of its work, and then needs no wait of its own.
    void defer_task(const void *owner, std::function<void()> task) {
        deferred_tasks.emplace_back(owner, std::move(task));
    }
    // Returns whether `owner` had any.
    bool cancel_tasks(const void *owner);
    void run_deferred_tasks();

    // The style whose compute() ends with run_deferred_tasks(), or null.
    const LAMMPS_NS::KSpace *deferring_kspace = nullptr;

private:
    std::unique_ptr<rbe_kokkos_context, void (*)(rbe_kokkos_context *)> context;
    std::vector<std::pair<const void *, std::function<void()>>> deferred_tasks;
};

// Creates the context of `lmp` if no style holds it. Exported for the other style libraries.
[[gnu::visibility("default")]] std::shared_ptr<DeviceContext>
get_device_context(const LAMMPS_NS::LAMMPS *lmp);

} // namespace rbe
