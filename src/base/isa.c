#include "base/isa.h"

/* The compiler's checks include the operating system's support for the registers. */
static bool is_cpu_supported(rbe_isa isa) {
#ifdef RBE_HAVE_X86_KERNELS
    if (isa == RBE_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512dq");
    if (isa == RBE_ISA_AVX2) return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return isa == RBE_ISA_BASELINE;
}

bool rbe_isa_available(rbe_isa isa) {
#ifdef RBE_EMULATE_AVX512
    if (isa == RBE_ISA_AVX512) return true;
#endif
    return isa == RBE_ISA_BEST || is_cpu_supported(isa);
}

rbe_isa rbe_resolve_isa(rbe_isa isa) {
    if (isa != RBE_ISA_BEST && rbe_isa_available(isa)) return isa;
    if (is_cpu_supported(RBE_ISA_AVX512)) return RBE_ISA_AVX512;
    return is_cpu_supported(RBE_ISA_AVX2) ? RBE_ISA_AVX2 : RBE_ISA_BASELINE;
}

const char *rbe_get_isa_name(rbe_isa isa) {
    static const char *const names[] = {
        [RBE_ISA_BASELINE] = "baseline", [RBE_ISA_AVX2] = "AVX2", [RBE_ISA_AVX512] = "AVX-512"};
    return names[rbe_resolve_isa(isa)];
}
