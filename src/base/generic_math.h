/* The elementary functions of the formulas in base/generic.h, for SIMD vectors and for scalars. A
 * C file that defines no RBE_VECTOR_BYTES gets them for double. */
#ifndef RBE_BASE_GENERIC_MATH_H
#define RBE_BASE_GENERIC_MATH_H

/* A struct of rbe_number is declared as `RBE_GENERIC struct name`, and used as RBE_OF(name). */
#ifdef __cplusplus
#define RBE_GENERIC template <class rbe_number>
#define RBE_OF(name) name<rbe_number>
#else
#define RBE_GENERIC
#define RBE_OF(name) struct name
#endif

#ifdef RBE_VECTOR_BYTES
#include "base/vector_math.h"

typedef vec_bits rbe_mask;
#define RBE_FULL_MASK (~(vec_bits){0})
#define RBE_SPLAT(value) splat((real)(value))
#define RBE_SELECT(condition, if_true, if_false) blend((vec_bits)(condition), if_true, if_false)
#define rbe_multiply_add multiply_add
#define rbe_max vec_max
#define rbe_exp vec_exp
#define rbe_sqrt vec_sqrt

ALWAYS_INLINE vec rbe_abs(vec x) { return select_by_mask(~(vec_bits)splat(-0.0), x); }

#else
#ifndef __cplusplus
typedef double rbe_number, rbe_real, rbe_wide;
#endif
#include "base/generic.h"

#include <math.h>

/* The result of a comparison. Masks are combined with & and |. */
typedef int rbe_mask;
#define RBE_FULL_MASK 1
#define RBE_SPLAT(value) ((rbe_number)(value))
#define RBE_SELECT(condition, if_true, if_false) ((condition) ? (if_true) : (if_false))

RBE_FORMULA rbe_number rbe_multiply_add(rbe_number a, rbe_number b, rbe_number c) {
    return a * b + c;
}

/* Returns b if either argument is not a number. */
RBE_FORMULA rbe_number rbe_max(rbe_number a, rbe_number b) { return a > b ? a : b; }

RBE_FORMULA rbe_number rbe_abs(rbe_number x) { return (rbe_number)fabs(x); }

RBE_FORMULA rbe_number rbe_sqrt(rbe_number x) { return sqrt(x); }

RBE_FORMULA rbe_number rbe_exp(rbe_number x) { return exp(x); }
#endif

#endif
