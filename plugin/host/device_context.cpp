#include "host/device_context.h"

#include "host/shared_instance.h"
#include "rbe_kokkos.h"

#include <new>

namespace rbe {

DeviceContext::DeviceContext() : context(rbe_kokkos_context_create(), rbe_kokkos_context_destroy) {
    if (!context) throw std::bad_alloc();
}

bool DeviceContext::cancel_tasks(const void *owner) {
    return std::erase_if(deferred_tasks,
                         [owner](const auto &entry) { return entry.first == owner; }) > 0;
}

void DeviceContext::run_deferred_tasks() {
    for (const auto &[owner, task] : std::exchange(deferred_tasks, {})) task();
}

std::shared_ptr<DeviceContext> get_device_context(const LAMMPS_NS::LAMMPS *lmp) {
    return get_shared_instance<DeviceContext>(lmp);
}

} // namespace rbe
