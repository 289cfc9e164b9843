// Keeps the curves of a sampled pair style current and verified, for the host and device styles.
#pragma once

#include "pair/pair_driver.h"
#include "pair/sampled_model.h"

namespace rbe {

class StyleSampler : protected LAMMPS_NS::Pointers {
public:
    // `base` must compute on the host. `driver` receives the model.
    StyleSampler(LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::Pair &base, const PairDriver &driver,
                 const char *name);

    // After pair_coeff.
    void reset_verification();
    void invalidate_model() { is_model_stale = true; }
    // The error is a fallback reason.
    Result check_model() const;
    void start_run();
    // Collective. The error is a fallback reason. `compare_forces` takes the maximum rms error.
    Result prepare_step(double pairs_per_atom, bool may_fall_back,
                        const std::function<Result(double)> &compare_forces);

    bool has_self_energies() const { return !self_energies.empty(); }
    void add_self_energies(LAMMPS_NS::Pair &style) const;

    const SampledStyleInfo &style_info;
    std::shared_ptr<SampledModel> model;
    // The Thole term of lj/cut/thole/long has other charges, and so needs a pass of its own.
    std::shared_ptr<SampledModel> thole_model;

private:
    bool is_used_type_pair(int i, int j) const;
    bool has_dipole_term(int i, int j) const;
    Result update_models(bool may_abort);

    LAMMPS_NS::Pair &base;
    const PairDriver &driver;
    BaseProbe probe;
    std::vector<double> self_energies; // of a unit charge, by type; empty if all are 0
    Result model_result;               // an error takes effect at the next list rebuild
    Result verification_result;        // an error applies until the next pair_coeff
    LAMMPS_NS::bigint sample_budget;
    LAMMPS_NS::bigint advanced_step_count = 0;
    bool is_model_stale = true, needs_verification = true;
};

} // namespace rbe
