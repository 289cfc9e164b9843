// Spreads charges onto the local grid, and gathers the potential from it. A team processes one bin
// at a time, on a scratch copy of the bin's patch of the grid. Tasks with an index >= bin_count
// process the overflow list, directly on the grid.
#pragma once

#include "kspace/bins.h"

// A host compiler would take minutes to unroll these loop nests.
#ifdef __CUDA_ARCH__
#define RBE_UNROLL_ON_GPU RBE_UNROLL
#else
#define RBE_UNROLL_ON_GPU
#endif

namespace rbe::device {

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void add_term(Real *sum, Real term) {
    Kokkos::atomic_add(sum, term);
}

// Fixed-point sums wrap modulo 2^32: see fixed_point.h.
KOKKOS_FORCEINLINE_FUNCTION void add_term(uint32_t *sum, float term) {
    Kokkos::atomic_add(sum, static_cast<uint32_t>(static_cast<int32_t>(rintf(term))));
}

// A rectangular region of the local grid. A nonzero `fixed_width` is the window width, and keeps
// the weights in registers.
template <class Real, int fixed_width, class Value = Real>
struct Patch {
    static constexpr int max_width = fixed_width ? fixed_width : RBE_MAX_WIDTH;
    const LocalGrid<Real> &grid;
    const Real *window;
    Value *values;
    int first[3], row_stride, plane_stride;

    KOKKOS_INLINE_FUNCTION int get_width() const { return fixed_width ? fixed_width : grid.width; }

    // Returns a pointer to the stencil's first grid point.
    template <bool with_derivatives>
    KOKKOS_FORCEINLINE_FUNCTION Value *compute_weights(const Site<Real> &site,
                                                       Real weights[3][max_width],
                                                       Real derivatives[3][max_width]) const {
        int corner[3];
        RBE_UNROLL_ON_GPU
        for (int axis = 0; axis < 3; axis++) {
            Real offset;
            corner[axis] = grid.locate_stencil(site, axis, offset) - first[axis];
            rbe_compute_stencil_weights(window, get_width(), false, offset, weights[axis]);
            if constexpr (with_derivatives)
                rbe_compute_stencil_weights(window, get_width(), true, offset, derivatives[axis]);
        }
        return values + (corner[2] * plane_stride + corner[1] * row_stride + corner[0]);
    }

    KOKKOS_FORCEINLINE_FUNCTION void spread_charge(const Site<Real> &site) const {
        const int width = get_width();
        Real weights[3][max_width];
        Value *const corner = compute_weights<false>(site, weights, nullptr);
        RBE_UNROLL_ON_GPU
        for (int k = 0; k < width; k++) {
            RBE_UNROLL_ON_GPU
            for (int j = 0; j < width; j++) {
                const Real yz_weight = site.q * weights[2][k] * weights[1][j];
                RBE_UNROLL_ON_GPU
                for (int i = 0; i < width; i++)
                    add_term(corner + (k * plane_stride + j * row_stride + i),
                             yz_weight * weights[0][i]);
            }
        }
    }

    // Returns the potential. If `with_derivatives`, also adds its gradient in grid units to
    // `gradient`.
    template <bool with_derivatives>
    KOKKOS_FORCEINLINE_FUNCTION Real interpolate_potential(const Site<Real> &site,
                                                           Real gradient[3]) const {
        const int width = get_width();
        Real weights[3][max_width], derivatives[3][max_width] = {}, value = 0;
        const Real *const corner = compute_weights<with_derivatives>(site, weights, derivatives);
        RBE_UNROLL_ON_GPU
        for (int k = 0; k < width; k++) {
            Real plane_sum = 0, x_derivative = 0, y_derivative = 0;
            RBE_UNROLL_ON_GPU
            for (int j = 0; j < width; j++) {
                Real row_sum = 0, row_derivative = 0;
                RBE_UNROLL_ON_GPU
                for (int i = 0; i < width; i++) {
                    const Real potential = corner[k * plane_stride + j * row_stride + i];
                    row_sum += weights[0][i] * potential;
                    row_derivative += derivatives[0][i] * potential;
                }
                plane_sum += weights[1][j] * row_sum;
                x_derivative += weights[1][j] * row_derivative;
                y_derivative += derivatives[1][j] * row_sum;
            }
            value += weights[2][k] * plane_sum;
            if constexpr (with_derivatives) {
                gradient[0] += weights[2][k] * x_derivative;
                gradient[1] += weights[2][k] * y_derivative;
                gradient[2] += derivatives[2][k] * plane_sum;
            }
        }
        return value;
    }

    KOKKOS_FORCEINLINE_FUNCTION void compute_gradient(const Site<Real> &site, Real sum[3]) const {
        interpolate_potential<true>(site, sum);
        for (int axis = 0; axis < 3; axis++)
            sum[axis] *= static_cast<Real>(grid.spans[axis].points);
    }

    KOKKOS_FORCEINLINE_FUNCTION Real compute_potential(const Site<Real> &site) const {
        return interpolate_potential<false>(site, nullptr);
    }
};

// Data and loops common to spreading and gathering.
template <class Real, int fixed_width>
struct BinnedSites {
    static constexpr int scratch_level = fixed_width ? 0 : 1;
    using GridPatch = Patch<Real, fixed_width>;
    LocalGrid<Real> grid;
    const Real *window;
    BinLists lists;
    const Site<Real> *sites;
    int overflow_team_count;

    KOKKOS_INLINE_FUNCTION int get_patch_width() const {
        return bin_width - 1 + (fixed_width ? fixed_width : grid.width);
    }
    KOKKOS_INLINE_FUNCTION int count_patch_points() const {
        return get_patch_width() * get_patch_width() * get_patch_width();
    }
    Scratch get_scratch() const { return {sizeof(Real) * count_patch_points(), scratch_level}; }
    KOKKOS_INLINE_FUNCTION int count_tasks() const { return lists.bin_count + overflow_team_count; }

    template <int patch_fixed_width = fixed_width>
    KOKKOS_INLINE_FUNCTION Patch<Real, patch_fixed_width> get_full_patch() const {
        const int row_stride = grid.spans[0].extent;
        return {grid,      window,     grid.values,
                {0, 0, 0}, row_stride, row_stride * grid.spans[1].extent};
    }

    KOKKOS_INLINE_FUNCTION Real *allocate_patch(const Team &team) const {
        return allocate_scratch<Real>(team, scratch_level, count_patch_points());
    }

    template <class Value>
    KOKKOS_INLINE_FUNCTION Patch<Real, fixed_width, Value> make_bin_patch(int bin, Value *values,
                                                                          int row_stride) const {
        const int x_bin_count = grid.count_bins_along(0), y_bin_count = grid.count_bins_along(1);
        return {grid,
                window,
                values,
                {bin % x_bin_count * bin_width, bin / x_bin_count % y_bin_count * bin_width,
                 bin / x_bin_count / y_bin_count * bin_width},
                row_stride,
                row_stride * get_patch_width()};
    }

    // Calls body(patch_value, grid_value) for each point of `patch` that lies on the grid.
    template <class Value, class Body>
    KOKKOS_FORCEINLINE_FUNCTION void for_each_point(const Team &team,
                                                    const Patch<Real, fixed_width, Value> &patch,
                                                    const Body &body) const {
        const GridPatch full_patch = get_full_patch();
        for_each(team, patch.plane_stride * get_patch_width(), [&](int index) {
            const int x = patch.first[0] + index % patch.row_stride,
                      y = patch.first[1] + index / patch.row_stride % get_patch_width(),
                      z = patch.first[2] + index / patch.plane_stride;
            if (x < grid.spans[0].extent && y < grid.spans[1].extent && z < grid.spans[2].extent)
                body(
                    patch.values[index],
                    full_patch.values[z * full_patch.plane_stride + y * full_patch.row_stride + x]);
        });
    }

    // Both call body(atom, site).
    template <class Body>
    KOKKOS_FORCEINLINE_FUNCTION void for_each_in_bin(const Team &team, int bin,
                                                     const Body &body) const {
        const int *atoms = lists.atoms + lists.starts[bin];
        for_each(team, lists.count_stored_sites(bin),
                 [&](int i) { body(atoms[i], Site<Real>(sites[atoms[i]])); });
    }

    template <class Body>
    KOKKOS_FORCEINLINE_FUNCTION void for_each_in_overflow(const Team &team, int task,
                                                          const Body &body) const {
        const int overflow_count = lists.get_counter(lists.bin_count),
                  first = (task - lists.bin_count) * team.team_size();
        for (int i = first + team.team_rank(); i < overflow_count;
             i += overflow_team_count * team.team_size())
            body(lists.overflow_atoms[i], Site<Real>(sites[lists.overflow_atoms[i]]));
    }

    template <int patch_fixed_width = fixed_width>
    KOKKOS_FORCEINLINE_FUNCTION void spread_overflow(const Team &team, int task) const {
        const auto full_patch = get_full_patch<patch_fixed_width>();
        for_each_in_overflow(team, task, [&](int /*atom*/, const Site<Real> &site) {
            full_patch.spread_charge(site);
        });
    }
};

template <class Real, int fixed_width>
struct Spread {
    BinnedSites<Real, fixed_width> binned;

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team) const {
        const int task = team.league_rank();
        if (task >= binned.lists.bin_count) return binned.spread_overflow(team, task);
        if (binned.lists.get_counter(task) == 0) return;
        const auto patch =
            binned.make_bin_patch(task, binned.allocate_patch(team), binned.get_patch_width());
        for_each(team, binned.count_patch_points(), [&](int index) { patch.values[index] = 0; });
        team.team_barrier();
        binned.for_each_in_bin(
            team, task, [&](int /*atom*/, const Site<Real> &site) { patch.spread_charge(site); });
        team.team_barrier();
        binned.for_each_point(team, patch, [](Real patch_value, Real &grid_value) {
            if (patch_value != 0) Kokkos::atomic_add(&grid_value, patch_value);
        });
        team.team_barrier();
    }
};

// The league may be smaller than the task count, which shortens the reduction over teams.
template <class Real, int fixed_width, bool with_forces>
struct Gather : Reduction<NetForce> {
    BinnedSites<Real, fixed_width> binned;
    Output<Real> output;

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team, NetForce &total) const {
        Real *const patch_values = binned.allocate_patch(team);
        for (int task = team.league_rank(); task < binned.count_tasks(); task += team.league_size())
            run_task(team, task, patch_values, total);
    }

    KOKKOS_FORCEINLINE_FUNCTION void run_task(const Team &team, int task, Real *patch_values,
                                              NetForce &total) const {
        if (task >= binned.lists.bin_count) {
            const auto full_patch = binned.get_full_patch();
            binned.for_each_in_overflow(team, task, [&](int atom, const Site<Real> &site) {
                add_site_output<with_forces>(full_patch, output, atom, site, total);
            });
            return;
        }
        if (binned.lists.get_counter(task) == 0) return;
        const auto patch = binned.make_bin_patch(task, patch_values, binned.get_patch_width());
        binned.for_each_point(team, patch,
                              [](Real &patch_value, Real grid_value) { patch_value = grid_value; });
        team.team_barrier();
        binned.for_each_in_bin(team, task, [&](int atom, const Site<Real> &site) {
            add_site_output<with_forces>(patch, output, atom, site, total);
        });
        team.team_barrier();
    }
};

} // namespace rbe::device
