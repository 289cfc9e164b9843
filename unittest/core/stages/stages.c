/* Compiled once for each instruction set and precision, under the name RBE_KERNELS. */
#include "stages.h"

#include "base/vector_lookup.h"
#include "kspace/simd/line.h"

#include "kspace/formulas/phase.h"

#include <stdlib.h>

enum { MAX_VECTORS = 512 };

static void load_vectors(const double *values, int vector_count, vec *vectors) {
    for (int i = 0; i < vector_count * LANES; i++) vectors[i / LANES][i % LANES] = (real)values[i];
}

static void store_vectors(const vec *vectors, int vector_count, double *values) {
    for (int i = 0; i < vector_count * LANES; i++) values[i] = vectors[i / LANES][i % LANES];
}

static void run_execute_fft(int size, double *values) {
    fft_plan plan = {0};
    cvec line[MAX_VECTORS / 2];
    if (!init_fft_plan(&plan, size)) abort();
    load_vectors(values, 2 * size, (vec *)line);
    execute_fft(&plan, line);
    for (ptrdiff_t m = 0; m < size; m++)
        store_vectors((vec *)&line[plan.output_index[m]], 2, values + 2 * m * LANES);
    free_fft_plan(&plan);
}

/* A frequency_count of 0 selects the direct DFT, and INFINITY selects the FFT. */
static grid_axis make_grid_axis(line_shape shape) {
    grid_axis axis = {
        .span = {.points = shape.point_count, .origin = shape.origin, .extent = shape.extent}};
    if (!init_grid_axis(&axis, shape.point_count, shape.kmax)) abort();
    choose_transform(&axis, shape.kmax, shape.uses_dft ? 0 : INFINITY);
    return axis;
}

static void run_transform_line_forward(line_shape shape, const double *lines, double *sums) {
    grid_axis axis = make_grid_axis(shape);
    vec points[MAX_VECTORS], coefficients[4];
    cvec line[MAX_VECTORS];
    load_vectors(lines, 2 * shape.extent, points);
    transform_line_forward(&axis, (line_pair){points, points + shape.extent, 1}, line);
    for (ptrdiff_t m = 0; m <= shape.kmax; m++) {
        read_coefficients(&axis, line, (int)m, coefficients, coefficients + 2);
        store_vectors(coefficients, 4, sums + 4 * m * LANES);
    }
    free_grid_axis(&axis);
}

static void run_transform_line_backward(line_shape shape, const double *sums, double *lines) {
    grid_axis axis = make_grid_axis(shape);
    vec points[MAX_VECTORS] = {{0}}, coefficients[4] = {{0}};
    cvec line[MAX_VECTORS];
    if (get_short_line_bytes(shape.kmax) > sizeof line) abort();
    clear_line(&axis, line);
    for (ptrdiff_t m = 0; m <= shape.kmax; m++) {
        load_vectors(sums + 4 * m * LANES, 4, coefficients);
        add_coefficients(&axis, line, (int)m, coefficients, coefficients + 2);
    }
    transform_line_backward(&axis, line, (line_pair){points, points + shape.extent, 1});
    store_vectors(points, 2 * shape.extent, lines);
    free_grid_axis(&axis);
}

static void run_compute_phase(const double *turns, double *values) {
    vec in = {0}, out[2];
    load_vectors(turns, 1, &in);
    rbe_compute_phase(in, out);
    store_vectors(out, 2, values);
}

static void run_compute_stencil_weights(const rbe_window *window, bool derivative,
                                        const double *offsets, double *values) {
    real table[RBE_WINDOW_TABLE_SIZE];
    for (int i = 0; i < RBE_WINDOW_TABLE_SIZE; i++)
        table[i] = (real)rbe_get_window_coefficient(window, i);
    vec offset = {0}, weights[RBE_MAX_WIDTH] = {{0}};
    if (window->width < 4 || window->width > RBE_MAX_WIDTH) abort();
    load_vectors(offsets, 1, &offset);
    rbe_compute_stencil_weights(table, window->width, derivative, offset, weights);
    store_vectors(weights, window->width, values);
}

static void run_transpose_groups(double *values, int size) {
    vec rows[LANES] = {{0}};
    if (size > LANES) abort();
    load_vectors(values, size, rows);
    transpose_groups(rows, size);
    store_vectors(rows, size, values);
}

static void run_zip(double *values) {
    vec in[2] = {{0}}, out[2];
    load_vectors(values, 2, in);
    zip(in, out);
    store_vectors(out, 2, values);
}

static void run_unzip(double *values) {
    vec in[2] = {{0}}, out[2];
    load_vectors(values, 2, in);
    unzip(in, out);
    store_vectors(out, 2, values);
}

static void run_vec_min(double *values) {
    vec in[2] = {{0}};
    load_vectors(values, 2, in);
    in[0] = vec_min(in[0], in[1]);
    store_vectors(in, 1, values);
}

static void run_round_to_nearest(double *values) {
    vec value = {0};
    load_vectors(values, 1, &value);
    value = rbe_round_to_nearest(value);
    store_vectors(&value, 1, values);
}

static void run_splat_groups(double *values, int size, int member) {
    vec value = {0};
    load_vectors(values, 1, &value);
    value = splat_groups(&value, size, member);
    store_vectors(&value, 1, values);
}

static void run_load_groups(const double *values, const int *starts, int size, double *loaded) {
    real memory[64];
    const real *from[LANES];
    for (int i = 0; i < 64; i++) memory[i] = (real)values[i];
    for (int group = 0; group < LANES; group++) from[group] = memory + starts[group];
    const vec value = load_groups(from, 0, size);
    store_vectors(&value, 1, loaded);
}

static void run_add_interleaved(const double *values, double *rows) {
    vec columns[3] = {{0}};
    load_vectors(values, 3, columns);
    add_interleaved(columns, rows);
}

static double run_sum_lanes(const double *values) {
    vec value = {0};
    load_vectors(values, 1, &value);
    return sum_lanes(value);
}

static void run_vec_exp(double *values) {
    vec value = {0};
    load_vectors(values, 1, &value);
    value = vec_exp(value);
    store_vectors(&value, 1, values);
}

static void run_compute_inverse_cube(double *values) {
    vec value = {0};
    load_vectors(values, 1, &value);
    value = (real)INVERSE_CUBE_SCALE *
            subtract_from_inverse_cube(compute_inverse_cube(value), splat(0));
    store_vectors(&value, 1, values);
}

static void run_reduce_lanes(double *values) {
    vec value = {0};
    load_vectors(values, 1, &value);
    const vec results[3] = {reduce_sum(value), reduce_min(value), reduce_max(value)};
    store_vectors(results, 3, values);
}

static unsigned run_select_lanes(double *values, unsigned bits) {
    vec value = {0};
    load_vectors(values, 1, &value);
    value = select_by_mask(convert_bits_to_mask(bits | 0x5555),
                           blend_by_bits(bits | 0xaaaa, value, splat(0)));
    store_vectors(&value, 1, values);
    return convert_mask_to_bits((vec_bits)(value != 0));
}

static void run_lookup_table(const double *values, int vectors, const int *index, double *output) {
    vec table[128 / LANES] = {{0}}, results[3];
    vec_bits lanes = {0};
    load_vectors(values, 128 / LANES, table);
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = index[lane];
    results[0] = lookup_table(table, vectors, lanes);
    gather_pairs((const real *)table, &lanes, results + 1);
    store_vectors(results, 3, output);
}

static void run_reduce_rows(const double *values, double *sums) {
    vec rows[2 * LANES] = {{0}};
    load_vectors(values, 2 * LANES, rows);
    const vec result = reduce_rows(rows, 2);
    store_vectors(&result, 1, sums);
}

static unsigned run_compare_bytes_less(const signed char *values, const signed char *limits) {
    return compare_bytes_less(*(const vec_int8x16 *)values, *(const vec_int8x16 *)limits);
}

static void run_store_as_bytes(const double *values, unsigned char *bytes) {
    vec value = {0};
    load_vectors(values, 1, &value);
    store_as_bytes(value, bytes);
}

const simd_stages RBE_KERNELS = {.lane_count = LANES,
                                 .single_precision = sizeof(real) == sizeof(float),
                                 .execute_fft = run_execute_fft,
                                 .transform_line_forward = run_transform_line_forward,
                                 .transform_line_backward = run_transform_line_backward,
                                 .compute_phase = run_compute_phase,
                                 .compute_stencil_weights = run_compute_stencil_weights,
                                 .transpose_groups = run_transpose_groups,
                                 .zip = run_zip,
                                 .unzip = run_unzip,
                                 .vec_min = run_vec_min,
                                 .round_to_nearest = run_round_to_nearest,
                                 .splat_groups = run_splat_groups,
                                 .load_groups = run_load_groups,
                                 .add_interleaved = run_add_interleaved,
                                 .sum_lanes = run_sum_lanes,
                                 .vec_exp = run_vec_exp,
                                 .compute_inverse_cube = run_compute_inverse_cube,
                                 .reduce_lanes = run_reduce_lanes,
                                 .select_lanes = run_select_lanes,
                                 .lookup_table = run_lookup_table,
                                 .reduce_rows = run_reduce_rows,
                                 .compare_bytes_less = run_compare_bytes_less,
                                 .store_as_bytes = run_store_as_bytes};
