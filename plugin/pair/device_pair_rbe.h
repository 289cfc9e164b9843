// An /rbe pair style that runs the device kernels.
#pragma once

#include "pair/device_driver.h"
#include "pair/pair_rbe.h"

namespace rbe {

// It wraps the /kk variant where there is one, so that a fallback stays on the device.
class DevicePairRBE : public PairRBE<DevicePairDriver> {
public:
    DevicePairRBE(LAMMPS_NS::LAMMPS *lmp, const BaseStyleInfo &info)
        : PairRBE(lmp, info, get_kokkos_style_name(lmp, "pair", info.name)) {
        driver.declare_data_access();
    }

protected:
    // Nothing outside the KOKKOS package reads a device list, so the kernels request none.
    void request_list(int base_list_flags) override {
        if (driver.is_active()) {
            list = nullptr;
            return driver.declare_data_access();
        }
        kokkosable = base->kokkosable;
        execution_space = base->execution_space;
        datamask_read = base->datamask_read;
        datamask_modify = base->datamask_modify;
        request_base_list(base_list_flags);
    }

    void request_base_list(int flags) {
        LAMMPS_NS::NeighRequest *request = neighbor->add_request(this, flags);
        if (base->kokkosable) KokkosTopology::make_device_request(lmp, *request);
    }
};

} // namespace rbe
