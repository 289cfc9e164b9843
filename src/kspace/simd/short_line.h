/* Cosine and sine sums over a span that is much shorter than the period, as on one of many ranks.
 * There, a direct DFT of the required frequencies is faster than an FFT of the whole period. The
 * span is split into even and odd parts about its centre, which halves the work. Sums are scaled by
 * 2. */
#ifndef RBE_KSPACE_SIMD_SHORT_LINE_H
#define RBE_KSPACE_SIMD_SHORT_LINE_H

#include "kspace/simd/fft.h"

#include "kspace/formulas/stencil.h"

enum { MAX_HALF_EXTENT = 32 };

typedef struct unit_root {
    real cos, sin;
} unit_root;

/* Two real lines over the local points. `stride` is in vectors. */
typedef struct line_pair {
    vec *first, *second;
    ptrdiff_t stride;
} line_pair;

typedef struct dft_plan {
    int half_extent;    /* half the span's point count */
    unit_root *roots;   /* [2 point_count]: roots of unity, in half grid steps */
    unit_root *offsets; /* [m][MAX_HALF_EXTENT]: phases relative to the centre */
    unit_root *centres; /* [m]: phase of the centre, times 2 */
    rbe_buffer memory;
} dft_plan;

static bool init_dft_plan(dft_plan *plan, int point_count, int kmax) {
    const ptrdiff_t root_count = 2 * (ptrdiff_t)point_count, frequency_count = kmax + 1;
    if (!rbe_reserve_buffer(&plan->memory,
                            (size_t)(root_count + frequency_count * (MAX_HALF_EXTENT + 1)) *
                                sizeof(unit_root)))
        return false;
    plan->roots = plan->memory.data;
    plan->centres = plan->roots + root_count;
    plan->offsets = plan->centres + frequency_count;
    for (int i = 0; i < root_count; i++)
        plan->roots[i] =
            (unit_root){(real)cos(RBE_PI * i / point_count), (real)sin(RBE_PI * i / point_count)};
    for (ptrdiff_t m = 0; m < frequency_count; m++)
        for (int j = 0; j < MAX_HALF_EXTENT; j++)
            plan->offsets[m * MAX_HALF_EXTENT + j] = plan->roots[m * (2 * j + 1) % root_count];
    return true;
}

/* Configures `plan` for `span`, whose extent must be even. */
static void set_dft_span(dft_plan *plan, const rbe_span *span, int kmax) {
    const int root_count = 2 * span->points;
    const int centre =
        ((2 * span->origin + span->extent - 1) % root_count + root_count) % root_count;
    plan->half_extent = span->extent / 2;
    for (int m = 0, index = 0; m <= kmax; m++) {
        plan->centres[m] = (unit_root){2 * plan->roots[index].cos, 2 * plan->roots[index].sin};
        index += centre - (index + centre >= root_count ? root_count : 0);
    }
}

/* Stores in `line` the even and the odd part of each point above the centre, interleaved. */
ALWAYS_INLINE void fold_short_line(const dft_plan *plan, line_pair source, cvec *line) {
    for (ptrdiff_t j = 0, half_extent = plan->half_extent; j < half_extent; j++) {
        const ptrdiff_t upper_index = (half_extent + j) * source.stride,
                        lower_index = (half_extent - 1 - j) * source.stride;
        const cvec a = {source.first[upper_index], source.second[upper_index]};
        const cvec b = {source.first[lower_index], source.second[lower_index]};
        line[2 * j] = add_complex(a, b);
        line[2 * j + 1] = subtract_complex(a, b);
    }
}

ALWAYS_INLINE void read_dft_coefficients(const dft_plan *plan, const cvec *line, ptrdiff_t m,
                                         vec first[2], vec second[2]) {
    const unit_root *offset = plan->offsets + m * MAX_HALF_EXTENT, centre = plan->centres[m];
    cvec even = {{0}, {0}}, odd = even;
    for (ptrdiff_t j = 0; j < plan->half_extent; j++) {
        even = add_complex(even, scale_complex(offset[j].cos, line[2 * j]));
        odd = add_complex(odd, scale_complex(offset[j].sin, line[2 * j + 1]));
    }
    first[0] = centre.cos * even.re - centre.sin * odd.re;
    first[1] = centre.sin * even.re + centre.cos * odd.re;
    second[0] = centre.cos * even.im - centre.sin * odd.im;
    second[1] = centre.sin * even.im + centre.cos * odd.im;
}

/* The backward transform collects its terms first, so that each point's sum stays in a register. */
typedef struct __attribute__((may_alias)) dft_terms {
    int count;
    struct {
        cvec even, odd;
        const unit_root *offsets;
    } items[];
} dft_terms;

static size_t get_short_line_bytes(int kmax) {
    return sizeof(dft_terms) +
           ((size_t)kmax + 1 + MAX_HALF_EXTENT) * sizeof((dft_terms *)0)->items[0];
}

ALWAYS_INLINE void add_dft_coefficients(const dft_plan *plan, dft_terms *terms, ptrdiff_t m,
                                        const vec first[2], const vec second[2]) {
    const unit_root centre = plan->centres[m];
    const int index = terms->count++;
    terms->items[index].offsets = plan->offsets + m * MAX_HALF_EXTENT;
    terms->items[index].even.re = centre.cos * first[0] + centre.sin * first[1];
    terms->items[index].even.im = centre.cos * second[0] + centre.sin * second[1];
    terms->items[index].odd.re = centre.cos * first[1] - centre.sin * first[0];
    terms->items[index].odd.im = centre.cos * second[1] - centre.sin * second[0];
}

static void unfold_short_line(const dft_plan *plan, const dft_terms *terms, line_pair destination) {
    enum { BLOCK_SIZE = 2 };
    for (ptrdiff_t j = 0, half_extent = plan->half_extent; j < half_extent; j += BLOCK_SIZE) {
        cvec even[BLOCK_SIZE] = {{{0}, {0}}}, odd[BLOCK_SIZE] = {{{0}, {0}}};
        for (int w = 0; w < terms->count; w++) {
            RBE_UNROLL
            for (int i = 0; i < BLOCK_SIZE; i++) {
                const unit_root offset = terms->items[w].offsets[j + i];
                even[i] = add_complex(even[i], scale_complex(offset.cos, terms->items[w].even));
                odd[i] = add_complex(odd[i], scale_complex(offset.sin, terms->items[w].odd));
            }
        }
        RBE_UNROLL
        for (int i = 0; i < BLOCK_SIZE; i++) {
            if (j + i == half_extent) break;
            const ptrdiff_t upper_index = (half_extent + j + i) * destination.stride,
                            lower_index = (half_extent - 1 - j - i) * destination.stride;
            destination.first[upper_index] = even[i].re + odd[i].re;
            destination.second[upper_index] = even[i].im + odd[i].im;
            destination.first[lower_index] = even[i].re - odd[i].re;
            destination.second[lower_index] = even[i].im - odd[i].im;
        }
    }
}

#endif
