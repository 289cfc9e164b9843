// One object of a class for each LAMMPS instance, which its styles share.
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

// Creates the object of `lmp` if no style holds it.
template <class Value>
std::shared_ptr<Value> get_shared_instance(const LAMMPS_NS::LAMMPS *lmp) {
    static std::mutex mutex;
    static std::map<const LAMMPS_NS::LAMMPS *, std::weak_ptr<Value>> instances;
    const std::scoped_lock lock(mutex);
    std::erase_if(instances, [](const auto &entry) { return entry.second.expired(); });
    std::shared_ptr<Value> instance = instances[lmp].lock();
    if (!instance) instances[lmp] = instance = std::make_shared<Value>();
    return instance;
}

} // namespace rbe
