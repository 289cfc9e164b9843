// The pairs that LAMMPS's neighbor lists treat specially: special_bonds and neigh_modify exclude.
#pragma once

#include "rbe_pair.h"

#include "pointers.h"

#include <utility>
#include <vector>

namespace rbe {

class Topology : protected LAMMPS_NS::Pointers {
public:
    using Pointers::Pointers;

    // Needed whenever the atoms have been reordered. Atom i does not interact with its bonded
    // partner of ID excluded_ids[i]. The array may be null.
    void find_bonded_partners(const LAMMPS_NS::tagint *excluded_ids);
    // Uses the current special_lj and special_coul, which a hybrid style may set per sub-style.
    rbe_bonds get_bonds() const;

    // By group and by molecule. Type exclusions are applied in the model, at no cost per step.
    void read_exclusions();
    bool has_exclusions() const;
    const rbe_group_exclusions &get_group_exclusions() const { return group_exclusions; }
    rbe_exclusions get_exclusions() const;
    bool are_types_excluded(int first, int second) const;

    // Sets ignored[i] for the atoms outside the group of `neigh_modify include`.
    void mark_not_included(bool *ignored) const;

    // Local atoms at exactly the same position that are neither bonded nor excluded.
    std::vector<std::pair<int, int>> find_coincident_pairs() const;

    size_t get_bytes() const;

private:
    void add_partner(int local_index, LAMMPS_NS::tagint id, int separation);
    uint32_t get_exclusion_mask(int local_index, const int *others, int count) const;

    rbe_group_exclusions group_exclusions{};
    std::vector<int> first;
    std::vector<rbe_bonded_partner> partners;
};

} // namespace rbe
