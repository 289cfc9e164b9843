/* Arithmetic of an in-place complex FFT with the kernel exp(+i...) and digit-reversed output.
 * Complex numbers are stored as {real, imaginary}. Each complex line packs two independent real
 * lines, whose cosine and sine sums are scaled by 2. */
#ifndef RBE_KSPACE_FORMULAS_FOURIER_H
#define RBE_KSPACE_FORMULAS_FOURIER_H

#include "base/generic.h"

enum { RBE_MAX_RADIX = 5, RBE_MAX_FFT_STAGES = 24 };

typedef struct rbe_fft_stages {
    int count, radix[RBE_MAX_FFT_STAGES];
} rbe_fft_stages;

/* `size` must have no prime factor above 5. Large radices come last, where no twiddle factors are
 * needed. */
static inline rbe_fft_stages rbe_plan_fft_stages(int size) {
    rbe_fft_stages stages = {0, {0}};
    if (__builtin_ctz((unsigned)size) % 2) size /= stages.radix[stages.count++] = 2;
    for (int radix = 3; radix <= RBE_MAX_RADIX; radix++)
        for (; size % radix == 0; size /= radix) stages.radix[stages.count++] = radix;
    return stages;
}

/* Returns the output index of `frequency`. */
static inline int rbe_get_digit_reversed_index(const rbe_fft_stages *stages, int size,
                                               int frequency) {
    int index = 0;
    for (int stage = 0; stage < stages->count; frequency /= stages->radix[stage++]) {
        size /= stages->radix[stage];
        index += frequency % stages->radix[stage] * size;
    }
    return index;
}

/* Sets `positive` to even + i odd, and `negative` to even - i odd. */
RBE_FORMULA void rbe_combine_even_odd(const rbe_number even[2], const rbe_number odd[2],
                                      rbe_number positive[2], rbe_number negative[2]) {
    positive[0] = even[0] - odd[1];
    positive[1] = even[1] + odd[0];
    negative[0] = even[0] + odd[1];
    negative[1] = even[1] - odd[0];
}

RBE_FORMULA void rbe_apply_butterfly(rbe_number x[][2], int radix) {
    const rbe_real cos1 = (rbe_real)0.30901699437494742, cos2 = (rbe_real)-0.80901699437494742;
    const rbe_real sin1 = (rbe_real)0.95105651629515357, sin2 = (rbe_real)0.58778525229247313;
    rbe_number even[2][2], odd[2][2];
    RBE_UNROLL
    for (int i = 0; i < 2; i++) {
        const rbe_number x0 = x[0][i];
        if (radix == 2) {
            x[0][i] = x0 + x[1][i];
            x[1][i] = x0 - x[1][i];
            continue;
        }
        const rbe_number sum = x[1][i] + x[radix - 1][i], difference = x[1][i] - x[radix - 1][i];
        if (radix == 3) {
            x[0][i] = x0 + sum;
            even[0][i] = x0 - (rbe_real)0.5 * sum;
            odd[0][i] = (rbe_real)0.86602540378443865 * difference;
        } else if (radix == 4) {
            const rbe_number outer = x0 + x[2][i];
            even[0][i] = x0 - x[2][i];
            odd[0][i] = difference;
            x[0][i] = outer + sum;
            x[2][i] = outer - sum;
        } else {
            const rbe_number inner_sum = x[2][i] + x[3][i], inner_difference = x[2][i] - x[3][i];
            x[0][i] = (x0 + sum) + inner_sum;
            even[0][i] = (x0 + cos1 * sum) + cos2 * inner_sum;
            even[1][i] = (x0 + cos2 * sum) + cos1 * inner_sum;
            odd[0][i] = sin1 * difference + sin2 * inner_difference;
            odd[1][i] = sin2 * difference - sin1 * inner_difference;
        }
    }
    if (radix > 2) rbe_combine_even_odd(even[0], odd[0], x[1], x[radix - 1]);
    if (radix == 5) rbe_combine_even_odd(even[1], odd[1], x[2], x[3]);
}

/* Multiplies by a root of unity. */
RBE_FORMULA void rbe_apply_twiddle(rbe_number x[2], const rbe_real root[2]) {
    const rbe_number re = root[0] * x[0] - root[1] * x[1];
    x[1] = root[0] * x[1] + root[1] * x[0];
    x[0] = re;
}

/* Converts the FFT output at the frequencies m (`positive`) and -m (`negative`) to the cosine and
 * sine sums of the two real lines. */
RBE_FORMULA void rbe_unpack_real_transforms(const rbe_number positive[2],
                                            const rbe_number negative[2], rbe_number first[2],
                                            rbe_number second[2]) {
    first[0] = positive[0] + negative[0];
    first[1] = positive[1] - negative[1];
    second[0] = positive[1] + negative[1];
    second[1] = negative[0] - positive[0];
}

/* Adjoint of rbe_unpack_real_transforms: converts cosine and sine coefficients to their
 * contributions to the FFT input at m and -m. */
RBE_FORMULA void rbe_pack_real_transforms(const rbe_number first[2], const rbe_number second[2],
                                          rbe_number positive[2], rbe_number negative[2]) {
    positive[0] = first[0] + second[1];
    positive[1] = second[0] - first[1];
    negative[0] = first[0] - second[1];
    negative[1] = second[0] + first[1];
}

#endif
