// The grid evaluator on a device: its arrays, and the order of its kernels.
#include "kspace/grid_launcher.h"
#include "kspace/kernel_table.h"
#include "kspace/transforms.h"

namespace rbe::device {
namespace {

template <class Real>
class GridEvaluator {
public:
    using Sum = Real;

    GridEvaluator(const rbe_layout &layout, const rbe_remap_plan &remap_plan)
        : state(get_solver_state(layout.device->state)), layout(layout), remap_plan(remap_plan),
          launcher(state.get_tuner(), layout.grid->window) {
        std::vector<Real> table(RBE_WINDOW_TABLE_SIZE);
        for (int i = 0; i < RBE_WINDOW_TABLE_SIZE; i++)
            table[i] = static_cast<Real>(rbe_get_window_coefficient(&layout.grid->window, i));
        copy_to_device(window, table.data(), table.size());
        for (int axis = 0; axis < 3; axis++) {
            copy_to_device(deconvolve[axis], layout.grid->deconvolve[axis], layout.kmax[axis] + 1);
            fft_plans[axis] = fft_tables[axis].make_plan(layout.grid->points[axis]);
        }
    }

    void load_atoms(const rbe_box &box, const rbe_atoms &atoms) {
        launcher.may_tune = false;
        const Binning<Real> binning =
            bins.prepare_binning(grid, atoms.count, std::exchange(sites.count, 0));
        sites.load_atoms(box, atoms, binning, binning.thread_count);
    }

    void apply_remap_plan() {
        launcher.may_tune = true;
        bins.lists = {};
        for (int transpose = 0; transpose < RBE_TRANSPOSE_COUNT; transpose++)
            for (int side = 0; side <= static_cast<int>(is_distributed()); side++) {
                if (count_elements(transpose, side) > INT32_MAX) throw std::bad_alloc();
                arrays[transpose][side].reserve(count_elements(transpose, side));
            }
        grid = {{remap_plan.spans[0], remap_plan.spans[1], remap_plan.spans[2]},
                remap_plan.width,
                arrays[RBE_TRANSPOSE_Y][RBE_SOURCE].data()};
        for (int axis = 0; axis < 3; axis++) {
            const int point_count = remap_plan.spans[axis].points;
            fft_plans[axis].span = is_distributed() && axis < 2
                                       ? rbe_span{point_count, 0, 0, point_count}
                                       : remap_plan.spans[axis];
        }
        clear_array(grid.values, grid.count_points());
        bins.rebuild_lists(grid, sites);
    }

    // Each stage is a separate launch, so that a rank with an error still takes part in every
    // transpose.
    bool sum_sites(rbe_batch batch, Real *sums) {
        state.launch("rbe::spreading", [&] {
            dispatch_on_width([&](auto binned) { launcher.launch_spread(binned, sites.count); });
        });
        for (int transpose = RBE_TRANSPOSE_Y; transpose <= RBE_TRANSPOSE_Z; transpose++) {
            execute_transpose(transpose, true);
            state.launch("rbe::forward_transform", [&] {
                if (transpose == RBE_TRANSPOSE_Z)
                    launcher.launch_transform(ForwardTiles<Real>{make_tiles(batch), sums},
                                              transpose, true);
                else
                    launcher.launch_transform(make_line_transform<true>(transpose), transpose,
                                              true);
            });
        }
        return true;
    }

    void apply_field(const rbe_field &field, const rbe_atoms &atoms, rbe_batch batch,
                     const Real *sums) {
        for (int transpose = RBE_TRANSPOSE_Z; transpose >= RBE_TRANSPOSE_Y; transpose--) {
            state.launch("rbe::backward_transform", [&] {
                if (transpose == RBE_TRANSPOSE_Z)
                    launcher.launch_transform(BackwardTiles<Real>{make_tiles(batch), field, sums},
                                              transpose, false);
                else
                    launcher.launch_transform(make_line_transform<false>(transpose), transpose,
                                              false);
            });
            execute_transpose(transpose, false);
        }
        if (!rbe_get_output_array(&atoms, field.quantity)) return;
        state.launch("rbe::gathering", [&] {
            dispatch_on_width([&](auto binned) {
                if (field.quantity == RBE_FORCE)
                    launcher.template launch_gather<true>(binned, {field, atoms}, sites);
                else
                    launcher.template launch_gather<false>(binned, {field, atoms}, sites);
            });
        });
    }

    size_t count_bytes() const {
        size_t total = sites.count_bytes() + bins.count_bytes();
        for (const auto &sides : arrays)
            total += sides[RBE_SOURCE].count_bytes() + sides[RBE_TARGET].count_bytes();
        return total;
    }

    SolverState &state;
    Sites<Real> sites;

private:
    bool is_distributed() const { return rbe_is_distributed(remap_plan.plane); }

    // Unless the k-vectors are distributed, a transpose's target array is its source array.
    const int *get_shape(int transpose, int side) const {
        return remap_plan.transposes[transpose]
            .decompositions[is_distributed() ? side : RBE_SOURCE]
            .shape;
    }
    Real *get_values(int transpose, int side) const {
        return arrays[transpose][is_distributed() ? side : RBE_SOURCE].data();
    }
    size_t count_elements(int transpose, int side) const {
        const int *shape = get_shape(transpose, side);
        return static_cast<size_t>(shape[0]) * shape[1] * shape[2];
    }

    static void pack_blocks(void *self, const rbe_decomposition *decomposition, rbe_array array,
                            void *packed, rbe_pack_operation operation) {
        const PackBlocks<Real> kernel = {*decomposition, array, static_cast<Real *>(packed),
                                         operation};
        static_cast<GridEvaluator *>(self)->state.launch("rbe::exchange", [&] {
            if (operation == RBE_UNPACK_ADD)
                clear_array(static_cast<Real *>(array.values),
                            decomposition->shape[0] * array.strides[0]);
            Kokkos::parallel_for("rbe::pack_blocks",
                                 Range(0, decomposition->length * kernel.count_cross_section()),
                                 kernel);
        });
    }

    void execute_transpose(int transpose, bool is_forward) {
        if (!is_distributed()) return;
        rbe_array sides[2];
        for (int side = 0; side < 2; side++) {
            const int *shape = get_shape(transpose, side);
            sides[side] = {get_values(transpose, side), {ptrdiff_t{shape[1]} * shape[2], shape[2]}};
        }
        rbe_execute_transpose(&remap_plan, transpose, is_forward, sides, pack_blocks, this);
        rbe_record_stage_time(layout.timers, RBE_STAGE_EXCHANGE);
    }

    template <bool is_forward>
    TransformLines<Real, is_forward> make_line_transform(int transpose) const {
        const int axis = transpose == RBE_TRANSPOSE_Y;
        return {fft_plans[axis],
                {get_values(transpose, RBE_TARGET), get_shape(transpose, RBE_TARGET), 2 - axis},
                {get_values(transpose + 1, RBE_SOURCE), get_shape(transpose + 1, RBE_SOURCE), 1},
                layout.kmax[axis],
                rbe_get_partition(remap_plan.plane).divisor[axis],
                remap_plan.slot_counts[axis]};
    }

    Tiles<Real> make_tiles(rbe_batch batch) const {
        return {fft_plans[2],
                get_values(RBE_TRANSPOSE_Z, RBE_TARGET),
                {remap_plan.slot_counts[0], remap_plan.slot_counts[1]},
                rbe_get_partition(remap_plan.plane),
                {deconvolve[0].data(), deconvolve[1].data(), deconvolve[2].data()},
                batch};
    }

    template <int width>
    BinnedSites<Real, width> make_binned_sites() const {
        return {grid, window.data(), bins.lists, sites.data(), sites.count / 8192 + 1};
    }

    // The common window widths are compile-time constants in the kernels.
    template <class Body>
    void dispatch_on_width(const Body &body) const {
        if (!sites.is_loaded || !bins.lists.bin_count) return;
        if (remap_plan.width == 4) return body(make_binned_sites<4>());
        if (remap_plan.width == 5) return body(make_binned_sites<5>());
        if (remap_plan.width == 6) return body(make_binned_sites<6>());
        if (remap_plan.width == 8) return body(make_binned_sites<8>());
        body(make_binned_sites<0>());
    }

    const rbe_layout &layout;
    const rbe_remap_plan &remap_plan;
    GridLauncher<Real> launcher;
    LocalGrid<Real> grid{};
    Bins<Real> bins;
    FftTables<Real> fft_tables[3];
    FftPlan<Real> fft_plans[3] = {};
    Buffer<Real> window, arrays[RBE_TRANSPOSE_COUNT][2];
    Buffer<double> deconvolve[3];
};

} // namespace

template <class Real>
rbe_kernels make_grid_kernels() {
    return KernelTable<GridEvaluator<Real>>::make_table();
}
template rbe_kernels make_grid_kernels<float>();
template rbe_kernels make_grid_kernels<double>();

} // namespace rbe::device
