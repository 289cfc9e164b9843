/* Transforms between the local grid and the tiles with distributed k-vectors: the y and x
 * transforms between the transposes of exchange/remap.h. Array rows are padded to whole vectors. */
#ifndef RBE_KSPACE_SIMD_TRANSPOSES_H
#define RBE_KSPACE_SIMD_TRANSPOSES_H

#include "kspace/simd/planes.h"

/* Copies one row of a block, which may wrap around the end of the array. Rows are short, so it
 * copies whole vectors. Past the end of the row, packed values are overwritten by the next row,
 * unpacked values fall in the padding, and accumulated values are masked to zero. */
ALWAYS_INLINE void copy_row(real *row, int start, int period, real *packed, int length,
                            rbe_pack_operation operation) {
    for (int chunk_length; length > 0; length -= chunk_length, packed += chunk_length, start = 0) {
        chunk_length = min_int(length, period - start);
        for (int i = 0; i < chunk_length; i += LANES) {
            unaligned_vec *in_row = (unaligned_vec *)(row + start + i),
                          *in_buffer = (unaligned_vec *)(packed + i);
            if (operation == RBE_PACK) *in_buffer = *in_row;
            if (operation == RBE_UNPACK) *in_row = *in_buffer;
            if (operation == RBE_UNPACK_ADD)
                *in_row += select_by_mask(
                    convert_bits_to_mask((1U << min_int(chunk_length - i, LANES)) - 1), *in_buffer);
        }
    }
}

ALWAYS_INLINE void copy_blocks_inline(const rbe_decomposition *decomposition, rbe_array array,
                                      real *packed, rbe_pack_operation operation) {
    const int *shape = decomposition->shape;
    for (const rbe_block *block = decomposition->blocks;
         block < decomposition->blocks + decomposition->rank_count; block++) {
        int start[3] = {0, 0, 0}, length[3] = {shape[0], shape[1], shape[2]};
        start[decomposition->axis] = block->start;
        length[decomposition->axis] = block->length;
        for (int k = 0, z = start[0]; k < length[0]; k++, z++)
            for (int j = 0, y = start[1]; j < length[1]; j++, y = y + 1 == shape[1] ? 0 : y + 1) {
                copy_row((real *)array.values + z * array.strides[0] + y * array.strides[1],
                         start[2], shape[2], packed, length[2], operation);
                packed += length[2];
            }
    }
}

static void copy_blocks(void *evaluator, const rbe_decomposition *decomposition, rbe_array array,
                        void *packed, rbe_pack_operation operation) {
    (void)evaluator;
    if (operation == RBE_PACK)
        copy_blocks_inline(decomposition, array, packed, RBE_PACK);
    else if (operation == RBE_UNPACK)
        copy_blocks_inline(decomposition, array, packed, RBE_UNPACK);
    else
        copy_blocks_inline(decomposition, array, packed, RBE_UNPACK_ADD);
}

/* The input or output array of a transpose. Strides are in vectors. */
typedef struct transpose_array {
    vec *values;
    ptrdiff_t plane_count, plane, row;
} transpose_array;

/* The b coefficients are padded too, because the x transform processes LANES rows at a time. */
static transpose_array get_transpose_array(const grid_evaluator *self, int transpose_index,
                                           int side) {
    const int *shape = self->remap_plan->transposes[transpose_index].decompositions[side].shape;
    const int rows =
        round_up(shape[1], transpose_index == RBE_TRANSPOSE_X && side == RBE_TARGET ? LANES : 2);
    const ptrdiff_t row = round_up(shape[2], LANES) / LANES;
    const rbe_buffer *memory = side == RBE_SOURCE
                                   ? transpose_index == RBE_TRANSPOSE_Y
                                         ? &self->pool.workers[0].scratch[LOCAL_GRID]
                                         : &self->transpose_buffers[transpose_index - 1][RBE_SOURCE]
                               : transpose_index == RBE_TRANSPOSE_Z
                                   ? &self->tile_data
                                   : &self->transpose_buffers[transpose_index][RBE_TARGET];
    return (transpose_array){memory->data, shape[0], rows * row, row};
}

/* Includes one vector of padding for copy_row. */
static size_t get_array_bytes(transpose_array array) {
    return (size_t)(array.plane_count * array.plane + 1) * sizeof(vec);
}

static bool reserve_transpose_buffers(grid_evaluator *self) {
    bool reserved = rbe_reserve_buffer(
        &self->tile_data, get_array_bytes(get_transpose_array(self, RBE_TRANSPOSE_Z, RBE_TARGET)));
    for (int i = 0; i < RBE_TRANSPOSE_COUNT - 1; i++)
        reserved =
            reserved &&
            rbe_reserve_buffer(&self->transpose_buffers[i][RBE_TARGET],
                               get_array_bytes(get_transpose_array(self, i, RBE_TARGET))) &&
            rbe_reserve_buffer(&self->transpose_buffers[i][RBE_SOURCE],
                               get_array_bytes(get_transpose_array(self, i + 1, RBE_SOURCE)));
    return reserved;
}

static void clear_array(transpose_array array) { memset(array.values, 0, get_array_bytes(array)); }

static void run_transpose(grid_evaluator *self, int transpose_index, bool forward) {
    rbe_array arrays[2];
    for (int side = 0; side < 2; side++) {
        const transpose_array array = get_transpose_array(self, transpose_index, side);
        arrays[side] = (rbe_array){array.values, {array.plane * LANES, array.row * LANES}};
        if (forward && side == RBE_TARGET) clear_array(array);
    }
    end_stage(&self->pool, forward ? RBE_STAGE_FORWARD : RBE_STAGE_BACKWARD);
    rbe_execute_transpose(self->remap_plan, transpose_index, forward, arrays, copy_blocks, self);
    end_stage(&self->pool, RBE_STAGE_EXCHANGE);
}

/* Arguments of the transform that follows a transpose. */
typedef struct transform_job {
    const grid_evaluator *self;
    int transpose_index;
    bool forward;
} transform_job;

/* Transfers coefficients between `line` and one `column` of a pair of planes. */
ALWAYS_INLINE void transfer_coefficients(const transform_job *job, const grid_axis *axis,
                                         cvec *line, vec *column, transpose_array coefficients) {
    const rbe_remap_plan *remap_plan = job->self->remap_plan;
    const int frequency_axis = job->transpose_index == RBE_TRANSPOSE_Y,
              partition_count = rbe_get_partition(remap_plan->plane).divisor[frequency_axis];
    const int kmax = job->self->pool.layout->kmax[frequency_axis];
    for (int partition = 0; partition < partition_count; partition++) {
        vec *slot = column + 2 * coefficients.row *
                                 rbe_get_slot(partition, partition_count,
                                              remap_plan->slot_counts[frequency_axis]);
        for (int m = partition; m <= kmax; m += partition_count, slot += 2 * coefficients.row) {
            vec *const addresses[2][2] = {
                {slot, slot + coefficients.row},
                {slot + coefficients.plane, slot + coefficients.plane + coefficients.row}};
            vec pair[2][2];
            if (job->forward) {
                read_coefficients(axis, line, m, pair[0], pair[1]);
                for (int i = 0; i < 4; i++) *addresses[i / 2][i % 2] = pair[i / 2][i % 2];
            } else {
                for (int i = 0; i < 4; i++) pair[i / 2][i % 2] = *addresses[i / 2][i % 2];
                add_coefficients(axis, line, m, pair[0], pair[1]);
            }
        }
    }
}

/* Transposes between LANES x rows of a pair of planes and two `lines` that hold one row per
 * lane. */
static void transpose_rows(vec *rows, transpose_array points, line_pair lines, bool forward) {
    for (int plane = 0; plane < 2; plane++, rows += points.plane)
        for (ptrdiff_t column = 0; column < points.row; column++) {
            vec square_block[LANES],
                *transposed = (plane ? lines.second : lines.first) + column * LANES;
            if (forward) {
                for (int i = 0; i < LANES; i++) square_block[i] = rows[i * points.row + column];
                transpose(square_block, transposed);
            } else {
                transpose(transposed, square_block);
                for (int i = 0; i < LANES; i++) rows[i * points.row + column] = square_block[i];
            }
        }
}

static void transform_lines_task(void *argument, int thread) {
    const transform_job *job = argument;
    const grid_evaluator *self = job->self;
    const rbe_buffer *scratch = self->pool.workers[thread].scratch;
    const bool is_x_axis = job->transpose_index == RBE_TRANSPOSE_X;
    const transpose_array points = get_transpose_array(self, job->transpose_index, RBE_TARGET);
    const transpose_array coefficients =
        get_transpose_array(self, job->transpose_index + 1, RBE_SOURCE);
    grid_axis axis = self->axes[!is_x_axis];
    axis.span = (rbe_span){.points = axis.span.points, .extent = axis.span.points};
    axis.is_short = false;
    cvec *const line = scratch[FFT_LINE].data;
    vec *const transposed = scratch[X_LINES].data;

    const int item_count = (int)(points.plane_count / 2 * coefficients.row),
              end = get_partition_start(&self->pool, item_count, thread + 1);
    for (ptrdiff_t item = get_partition_start(&self->pool, item_count, thread); item < end;
         item++) {
        const ptrdiff_t z = 2 * (item / coefficients.row), column = item % coefficients.row;
        vec *const first =
            points.values + z * points.plane + column * (is_x_axis ? LANES * points.row : 1);
        const line_pair lines = is_x_axis
                                    ? (line_pair){transposed, transposed + points.row * LANES, 1}
                                    : (line_pair){first, first + points.plane, points.row};
        if (job->forward && is_x_axis) transpose_rows(first, points, lines, true);
        if (job->forward)
            transform_line_forward(&axis, lines, line);
        else
            clear_line(&axis, line);
        transfer_coefficients(job, &axis, line,
                              coefficients.values + z * coefficients.plane + column, coefficients);
        if (!job->forward) transform_line_backward(&axis, line, lines);
        if (!job->forward && is_x_axis) transpose_rows(first, points, lines, false);
    }
}

static void reduce_planes_task(void *argument, int thread) {
    const grid_evaluator *self = argument;
    const int end = get_partition_start(&self->pool, self->plane_count / 2, thread + 1);
    for (int pair = get_partition_start(&self->pool, self->plane_count / 2, thread); pair < end;
         pair++)
        reduce_planes(self, pair);
}

static void run_forward_transposes(grid_evaluator *self) {
    if (self->pool.threads.count > 1) run_on_threads(&self->pool, reduce_planes_task, self);
    for (int transpose_index = RBE_TRANSPOSE_Y; transpose_index < RBE_TRANSPOSE_Z;
         transpose_index++) {
        run_transpose(self, transpose_index, true);
        run_on_threads(&self->pool, transform_lines_task,
                       &(transform_job){self, transpose_index, true});
    }
    run_transpose(self, RBE_TRANSPOSE_Z, true);
}

static void run_backward_transposes(grid_evaluator *self) {
    run_transpose(self, RBE_TRANSPOSE_Z, false);
    for (int transpose_index = RBE_TRANSPOSE_X; transpose_index >= RBE_TRANSPOSE_Y;
         transpose_index--) {
        run_on_threads(&self->pool, transform_lines_task,
                       &(transform_job){self, transpose_index, false});
        run_transpose(self, transpose_index, false);
    }
}

#endif
