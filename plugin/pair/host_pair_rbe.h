// An /rbe pair style that runs the SIMD kernels.
//
// Some conditions can be checked only once LAMMPS has mixed the coefficients and made the ghosts.
// So a style without a private Coulomb cutoff may also fall back to its base style in a force
// evaluation, on a step that has rebuilt the neighbor lists.
#pragma once

#include "pair/host_driver.h"
#include "pair/pair_rbe.h"

namespace rbe {

class HostPairRBE : public PairRBE<HostPairDriver> {
public:
    HostPairRBE(LAMMPS_NS::LAMMPS *lmp, const BaseStyleInfo &info);

    void init_style() override;

    int pack_forward_comm(int count, int *list, double *buffer, int pbc_flag, int *pbc) override {
        return active_driver->ghost_comm.pack_forward(count, list, buffer, pbc_flag, pbc);
    }
    void unpack_forward_comm(int count, int first, double *buffer) override {
        active_driver->ghost_comm.unpack_forward(count, first, buffer);
    }
    int pack_reverse_comm(int count, int first, double *buffer) override {
        return active_driver->ghost_comm.pack_reverse(count, first, buffer);
    }
    void unpack_reverse_comm(int count, int *list, double *buffer) override {
        active_driver->ghost_comm.unpack_reverse(count, list, buffer);
    }

protected:
    // Collective, before each evaluation by the kernels. The error is a fallback reason, and is
    // ignored unless `may_fall_back` is set.
    virtual Result prepare_step(bool /*may_fall_back*/) { return {}; }
    void run_base_style(int eflag, int vflag);

    HostPairDriver *active_driver = &driver; // receives the communication callbacks
    double pairs_per_atom = 0; // at the start of the run; see estimate_pairs_per_atom()

private:
    void compute_style(int eflag, int vflag) override;
    void request_list(int base_list_flags) override;
    double estimate_pairs_per_atom() const;
    Result check_pair_count() const;
    void select_virial_method();

    bool has_ewald_term, is_sampled, is_first_step = true;
    int base_virial_method, kernel_virial_method; // values of no_virial_fdotr_compute
};

} // namespace rbe
