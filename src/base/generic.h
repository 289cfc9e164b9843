/* Lets one formula compile for SIMD vectors in C and for scalars of either precision in Kokkos.
 *
 * rbe_number holds one value per atom, rbe_real is a coefficient of the same precision, and
 * rbe_wide is rbe_number in double precision. In C they are typedefs, which the including file
 * defines. In C++ they are template parameters. */
#ifndef RBE_BASE_GENERIC_H
#define RBE_BASE_GENERIC_H

#include "base/macros.h"
#include "rbe.h"

#ifdef __cplusplus
#define RBE_FORMULA                                                                                \
    template <class rbe_number, class rbe_real = rbe_number>                                       \
    RBE_INLINE
typedef double rbe_wide;
#else
#define RBE_FORMULA static inline __attribute__((always_inline))
#endif

/* Adding and subtracting a constant whose ulp is 1 rounds to the nearest integer on any vector
 * unit. This requires strict floating-point semantics. */
#ifdef __FAST_MATH__
#error "rbe must be compiled without -ffast-math"
#endif
#define RBE_ROUNDING_CONSTANT(type) ((type)(sizeof(type) == 4 ? 0x1.8p23 : 0x1.8p52))

RBE_FORMULA rbe_number rbe_round_to_nearest(rbe_number x) {
    return (x + RBE_ROUNDING_CONSTANT(rbe_real)) - RBE_ROUNDING_CONSTANT(rbe_real);
}

#endif
