/* Evaluates the piecewise cubics of pair/curves.h for one i-atom against a j-cluster. */
#ifndef RBE_PAIR_SIMD_CURVES_H
#define RBE_PAIR_SIMD_CURVES_H

#include "pair/simd/coefficients.h"

enum { MANTISSA_BITS = RBE_SINGLE ? 23 : 52 };

typedef struct curve_lookup {
    /* Of a logarithmic grid. The interval index is the bits of r^2 + r_2_offset, shifted right,
     * less those of r_2_offset. */
    vec r_2_offset;
    vec_bits shift, row_bias, fraction_mask;
    vec fraction_scale;
    bool is_uniform;
    const real *force_rows, *energy_rows;
    const rbe_pair_tables *tables;
} curve_lookup;

static rbe_curve_value get_curve_scales(const rbe_pair_tables *tables) {
    return (rbe_curve_value){tables->unit_length * tables->unit_length / tables->unit_energy,
                             1 / tables->unit_energy};
}

/* A subnormal product would be slow, and an infinite coefficient is evaluated as unresolved. */
static real convert_curve_coefficient(double value) {
    const double limit = RBE_SINGLE ? 0x1p80 : 0x1p800;
    return (real)(fabs(value) < 1 / limit ? 0 : fabs(value) < limit ? value : NAN);
}

static bool load_curves(pair_evaluator *self) {
    const rbe_curve_set *set = self->job->tables->curves;
    const rbe_curve_value scales = get_curve_scales(self->job->tables);
    if (!rbe_reserve_buffer(&self->curve_rows, 2 * (size_t)set->row_count * sizeof(real[4])))
        return false;
    real(*force_rows)[4] = self->curve_rows.data, (*energy_rows)[4] = force_rows + set->row_count;
    for (int n = 0; n < 4; n++) force_rows[0][n] = energy_rows[0][n] = 0;
    for (const rbe_curve *curve = set->curves; curve < set->curves + set->count; curve++)
        for (int k = 0, count = rbe_count_curve_intervals(&set->grid, curve); k < count; k++)
            for (int n = 0; n < 4; n++) {
                const rbe_curve_interval *interval = &curve->intervals[k];
                force_rows[curve->first_row + k][n] =
                    convert_curve_coefficient(scales.force * interval->force[n]);
                energy_rows[curve->first_row + k][n] =
                    convert_curve_coefficient(scales.energy * interval->energy[n]);
            }
    return true;
}

static curve_lookup make_curve_lookup(const pair_evaluator *self) {
    const rbe_pair_tables *tables = self->job->tables;
    const rbe_curve_grid *grid = &tables->curves->grid;
    const vec offset =
        splat((real)(grid->r_2_offset / (tables->unit_length * tables->unit_length)));
    const vec_bits zero = {0}, shift = zero + (MANTISSA_BITS - grid->octave_bits);
    const real *rows = self->curve_rows.data;
    return (curve_lookup){.r_2_offset = offset,
                          .shift = shift,
                          .row_bias = ((vec_bits)offset >> shift) +
                                      (vec_bits)splat(RBE_ROUNDING_CONSTANT(real)),
                          .fraction_mask = ((zero + 1) << shift) - 1,
                          .fraction_scale = splat((real)(1 << grid->octave_bits)),
                          .is_uniform = grid->is_uniform,
                          .force_rows = rows,
                          .energy_rows = rows + 4 * (ptrdiff_t)tables->curves->row_count,
                          .tables = tables};
}

/* Returns each lane's row, which is 0 beyond the cutoff, and writes its position in the interval to
 * `t`. Adding the rounding constant to an integer puts it in the low bits of the mantissa. */
ALWAYS_INLINE vec_bits find_curve_rows(const curve_lookup *lookup, const pair_lanes *pair,
                                       rbe_curve_kind kind, bool may_be_uniform, vec *t) {
    typedef __typeof__(_Generic((real)0, float: (uint32_t)0, double: (uint64_t)0)) lane_unsigned;
    typedef lane_unsigned vec_unsigned __attribute__((vector_size(RBE_VECTOR_BYTES)));
    const vec rounding = splat(RBE_ROUNDING_CONSTANT(real));
    const vec first_row = load_coefficient(pair, RBE_COEFF_CURVE_ROW + 2 * (int)kind);
    const vec_bits is_within_cutoff =
        (vec_bits)(pair->r_2 < load_coefficient(pair, RBE_COEFF_CURVE_CUTOFF_2 + 2 * (int)kind));
    if (may_be_uniform && lookup->is_uniform) {
        const vec x = vec_max(multiply_add(pair->r_2, load_coefficient(pair, RBE_COEFF_GRID_SCALE),
                                           load_coefficient(pair, RBE_COEFF_GRID_OFFSET)),
                              splat(0));
        const vec interval = (x - (real)0.5) + rounding;
        *t = select_by_mask(is_within_cutoff, x - (interval - rounding));
        return ((vec_bits)(interval + first_row) - (vec_bits)rounding) & is_within_cutoff;
    }
    const vec_bits bits = (vec_bits)(pair->r_2 + lookup->r_2_offset);
    *t = multiply_add((vec)((bits & lookup->fraction_mask) | (vec_bits)splat(1)),
                      lookup->fraction_scale, -lookup->fraction_scale);
    const vec_bits interval = (vec_bits)((vec_unsigned)bits >> (vec_unsigned)lookup->shift);
    return (interval - lookup->row_bias + (vec_bits)(first_row + rounding)) & is_within_cutoff;
}

ALWAYS_INLINE vec evaluate_cubics(const real *table, const vec_bits *rows, vec t) {
    vec c[4];
    gather_quads(table, rows, c);
    return multiply_add(multiply_add(multiply_add(c[3], t, c[2]), t, c[1]), t, c[0]);
}

/* Evaluates the lanes of unresolved intervals with the callback. */
__attribute__((noinline, cold)) static void
resolve_lanes(const curve_lookup *lookup, const vec_bits *rows, vec r_2, pair_term *term) {
    const rbe_pair_tables *tables = lookup->tables;
    const rbe_curve_function function = tables->curves->function;
    for (int lane = 0; lane < LANES; lane++) {
        if (!isnan(term->force[lane])) continue;
        const rbe_curve_value scales = get_curve_scales(tables);
        const rbe_curve_value value = function.evaluate(
            function.context, rbe_find_curve_of_row(tables->curves, (int)(*rows)[lane]),
            r_2[lane] * tables->unit_length * tables->unit_length);
        term->force[lane] = (real)(scales.force * value.force);
        term->energy[lane] = (real)(scales.energy * value.energy);
    }
}

#endif
