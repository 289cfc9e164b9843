// State shared by the kspace style and the /rbe pair styles, so that they can use a Coulomb cutoff
// other than the input script's. The rest of LAMMPS is unaffected: its cutoffs, g_ewald, neighbor
// lists and restart files keep the script's values.
#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace rbe {

// Owned by the kspace style, and destroyed with its solver.
struct PrivateCutoff {
    double cutoff = 0, g_ewald = 0, bandwidth = 0; // as in rbe_pair_options
    double pair_time_seconds = 0;                  // accumulated by the pair styles
    // Collective. Each pair style calls it before reading the values above, which it may change.
    std::function<void()> pre_pair_callback;
};

// Each /rbe pair style has one, and returns it from extract("rbe_variant").
struct PairCutoffState {
    // The cutoff that rbe/tune selected, and the script's Coulomb cutoff at that time. Both outlive
    // the solver.
    double tuned_cutoff = 0, script_cutoff = 0;
    std::weak_ptr<PrivateCutoff> active;

    // Collective. The van der Waals cutoff of each of these types, or 0 for one without that term.
    std::function<std::vector<double>(const std::vector<int> &types)> find_vdw_cutoffs;
};

} // namespace rbe
