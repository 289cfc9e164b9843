// Bins the sites by the cubic block of the local grid in which their stencils start.
//
// An exact sort would take two passes over the atoms. Instead each bin's capacity is slightly above
// its count in a recent step, and the few sites whose bin is full go to one overflow list.
#pragma once

#include "kspace/formulas/stencil.h"
#include "kspace/sites.h"

#include <utility>

namespace rbe::device {

constexpr int bin_width = 8; // in grid points

// The x index varies fastest.
template <class Real>
struct LocalGrid {
    rbe_span spans[3];
    int width;
    Real *values;

    // As rbe_locate_stencil, but returns a local index. The explicit fma fixes the rounding, so
    // that all kernels assign a site to the same bin.
    KOKKOS_INLINE_FUNCTION int locate_stencil(const Site<Real> &site, int axis,
                                              Real &offset) const {
        const rbe_span &span = spans[axis];
        const Real point_count = Real(span.points), shift = Real(0.5) * Real(width - 1);
        const Real first =
            rbe_round_to_nearest(static_cast<Real>(fma(site.s[axis], point_count, -shift)));
        offset = fma(site.s[axis], point_count, -first) - shift;
        const int local_index = static_cast<int>(first) - span.origin;
        return local_index > span.last ? local_index - span.points : local_index;
    }

    KOKKOS_INLINE_FUNCTION int count_bins_along(int axis) const {
        return spans[axis].last / bin_width + 1;
    }
    KOKKOS_INLINE_FUNCTION int count_bins() const {
        return count_bins_along(0) * count_bins_along(1) * count_bins_along(2);
    }
    KOKKOS_INLINE_FUNCTION int count_points() const {
        return spans[0].extent * spans[1].extent * spans[2].extent;
    }
};

struct BinLists {
    // Each bin has two counters, in a memory sector of its own. Steps alternate between them, and
    // each clears the one that it does not use. Index bin_count is that of the overflow list.
    static constexpr int counter_stride = 8;
    int *counters, *starts, *atoms, *overflow_atoms;
    int bin_count, parity;

    KOKKOS_INLINE_FUNCTION int &get_counter(int bin) const {
        return counters[int64_t{bin} * counter_stride + parity];
    }
    KOKKOS_INLINE_FUNCTION int &get_idle_counter(int bin) const {
        return counters[int64_t{bin} * counter_stride + 1 - parity];
    }
    KOKKOS_INLINE_FUNCTION int get_capacity(int bin) const { return starts[bin + 1] - starts[bin]; }
    KOKKOS_INLINE_FUNCTION int count_stored_sites(int bin) const {
        return get_counter(bin) < get_capacity(bin) ? get_counter(bin) : get_capacity(bin);
    }
    KOKKOS_INLINE_FUNCTION static constexpr int compute_capacity(int site_count) {
        return site_count + site_count / 8 + 8;
    }
};

// Sets the bins' start offsets from their counts, and resets the counts.
struct ComputeBinOffsets {
    BinLists lists;

    KOKKOS_INLINE_FUNCTION void operator()(int bin, int &start, bool is_final_pass) const {
        const int capacity = BinLists::compute_capacity(lists.get_counter(bin));
        if (is_final_pass) {
            lists.starts[bin] = start;
            lists.get_counter(bin) = lists.get_idle_counter(bin) = 0;
        }
        start += capacity;
    }
};

// The visitor for LoadSites: bins each site, and clears the grid and the idle counters, unless
// bin_count is 0.
template <class Real>
struct Binning {
    LocalGrid<Real> grid;
    BinLists lists;
    int thread_count;

    KOKKOS_INLINE_FUNCTION void visit_index(int thread) const {
        if (!lists.bin_count) return;
        for (int64_t i = thread; i < grid.count_points(); i += thread_count) grid.values[i] = 0;
        if (thread <= lists.bin_count) lists.get_idle_counter(thread) = 0;
    }

    // A site outside the grid is skipped. The core then plans a larger grid, and repeats the sum.
    KOKKOS_INLINE_FUNCTION void visit_site(int atom, const Site<Real> &site) const {
        if (!lists.bin_count) return;
        int bin = 0;
        RBE_UNROLL
        for (int axis = 2; axis >= 0; axis--) {
            Real offset;
            const int first = grid.locate_stencil(site, axis, offset);
            if (first < 0 || first > grid.spans[axis].last) return;
            bin = bin * grid.count_bins_along(axis) + first / bin_width;
        }
        const int slot = Kokkos::atomic_fetch_add(&lists.get_counter(bin), 1);
        if (!lists.atoms) return;
        if (slot < lists.get_capacity(bin))
            lists.atoms[lists.starts[bin] + slot] = atom;
        else
            lists.overflow_atoms[Kokkos::atomic_fetch_add(&lists.get_counter(lists.bin_count), 1)] =
                atom;
    }
};

template <class Real>
struct BinLoadedSites {
    Binning<Real> binning;
    const Site<Real> *sites;

    KOKKOS_INLINE_FUNCTION void operator()(int atom) const {
        if (sites[atom].q != 0) binning.visit_site(atom, sites[atom]);
    }
};

template <class Real>
class Bins {
public:
    // Empties the bins for `site_count` sites. `loaded_count` is the site count of the last load,
    // or 0 if that failed. No bins exist before rebuild_lists.
    Binning<Real> prepare_binning(const LocalGrid<Real> &grid, int site_count, int loaded_count) {
        if (!lists.bin_count) return {grid, lists, 1};
        if (loaded_count == 0 || loaded_count != site_count ||
            ++loads_since_resize == resize_interval)
            resize_lists(site_count);
        else
            lists.parity = 1 - lists.parity;
        return {grid, lists,
                std::max({site_count, count_blocks(grid.count_points(), 16), lists.bin_count + 1})};
    }

    // For a new grid, after `lists` has been reset. It counts the loaded sites first, so that no
    // bin overflows.
    void rebuild_lists(const LocalGrid<Real> &grid, const Sites<Real> &sites) {
        const size_t list_count = grid.count_bins() + size_t{1};
        lists = {counters.reserve(list_count * BinLists::counter_stride),
                 starts.reserve(list_count),
                 nullptr,
                 nullptr,
                 grid.count_bins(),
                 0};
        clear_array(lists.counters, list_count * BinLists::counter_stride);
        max_counted_sites = sites.count;
        const auto run_pass = [&](const Binning<Real> &binning) {
            Kokkos::parallel_for("rbe::bin_sites", Range(0, sites.count),
                                 BinLoadedSites<Real>{binning, sites.data()});
        };
        run_pass({grid, lists, 1});
        resize_lists(sites.count);
        run_pass({grid, lists, 1});
    }

    size_t count_bytes() const {
        return counters.count_bytes() + starts.count_bytes() + atoms.count_bytes() +
               overflow_atoms.count_bytes();
    }

    BinLists lists{};

private:
    // In this many steps a bin's count changes by much less than its spare capacity.
    static constexpr int resize_interval = 8;

    // Sets the capacities from the counts, and resets the counts.
    void resize_lists(int site_count) {
        const int bin_count = std::exchange(lists.bin_count, 0);
        const size_t capacity = max_counted_sites + max_counted_sites / 8 +
                                size_t{BinLists::compute_capacity(0)} * bin_count;
        if (capacity > INT32_MAX) throw std::bad_alloc();
        lists.atoms = atoms.reserve(capacity);
        lists.overflow_atoms = overflow_atoms.reserve(site_count);
        lists.bin_count = bin_count;
        Kokkos::parallel_scan("rbe::bin_offsets", Range(0, bin_count + 1),
                              ComputeBinOffsets{lists});
        max_counted_sites = site_count;
        loads_since_resize = 0;
    }

    int loads_since_resize = 0;
    Buffer<int> counters, starts, atoms, overflow_atoms;
    size_t max_counted_sites = 0; // upper bound on the sum of the counters
};

} // namespace rbe::device
