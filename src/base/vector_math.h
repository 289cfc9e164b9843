/* Vector operations that C's operators lack. Each function has a portable implementation, and uses
 * the x86 instruction where the build has one. */
#ifndef RBE_BASE_VECTOR_MATH_H
#define RBE_BASE_VECTOR_MATH_H

#include "base/vector.h"

#include <math.h>

#define RBE_IS_SINGLE_float 1
#define RBE_JOIN(a, b) a##b
#define RBE_JOINED(a, b) RBE_JOIN(a, b)
#if RBE_JOINED(RBE_IS_SINGLE_, RBE_REAL)
#define RBE_SINGLE 1
typedef int32_t lane_integer;
typedef uint16_t lane_bits;
#else
#define RBE_SINGLE 0
typedef int64_t lane_integer;
typedef uint8_t lane_bits;
#endif

/* Integers with the lane width of vec. A comparison sets all bits in the lanes where it is true. */
typedef lane_integer vec_bits __attribute__((vector_size(RBE_VECTOR_BYTES), may_alias));

#if RBE_VECTOR_BYTES == 64 && defined(__AVX512F__)
#define X86_PREFIX _mm512_
#elif RBE_VECTOR_BYTES == 32 && defined(__AVX2__)
#define X86_PREFIX _mm256_
#elif RBE_VECTOR_BYTES == 16 && defined(__SSE2__)
#define X86_PREFIX _mm_
#endif

#ifdef X86_PREFIX
#include <immintrin.h>
#if RBE_SINGLE
#define X86(name) RBE_JOINED(X86_PREFIX, name##_ps)
#else
#define X86(name) RBE_JOINED(X86_PREFIX, name##_pd)
#endif
#endif

/* Marks a large function that is inlined into many kernel variants. Where wide vectors are
 * emulated or under ASan, inlining would take minutes to compile, so the variants call one copy. */
#if (RBE_VECTOR_BYTES > 16 && !defined(X86)) || defined(__SANITIZE_ADDRESS__)
#ifdef __clang__
#define SPECIALISED static __attribute__((noinline))
#else
#define SPECIALISED static __attribute__((noinline, noclone))
#endif
#else
#define SPECIALISED ALWAYS_INLINE
#endif

#define MAP_LANES(expression)                                                                      \
    __extension__({                                                                                \
        vec mapped = {0};                                                                          \
        for (int lane = 0; lane < LANES; lane++) mapped[lane] = (expression);                      \
        mapped;                                                                                    \
    })

/* A vector of doubles whose lane i is VALUE(i). A single initializer gives the best code. */
#if RBE_VECTOR_BYTES == 16
#define MAKE_WIDE(VALUE) ((wide){VALUE(0), VALUE(1)})
#elif RBE_VECTOR_BYTES == 32
#define MAKE_WIDE(VALUE) ((wide){VALUE(0), VALUE(1), VALUE(2), VALUE(3)})
#else
#define MAKE_WIDE(VALUE)                                                                           \
    ((wide){VALUE(0), VALUE(1), VALUE(2), VALUE(3), VALUE(4), VALUE(5), VALUE(6), VALUE(7)})
#endif

ALWAYS_INLINE vec splat(real value) { return value - (vec){0}; }

/* Returns `value` where `mask` is set and 0 elsewhere, even if `value` is infinite. */
ALWAYS_INLINE vec select_by_mask(vec_bits mask, vec value) { return (vec)(mask & (vec_bits)value); }

ALWAYS_INLINE vec blend(vec_bits mask, vec if_set, vec if_clear) {
    return (vec)((mask & (vec_bits)if_set) | (~mask & (vec_bits)if_clear));
}

/* Lane i is set if bit i is. */
ALWAYS_INLINE vec_bits convert_bits_to_mask(uint32_t bits) {
    /* By 32-bit words, which every instruction set can compare. */
    typedef uint32_t words __attribute__((vector_size(RBE_VECTOR_BYTES)));
    enum { WORDS = RBE_VECTOR_BYTES / 4 };
    words powers = {0};
    RBE_UNROLL
    for (int word = 0; word < WORDS; word++) powers[word] = 1U << word / (WORDS / LANES);
    return (vec_bits)((powers & bits) == powers);
}

ALWAYS_INLINE vec blend_by_bits(uint32_t bits, vec if_set, vec if_clear) {
#if defined(X86) && RBE_VECTOR_BYTES == 64
    return X86(mask_blend)((lane_bits)bits, if_clear, if_set);
#elif defined(X86) && RBE_VECTOR_BYTES == 32
    /* Only the sign bit of each lane selects. */
    const __m256i shifts = RBE_SINGLE ? _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24)
                                      : _mm256_setr_epi32(0, 31, 0, 30, 0, 29, 0, 28);
    return X86(blendv)(if_clear, if_set,
                       (vec)_mm256_sllv_epi32(_mm256_set1_epi32((int)bits), shifts));
#else
    return blend(convert_bits_to_mask(bits), if_set, if_clear);
#endif
}

/* Bit i is set if lane i is. */
ALWAYS_INLINE uint32_t convert_mask_to_bits(vec_bits mask) {
#if defined(X86) && RBE_VECTOR_BYTES < 64
    return (uint32_t)X86(movemask)((vec)mask);
#elif defined(X86) && RBE_SINGLE
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(X86)
    return _mm512_movepi64_mask((__m512i)mask);
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane++) bits |= (uint32_t)(mask[lane] & 1) << lane;
    return bits;
#endif
}

/* a * b + c, fused if the processor supports FMA. */
ALWAYS_INLINE vec multiply_add(vec a, vec b, vec c) {
#if defined(X86) && defined(__FMA__)
    return X86(fmadd)(a, b, c);
#elif defined(FP_FAST_FMA) && RBE_SINGLE
    return MAP_LANES(fmaf(a[lane], b[lane], c[lane]));
#elif defined(FP_FAST_FMA)
    return MAP_LANES(fma(a[lane], b[lane], c[lane]));
#else
    return a * b + c;
#endif
}

/* vec_min and vec_max return b if either argument is NaN. */
ALWAYS_INLINE vec vec_min(vec a, vec b) {
#ifdef X86
    return X86(min)(a, b);
#else
    return blend((vec_bits)(a < b), a, b);
#endif
}

ALWAYS_INLINE vec vec_max(vec a, vec b) {
#ifdef X86
    return X86(max)(a, b);
#else
    return blend((vec_bits)(a > b), a, b);
#endif
}

ALWAYS_INLINE vec vec_sqrt(vec x) {
#ifdef X86
    return X86(sqrt)(x);
#elif RBE_SINGLE
    return MAP_LANES(sqrtf(x[lane]));
#else
    return MAP_LANES(sqrt(x[lane]));
#endif
}

/* x^(-3/2) = INVERSE_CUBE_SCALE * estimate * correction, within a few rounding errors for normal x.
 * A caller can fold the constant into its coefficients, and the product into an FMA. */
typedef struct inverse_cube {
    vec estimate, correction;
} inverse_cube;

#if defined(X86) && RBE_VECTOR_BYTES == 64
#define INVERSE_CUBE_SCALE 1.5
/* Cubes the 14-bit reciprocal square root estimate, with one Newton step as the correction. */
ALWAYS_INLINE inverse_cube compute_inverse_cube(vec x) {
    vec y = X86(rsqrt14)(x);
    if (!RBE_SINGLE) y = multiply_add((real)0.5 * y, multiply_add(-(x * y), y, splat(1)), y);
    const vec square = y * y;
    return (inverse_cube){square * y, multiply_add(-x, square, splat((real)(5.0 / 3)))};
}
#else
#define INVERSE_CUBE_SCALE 1.0
ALWAYS_INLINE inverse_cube compute_inverse_cube(vec x) {
    return (inverse_cube){1 / (x * vec_sqrt(x)), splat(1)};
}
#endif

ALWAYS_INLINE vec subtract_from_inverse_cube(inverse_cube cube, vec subtrahend) {
    if (INVERSE_CUBE_SCALE == 1) return cube.estimate - subtrahend;
    return multiply_add(cube.estimate, cube.correction, -subtrahend);
}

/* Accurate to two rounding errors. Arguments beyond +-60 in single precision, or +-600 in double,
 * return 0 or infinity, so that products of the result are never subnormal, which is slow. */
ALWAYS_INLINE vec vec_exp(vec x) {
    const real limit = RBE_SINGLE ? 60 : 600, rounding_constant = RBE_ROUNDING_CONSTANT(real);
    const vec shifted = multiply_add(x, splat((real)1.4426950408889634), splat(rounding_constant));
    const vec exponent = shifted - rounding_constant;
    /* ln 2 is split in two parts, so that the first part times `exponent` is exact. */
    vec residual = multiply_add(exponent, splat((real)-0.693359375), x);
    residual = multiply_add(exponent, splat((real)2.1219444005469058e-4), residual);
    const int degree = RBE_SINGLE ? 7 : 13;
    double coefficient = 1;
    RBE_UNROLL
    for (int n = 2; n <= degree; n++) coefficient /= n;
    vec series = splat((real)coefficient);
    RBE_UNROLL
    for (int n = degree; n > 0; n--) {
        coefficient *= n;
        series = multiply_add(series, residual, splat((real)coefficient));
    }
#if RBE_SINGLE
    typedef uint32_t vec_unsigned __attribute__((vector_size(RBE_VECTOR_BYTES)));
#else
    typedef uint64_t vec_unsigned __attribute__((vector_size(RBE_VECTOR_BYTES)));
#endif
    const vec scaled =
        (vec)((vec_unsigned)series + ((vec_unsigned)shifted << (RBE_SINGLE ? 23 : 52)));
    return vec_max(select_by_mask((vec_bits)(x > -limit), scaled),
                   select_by_mask((vec_bits)(x > limit), splat(INFINITY)));
}

/* Lane values must be between 0 and 127, and are rounded down. */
ALWAYS_INLINE void store_as_bytes(vec v, uint8_t bytes[LANES]) {
    const vec_int truncated = __builtin_convertvector(v, vec_int);
#if defined(X86) && RBE_SINGLE && RBE_VECTOR_BYTES == 32
    const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)truncated),
                                           _mm256_extracti128_si256((__m256i)truncated, 1));
    _mm_storeu_si64(bytes, _mm_packs_epi16(shorts, shorts));
#else
    typedef uint8_t vec_bytes __attribute__((vector_size(LANES), aligned(1), may_alias));
    *(vec_bytes *)bytes = __builtin_convertvector(truncated, vec_bytes);
#endif
}

typedef int8_t vec_int8x16 __attribute__((vector_size(16), aligned(1), may_alias));

/* Bit i is set if values[i] < limits[i], for i below LANES. */
ALWAYS_INLINE uint32_t compare_bytes_less(vec_int8x16 values, vec_int8x16 limits) {
    const vec_int8x16 is_less = (vec_int8x16)(values < limits);
#ifdef X86
    const uint32_t bits = (uint32_t)_mm_movemask_epi8((__m128i)is_less);
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane++) bits |= (uint32_t)(is_less[lane] & 1) << lane;
#endif
    return bits & ((1U << LANES) - 1);
}

/* Swaps each lane i with lane i ^ bit. */
ALWAYS_INLINE vec swap_lanes(vec v, int bit) {
    int order[LANES];
    RBE_UNROLL
    for (int lane = 0; lane < LANES; lane++) order[lane] = lane ^ bit;
    return shuffle(v, v, order);
}

/* Each reduction broadcasts its result to all lanes. */
#define DEFINE_LANE_REDUCTION(name, combined)                                                      \
    ALWAYS_INLINE vec name(vec v) {                                                                \
        RBE_UNROLL                                                                                 \
        for (int shift = 0; shift < __builtin_ctz(LANES); shift++) {                               \
            const vec other = swap_lanes(v, 1 << shift);                                           \
            v = (combined);                                                                        \
        }                                                                                          \
        return v;                                                                                  \
    }
DEFINE_LANE_REDUCTION(reduce_sum, v + other)
DEFINE_LANE_REDUCTION(reduce_min, vec_min(v, other))
DEFINE_LANE_REDUCTION(reduce_max, vec_max(v, other))

/* Lane i is the sum over the lanes of rows[i * stride]. */
ALWAYS_INLINE vec reduce_rows(const vec *rows, ptrdiff_t stride) {
    vec sums[LANES];
    RBE_UNROLL
    for (int i = 0; i < LANES; i++) sums[i] = rows[i * stride];
    RBE_UNROLL
    for (int shift = __builtin_ctz(LANES) - 1; shift >= 0; shift--) {
        const int half = 1 << shift;
        RBE_UNROLL
        for (int i = 0; i < half; i++) {
            exchange_blocks(&sums[i], &sums[i + half], half);
            sums[i] += sums[i + half];
        }
    }
    return sums[0];
}

#endif
