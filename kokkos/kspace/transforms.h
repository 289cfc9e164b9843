// The kernels that transform between the local grid and a batch's sums. exchange/remap.h describes
// their arrays.
#pragma once

#include "kspace/line_fft.h"
#include "kspace/solver_state.h"

namespace rbe::device {

// The lines of an array along its second or its third index.
template <class Real>
struct ArrayLines {
    Real *values;
    int lines_per_plane, line_count;
    int64_t plane_stride, line_stride, element_stride;

    ArrayLines(Real *values, const int shape[3], int axis)
        : values(values), lines_per_plane(shape[3 - axis]), line_count(shape[0] * lines_per_plane),
          plane_stride(int64_t{shape[1]} * shape[2]), line_stride(axis == 1 ? 1 : shape[2]),
          element_stride(axis == 1 ? shape[2] : 1) {}

    KOKKOS_INLINE_FUNCTION Real *get_line(int line) const {
        return line < line_count ? values + line / lines_per_plane * plane_stride +
                                       line % lines_per_plane * line_stride
                                 : nullptr;
    }
};

// Transforms along y or x, between lines of grid points and as many lines of Fourier coefficients.
template <class Real, bool is_forward>
struct TransformLines {
    FftPlan<Real> plan;
    ArrayLines<Real> points, coefficients;
    int kmax, partition_count, slot_count;

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team) const {
        const TeamFft<Real> fft(team, plan);
        const int first_line = team.league_rank() * 2 * plan.lane_count;
        const auto get_line = [&](int line) { return points.get_line(first_line + line); };
        if (is_forward)
            fft.transform_forward(get_line, points.element_stride);
        else
            fft.clear_lines();
        for_each(team, (kmax + 1) * plan.lane_count, [&](int i) {
            const int lane = i & (plan.lane_count - 1), m = i / plan.lane_count;
            Real pair[2][2] = {};
            if (is_forward) fft.read_coefficients(m, lane, pair);
            RBE_UNROLL
            for (int line = 0; line < 2; line++) {
                Real *cosine = coefficients.get_line(first_line + 2 * lane + line);
                if (!cosine) continue;
                cosine +=
                    2 * rbe_get_slot(m, partition_count, slot_count) * coefficients.element_stride;
                for (int component = 0; component < 2; component++) {
                    if (is_forward)
                        cosine[component * coefficients.element_stride] = pair[line][component];
                    else
                        pair[line][component] = cosine[component * coefficients.element_stride];
                }
            }
            if (!is_forward) fft.template add_coefficients<false>(m, lane, pair);
        });
        if (is_forward)
            team.team_barrier();
        else
            fft.transform_backward(get_line, points.element_stride);
    }

    static constexpr const char *name = is_forward ? "rbe::forward_lines" : "rbe::backward_lines";
    FftPlan<Real> &get_plan() { return plan; }
    int count_lines() const { return points.line_count; }
    int get_league_size() const { return count_blocks(points.line_count, 2 * plan.lane_count); }
};

// Transforms along z. A team processes a tile: one x slot `a` of the local partition, and a band of
// y slots `b`. The first half of its lanes hold the cosine sums along x, and each lane the cosine
// and the sine sum along y.
template <class Real>
struct Tiles {
    FftPlan<Real> plan;
    Real *values; // [z][a][b]
    int slot_counts[2];
    rbe_partition partition;
    const double *deconvolve[3];
    rbe_batch batch;

    KOKKOS_INLINE_FUNCTION int get_band_width() const { return plan.lane_count / 2; }
    KOKKOS_INLINE_FUNCTION int count_bands() const {
        return count_blocks(slot_counts[1], get_band_width());
    }
    KOKKOS_INLINE_FUNCTION int64_t get_plane_stride() const {
        return int64_t{4} * slot_counts[0] * slot_counts[1];
    }
    FftPlan<Real> &get_plan() { return plan; }
    int count_lines() const { return 4 * slot_counts[0] * slot_counts[1]; }
    int get_league_size() const { return slot_counts[0] * count_bands(); }

    struct Tile {
        int a, first_b; // slots of the local partition
        int first_entry, entry_count;
    };

    KOKKOS_INLINE_FUNCTION int find_first_entry(int local_a, int local_b) const {
        const uint64_t a = local_a * partition.divisor[0] + partition.remainder[0],
                       b = local_b * partition.divisor[1];
        const uint64_t max_index = UINT16_MAX;
        return rbe_find_lower_bound(batch.entries, batch.count,
                                    (a < max_index ? a : max_index) << 32 |
                                        (b < max_index ? b : max_index) << 16);
    }

    KOKKOS_INLINE_FUNCTION Tile get_tile(const Team &team) const {
        const int a = team.league_rank() / count_bands(),
                  b = team.league_rank() % count_bands() * get_band_width();
        const int first = find_first_entry(a, b);
        return {a, b, first, find_first_entry(a, b + get_band_width()) - first};
    }

    KOKKOS_INLINE_FUNCTION Real *get_line(const Tile &tile, int line) const {
        const int x_component = line / plan.lane_count,
                  y_index = 2 * tile.first_b + (line & (plan.lane_count - 1));
        return y_index < 2 * slot_counts[1]
                   ? values + (int64_t{2} * tile.a + x_component) * 2 * slot_counts[1] + y_index
                   : nullptr;
    }

    KOKKOS_INLINE_FUNCTION int get_lane(const Tile &tile, const rbe_entry &entry,
                                        int x_component) const {
        return x_component * get_band_width() + entry.m[1] / partition.divisor[1] - tile.first_b;
    }

    // Divides by the window's transform, and by the factor 2 that each axis's sums have.
    KOKKOS_INLINE_FUNCTION double compute_scale(const rbe_entry &entry) const {
        return deconvolve[0][entry.m[0]] * deconvolve[1][entry.m[1]] * deconvolve[2][entry.m[2]] /
               8;
    }
};

template <class Real>
struct ForwardTiles : Tiles<Real> {
    static constexpr const char *name = "rbe::forward_tiles";
    Real *sums;

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team) const {
        const Tiles<Real> &tiles = *this;
        const auto tile = tiles.get_tile(team);
        if (tile.entry_count == 0) return;
        const TeamFft<Real> fft(team, tiles.plan);
        fft.transform_forward([&](int line) { return tiles.get_line(tile, line); },
                              tiles.get_plane_stride());
        for_each(team, 2 * tile.entry_count, [&](int i) {
            const rbe_entry entry = tiles.batch.entries[tile.first_entry + i / 2];
            const Real scale = static_cast<Real>(tiles.compute_scale(entry));
            Real coefficients[2][2];
            fft.read_coefficients(entry.m[2], tiles.get_lane(tile, entry, i % 2), coefficients);
            Real *const lane_sums = sums + int64_t{tile.first_entry} * RBE_SUMS + 4 * i;
            for (int j = 0; j < 4; j++) lane_sums[j] = scale * coefficients[j / 2][j % 2];
        });
        team.team_barrier();
    }
};

template <class Real>
struct BackwardTiles : Tiles<Real> {
    static constexpr const char *name = "rbe::backward_tiles";
    rbe_field field;
    const Real *sums;

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team) const {
        const Tiles<Real> &tiles = *this;
        const auto tile = tiles.get_tile(team);
        const TeamFft<Real> fft(team, tiles.plan);
        fft.clear_lines();
        // A symmetry group may occur more than once in the batch.
        for_each(team, tile.entry_count, [&](int i) {
            const rbe_entry entry = tiles.batch.entries[tile.first_entry + i];
            double total[RBE_SUMS], potential[RBE_SUMS];
            rbe_read_sums({sums, sizeof(Real) == sizeof(float)}, tile.first_entry + i, total);
            rbe_compute_potential_coefficients(&field, &entry, total, potential);
            const double scale = tiles.compute_scale(entry);
            RBE_UNROLL
            for (int x_component = 0; x_component < 2; x_component++) {
                Real coefficients[2][2];
                for (int j = 0; j < 4; j++)
                    coefficients[j / 2][j % 2] =
                        static_cast<Real>(scale * potential[4 * x_component + j]);
                fft.template add_coefficients<true>(
                    entry.m[2], tiles.get_lane(tile, entry, x_component), coefficients);
            }
        });
        fft.transform_backward([&](int line) { return tiles.get_line(tile, line); },
                               tiles.get_plane_stride());
    }
};

// Packs or unpacks the blocks of a decomposition, with one thread per packed value.
template <class Real>
struct PackBlocks {
    rbe_decomposition decomposition;
    rbe_array array;
    Real *packed;
    rbe_pack_operation operation;

    KOKKOS_INLINE_FUNCTION int count_cross_section() const {
        return (decomposition.axis == 0 ? 1 : decomposition.shape[0]) *
               (decomposition.axis == 1 ? 1 : decomposition.shape[1]) *
               (decomposition.axis == 2 ? 1 : decomposition.shape[2]);
    }

    KOKKOS_INLINE_FUNCTION void operator()(int packed_index) const {
        const rbe_block *block = decomposition.blocks;
        while ((block->offset + block->length) * count_cross_section() <= packed_index) block++;
        int remainder = packed_index - block->offset * count_cross_section(), index[3];
        RBE_UNROLL
        for (int axis = 2; axis >= 0; axis--) {
            const int length =
                axis == decomposition.axis ? block->length : decomposition.shape[axis];
            index[axis] = (remainder % length + (axis == decomposition.axis ? block->start : 0)) %
                          decomposition.shape[axis];
            remainder /= length;
        }
        Real &value = static_cast<Real *>(
            array.values)[index[0] * array.strides[0] + index[1] * array.strides[1] + index[2]];
        if (operation == RBE_PACK) packed[packed_index] = value;
        if (operation == RBE_UNPACK) value = packed[packed_index];
        if (operation == RBE_UNPACK_ADD) Kokkos::atomic_add(&value, packed[packed_index]);
    }
};

} // namespace rbe::device
