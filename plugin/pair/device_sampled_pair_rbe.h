// The device variant of a style of sampled_styles.h.
//
// A /kk style cannot be evaluated for two temporary atoms, so the curves are sampled from a host
// instance of the style, which receives the same commands. The verification and the fallback use
// the /kk style, with an occasional neighbor list.
#pragma once

#include "pair/device_pair_rbe.h"
#include "pair/style_sampler.h"

namespace rbe {

class DeviceSampledPairRBE : public DevicePairRBE {
public:
    DeviceSampledPairRBE(LAMMPS_NS::LAMMPS *lmp, const BaseStyleInfo &base_info);

    void settings(int narg, char **arg) override;
    void coeff(int narg, char **arg) override;
    void modify_params(int narg, char **arg) override;
    void read_restart(FILE *file) override;
    void read_restart_settings(FILE *file) override;
    double init_one(int i, int j) override;
    void *extract(const char *name, int &dimension) override;

private:
    void read_into_host_style(void (Pair::*read)(FILE *), FILE *file);
    void compute_style(int eflag, int vflag) override;
    Result check_model() override;
    void request_list(int base_list_flags) override;
    std::shared_ptr<const PairModel> read_model() override { return sampler.model; }

    void run_kernels(int eflag, int vflag) override;
    void run_base_style(int eflag, int vflag);
    std::vector<double> collect_forces(const std::function<void()> &evaluate);
    Result compare_forces(double max_error);

    std::unique_ptr<LAMMPS_NS::Pair> host_style; // null if the base style runs on the host
    StyleSampler sampler;
    KokkosAtoms kokkos_atoms{lmp};
    Result host_style_status; // an error once its coefficients may differ from the base style's
};

} // namespace rbe
