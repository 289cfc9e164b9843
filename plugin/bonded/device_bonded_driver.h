// Runs a bonded style's kernels on the device. Its base style is the /kk variant.
//
// In a regular step the styles only queue their jobs. The last launches them together, and the
// kspace style completes them after its own wait.
#pragma once

#include "bonded/bonded_driver.h"
#include "bonded/kokkos_term_list.h"
#include "host/device_context.h"
#include "host/kokkos_atoms.h"

namespace rbe {

class DeviceBondedDriver : public BondedDriver {
public:
    DeviceBondedDriver(LAMMPS_NS::LAMMPS *lmp, const rbe_bonded_style &info, BaseTerms &base);
    ~DeviceBondedDriver() override;

    void compute(int eflag, int vflag) override;

private:
    struct Queue {
        std::vector<DeviceBondedDriver *> drivers;
    };

    void upload_model(bool has_changed, rbe_purpose kind) override;
    std::expected<bool, std::string> verify_model() override;
    RoundingError measure_precision() override;
    void run_kernels(int eflag, int vflag, bool needs_totals, bool uses_single_precision) override;
    std::string get_kernel_name() const override { return "Kokkos kernels"; }

    void run_with_host_list(const std::function<void()> &task);
    void cancel_job();
    void finish_job();

    std::shared_ptr<DeviceContext> context;
    std::shared_ptr<Queue> queue;
    std::unique_ptr<rbe_kokkos_terms, void (*)(rbe_kokkos_terms *)> terms;
    KokkosAtoms kokkos_atoms;
    KokkosTermList kokkos_list;

    rbe_kokkos_term_job job{};
    int job_eflag = 0, job_vflag = 0;
    bool is_job_pending = false;
};

} // namespace rbe
