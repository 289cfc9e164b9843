// Evaluates a base pair style for two atoms that exist only during the call.
//
// It calls compute(), because the single() of several styles differs from their compute(): that of
// born/coul/dsf omits sigma, for example, and applies special_coul twice.
#pragma once

#include "pair/curves.h"
#include "pair/sampled_styles.h"

#include "neigh_list.h"
#include "pair.h"

namespace rbe {

class BaseProbe : protected LAMMPS_NS::Pointers {
public:
    BaseProbe(LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::Pair &base, const SampledStyleInfo &info);

    // One function of types i and j. Not thread-safe.
    rbe_curve_value evaluate(int i, int j, rbe_curve_kind kind, double r_2);
    // The energy of an isolated unit charge, as in the Wolf and DSF sums.
    double compute_self_energy(int type);

    LAMMPS_NS::bigint sample_count = 0;
    double self_energy = 0;     // subtracted from the Coulomb curves
    int *drude_roles = nullptr; // of fix drude, if the style needs it

private:
    rbe_curve_value run_compute(int i, int j, double r_2, int neighbor_count);
    rbe_curve_value evaluate_thole_term(int i, int j, double r_2) const;

    LAMMPS_NS::Pair &base;
    const SampledStyleInfo &info;
    LAMMPS_NS::NeighList list;
    double charges[2] = {}, special_lj = 0, special_coul = 0;
};

} // namespace rbe
