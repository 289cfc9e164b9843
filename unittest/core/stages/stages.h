/* Exposes each building block of the SIMD kernels as a function on arrays of doubles. A vector is
 * lane_count consecutive values. stages.c defines one simd_stages for each instruction set and
 * precision. */
#ifndef RBE_TEST_STAGES_H
#define RBE_TEST_STAGES_H

#include "ewald/window.h"

#include <stdbool.h>

/* A span of a periodic grid axis, and the largest requested frequency index. */
typedef struct line_shape {
    int point_count, origin, extent, kmax;
    bool uses_dft; /* a direct DFT instead of the FFT */
} line_shape;

typedef struct simd_stages {
    int lane_count;
    bool single_precision;
    /* In place, with the frequencies in their natural order: [size][re, im] vectors. */
    void (*execute_fft)(int size, double *values);
    /* Transform between two real lines, [2][extent] vectors, and their Fourier sums, [kmax +
     * 1][2][cos, sin]. */
    void (*transform_line_forward)(line_shape shape, const double *lines, double *sums);
    void (*transform_line_backward)(line_shape shape, const double *sums, double *lines);
    /* Input: one vector. Output: its cosine and sine. */
    void (*compute_phase)(const double *turns, double *phase);
    /* Input: one vector of offsets. Output: one vector for each stencil point. */
    void (*compute_stencil_weights)(const rbe_window *window, bool derivative,
                                    const double *offsets, double *weights);
    /* Each of these works in place, on as many vectors as the primitive takes. */
    void (*transpose_groups)(double *vectors, int size);
    void (*zip)(double *vectors);
    void (*unzip)(double *vectors);
    void (*vec_min)(double *vectors);
    void (*round_to_nearest)(double *vector);
    void (*splat_groups)(double *vector, int size, int member);
    /* Group i comes from values + starts[i]. There are 64 values. */
    void (*load_groups)(const double *values, const int *starts, int size, double *vector);
    void (*add_interleaved)(const double *columns, double *rows);
    double (*sum_lanes)(const double *vector);
    void (*vec_exp)(double *vector);
    void (*compute_inverse_cube)(double *vector);
    /* Input: one vector. Output: three, with the sum, minimum and maximum of its lanes. */
    void (*reduce_lanes)(double *vectors);
    /* Zeroes the lanes whose bit is not set, and returns the bit mask of the nonzero lanes. */
    unsigned (*select_lanes)(double *vector, unsigned bits);
    /* Reads a table of 128 values. Output: one vector from lookup_table and two from
     * gather_pairs. */
    void (*lookup_table)(const double *values, int table_vectors, const int *index,
                         double *vectors);
    /* Reduces every second one of 2 * lane_count vectors. */
    void (*reduce_rows)(const double *vectors, double *sums);
    unsigned (*compare_bytes_less)(const signed char values[16], const signed char limits[16]);
    void (*store_as_bytes)(const double *vector, unsigned char *bytes);
} simd_stages;

#endif
