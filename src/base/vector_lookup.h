/* Per-lane lookups in tables, by permutations within registers or by gathers from memory. */
#ifndef RBE_BASE_VECTOR_LOOKUP_H
#define RBE_BASE_VECTOR_LOOKUP_H

#include "base/vector_math.h"

/* Up to this table size in vectors, lookup_table is faster than gather_pairs. */
enum {
    MAX_TABLE_VECTORS = RBE_VECTOR_BYTES == 64                 ? 4
                        : RBE_VECTOR_BYTES == 32 && RBE_SINGLE ? 2
                                                               : 1
};

/* Lane i is lane index[i] of the table. Higher bits of the index are ignored. */
ALWAYS_INLINE vec permute(vec table, vec_bits index) {
#if defined(X86) && RBE_VECTOR_BYTES == 64
    return X86(permutexvar)((__m512i)index, table);
#elif defined(X86) && RBE_VECTOR_BYTES == 32 && RBE_SINGLE
    return _mm256_permutevar8x32_ps(table, (__m256i)index);
#elif defined(__clang__)
    return MAP_LANES(table[index[lane] & (LANES - 1)]);
#else
    return __builtin_shuffle(table, index);
#endif
}

/* Broadcasts lane `member` of each group of `size` lanes within that group. */
ALWAYS_INLINE vec splat_groups(const vec *v, int size, int member) {
    if (size == LANES) return (*v)[member] - (vec){0};
    int index[LANES];
    vec_bits starts = {0};
    RBE_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        starts[lane] = lane / size * size;
        index[lane] = lane / size * size + member;
    }
    return __builtin_constant_p(member) ? shuffle(*v, *v, index) : permute(*v, starts + member);
}

/* Loads group g of `size` lanes from sources[g] + offset. */
ALWAYS_INLINE vec load_groups(const real *const sources[], ptrdiff_t offset, int size) {
    if (size == LANES) return *(const unaligned_vec *)(sources[0] + offset);
#define GROUP(g) ((const float *)(sources[g] + offset))
#if defined(X86) && RBE_VECTOR_BYTES == 64
    if (2 * size == LANES)
        return (vec)_mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(GROUP(0))),
                                       _mm256_loadu_ps(GROUP(1)), 1);
    __m512 joined = _mm512_castps128_ps512(_mm_loadu_ps(GROUP(0)));
    joined = _mm512_insertf32x4(joined, _mm_loadu_ps(GROUP(1)), 1);
    joined = _mm512_insertf32x4(joined, _mm_loadu_ps(GROUP(2)), 2);
    return (vec)_mm512_insertf32x4(joined, _mm_loadu_ps(GROUP(3)), 3);
#elif defined(X86) && RBE_VECTOR_BYTES == 32
    return (vec)_mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(GROUP(0))),
                                     _mm_loadu_ps(GROUP(1)), 1);
#else
    return MAP_LANES(sources[lane / size][offset + lane % size]);
#endif
#undef GROUP
}

ALWAYS_INLINE vec permute_pair(const vec table[2], vec_bits index) {
#if defined(X86) && RBE_VECTOR_BYTES == 64
    return X86(permutex2var)(table[0], (__m512i)index, table[1]);
#else
    return blend((vec_bits)((index & LANES) == 0), permute(table[0], index),
                 permute(table[1], index));
#endif
}

/* Lane i is value index[i] of a table of 1, 2 or 4 vectors. */
ALWAYS_INLINE vec lookup_table(const vec *table, int vector_count, vec_bits index) {
    if (vector_count == 1) return permute(*table, index);
    if (vector_count == 2) return permute_pair(table, index);
    return blend((vec_bits)(index < 2 * LANES), permute_pair(table, index),
                 permute_pair(table + 2, index));
}

/* Lane i of gathered[0] is table[2 index[i]], and of gathered[1] is table[2 index[i] + 1]. */
ALWAYS_INLINE void gather_pairs(const real *table, const vec_bits *index, vec gathered[2]) {
    const lane_integer *lane_indices = (const lane_integer *)index;
#if RBE_SINGLE
    /* Each pair of floats is loaded as one double. This order keeps shuffles within 16 bytes. */
    typedef double __attribute__((may_alias)) two_floats;
#define FIRST_HALF(i)                                                                              \
    *(const two_floats *)(table + 2 * (ptrdiff_t)lane_indices[(i) / 2 * 4 + (i) % 2])
#define SECOND_HALF(i)                                                                             \
    *(const two_floats *)(table + 2 * (ptrdiff_t)lane_indices[(i) / 2 * 4 + (i) % 2 + 2])
    const wide halves[2] = {MAKE_WIDE(FIRST_HALF), MAKE_WIDE(SECOND_HALF)};
    RBE_UNROLL
    for (int part = 0; part < 2; part++) {
        int order[LANES];
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            order[lane] = lane / 4 * 4 + lane % 2 * 2 + part + (lane & 2 ? LANES : 0);
        gathered[part] = shuffle((vec)halves[0], (vec)halves[1], order);
    }
#else
#define FIRST_HALF(i) table[2 * (ptrdiff_t)lane_indices[i]]
#define SECOND_HALF(i) table[2 * (ptrdiff_t)lane_indices[i] + 1]
    gathered[0] = MAKE_WIDE(FIRST_HALF);
    gathered[1] = MAKE_WIDE(SECOND_HALF);
#endif
#undef FIRST_HALF
#undef SECOND_HALF
}

/* Lane i of gathered[k] is table[4 index[i] + k]. */
ALWAYS_INLINE void gather_quads(const real *table, const vec_bits *index, vec gathered[4]) {
    /* Loads from memory are cheaper than lane extractions, and x86 cannot scale an index by 16. */
    const vec_bits offsets = 4 * *index;
    const lane_integer *lane_offsets = (const lane_integer *)&offsets;
    OPAQUE(lane_offsets);
#if RBE_SINGLE || RBE_VECTOR_BYTES > 16
    vec rows[4], pairs[4];
    RBE_UNROLL
    for (int row = 0; row < 4; row++) {
        const real *sources[4] = {};
        RBE_UNROLL
        for (int group = 0; group < LANES / 4; group++)
            sources[group] = table + lane_offsets[4 * group + row];
        rows[row] = load_groups(sources, 0, 4);
    }
    /* A transposition within each group of four lanes. In single precision each of these shuffles
     * is one instruction. */
    int order[LANES];
    RBE_UNROLL
    for (int k = 0; k < 4; k++) {
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            order[lane] = lane / 4 * 4 + k % 2 * 2 + lane % 2 + (lane & 2 ? LANES : 0);
        pairs[k] = shuffle(rows[k & 2], rows[(k & 2) + 1], order);
    }
    RBE_UNROLL
    for (int k = 0; k < 4; k++) {
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            order[lane] = lane / 4 * 4 + lane % 2 * 2 + k % 2 + (lane & 2 ? LANES : 0);
        gathered[k] = shuffle(pairs[k / 2], pairs[k / 2 + 2], order);
    }
#else
    for (int k = 0; k < 4; k++) gathered[k] = MAP_LANES(table[lane_offsets[lane] + k]);
#endif
}

#endif
