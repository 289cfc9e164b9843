// Lets the /rbe sub-styles of a hybrid pair style share one list and one pass over the atoms.
//
// The hybrid style calls its sub-styles one after another, and adds up their tallies. Each defers
// its pairs, and the last one computes them all into its own tallies.
#pragma once

#include "pair/merging.h"
#include "pair/pair_driver.h"

#include <array>

namespace rbe {

class SharedPass {
public:
    // From init_style() of each sub-style, whether or not it falls back.
    void add_member(LAMMPS_NS::LAMMPS *instance, PairDriver &driver);
    void remove_member(const PairDriver &driver);

    // Returns false if the caller must compute its pairs itself.
    bool try_to_defer(PairDriver &driver);

    // Collective, at the end of each member's compute(), whose arguments these are.
    void end_turn(LAMMPS_NS::Pair &style, int eflag, int vflag);

private:
    // The first part runs the kernels for all.
    struct Pass {
        std::vector<PairDriver *> parts;
        std::unique_ptr<rbe_merged_model, void (*)(rbe_merged_model *)> model{
            nullptr, rbe_destroy_merged_model};
    };
    using SpecialFactors = std::array<double, 8>; // special_lj, and then special_coul

    SpecialFactors get_special_factors() const;
    void set_special_factors(const SpecialFactors &factors) const;
    bool try_to_merge(Pass &pass, PairDriver &driver) const;
    void update_passes();

    LAMMPS_NS::LAMMPS *lmp = nullptr;
    std::vector<PairDriver *> members;
    bool is_enabled = false, may_fit = false;

    // The state of the current force evaluation.
    size_t turn_count = 0;
    std::vector<PairDriver *> deferred;
    SpecialFactors deferred_factors{}; // pair_modify can set them for each sub-style

    std::vector<Pass> passes;
    std::vector<std::pair<PairDriver *, int64_t>> merged_revisions; // of the passes' parts
    int64_t revision = 0;
};

} // namespace rbe
