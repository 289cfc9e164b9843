// Sorts the caller's atoms into sites, and reads their positions and charges on each step.
#pragma once

#include "context/atom_arrays.h"
#include "pair/layout.h"

#include <cmath>

namespace rbe::device::pair {

// The caller's atoms, with their state at the last list build.
struct Atoms {
    rbe_kokkos_pair_arrays arrays;
    int local_count, count; // without and with the ghosts
    double inverse_length;
    int type_count;
    const rbe_type_entry *type_entries;

    int *sites;               // -1 for an atom that interacts with nothing
    uint8_t *listed_classes;  // of the atoms' types
    double *listed_positions; // [count][3]
    double origin[3];         // the lower corner of their bounding box

    KOKKOS_INLINE_FUNCTION double get_position(int atom, int axis) const {
        return get_site_coordinate(arrays.atoms, atom, axis) * inverse_length;
    }

    KOKKOS_INLINE_FUNCTION const double *get_listed_position(int atom) const {
        return listed_positions + 3 * int64_t{atom};
    }

    // The class is -1 for a type that is out of range.
    KOKKOS_INLINE_FUNCTION rbe_type_entry get_type_entry(int atom) const {
        const int type = arrays.types ? arrays.types[atom] : 0;
        return unsigned(type) < unsigned(type_count) ? type_entries[type] : rbe_type_entry{0, -1};
    }

    // Such a ghost is in no list, but has a site for the bonded pairs.
    KOKKOS_INLINE_FUNCTION bool is_unlisted(int atom) const {
        if (atom < local_count || !arrays.image_owners) return false;
        return arrays.image_owners[atom - local_count] < 0;
    }

    KOKKOS_INLINE_FUNCTION int64_t get_molecule(int atom) const {
        if (!arrays.molecule_ids) return 0;
        return arrays.has_64_bit_ids ? static_cast<const int64_t *>(arrays.molecule_ids)[atom]
                                     : static_cast<const int32_t *>(arrays.molecule_ids)[atom];
    }

    KOKKOS_INLINE_FUNCTION bool is_excluded(rbe_excluded_groups groups, int64_t molecule,
                                            int other) const {
        return arrays.group_masks[other] &
               (molecule == get_molecule(other) ? groups.same_molecule : groups.other_molecule);
    }

    template <class Real>
    KOKKOS_INLINE_FUNCTION Site<Real> make_site(const double position[3], double q) const {
        Site<Real> site;
        for (int axis = 0; axis < 3; axis++)
            if constexpr (is_single<Real>) {
                // The low word of the rounded sum is the wrapped integer.
                const double rounded = (position[axis] - origin[axis]) * (1 / fixed_point_step) +
                                       RBE_ROUNDING_CONSTANT(double);
                uint64_t bits;
                memcpy(&bits, &rounded, sizeof bits);
                site.x[axis] = uint32_t(bits);
            } else {
                site.x[axis] = position[axis];
            }
        site.q = Real(q);
        return site;
    }
};

struct Bounds {
    double low[3], high[3];
    int site_counts[list_kind_count];
    int invalid_position_atom, invalid_type_atom; // -1 if there is none
};

KOKKOS_INLINE_FUNCTION void init_value(Bounds &bounds) {
    bounds = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {}, -1, -1};
}

KOKKOS_INLINE_FUNCTION void join_values(RBE_JOIN_VOLATILE Bounds &target,
                                        const RBE_JOIN_VOLATILE Bounds &source) {
    for (int axis = 0; axis < 3; axis++) {
        target.low[axis] = fmin(target.low[axis], source.low[axis]);
        target.high[axis] = fmax(target.high[axis], source.high[axis]);
    }
    for (int kind = 0; kind < list_kind_count; kind++)
        target.site_counts[kind] = target.site_counts[kind] + source.site_counts[kind];
    if (source.invalid_position_atom > target.invalid_position_atom)
        target.invalid_position_atom = source.invalid_position_atom;
    if (source.invalid_type_atom > target.invalid_type_atom)
        target.invalid_type_atom = source.invalid_type_atom;
}

// Records the listed state, and marks the atoms that get a site.
struct RecordAtoms : Reduction<Bounds> {
    Atoms atoms;

    KOKKOS_INLINE_FUNCTION void operator()(int atom, Bounds &bounds) const {
        const int atom_class = atoms.get_type_entry(atom).max_class;
        const uint32_t included = atoms.arrays.included_groups;
        const bool has_site =
            atom_class > 0 && (!included || atoms.arrays.group_masks[atom] & included);
        if (atom_class < 0) bounds.invalid_type_atom = atom;
        atoms.listed_classes[atom] = uint8_t(atom_class);
        atoms.sites[atom] = has_site ? 0 : -1;
        if (!has_site) return;
        bounds.site_counts[local_list] += atom < atoms.local_count;
        bounds.site_counts[ghost_list] += atom >= atoms.local_count;
        for (int axis = 0; axis < 3; axis++) {
            const double x = atoms.get_position(atom, axis);
            atoms.listed_positions[3 * int64_t{atom} + axis] = x;
            if (!(fabs(x) < 1e100)) bounds.invalid_position_atom = atom;
            bounds.low[axis] = fmin(bounds.low[axis], x);
            bounds.high[axis] = fmax(bounds.high[axis], x);
        }
    }
};

// Cells are one column wide, and hold about one site. Local and ghost sites each have a copy of the
// grid. A column is cut into segments, which no cluster spans.
struct CellGrid {
    int counts[3];
    int segment_length; // in cells; it divides counts[2]
    double inverse_sizes[3];
    int *starts; // the first site of each cell, and then of one cell for all unlisted ghosts

    KOKKOS_INLINE_FUNCTION int count_cells() const { return counts[0] * counts[1] * counts[2]; }

    // In cells from the origin.
    KOKKOS_INLINE_FUNCTION double get_coordinate(const Atoms &atoms, int atom, int axis) const {
        return (atoms.get_listed_position(atom)[axis] - atoms.origin[axis]) * inverse_sizes[axis];
    }

    KOKKOS_INLINE_FUNCTION int clamp_index(double coordinate, int axis) const {
        return int(fmin(coordinate, counts[axis] - 1.0));
    }

    KOKKOS_INLINE_FUNCTION int find_cell(const Atoms &atoms, int atom) const {
        if (atoms.is_unlisted(atom)) return list_kind_count * count_cells();
        int cell = atom >= atoms.local_count;
        for (int axis = 0; axis < 3; axis++)
            cell = cell * counts[axis] + clamp_index(get_coordinate(atoms, atom, axis), axis);
        return cell;
    }
};

// Columns are `column_width` wide, or wider where the grid would have too many empty cells.
inline CellGrid choose_grid(const Bounds &bounds, double column_width) {
    constexpr double max_segment_height = 16, growth = 1.26;
    const double site_count =
        bounds.site_counts[local_list] + double(bounds.site_counts[ghost_list]);
    const double max_cell_count = std::clamp(8 * site_count, 1e5, 4e8);
    double width = column_width, height = column_width / cluster_size;
    for (;; (height < width ? height : width) *= growth) {
        double counts[3], lengths[3];
        for (int axis = 0; axis < 3; axis++) {
            const double size = axis == 2 ? height : width;
            lengths[axis] = std::max(bounds.high[axis] - bounds.low[axis], size);
            counts[axis] = std::round(lengths[axis] / size);
        }
        const double segment_count =
            std::min(std::ceil(lengths[2] / max_segment_height), counts[2]);
        const double segment_length = std::ceil(counts[2] / segment_count);
        counts[2] = segment_count * segment_length;
        if (counts[0] * counts[1] * counts[2] > max_cell_count) continue;
        CellGrid grid{};
        grid.segment_length = int(segment_length);
        for (int axis = 0; axis < 3; axis++) {
            grid.counts[axis] = int(counts[axis]);
            grid.inverse_sizes[axis] = counts[axis] / lengths[axis];
        }
        return grid;
    }
}

// The steps of a counting sort. Between them, Atoms::sites holds an atom's rank within its cell.
struct CountCells {
    Atoms atoms;
    CellGrid grid;
    int *cell_sizes, *segment_sizes;

    KOKKOS_INLINE_FUNCTION void operator()(int atom) const {
        if (atoms.sites[atom] < 0) return;
        const int cell = grid.find_cell(atoms, atom);
        atoms.sites[atom] = Kokkos::atomic_fetch_add(cell_sizes + cell, 1);
        if (atom < atoms.local_count)
            Kokkos::atomic_add(segment_sizes + cell / grid.segment_length, 1);
    }
};

struct ScanCells {
    using value_type = int;
    CellGrid grid;
    const int *cell_sizes, *segment_sizes;

    KOKKOS_INLINE_FUNCTION void operator()(int cell, int &sum, bool is_final) const {
        if (is_final) grid.starts[cell] = sum;
        sum += cell_sizes[cell];
        if (cell < grid.count_cells() && (cell + 1) % grid.segment_length == 0)
            sum += -segment_sizes[cell / grid.segment_length] & (cluster_size - 1);
    }
};

struct AssignSites {
    Atoms atoms;
    CellGrid grid;
    int *site_atoms; // preset to -1, which padding keeps

    KOKKOS_INLINE_FUNCTION void operator()(int atom) const {
        if (atoms.sites[atom] < 0) return;
        site_atoms[atoms.sites[atom] += grid.starts[grid.find_cell(atoms, atom)]] = atom;
    }
};

// Reduces to the sum of log(cluster height) over the full clusters, and their count.
struct MeasureClusters {
    using value_type = double[]; // NOLINT(modernize-avoid-c-arrays): Kokkos's array reduction
    unsigned value_count;
    Atoms atoms;
    const int *site_atoms;
    double min_height, max_height;

    KOKKOS_INLINE_FUNCTION void operator()(int cluster, double *sums) const {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (int i = 0; i < cluster_size; i++) {
            const int atom = site_atoms[cluster * cluster_size + i];
            if (atom < 0) return;
            low = fmin(low, atoms.get_listed_position(atom)[2]);
            high = fmax(high, atoms.get_listed_position(atom)[2]);
        }
        sums[0] += logf(float(fmin(fmax(high - low, min_height), max_height)));
        sums[1] += 1;
    }
};

// Fills the padding, and translates the bonded partners that can come in range into sites.
template <class Real>
struct InitLocalSites {
    Atoms atoms;
    PairData<Real> data;
    const int *site_atoms;

    KOKKOS_INLINE_FUNCTION void operator()(int site) const {
        const int atom = site_atoms[site];

        if (atom < 0) {
            data.sites[site] = atoms.template make_site<Real>(
                atoms.get_listed_position(site_atoms[site & -cluster_size]), 0);
            data.site_types[site] = data.type_count - 1;
            data.displacements[site] = 0;
        }
        if (data.bonded_counts) data.bonded_counts[site] = atom < 0 ? 0 : list_partners(site, atom);
    }

    KOKKOS_INLINE_FUNCTION int list_partners(int site, int atom) const {
        const rbe_kokkos_pair_arrays &arrays = atoms.arrays;
        const rbe_excluded_groups excluded =
            arrays.has_exclusions
                ? rbe_find_excluded_groups(&arrays.exclusions, arrays.group_masks[atom])
                : rbe_excluded_groups{};
        int count = 0;
        for (int k = 0; k < arrays.partner_counts[atom]; k++) {
            const rbe_bonded_partner partner =
                arrays.partners[int64_t{k} * atoms.local_count + atom];
            if (atoms.sites[partner.atom] < 0) continue;
            if (arrays.has_exclusions &&
                atoms.is_excluded(excluded, atoms.get_molecule(atom), partner.atom))
                continue;
            double distance_2 = 0;
            for (int axis = 0; axis < 3; axis++) {
                const double d = atoms.get_listed_position(atom)[axis] -
                                 atoms.get_listed_position(partner.atom)[axis];
                distance_2 += d * d;
            }
            // No list range exceeds the unit of length.
            if (distance_2 < 2)
                data.bonded_sites[int64_t{count++} * data.local_site_count + site] = {
                    atoms.sites[partner.atom], partner.level};
        }
        return count;
    }
};

// Runs on each step, over all atoms. It also clears the totals and the forces.
template <class Real>
struct ReadAtoms {
    Atoms atoms;
    PairData<Real> data;
    double charge_scale;
    float half_skin;

    KOKKOS_INLINE_FUNCTION void operator()(int atom) const {
        if (atom < Status::copy_count * total_count)
            data.status->totals[atom / total_count][atom % total_count] = 0;
        if (atom >= atoms.count) return;
        const rbe_type_entry type = atoms.get_type_entry(atom);
        if (type.max_class != atoms.listed_classes[atom]) data.status->needs_rebuild = 1;
        const int site = atoms.sites[atom];
        if (site < 0) return;
        double position[3];
        float displacement_2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            position[axis] = atoms.get_position(atom, axis);
            const auto d = float(position[axis] - atoms.get_listed_position(atom)[axis]);
            displacement_2 += d * d;
        }
        const bool is_charged = type.max_class > 0 && type.max_class & RBE_CHARGED_CLASS;
        const double q = is_charged ? load_element(atoms.arrays.atoms.charges, atom) : 0;
        data.sites[site] = atoms.template make_site<Real>(position, charge_scale * q);
        data.site_types[site] = type.merged_type;
        float displacement = sqrtf(displacement_2);
        if (!(displacement <= half_skin)) {
            data.status->needs_rebuild = 1;
            displacement = 0;
        }
        int bits;
        memcpy(&bits, &displacement, sizeof bits);
        if (bits > *static_cast<volatile int *>(&data.status->max_displacement_bits))
            Kokkos::atomic_fetch_max(&data.status->max_displacement_bits, bits);
        if (site < data.local_site_count) data.displacements[site] = displacement;
        for (int axis = 0; site < data.result_count && axis < 3; axis++)
            data.forces[axis * data.result_count + site] = 0;
    }
};

} // namespace rbe::device::pair
