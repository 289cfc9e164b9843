/* An FFT whose elements are SIMD vectors: LANES independent transforms at once, without
 * shuffles. */
#ifndef RBE_KSPACE_SIMD_FFT_H
#define RBE_KSPACE_SIMD_FFT_H

#include "base/vector.h"

#include "kspace/formulas/fourier.h"

#include <math.h>

typedef struct cvec {
    vec re, im;
} cvec;

typedef struct fft_plan {
    int size;
    rbe_fft_stages stages;
    rbe_buffer root_memory, output_index_memory;
    real (*roots)[2];  /* roots of unity, by increasing angle */
    int *output_index; /* by frequency */
} fft_plan;

static void free_fft_plan(fft_plan *plan) {
    rbe_release_buffer(&plan->root_memory);
    rbe_release_buffer(&plan->output_index_memory);
}

static bool init_fft_plan(fft_plan *plan, int size) {
    if (!rbe_reserve_buffer(&plan->root_memory, (size_t)size * sizeof *plan->roots) ||
        !rbe_reserve_buffer(&plan->output_index_memory, (size_t)size * sizeof(int)))
        return false;
    plan->size = size;
    plan->roots = plan->root_memory.data;
    plan->output_index = plan->output_index_memory.data;
    plan->stages = rbe_plan_fft_stages(size);
    for (int i = 0; i < size; i++) {
        plan->roots[i][0] = (real)cos(2 * RBE_PI * i / size);
        plan->roots[i][1] = (real)sin(2 * RBE_PI * i / size);
        plan->output_index[i] = rbe_get_digit_reversed_index(&plan->stages, size, i);
    }
    return true;
}

ALWAYS_INLINE cvec add_complex(cvec a, cvec b) { return (cvec){a.re + b.re, a.im + b.im}; }
ALWAYS_INLINE cvec subtract_complex(cvec a, cvec b) { return (cvec){a.re - b.re, a.im - b.im}; }
ALWAYS_INLINE cvec scale_complex(double factor, cvec a) {
    return (cvec){(real)factor * a.re, (real)factor * a.im};
}

/* A null `roots` means that every twiddle is 1. */
ALWAYS_INLINE void apply_twiddled_butterfly(cvec *first, ptrdiff_t stride, int radix,
                                            real (*roots)[2], ptrdiff_t root_stride) {
    vec x[RBE_MAX_RADIX][2];
    RBE_UNROLL
    for (int i = 0; i < radix; i++) {
        x[i][0] = first[i * stride].re;
        x[i][1] = first[i * stride].im;
    }
    rbe_apply_butterfly(x, radix);
    RBE_UNROLL
    for (int i = 0; i < radix; i++) {
        if (roots && i > 0) rbe_apply_twiddle(x[i], roots[i * root_stride]);
        first[i * stride].re = x[i][0];
        first[i * stride].im = x[i][1];
    }
}

ALWAYS_INLINE void execute_fft_stage(const fft_plan *plan, cvec *line, ptrdiff_t block_count,
                                     ptrdiff_t stride, int radix) {
    real(*const roots)[2] = plan->roots;
    if (!roots) __builtin_unreachable();
    for (ptrdiff_t b = 0; b < block_count; b++, line += stride * radix) {
        apply_twiddled_butterfly(line, stride, radix, nullptr, 0);
        for (ptrdiff_t j = 1; j < stride; j++)
            apply_twiddled_butterfly(line + j, stride, radix, roots, j * block_count);
    }
}

static void execute_fft(const fft_plan *plan, cvec *line) {
    int block_count = 1, stride = plan->size;
    for (int stage = 0; stage < plan->stages.count; block_count *= plan->stages.radix[stage++]) {
        switch (plan->stages.radix[stage]) {
        case 2:
            execute_fft_stage(plan, line, block_count, stride /= 2, 2);
            break;
        case 3:
            execute_fft_stage(plan, line, block_count, stride /= 3, 3);
            break;
        case 4:
            execute_fft_stage(plan, line, block_count, stride /= 4, 4);
            break;
        default:
            execute_fft_stage(plan, line, block_count, stride /= 5, 5);
        }
    }
}

#endif
