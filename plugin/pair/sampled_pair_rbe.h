// The /rbe variant of a style of sampled_styles.h.
#pragma once

#include "pair/host_pair_rbe.h"
#include "pair/style_sampler.h"

namespace rbe {

class SampledPairRBE : public HostPairRBE {
public:
    SampledPairRBE(LAMMPS_NS::LAMMPS *lmp, const BaseStyleInfo &base_info);

    void coeff(int narg, char **arg) override;
    void init_style() override;
    double init_one(int i, int j) override;
    void *extract(const char *name, int &dimension) override;

private:
    Result check_model() override { return sampler.check_model(); }
    std::shared_ptr<const PairModel> read_model() override { return sampler.model; }

    void run_kernels(int eflag, int vflag) override;
    std::vector<double> collect_forces(const std::function<void()> &evaluate);
    Result prepare_step(bool may_fall_back) override;

    StyleSampler sampler;
    std::optional<HostPairDriver> thole_driver;
};

} // namespace rbe
