#include "exchange/remap.h"

enum { ALL_AXES = 7, WORD_BYTES = 4 };

/* Coordinates are within [-1, 1], so the span is clamped to that range. */
static rbe_span make_padded_span(const rbe_remap_request *request, int axis, double low,
                                 double high) {
    const int points = request->grid->points[axis];
    const double margin = request->margin / points;
    if (low > high) low = high = 0;
    rbe_span span = rbe_make_span(fmax(low - margin, -1), fmin(high + margin, 1), points,
                                  request->grid->window.width);
    if (axis == 2) span.extent += span.extent % 2;
    return span;
}

/* Bounds of all subdomains with the same index along an axis. The lower bound is negated, so that
 * one maximum reduction yields both. */
typedef struct slice_bounds {
    double negated_low, high;
} slice_bounds;

/* Sets slices[axis][index] from all ranks' bounds. */
static bool gather_bounds(rbe_remap_plan *plan, const rbe_remap_request *request,
                          slice_bounds *slices[3]) {
    const rbe_process_plane *plane = request->plane;
    const int total = plane->count[0] + plane->count[1] + plane->count[2];
    const size_t bytes = (size_t)total * sizeof(slice_bounds);
    if (rbe_check_allocation(plane->ranks, rbe_reserve_buffer(&plan->bound_memory, bytes)) !=
        RBE_OK)
        return false;
    slice_bounds *next = plan->bound_memory.data;
    for (int axis = 0; axis < 3; next += plane->count[axis++]) {
        slices[axis] = next;
        for (int index = 0; index < plane->count[axis]; index++)
            next[index] = (slice_bounds){-1, -1};
        next[plane->index[axis]] =
            (slice_bounds){-request->bounds.low[axis], request->bounds.high[axis]};
    }
    plane->ranks->bricks.reduce(plane->ranks->context, ALL_AXES, RBE_MAX_OF_DOUBLES, slices[0],
                                2 * total);
    return true;
}

static rbe_span get_slice_span(const rbe_remap_request *request, slice_bounds *const slices[3],
                               int axis, int index) {
    return make_padded_span(request, axis, -slices[axis][index].negated_low,
                            slices[axis][index].high);
}

/* Grid planes are distributed in pairs, since one complex FFT transforms two real planes. */
static rbe_block get_z_block(const rbe_remap_plan *plan, int index) {
    const int64_t pair_count = plan->spans[2].extent / 2, rank_count = plan->plane->count[1];
    const int start = 2 * (int)(pair_count * index / rank_count);
    return (rbe_block){start, 2 * (int)(pair_count * (index + 1) / rank_count) - start, 0};
}

static rbe_block get_block(const rbe_remap_plan *plan, const rbe_remap_request *request,
                           slice_bounds *const slices[3], int transpose_index, int side,
                           int index) {
    if (transpose_index == (side == RBE_SOURCE ? RBE_TRANSPOSE_Y : RBE_TRANSPOSE_Z))
        return get_z_block(plan, index);
    if (side == RBE_SOURCE) {
        const int sum_count = 2 * plan->slot_counts[transpose_index == RBE_TRANSPOSE_X];
        return (rbe_block){index * sum_count, sum_count, 0};
    }
    const rbe_span span =
        get_slice_span(request, slices, transpose_index == RBE_TRANSPOSE_Y, index);
    return (rbe_block){rbe_get_first_point(&span), span.extent, 0};
}

/* See the table in remap.h. */
static void set_transpose_shapes(rbe_remap_plan *plan) {
    const rbe_process_plane *plane = plan->plane;
    const rbe_span *spans = plan->spans;
    const int ranks_x = plane->count[0], ranks_y = plane->count[1];
    const int x = spans[0].extent, y = spans[1].extent, z = spans[2].extent;
    const int local_z = get_z_block(plan, plane->index[1]).length;
    const int local_a = 2 * plan->slot_counts[0], local_b = 2 * plan->slot_counts[1];
    plan->transposes[RBE_TRANSPOSE_Y] =
        (rbe_transpose){plane->cell_axis[1],
                        .decompositions = {{{z, y, x}, .axis = 0, ranks_y},
                                           {{local_z, spans[1].points, x}, .axis = 1, ranks_y}}};
    plan->transposes[RBE_TRANSPOSE_X] = (rbe_transpose){
        plane->cell_axis[0],
        .decompositions = {{{local_z, local_b * ranks_x, x}, .axis = 1, ranks_x},
                           {{local_z, local_b, spans[0].points}, .axis = 2, ranks_x}}};
    plan->transposes[RBE_TRANSPOSE_Z] = (rbe_transpose){
        plane->cell_axis[1],
        .decompositions = {{{local_z, local_a * ranks_y, local_b}, .axis = 1, ranks_y},
                           {{z, local_a, local_b}, .axis = 0, ranks_y}}};
}

static bool build_blocks(rbe_remap_plan *plan, const rbe_remap_request *request,
                         slice_bounds *const slices[3]) {
    const rbe_process_plane *plane = plan->plane;
    const size_t count = 2 * (size_t)(plane->count[0] + 2 * plane->count[1]);
    if (!rbe_reserve_dual_buffer(&plan->blocks, plane->device, count * sizeof(rbe_block)) ||
        !rbe_reserve_buffer(&plan->count_memory, 2 * count * sizeof(int)))
        return false;
    rbe_block *const blocks = plan->blocks.on_host.data;
    int *const counts = plan->count_memory.data, *const offsets = counts + count;
    double max_words[2] = {0, 0};
    for (int block = 0, i = 0; i < 2 * RBE_TRANSPOSE_COUNT; i++) {
        const int side = i % 2;
        rbe_transpose *transpose = &plan->transposes[i / 2];
        rbe_decomposition *decomposition = &transpose->decompositions[side];
        const double words = (double)decomposition->shape[(decomposition->axis + 1) % 3] *
                             decomposition->shape[(decomposition->axis + 2) % 3] *
                             (double)request->value_bytes / WORD_BYTES;
        decomposition->blocks = (const rbe_block *)rbe_get_device_pointer(&plan->blocks) + block;
        transpose->counts[side] = counts + block;
        transpose->offsets[side] = offsets + block;
        for (int index = 0; index < decomposition->rank_count; index++, block++) {
            blocks[block] = get_block(plan, request, slices, i / 2, side, index);
            blocks[block].offset = decomposition->length;
            decomposition->length += blocks[block].length;
            if (words * decomposition->length > INT32_MAX) return false;
            counts[block] = (int)(words * blocks[block].length);
            offsets[block] = (int)(words * blocks[block].offset);
        }
        max_words[side] = fmax(max_words[side], words * decomposition->length);
    }
    rbe_copy_to_device(&plan->blocks, 0, count * sizeof(rbe_block));
    for (int side = 0; side < 2; side++)
        if (!(plane->ranks->take_device_memory ? rbe_reserve_device_buffer
                                               : rbe_reserve_dual_buffer)(
                &plan->packed[side], plane->device,
                WORD_BYTES * (size_t)max_words[side] + RBE_PACKED_PADDING))
            return false;
    return true;
}

bool rbe_build_remap_plan(rbe_remap_plan *plan, const rbe_remap_request *request) {
    const rbe_process_plane *plane = plan->plane = request->plane;
    plan->width = request->grid->window.width;
    for (int axis = 0; axis < 2; axis++)
        plan->slot_counts[axis] = request->kmax[axis] / rbe_get_partition(plane).divisor[axis] + 1;
    if (!rbe_is_distributed(plane)) {
        for (int axis = 0; axis < 3; axis++)
            plan->spans[axis] = make_padded_span(request, axis, request->bounds.low[axis],
                                                 request->bounds.high[axis]);
        set_transpose_shapes(plan);
        return true;
    }
    slice_bounds *slices[3];
    if (!gather_bounds(plan, request, slices)) return false;
    for (int axis = 0; axis < 3; axis++)
        plan->spans[axis] = get_slice_span(request, slices, axis, plane->index[axis]);
    set_transpose_shapes(plan);
    return build_blocks(plan, request, slices);
}

bool rbe_remap_plan_covers(const rbe_remap_plan *plan, const rbe_bounds *bounds) {
    for (int axis = 0; axis < 3; axis++)
        if (!rbe_span_covers(&plan->spans[axis], bounds->low[axis], bounds->high[axis],
                             plan->width))
            return false;
    return true;
}

static size_t get_packed_bytes(const rbe_transpose *transpose, int side) {
    const int last = transpose->decompositions[side].rank_count - 1;
    return WORD_BYTES * (size_t)(transpose->offsets[side][last] + transpose->counts[side][last]);
}

static rbe_parcels make_exchange_buffer(const rbe_dual_buffer *packed,
                                        const rbe_transpose *transpose, int side, bool on_device) {
    return (rbe_parcels){on_device ? rbe_get_device_pointer(packed) : packed->on_host.data,
                         transpose->counts[side], transpose->offsets[side]};
}

void rbe_execute_transpose(const rbe_remap_plan *plan, int transpose_index, bool forward,
                           const rbe_array arrays[2], rbe_pack_kernel *pack_kernel,
                           void *evaluator) {
    const rbe_transpose *transpose = &plan->transposes[transpose_index];
    const rbe_ranks *ranks = plan->plane->ranks;
    const bool gpu_aware = ranks->take_device_memory;
    const int send_side = forward ? RBE_SOURCE : RBE_TARGET, receive_side = 1 - send_side;
    const rbe_dual_buffer *const send_buffer = &plan->packed[send_side];
    const rbe_dual_buffer *const receive_buffer =
        transpose->decompositions[receive_side].rank_count > 1 ? &plan->packed[receive_side]
                                                               : send_buffer;
    pack_kernel(evaluator, &transpose->decompositions[send_side], arrays[send_side],
                rbe_get_device_pointer(send_buffer), RBE_PACK);
    if (receive_buffer != send_buffer) {
        if (!gpu_aware) rbe_copy_to_host(send_buffer, 0, get_packed_bytes(transpose, send_side));
        rbe_wait_for_device(plan->plane->device);
        ranks->bricks.all_to_all(
            ranks->context, transpose->cell_axis,
            make_exchange_buffer(send_buffer, transpose, send_side, gpu_aware),
            make_exchange_buffer(receive_buffer, transpose, receive_side, gpu_aware));
        if (!gpu_aware)
            rbe_copy_to_device(receive_buffer, 0, get_packed_bytes(transpose, receive_side));
    }
    pack_kernel(evaluator, &transpose->decompositions[receive_side], arrays[receive_side],
                rbe_get_device_pointer(receive_buffer), forward ? RBE_UNPACK_ADD : RBE_UNPACK);
}

void rbe_free_remap_plan(rbe_remap_plan *plan) {
    rbe_release_dual_buffer(&plan->blocks);
    for (int side = 0; side < 2; side++) rbe_release_dual_buffer(&plan->packed[side]);
    rbe_release_buffer(&plan->count_memory);
    rbe_release_buffer(&plan->bound_memory);
    plan->plane = nullptr;
}

size_t rbe_get_remap_plan_bytes(const rbe_remap_plan *plan) {
    return rbe_get_dual_buffer_bytes(&plan->blocks) +
           rbe_get_dual_buffer_bytes(&plan->packed[RBE_SOURCE]) +
           rbe_get_dual_buffer_bytes(&plan->packed[RBE_TARGET]) + plan->count_memory.bytes +
           plan->bound_memory.bytes;
}
