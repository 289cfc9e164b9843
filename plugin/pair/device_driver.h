// Passes LAMMPS's Kokkos arrays to the device pair kernels.
#pragma once

#include "host/device_context.h"
#include "host/kokkos_atoms.h"
#include "pair/kokkos_topology.h"
#include "pair/pair_driver.h"

namespace rbe {

class DevicePairDriver : public PairDriver {
public:
    using PairDriver::PairDriver;
    ~DevicePairDriver() override;

    Result check_support() const override;
    bool is_on_device() const override { return true; }

    // Tells LAMMPS that the style runs on the device, and which arrays it uses.
    void declare_data_access();

private:
    void choose_kernels(rbe_pair_options &options) override;
    void evaluate(const rbe_pair_step &step, bool is_renumbered) override;
    void fill_forces_with_nan() override;

    void update_topology();
    bool can_defer(const rbe_pair_step &step) const;

    std::shared_ptr<DeviceContext> context = get_device_context(lmp);
    KokkosAtoms kokkos_atoms{lmp};
    KokkosTopology kokkos_topology{lmp};
    rbe_kokkos_pair_arrays arrays{};
};

} // namespace rbe
