// Builds the lists of one cluster on one group of lanes: finds the candidate cells, stages the
// sites in range in scratch memory, and writes them out by bucket.
#pragma once

#include "pair/sort.h"

namespace rbe::device::pair {

// For a cluster's site of one class against a site of another.
template <class Real>
struct ClassRanges {
    Real cutoffs[RBE_CLASS_COUNT][RBE_CLASS_COUNT]; // 0 if the two do not interact
    bool needs_coefficients[RBE_CLASS_COUNT][RBE_CLASS_COUNT];
};

// The array lengths in one group's scratch memory.
struct ListCapacities {
    int range_count;
    int slot_count; // a power of two
    int staged_count;
};

template <class Real>
struct BuildLists {
    Atoms atoms;
    PairData<Real> data;
    CellGrid grid;
    const int *site_atoms;
    const uint8_t *type_classes;
    const ClassRanges<Real> *class_ranges;
    Real skin;
    ListCapacities capacities;
    uint64_t entry_capacity;
    int lane_count, scratch_level;

    struct SiteRange {
        int begin, length;
    };

    // One slot of a hash table from a site to the cluster's sites that are bonded to it.
    struct Slot {
        int site, mask;
    };

    struct Header {
        Real cutoffs[RBE_CLASS_COUNT]; // by the class of the other site
        int needs_coefficients[RBE_CLASS_COUNT];
        int bucket_cursors[list_kind_count * bucket_count];
        int range_count, staged_count;
        uint64_t start;
        rbe_excluded_groups excluded_groups[cluster_size];
        int64_t molecules[cluster_size];
    };

    struct Workspace {
        Header *header;
        SiteRange *ranges;
        Slot *slots;
        int *staged_sites;
        uint16_t *staged_keys; // the bucket, and the pair mask in the high byte
    };

    struct Cluster {
        int first_site;
        unsigned padding_mask;
        Site<Real> origin;
        Real x[cluster_size][3];
    };

    KOKKOS_INLINE_FUNCTION size_t count_scratch_bytes() const {
        const size_t bytes = sizeof(Header) + capacities.range_count * sizeof(SiteRange) +
                             capacities.slot_count * sizeof(Slot) +
                             capacities.staged_count * (sizeof(int) + sizeof(uint16_t));
        return (bytes + 15) / 16 * 16;
    }

    KOKKOS_INLINE_FUNCTION Workspace get_workspace(const Team &team) const {
        char *bytes =
            allocate_scratch<char>(team, scratch_level, count_scratch_bytes() * team.team_size());
        Workspace workspace;
        workspace.header =
            reinterpret_cast<Header *>(bytes + count_scratch_bytes() * team.team_rank());
        workspace.ranges = reinterpret_cast<SiteRange *>(workspace.header + 1);
        workspace.slots = reinterpret_cast<Slot *>(workspace.ranges + capacities.range_count);
        workspace.staged_sites = reinterpret_cast<int *>(workspace.slots + capacities.slot_count);
        workspace.staged_keys =
            reinterpret_cast<uint16_t *>(workspace.staged_sites + capacities.staged_count);
        return workspace;
    }

    KOKKOS_INLINE_FUNCTION void init_workspace(const Workspace &workspace, int first_site,
                                               int lane) const {
        Header &header = *workspace.header;
        for (int other = lane; other < RBE_CLASS_COUNT; other += lane_count) {
            Real cutoff = 0;
            bool needs_coefficients = false;
            for (int i = 0; i < cluster_size; i++) {
                const int site_class = type_classes[data.site_types[first_site + i]];
                cutoff = rbe_max(cutoff, class_ranges->cutoffs[site_class][other]);
                needs_coefficients |= class_ranges->needs_coefficients[site_class][other];
            }
            header.cutoffs[other] = cutoff;
            header.needs_coefficients[other] = needs_coefficients;
        }
        for (int b = lane; b < list_kind_count * bucket_count; b += lane_count)
            header.bucket_cursors[b] = 0;
        for (int s = lane; s < capacities.slot_count; s += lane_count) workspace.slots[s] = {-1, 0};
        if (lane == 0) header.range_count = header.staged_count = 0;
        for (int i = lane; atoms.arrays.has_exclusions && i < cluster_size; i += lane_count) {
            const int atom = site_atoms[first_site + i];
            if (atom < 0) continue;
            header.excluded_groups[i] =
                rbe_find_excluded_groups(&atoms.arrays.exclusions, atoms.arrays.group_masks[atom]);
            header.molecules[i] = atoms.get_molecule(atom);
        }
    }

    KOKKOS_INLINE_FUNCTION int hash_site(int site) const {
        return int(unsigned(site) * 0x9e3779b1U >> 8) & (capacities.slot_count - 1);
    }

    KOKKOS_INLINE_FUNCTION void insert_bonded_sites(const Workspace &workspace, int first_site,
                                                    int lane) const {
        const int i = lane % cluster_size, site = first_site + i;
        for (int k = lane / cluster_size; k < data.bonded_counts[site];
             k += lane_count / cluster_size) {
            const int partner = data.bonded_sites[int64_t{k} * data.local_site_count + site].site;
            for (int s = hash_site(partner);; s = (s + 1) & (capacities.slot_count - 1)) {
                const int previous =
                    Kokkos::atomic_compare_exchange(&workspace.slots[s].site, -1, partner);
                if (previous != -1 && previous != partner) continue;
                Kokkos::atomic_fetch_or(&workspace.slots[s].mask, 1 << i);
                break;
            }
        }
    }

    // Lists the sites of each column that may lie within the list range of the cluster.
    KOKKOS_INLINE_FUNCTION void find_ranges(const Workspace &workspace, const Cluster &cluster,
                                            int lane) const {
        Real max_cutoff = 0;
        for (const Real cutoff : workspace.header->cutoffs)
            max_cutoff = rbe_max(max_cutoff, cutoff);
        // The margin covers the rounding of the cell coordinates below.
        const float range = float(max_cutoff + skin) * 1.001F;
        // In cells, from the cell of the first site.
        float low[3], high[3], sizes[3];
        int cell[3], first[2], counts[2];
        for (int axis = 0; axis < 3; axis++) {
            const double coordinate =
                grid.get_coordinate(atoms, site_atoms[cluster.first_site], axis);
            cell[axis] = grid.clamp_index(coordinate, axis);
            sizes[axis] = 1 / float(grid.inverse_sizes[axis]);
            float below = 0, above = 0;
            RBE_UNROLL
            for (int i = 1; i < cluster_size; i++) {
                below = fminf(below, float(cluster.x[i][axis] - cluster.x[0][axis]));
                above = fmaxf(above, float(cluster.x[i][axis] - cluster.x[0][axis]));
            }
            low[axis] = float(coordinate - cell[axis]) + below / sizes[axis] - 1e-3F;
            high[axis] = float(coordinate - cell[axis]) + above / sizes[axis] + 1e-3F;
        }
        const auto find_index = [&](float offset, int axis) {
            const int index = cell[axis] + int(floorf(fminf(fmaxf(offset, -1e9F), 1e9F)));
            return index < 0 ? 0 : index < grid.counts[axis] ? index : grid.counts[axis] - 1;
        };
        for (int axis = 0; axis < 2; axis++) {
            first[axis] = find_index(low[axis] - range / sizes[axis], axis);
            counts[axis] = find_index(high[axis] + range / sizes[axis], axis) + 1 - first[axis];
        }
        for (int c = lane; c < counts[0] * counts[1]; c += lane_count) {
            const int column[2] = {first[0] + c / counts[1], first[1] + c % counts[1]};
            float height_2 = range * range;
            for (int axis = 0; axis < 2; axis++) {
                const auto start = float(column[axis] - cell[axis]);
                const float gap =
                    fmaxf(0, fmaxf(start - high[axis], low[axis] - start - 1)) * sizes[axis];
                height_2 -= gap * gap;
            }
            if (height_2 < 0) continue;
            const float height = sqrtf(height_2) / sizes[2];
            const int z_begin = find_index(low[2] - height, 2),
                      z_end = find_index(high[2] + height, 2) + 1;
            for (int kind = 0; kind < list_kind_count; kind++) {
                const int *starts = grid.starts + kind * grid.count_cells() +
                                    (column[0] * grid.counts[1] + column[1]) * grid.counts[2];
                const int begin =
                    starts[z_begin] > cluster.first_site ? starts[z_begin] : cluster.first_site;
                if (begin < starts[z_end])
                    workspace.ranges[Kokkos::atomic_fetch_add(&workspace.header->range_count, 1)] =
                        {begin, starts[z_end] - begin};
            }
        }
    }

    KOKKOS_INLINE_FUNCTION unsigned find_pair_mask(const Workspace &workspace,
                                                   const Cluster &cluster, int site) const {
        const int index_in_cluster = site - cluster.first_site;
        unsigned mask = index_in_cluster < cluster_size ? 0xffU << index_in_cluster & 0xffU : 0;
        if (data.bonded_counts) {
            int s = hash_site(site);
            while (workspace.slots[s].site >= 0 && workspace.slots[s].site != site)
                s = (s + 1) & (capacities.slot_count - 1);
            mask |= workspace.slots[s].mask;
        }
        if (!atoms.arrays.has_exclusions) return mask;
        const Header &header = *workspace.header;
        for (int i = 0; i < cluster_size; i++)
            if (!(cluster.padding_mask >> i & 1) &&
                atoms.is_excluded(header.excluded_groups[i], header.molecules[i], site_atoms[site]))
                mask |= 1U << i;
        return mask;
    }

    KOKKOS_INLINE_FUNCTION void stage_site(const Workspace &workspace, const Cluster &cluster,
                                           int site) const {
        Header &header = *workspace.header;
        const Site<Real> other = data.sites[site];
        const int site_class = type_classes[data.site_types[site]];
        Real min_distance_2 = 4;
        RBE_UNROLL
        for (int i = 0; i < cluster_size; i++) {
            Real distance_2 = 0;
            RBE_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const Real d = cluster.x[i][axis] - get_coordinate(other, cluster.origin, axis);
                distance_2 += d * d;
            }
            min_distance_2 = distance_2 < min_distance_2 ? distance_2 : min_distance_2;
        }
        const Real cutoff = header.cutoffs[site_class];
        if (cutoff == 0 || min_distance_2 > (cutoff + skin) * (cutoff + skin)) return;
        const unsigned mask = find_pair_mask(workspace, cluster, site);
        if ((mask | cluster.padding_mask) == 0xffU) return;
        const float excess = sqrtf(float(min_distance_2)) - float(cutoff);
        const int bin = int(fminf(fmaxf(excess * data.bins_per_length, 0), distance_bin_count - 1));
        const int bucket = (site < data.local_site_count ? 0 : bucket_count) + masked_bucket +
                           (mask                                    ? 0
                            : header.needs_coefficients[site_class] ? -1 - bin
                                                                    : 1 + bin);
        Kokkos::atomic_add(&header.bucket_cursors[bucket], 1);
        const int index = Kokkos::atomic_fetch_add(&header.staged_count, 1);
        if (index >= capacities.staged_count) return;
        workspace.staged_sites[index] = site;
        workspace.staged_keys[index] = uint16_t(bucket | mask << 8);
    }

    // The lanes stride over the concatenated ranges.
    KOKKOS_INLINE_FUNCTION void stage_sites(const Workspace &workspace, const Cluster &cluster,
                                            int lane) const {
        const SiteRange *range = workspace.ranges, *const end =
                                                       range + workspace.header->range_count;
        for (int offset = lane;; offset += lane_count) {
            for (; range < end && offset >= range->length; range++) offset -= range->length;
            if (range == end) return;
            stage_site(workspace, cluster, range->begin + offset);
        }
    }

    // A list that exceeds either capacity stays empty, and the host repeats the build.
    KOKKOS_INLINE_FUNCTION void allocate_lists(Header &header, ClusterLists &lists) const {
        const int length = header.staged_count;
        header.start = lists.start =
            Kokkos::atomic_fetch_add(&data.status->entry_count, 0ULL + length);
        if (length > capacities.staged_count)
            Kokkos::atomic_fetch_max(&data.status->max_list_length, length);
        const bool fits =
            length <= capacities.staged_count && header.start + length <= entry_capacity;
        if (!fits) header.staged_count = 0;
        int offset = 0;
        for (int b = 0; b < list_kind_count * bucket_count; b++) {
            const int size = fits ? header.bucket_cursors[b] : 0;
            lists.offsets[b] = header.bucket_cursors[b] = offset;
            offset += size;
        }
        lists.offsets[list_kind_count * bucket_count] = offset;
    }

    KOKKOS_INLINE_FUNCTION void write_entries(const Workspace &workspace, int lane) const {
        Header &header = *workspace.header;
        for (int k = lane; k < header.staged_count; k += lane_count) {
            const int key = workspace.staged_keys[k];
            const uint64_t index =
                header.start + Kokkos::atomic_fetch_add(&header.bucket_cursors[key & 0xff], 1);
            data.entries[index] = workspace.staged_sites[k];
            if (key >> 8) data.masks[index] = uint8_t(key >> 8);
        }
    }

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team) const {
        const Workspace workspace = get_workspace(team);
        const int index = get_group_index(team);
        if (index >= data.local_site_count / cluster_size) return;
        Cluster cluster{index * cluster_size, 0, data.sites[index * cluster_size], {}};
        RBE_UNROLL
        for (int i = 0; i < cluster_size; i++) {
            const Site<Real> site = data.sites[cluster.first_site + i];
            cluster.padding_mask |= unsigned(site_atoms[cluster.first_site + i] < 0) << i;
            for (int axis = 0; axis < 3; axis++)
                cluster.x[i][axis] = get_coordinate(site, cluster.origin, axis);
        }
        // Each loop over the lanes ends with a synchronization of the group.
        const auto lanes = Kokkos::ThreadVectorRange(team, lane_count);
        Kokkos::parallel_for(
            lanes, [&](int lane) { init_workspace(workspace, cluster.first_site, lane); });
        Kokkos::parallel_for(lanes, [&](int lane) {
            if (data.bonded_counts) insert_bonded_sites(workspace, cluster.first_site, lane);
            find_ranges(workspace, cluster, lane);
        });
        Kokkos::parallel_for(lanes, [&](int lane) { stage_sites(workspace, cluster, lane); });
        Kokkos::parallel_for(lanes, [&](int lane) {
            if (lane == 0) allocate_lists(*workspace.header, data.lists[index]);
        });
        Kokkos::parallel_for(lanes, [&](int lane) { write_entries(workspace, lane); });
    }
};

} // namespace rbe::device::pair
