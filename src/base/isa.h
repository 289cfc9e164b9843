/* Run-time instruction set dispatch for all SIMD kernels. */
#ifndef RBE_BASE_ISA_H
#define RBE_BASE_ISA_H

#include "rbe.h"

/* Returns an instruction set that this build and this processor support: `isa` itself, or the
 * widest supported one if `isa` is RBE_ISA_BEST or unsupported. rbe_isa_available detects the last
 * case. */
rbe_isa rbe_resolve_isa(rbe_isa isa);

/* Returns a static string for logging, such as "AVX2". */
const char *rbe_get_isa_name(rbe_isa isa);

/* A kernel module has one function table, rbe_MODULE_ISA_REAL, per compiled instruction set.
 * RBE_DECLARE_KERNELS declares the tables, and RBE_SELECT_KERNELS returns the address of the one
 * for rbe_resolve_isa(isa). */
#define RBE_DECLARE_KERNELS(type, module, real)                                                    \
    extern const type rbe_##module##_baseline_##real, rbe_##module##_avx2_##real,                  \
        rbe_##module##_avx512_##real
#ifdef RBE_HAVE_X86_KERNELS
#define RBE_SELECT_KERNELS(isa, module, real)                                                      \
    (rbe_resolve_isa(isa) == RBE_ISA_AVX512 ? &rbe_##module##_avx512_##real                        \
     : rbe_resolve_isa(isa) == RBE_ISA_AVX2 ? &rbe_##module##_avx2_##real                          \
                                            : &rbe_##module##_baseline_##real)
#else
#define RBE_SELECT_KERNELS(isa, module, real) ((void)(isa), &rbe_##module##_baseline_##real)
#endif

#endif
