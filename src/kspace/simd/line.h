/* Cosine and sine sums along one axis of the local grid, and their adjoint. Each complex line packs
 * two independent real lines. All sums are scaled by 2. */
#ifndef RBE_KSPACE_SIMD_LINE_H
#define RBE_KSPACE_SIMD_LINE_H

#include "kspace/simd/short_line.h"

typedef struct grid_axis {
    rbe_span span;
    bool is_short; /* selects `dft` instead of `fft` */
    fft_plan fft;
    dft_plan dft;
} grid_axis;

static bool init_grid_axis(grid_axis *axis, int point_count, int kmax) {
    return init_fft_plan(&axis->fft, point_count) && init_dft_plan(&axis->dft, point_count, kmax);
}

static void free_grid_axis(grid_axis *axis) {
    free_fft_plan(&axis->fft);
    rbe_release_buffer(&axis->dft.memory);
}

/* Selects the direct DFT or the FFT, for lines that need `frequency_count` frequencies on average.
 * The costs are in cycles, fitted on AVX2. */
static void choose_transform(grid_axis *axis, int kmax, double frequency_count) {
    const rbe_span *span = &axis->span;
    axis->is_short =
        span->extent <= 2 * MAX_HALF_EXTENT &&
        frequency_count * (1.3 * span->extent + 4) < 2.6 * span->points * log2(span->points);
    if (axis->is_short) set_dft_span(&axis->dft, span, kmax);
}

/* Wraps the local points into one period, and transforms it. */
static void transform_line_forward(const grid_axis *axis, line_pair source, cvec *line) {
    if (axis->is_short) {
        fold_short_line(&axis->dft, source, line);
        return;
    }
    const int point_count = axis->span.points, extent = axis->span.extent;
    int point = rbe_get_first_point(&axis->span), j = 0;
    for (; j < min_int(point_count, extent);
         j++, point = point + 1 == point_count ? 0 : point + 1) {
        line[point].re = source.first[j * source.stride];
        line[point].im = source.second[j * source.stride];
    }
    for (; j < point_count; j++, point = point + 1 == point_count ? 0 : point + 1)
        line[point].re = line[point].im = (vec){0};
    for (; j < extent; j++, point = point + 1 == point_count ? 0 : point + 1) {
        line[point].re += source.first[j * source.stride];
        line[point].im += source.second[j * source.stride];
    }
    execute_fft(&axis->fft, line);
}

static void transform_line_backward(const grid_axis *axis, cvec *line, line_pair destination) {
    if (axis->is_short) {
        unfold_short_line(&axis->dft, (dft_terms *)line, destination);
        return;
    }
    execute_fft(&axis->fft, line);
    const int point_count = axis->span.points, extent = axis->span.extent;
    const int *output_index = axis->fft.output_index;
    int point = rbe_get_first_point(&axis->span);
    for (int j = 0; j < extent; j++, point = point + 1 == point_count ? 0 : point + 1) {
        const cvec *value = line + output_index[point];
        destination.first[j * destination.stride] = value->re;
        destination.second[j * destination.stride] = value->im;
    }
}

static void clear_line(const grid_axis *axis, cvec *line) {
    if (axis->is_short)
        ((dft_terms *)line)->count = 0;
    else
        memset(line, 0, (size_t)axis->span.points * sizeof(cvec));
}

ALWAYS_INLINE int negate_frequency(const grid_axis *axis, int m) {
    return m ? axis->span.points - m : 0;
}

/* Reads the cosine and the sine sum at frequency `m` of the `first` and the `second` real line. */
ALWAYS_INLINE void read_coefficients(const grid_axis *axis, const cvec *line, int m, vec first[2],
                                     vec second[2]) {
    if (axis->is_short) {
        read_dft_coefficients(&axis->dft, line, m, first, second);
        return;
    }
    const cvec *positive = line + axis->fft.output_index[m],
               *negative = line + axis->fft.output_index[negate_frequency(axis, m)];
    rbe_unpack_real_transforms((vec[2]){positive->re, positive->im},
                               (vec[2]){negative->re, negative->im}, first, second);
}

ALWAYS_INLINE void add_coefficients(const grid_axis *axis, cvec *line, int m, const vec first[2],
                                    const vec second[2]) {
    if (axis->is_short) {
        add_dft_coefficients(&axis->dft, (dft_terms *)line, m, first, second);
        return;
    }
    cvec *positive = line + m, *negative = line + negate_frequency(axis, m);
    vec input[2][2];
    rbe_pack_real_transforms(first, second, input[0], input[1]);
    positive->re += input[0][0];
    positive->im += input[0][1];
    negative->re += input[1][0];
    negative->im += input[1][1];
}

#endif
