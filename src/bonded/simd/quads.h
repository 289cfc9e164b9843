/* Converts between one quad of four values for each lane, and four vectors. */
#ifndef RBE_BONDED_SIMD_QUADS_H
#define RBE_BONDED_SIMD_QUADS_H

#include "base/vector_math.h"

typedef UNALIGNED(real, 4 * sizeof(real)) quad;
typedef UNALIGNED(double, 4 * sizeof(double)) double_quad;

/* Transposes each group of four lanes, with shuffles that are one instruction on x86. */
ALWAYS_INLINE void transpose_quads(vec rows[4]) {
    if (!RBE_SINGLE) {
        transpose_groups(rows, 4);
        return;
    }
    vec zipped[4];
    int index[LANES];
    RBE_UNROLL
    for (int i = 0; i < 4; i++) {
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            index[lane] = lane / 4 * 4 + i % 2 * 2 + lane % 4 / 2 + lane % 2 * LANES;
        zipped[i] = shuffle(rows[i / 2 * 2], rows[i / 2 * 2 + 1], index);
    }
    RBE_UNROLL
    for (int i = 0; i < 4; i++) {
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            index[lane] = lane / 4 * 4 + i % 2 * 2 + lane % 2 + lane % 4 / 2 * LANES;
        rows[i] = shuffle(zipped[i / 2], zipped[i / 2 + 2], index);
    }
}

#define RBE_BONDED_LANES (RBE_VECTOR_BYTES / (RBE_SINGLE ? 4 : 8))

/* Concatenates every fourth quad. */
ALWAYS_INLINE vec join_quads([[maybe_unused]] const quad *quads) {
#define JOIN_TWO(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7)
#if RBE_BONDED_LANES == 16
    return __builtin_shufflevector(JOIN_TWO(quads[0], quads[4]), JOIN_TWO(quads[8], quads[12]), 0,
                                   1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#elif RBE_BONDED_LANES == 8 && RBE_SINGLE && defined(X86)
    return _mm256_set_m128(quads[4], quads[0]);
#elif RBE_BONDED_LANES == 8
    return JOIN_TWO(quads[0], quads[4]);
#elif RBE_BONDED_LANES == 4
    return quads[0];
#else
    return splat(0);
#endif
#undef JOIN_TWO
}

/* Lane i of columns[j] is element j of quads[i]. */
ALWAYS_INLINE void convert_quads_to_columns(const quad quads[LANES], vec columns[4]) {
    RBE_UNROLL
    for (int i = 0; i < 4; i++)
        columns[i] = LANES < 4 ? MAP_LANES(quads[lane][i]) : join_quads(quads + i);
    if (LANES >= 4) transpose_quads(columns);
}

/* The inverse. The quad of a lane starts at get_quad_offset(lane) of the result. */
ALWAYS_INLINE void convert_columns_to_quads(vec columns[4]) {
    if (LANES >= 4) {
        transpose_quads(columns);
        return;
    }
    const vec source[4] = {columns[0], columns[1], columns[2], columns[3]};
    RBE_UNROLL
    for (int i = 0; i < 4; i++) columns[i] = MAP_LANES(source[i % 2 * 2 + lane][i / 2]);
}

ALWAYS_INLINE int get_quad_offset(int lane) {
    return LANES < 4 ? 4 * lane : lane % 4 * LANES + lane / 4 * 4;
}

#endif
