// The suffix styles, such as pppm/rbe and ewald/rbe, that `-sf rbe` substitutes for an input
// script's kspace style.
#pragma once

#include "kspace/kspace_rbe.h"

namespace rbe {

// Runs rbe with its defaults. For a run that rbe does not support, it forwards every call to the
// base style, so that no input script fails or changes its results.
class SuffixKSpace : public KSpaceRBE {
public:
    SuffixKSpace(LAMMPS_NS::LAMMPS *lmp, const std::string &base_name, ChargeModel charge_model);

    void settings(int narg, char **arg) override;
    void init() override;
    void setup() override;
    void reset_grid() override;
    void qsum_qsq(int warning_flag) override;
    void compute(int eflag, int vflag) override;
    void compute_group_group(int first_group, int second_group, int is_intersection_only) override;
    int timing_1d(int repeat_count, double &seconds) override;
    int timing_3d(int repeat_count, double &seconds) override;
    double memory_usage() override;

protected:
    void choose_kernels(rbe_options &resolved_options) override;
    std::optional<double> find_base_g_ewald() override;
    LAMMPS_NS::KSpace *get_fallback_style() const override {
        return is_fallback_active ? base_style.get() : nullptr;
    }

private:
    Result check_equivalence() const;
    void fall_back(const std::string &reason);

    std::vector<std::string> arguments; // of kspace_style
    std::unique_ptr<LAMMPS_NS::KSpace> base_style;
    bool is_fallback_active = false; // from one init() to the next
};

// Logs the reason, and returns the style that `-sf kk` would choose.
LAMMPS_NS::KSpace *make_kokkos_base_style(LAMMPS_NS::LAMMPS *lmp, const std::string &base_name,
                                          const std::string &reason);

} // namespace rbe
