// Partitions an electrode fix's neighbor lists. The base fix keeps the near pairs, which are within
// the range of the Gaussian charges. The core's SIMD kernel computes the far pairs, which interact
// as point charges.
#pragma once

#include "host/result.h"
#include "host/versions/electrode_lists.h"
#include "rbe_pair.h"

#include "neigh_list.h"
#include "pointers.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace rbe {

class ListPartition : protected LAMMPS_NS::Pointers {
public:
    struct Electrodes {
        int group_bit;
        double eta;               // the Gaussians' inverse width; 0 where it differs by atom
        bool has_electrode_pairs; // through the neighbor lists, not a matrix
    };

    explicit ListPartition(LAMMPS_NS::LAMMPS *lmp) : Pointers(lmp) {}

    // Call it at each init(). An error is the reason why the lists cannot be partitioned.
    [[nodiscard]] Result init(const Electrodes &settings);

    // The list that the base fix reads instead of full_list. LAMMPS calls init_list() again only
    // when it has created a new list.
    LAMMPS_NS::NeighList *get_view(int id, LAMMPS_NS::NeighList *full_list);

    // Each selection lasts until the other is made. Only rebuilt lists are partitioned again.
    void select_all_pairs();
    void select_near_pairs();

    // As MissingTerms::add_to_potentials, for the far pairs.
    void add_far_potentials(double *potentials, bool from_electrolyte);

    double get_memory_usage() const;

private:
    struct View {
        explicit View(LAMMPS_NS::LAMMPS *lmp) : fix_list(lmp) {
            fix_list.copy = 1;
        } // owns no arrays
        LAMMPS_NS::NeighList *full_list = nullptr;
        LAMMPS_NS::NeighList fix_list;
        std::vector<int> near_neighbors, neighbor_counts;
        std::vector<int *> first_neighbors;
        bool adds_potentials = true; // The forces have no far term.
    };

    // Each atom's far sources, in the layout of rbe_source_search.
    struct FarLists {
        std::vector<int> offsets, source_indices;
    };

    template <class OnNear, class OnFar>
    void classify_pairs(const LAMMPS_NS::NeighList &list, OnNear on_near, OnFar on_far) const;
    void count_pairs(View &view);
    void store_pairs(View &view);

    Electrodes electrodes{};
    rbe_error core_error{};
    std::unique_ptr<rbe_pair, void (*)(rbe_pair *)> kernel{nullptr, rbe_pair_destroy};
    std::array<std::unique_ptr<View>, versions::list_count> views; // by request ID
    std::array<FarLists, 2> far_lists; // electrode sources, electrolyte sources
    bool is_partitioned = false;
    LAMMPS_NS::bigint partitioned_build = 0; // Neighbor::ncalls at that time
};

} // namespace rbe
