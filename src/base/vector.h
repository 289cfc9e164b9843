/* SIMD abstraction layer, which hides the vector width. The build defines RBE_VECTOR_BYTES and
 * RBE_REAL. */
#ifndef RBE_BASE_VECTOR_H
#define RBE_BASE_VECTOR_H

#include "base/buffer.h"
#include "base/macros.h"

#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef RBE_REAL real;
enum { LANES = RBE_VECTOR_BYTES / sizeof(real), WIDE_LANES = RBE_VECTOR_BYTES / sizeof(double) };

typedef real vec __attribute__((vector_size(RBE_VECTOR_BYTES), may_alias));
typedef int32_t vec_int __attribute__((vector_size(LANES * sizeof(int32_t)), may_alias));
typedef double wide __attribute__((vector_size(RBE_VECTOR_BYTES), may_alias));
typedef real narrow_vec __attribute__((vector_size(WIDE_LANES * sizeof(real)), may_alias));

typedef real rbe_real;
typedef vec rbe_number;
typedef wide rbe_wide;
#include "base/generic.h"

ALWAYS_INLINE int round_up(int count, int multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

ALWAYS_INLINE int min_int(int a, int b) { return a < b ? a : b; }

ALWAYS_INLINE double sum_lanes(vec v) {
    double sum = 0;
    for (int lane = 0; lane < LANES; lane++) sum += v[lane];
    return sum;
}

/* Lane i of the result is lane index[i] of the concatenation of a and b. */
ALWAYS_INLINE vec shuffle(vec a, vec b, const int index[LANES]) {
#ifdef __clang__
    vec result = a;
    RBE_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        result[lane] = index[lane] < LANES ? a[index[lane]] : b[index[lane] - LANES];
    return result;
#else
    typedef __typeof__((a < b)[0]) lane_index;
    lane_index __attribute__((vector_size(RBE_VECTOR_BYTES))) mask = {0};
    RBE_UNROLL
    for (int lane = 0; lane < LANES; lane++) mask[lane] = index[lane];
    return __builtin_shuffle(a, b, mask);
#endif
}

#define UNALIGNED(type, bytes) type __attribute__((vector_size(bytes), aligned(4), may_alias))
typedef UNALIGNED(real, RBE_VECTOR_BYTES) unaligned_vec;

/* Swaps the odd blocks of a with the even blocks of b. A block has `block` lanes. */
ALWAYS_INLINE void exchange_blocks(vec *a, vec *b, int block) {
    int low[LANES], high[LANES];
    RBE_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        low[lane] = lane & block ? LANES + (lane ^ block) : lane;
        high[lane] = lane & block ? LANES + lane : lane ^ block;
    }
    const vec first = *a, second = *b;
    *a = shuffle(first, second, low);
    *b = shuffle(first, second, high);
}

/* Treats each vector as groups of `size` lanes, and transposes the size x size matrix that the
 * first `size` rows form in each group. */
ALWAYS_INLINE void transpose_groups(vec *rows, int size) {
    RBE_UNROLL
    for (int shift = 3; shift >= 0; shift--) {
        const int block = 1 << shift;
        if (block >= size) continue;
        RBE_UNROLL
        for (int i = 0; i < size; i++)
            if (!(i & block)) exchange_blocks(&rows[i], &rows[i + block], block);
    }
}

ALWAYS_INLINE void transpose(const vec *source, vec *destination) {
    vec rows[LANES];
    RBE_UNROLL
    for (int i = 0; i < LANES; i++) rows[i] = source[i];
    transpose_groups(rows, LANES);
    RBE_UNROLL
    for (int i = 0; i < LANES; i++) destination[i] = rows[i];
}

/* zip interleaves the lanes of two vectors; unzip is its inverse. */
ALWAYS_INLINE void zip(const vec inputs[2], vec zipped[2]) {
    RBE_UNROLL
    for (int part = 0; part < 2; part++) {
        int index[LANES];
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            index[lane] = (part * LANES + lane) / 2 + lane % 2 * LANES;
        zipped[part] = shuffle(inputs[0], inputs[1], index);
    }
}

ALWAYS_INLINE void unzip(const vec zipped[2], vec outputs[2]) {
    RBE_UNROLL
    for (int part = 0; part < 2; part++) {
        int index[LANES];
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++) index[lane] = 2 * lane + part;
        outputs[part] = shuffle(zipped[0], zipped[1], index);
    }
}

/* Adds three columns to LANES rows of three doubles. */
ALWAYS_INLINE void add_interleaved(const vec columns[3], double *rows) {
    typedef UNALIGNED(double, LANES * sizeof(double)) vec_double;
    RBE_UNROLL
    for (int part = 0; part < 3; part++) {
        int xy_index[LANES], z_index[LANES];
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            const int row = (part * LANES + lane) / 3, column = (part * LANES + lane) % 3;
            xy_index[lane] = column == 1 ? LANES + row : row;
            z_index[lane] = column == 2 ? LANES + row : lane;
        }
        const vec interleaved =
            shuffle(shuffle(columns[0], columns[1], xy_index), columns[2], z_index);
        ((vec_double *)rows)[part] += __builtin_convertvector(interleaved, vec_double);
    }
}

/* Optimization barrier for a pointer. Without it the compiler hoists every row's offset out of a
 * loop and spills them all. */
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))

#endif
