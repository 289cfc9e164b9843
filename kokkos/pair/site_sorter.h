// The host side of sort.h: owns the sort's arrays, and chooses the column width.
#pragma once

#include "pair/sort.h"

namespace rbe::device::pair {

class SiteSorter {
public:
    // Records the atoms' state in `atoms`, and returns their bounds. Blocks.
    Bounds record_atoms(Atoms &atoms) {
        atoms.sites = atom_sites.reserve(atoms.count);
        atoms.listed_classes = listed_classes.reserve(atoms.count);
        atoms.listed_positions = listed_positions.reserve(3 * static_cast<size_t>(atoms.count));
        Bounds bounds{};
        Kokkos::parallel_reduce("rbe::record_atoms", Range(0, atoms.count), RecordAtoms{{}, atoms},
                                bounds);
        for (int axis = 0; axis < 3; axis++) {
            if (bounds.low[axis] > bounds.high[axis]) bounds.low[axis] = bounds.high[axis] = 0;
            atoms.origin[axis] = bounds.low[axis];
        }
        return bounds;
    }

    // Clusters should be about as high as wide. The mean density does not give that for droplets
    // or slabs, so the width follows the measured heights. Blocks.
    void sort(const Atoms &atoms, const Bounds &bounds) {
        constexpr int max_attempt_count = 4;
        constexpr double max_correction = 1.3;
        if (column_width == 0) column_width = estimate_column_width(bounds);
        for (int attempt = 0; attempt < max_attempt_count; attempt++) {
            const double width = column_width;
            sort_into_columns(atoms, bounds);
            column_width = clamp_width(measure_ideal_width(atoms));
            if (std::abs(std::log(column_width / width)) < std::log(max_correction)) break;
        }
    }

    // Whether every site that a list build examines is within max_fixed_point_distance of its
    // cluster.
    bool fits_fixed_point() const {
        for (int axis = 0; axis < 3; axis++) {
            const double size = 1 / grid.inverse_sizes[axis];
            const double cluster_length = axis == 2 ? grid.segment_length * size : size;
            if (cluster_length + size + 1 > max_fixed_point_distance ||
                size * grid.counts[axis] > 0x1p24)
                return false;
        }
        return true;
    }

    size_t count_bytes() const {
        return atom_sites.count_bytes() + listed_classes.count_bytes() +
               listed_positions.count_bytes() + site_atoms.count_bytes() +
               cell_starts.count_bytes() + cell_sizes.count_bytes();
    }

    CellGrid grid{};
    Buffer<int> site_atoms;
    int local_site_count = 0, site_count = 0;

private:
    // The lower limit bounds the columns that a cluster searches, and the upper one suits fixed
    // point.
    static double clamp_width(double width) { return std::clamp(width, 1.0 / 16, 5.0); }

    static double estimate_column_width(const Bounds &bounds) {
        double volume = 1;
        for (int axis = 0; axis < 3; axis++)
            volume *= std::clamp(bounds.high[axis] - bounds.low[axis], 0.1, 1e9);
        const int site_count = bounds.site_counts[local_list] + bounds.site_counts[ghost_list];
        return clamp_width(std::cbrt(cluster_size * volume / std::max(site_count, 1)));
    }

    void sort_into_columns(const Atoms &atoms, const Bounds &bounds) {
        grid = choose_grid(bounds, column_width);
        const int start_count = list_kind_count * grid.count_cells() + 1;
        const size_t size_count = start_count + grid.count_cells() / grid.segment_length;
        grid.starts = cell_starts.reserve(start_count);
        int *const sizes = cell_sizes.reserve(size_count), *const segment_sizes =
                                                               sizes + start_count;
        clear_array(sizes, size_count);
        Kokkos::parallel_for("rbe::count_cells", Range(0, atoms.count),
                             CountCells{atoms, grid, sizes, segment_sizes});
        Kokkos::parallel_scan("rbe::scan_cells", Kokkos::RangePolicy<Space>(0, start_count),
                              ScanCells{grid, sizes, segment_sizes}, site_count);
        local_site_count = site_count - bounds.site_counts[ghost_list];
        if (site_count > 0)
            Kokkos::deep_copy(
                Space(), UnmanagedView<int, Memory>(site_atoms.reserve(site_count), site_count),
                -1);
        Kokkos::parallel_for("rbe::assign_sites", Range(0, atoms.count),
                             AssignSites{atoms, grid, site_atoms.data()});
    }

    // A cluster's volume is its column's area times its height.
    double measure_ideal_width(const Atoms &atoms) const {
        const double area = 1 / (grid.inverse_sizes[0] * grid.inverse_sizes[1]),
                     width = std::sqrt(area);
        double sums[2] = {};
        Kokkos::parallel_reduce("rbe::measure_clusters", Range(0, local_site_count / cluster_size),
                                MeasureClusters{2, atoms, site_atoms.data(), width / 8, width * 8},
                                UnmanagedView<double, Kokkos::HostSpace>(sums, 2));
        Space().fence();
        if (sums[1] == 0) return column_width;
        // The sites of a cluster span seven gaps, and its part of the column eight.
        const double height = std::exp(sums[0] / sums[1]) * cluster_size / (cluster_size - 1);
        return std::cbrt(area * height);
    }

    Buffer<int> atom_sites, cell_starts, cell_sizes;
    Buffer<uint8_t> listed_classes;
    Buffer<double> listed_positions;
    double column_width = 0;
};

} // namespace rbe::device::pair
