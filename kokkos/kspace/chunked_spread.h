// Single-precision variants of Spread, which process a bin's sites in chunks of bounded size.
#pragma once

#include "kspace/fixed_point.h"
#include "kspace/stencil.h"

#include <type_traits>

namespace rbe::device {

KOKKOS_INLINE_FUNCTION void init_value(ChargeBounds &bounds) { bounds = ChargeBounds{}; }

KOKKOS_INLINE_FUNCTION void join_values(RBE_JOIN_VOLATILE ChargeBounds &target,
                                        const RBE_JOIN_VOLATILE ChargeBounds &source) {
    target.positive_sum += source.positive_sum;
    target.negative_sum += source.negative_sum;
    target.max_magnitude = fmaxf(target.max_magnitude, source.max_magnitude);
}

struct ChargeBoundsReducer : Reduction<ChargeBounds> {
    using reducer = ChargeBoundsReducer;
    using result_view_type = Kokkos::View<ChargeBounds, Memory, Kokkos::MemoryUnmanaged>;
    ChargeBounds *result;

    KOKKOS_INLINE_FUNCTION ChargeBounds &reference() const { return *result; }
};

// With `is_per_face` there is one thread per point of a stencil's xy face, instead of one per site.
// Adjacent threads then add to distinct addresses, in different scratch banks. Without it the sums
// are always in fixed point, since Spread is the kernel for floats.
template <int width, bool is_per_face>
struct SpreadChunks {
    // Rows of 12 put the 16 points of a 4 x 4 face into 16 different banks.
    static constexpr int patch_width = bin_width - 1 + width,
                         row_stride = std::max(patch_width, 12),
                         value_count = row_stride * patch_width * patch_width;
    static constexpr int max_stencil_count = 128;

    // The odd number of words avoids bank conflicts between sites.
    struct Stencil {
        float
            weights[(3 * width + 1) / 2 * 2]; // along x, y and z; those along z include the charge
        int corner;
    };

    struct Chunk {
        const int *atoms;
        int site_count;
    };

    BinnedSites<float, width> binned;
    FixedPointFormat format;
    bool uses_fixed_point;
    int max_chunk_size;

    SpreadChunks(const BinnedSites<float, width> &binned, const FixedPointFormat &format,
                 bool uses_fixed_point)
        : binned(binned), format(format), uses_fixed_point(uses_fixed_point),
          max_chunk_size(std::min(uses_fixed_point ? format.get_max_site_count() : INT32_MAX,
                                  is_per_face ? max_stencil_count : INT32_MAX)) {}

    Scratch get_scratch() const {
        return {sizeof(float) * value_count + (is_per_face ? sizeof(Stencil) * max_chunk_size : 0),
                0};
    }

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team) const {
        const int task = team.league_rank();
        // Few sites overflow, so their loops are not unrolled.
        if (task >= binned.lists.bin_count) return binned.template spread_overflow<0>(team, task);
        if (uses_fixed_point || !is_per_face)
            spread_bin<uint32_t>(team, task);
        else if constexpr (is_per_face)
            spread_bin<float>(team, task);
    }

    template <class Value>
    KOKKOS_FORCEINLINE_FUNCTION void spread_bin(const Team &team, int bin) const {
        const int site_count = binned.lists.count_stored_sites(bin);
        if (site_count == 0) return;
        const auto patch =
            binned.make_bin_patch(bin, allocate_scratch<Value>(team, 0, value_count), row_stride);
        Stencil *const stencils =
            is_per_face ? allocate_scratch<Stencil>(team, 0, max_chunk_size) : nullptr;
        const int *atoms = binned.lists.atoms + binned.lists.starts[bin];
        const int chunk_size = count_blocks(site_count, count_blocks(site_count, max_chunk_size));
        for (int first = 0; first < site_count; first += chunk_size) {
            const int remaining_count = site_count - first;
            spread_chunk(
                team, patch, stencils,
                {atoms + first, remaining_count < chunk_size ? remaining_count : chunk_size});
        }
    }

    KOKKOS_FORCEINLINE_FUNCTION FixedPointScale compute_scale(const Team &team, Chunk chunk) const {
        ChargeBounds bounds{};
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, chunk.site_count),
            [&](int i, ChargeBounds &partial) {
                partial.add_charge(binned.sites[chunk.atoms[i]].q);
            },
            ChargeBoundsReducer{{}, &bounds});
        return format.make_scale(bounds);
    }

    template <class Value>
    KOKKOS_FORCEINLINE_FUNCTION void spread_chunk(const Team &team,
                                                  const Patch<float, width, Value> &patch,
                                                  Stencil *stencils, Chunk chunk) const {
        constexpr bool is_fixed_point = std::is_same_v<Value, uint32_t>;
        const FixedPointScale scale =
            is_fixed_point ? compute_scale(team, chunk) : FixedPointScale{};
        const auto load_site = [&](int i) {
            Site<float> site = binned.sites[chunk.atoms[i]];
            if (is_fixed_point) site.q = scale.encode_charge(site.q);
            return site;
        };
        for_each(team, value_count, [&](int index) { patch.values[index] = 0; });
        if constexpr (!is_per_face) {
            team.team_barrier();
            for_each(team, chunk.site_count, [&](int i) { patch.spread_charge(load_site(i)); });
        } else {
            for_each(team, chunk.site_count,
                     [&](int i) { store_stencil(patch, load_site(i), stencils[i]); });
            team.team_barrier();
            spread_faces(team, patch.values, stencils, chunk.site_count);
        }
        team.team_barrier();
        binned.for_each_point(team, patch, [&](Value sum, float &grid_value) {
            if (sum == 0) return;
            Kokkos::atomic_add(&grid_value, is_fixed_point
                                                ? scale.decode_sum(static_cast<uint32_t>(sum))
                                                : static_cast<float>(sum));
        });
        team.team_barrier();
    }

    template <class Value>
    KOKKOS_FORCEINLINE_FUNCTION static void store_stencil(const Patch<float, width, Value> &patch,
                                                          const Site<float> &site,
                                                          Stencil &stencil) {
        float weights[3][width];
        stencil.corner = static_cast<int>(
            patch.template compute_weights<false>(site, weights, nullptr) - patch.values);
        RBE_UNROLL_ON_GPU
        for (int i = 0; i < width; i++) {
            stencil.weights[i] = weights[0][i];
            stencil.weights[width + i] = weights[1][i];
            stencil.weights[2 * width + i] = site.q * weights[2][i];
        }
    }

    template <class Value>
    KOKKOS_FORCEINLINE_FUNCTION static void spread_faces(const Team &team, Value *values,
                                                         const Stencil *stencils, int site_count) {
        for_each(team, site_count * width * width, [&](int index) {
            const Stencil &stencil = stencils[index / (width * width)];
            const int i = index % width, j = index / width % width;
            const float xy_weight = stencil.weights[i] * stencil.weights[width + j];
            Value *const column = values + (stencil.corner + j * row_stride + i);
            RBE_UNROLL_ON_GPU
            for (int k = 0; k < width; k++)
                add_term(column + k * row_stride * patch_width,
                         xy_weight * stencil.weights[2 * width + k]);
        });
    }
};

} // namespace rbe::device
