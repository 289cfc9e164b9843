// Passes LAMMPS's host arrays to the SIMD pair kernels.
#pragma once

#include "pair/drude_dipoles.h"
#include "pair/ghost_comm.h"
#include "pair/pair_driver.h"

#include <array>

namespace rbe {

class HostPairDriver : public PairDriver {
public:
    using PairDriver::PairDriver;

    bool is_on_device() const override { return false; }
    bool has_own_charges() const override { return dipoles.has_value(); }
    double get_bytes() const override;

    GhostComm ghost_comm{lmp, style};
    std::optional<DrudeDipoles> dipoles; // if set, their charges replace the atoms'

private:
    void choose_kernels(rbe_pair_options &options) override;
    void evaluate(const rbe_pair_step &step, bool is_renumbered) override;
    void fill_forces_with_nan() override;

    void update_topology();
    rbe_pair_totals compute_pairs_newton_off(rbe_pair_atoms atoms, const rbe_pair_step &step);
    void mark_coincident_atoms();
    void cancel_net_force(const std::array<double, 3> &previous_sum) const;
    std::array<double, 3> sum_forces() const;

    std::unique_ptr<bool[]> ignored; // NOLINT(modernize-avoid-c-arrays): the core reads bools
    int ignored_capacity = 0;
    std::vector<double> results; // of local atoms and ghosts, under `newton off`
    LAMMPS_NS::bigint last_atom_count = 0;
};

} // namespace rbe
