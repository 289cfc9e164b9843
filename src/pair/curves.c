#include "pair/curves.h"

#include "base/status.h"

#include <math.h>

/* The logarithmic grid has this many octaves of r^2 below the maximum cutoff. */
enum { OCTAVE_COUNT = 10 };

/* Chebyshev-Lobatto nodes, which make adjacent cubics continuous. The outer two are just inside the
 * interval, since the function may be discontinuous at its bounds. */
static const double NODES[4] = {1e-7, 0.25, 0.75, 1 - 1e-7};

rbe_curve_tolerance rbe_choose_curve_tolerance(const rbe_pair_options *options) {
    /* The errors of an atom's few close neighbors add in quadrature. */
    return (rbe_curve_tolerance){0.02 * options->accuracy * options->force_unit,
                                 fmin(0.1 * options->accuracy, 1e-6)};
}

rbe_curve_grid rbe_choose_logarithmic_grid(const rbe_pair_options *options, double max_cutoff) {
    /* With n intervals per octave, the force of r^-12 has a relative error of 3.3 / n^4. */
    const double interval_count = pow(10 / rbe_choose_curve_tolerance(options).relative, 0.25);
    return (rbe_curve_grid){.octave_bits = (int)fmin(ceil(log2(interval_count)), 9),
                            .r_2_offset =
                                ldexp(1, ilogb(max_cutoff * max_cutoff) + 1 - OCTAVE_COUNT)};
}

/* The r^2 at which an interval starts. */
static double get_interval_start(const rbe_curve_grid *grid, const rbe_curve *curve, int index) {
    if (grid->is_uniform) return curve->origin + (index - 1) * curve->spacing;
    const int per_octave = 1 << grid->octave_bits;
    const double mantissa = 1 + (double)(index % per_octave) / per_octave;
    return grid->r_2_offset * (ldexp(mantissa, index / per_octave) - 1);
}

/* One more interval follows the last, for a distance that is rounded up to the cutoff. */
int rbe_count_curve_intervals(const rbe_curve_grid *grid, const rbe_curve *curve) {
    const double cutoff_2 = curve->cutoff * curve->cutoff;
    if (grid->is_uniform)
        return 2 + (int)fmin(ceil((cutoff_2 - curve->origin) / curve->spacing - 1e-6),
                             RBE_CURVE_ROW_LIMIT);
    const double ratio = 1 + cutoff_2 / grid->r_2_offset;
    const int octave = ilogb(ratio);
    return 1 + (octave << grid->octave_bits) +
           (int)ceil(ldexp(ldexp(ratio, -octave) - 1, grid->octave_bits));
}

/* Replaces the values at `nodes` by the coefficients of their interpolating cubic. */
static void interpolate_cubic(const double nodes[4], double values[4]) {
    for (int order = 1; order < 4; order++)
        for (int k = 3; k >= order; k--)
            values[k] = (values[k] - values[k - 1]) / (nodes[k] - nodes[k - order]);
    for (int node = 2; node >= 0; node--)
        for (int k = node; k < 3; k++) values[k] -= nodes[node] * values[k + 1];
}

static double evaluate_cubic(const double coefficients[4], double t) {
    return coefficients[0] + t * (coefficients[1] + t * (coefficients[2] + t * coefficients[3]));
}

static const rbe_curve_interval UNRESOLVED_INTERVAL = {{NAN, NAN, NAN, NAN}, {NAN, NAN, NAN, NAN}};

double rbe_fit_curve(const rbe_curve_grid *grid, const rbe_curve *curve,
                     rbe_curve_function function, int curve_index, rbe_curve_tolerance tolerance,
                     rbe_curve_interval *intervals) {
    const int last = rbe_count_curve_intervals(grid, curve) - 2;
    const double cutoff_2 = curve->cutoff * curve->cutoff;
    double unresolved_fraction = 0, t_end = 1;
    intervals[0] = UNRESOLVED_INTERVAL;
    for (int index = grid->is_uniform; index <= last; index++) {
        const double start = get_interval_start(grid, curve, index);
        const double width = get_interval_start(grid, curve, index + 1) - start;
        /* The nodes of the last interval are shifted to end at the cutoff. */
        t_end = fmin((cutoff_2 - start) / width, 1);
        const double t_start = fmax(t_end - 1, grid->is_uniform ? 0 : -start / width);
        rbe_curve_interval *interval = &intervals[index];
        double nodes[4];
        for (int k = 0; k < 4; k++) {
            nodes[k] = t_start + NODES[k] * (t_end - t_start);
            const rbe_curve_value value =
                function.evaluate(function.context, curve_index, start + nodes[k] * width);
            interval->force[k] = value.force;
            interval->energy[k] = value.energy;
        }
        interpolate_cubic(nodes, interval->force);
        interpolate_cubic(nodes, interval->energy);

        /* The interpolation error is largest midway. */
        const double t = (t_start + t_end) / 2, r_2 = start + t * width, r = sqrt(r_2);
        const rbe_curve_value exact = function.evaluate(function.context, curve_index, r_2);
        const double max_error = tolerance.absolute + tolerance.relative * fabs(exact.force) * r;
        if (fabs(evaluate_cubic(interval->force, t) - exact.force) * r <= max_error &&
            fabs(evaluate_cubic(interval->energy, t) - exact.energy) <=
                0.1 * max_error * r + tolerance.relative * fabs(exact.energy))
            continue;
        *interval = UNRESOLVED_INTERVAL;
        if (9 * r_2 > cutoff_2)
            unresolved_fraction += 1.5 * r * t_end * width / (cutoff_2 * curve->cutoff);
    }
    intervals[last + 1] = (rbe_curve_interval){{evaluate_cubic(intervals[last].force, t_end)},
                                               {evaluate_cubic(intervals[last].energy, t_end)}};
    return unresolved_fraction;
}

int rbe_find_curve_of_row(const rbe_curve_set *set, int row) {
    int low = 0;
    for (int high = set->count; high - low > 1;) {
        const int middle = (low + high) / 2;
        *(set->curves[middle].first_row <= row ? &low : &high) = middle;
    }
    return low;
}

rbe_status rbe_check_curve_set(const rbe_curve_set *set, int type_count, rbe_error *error) {
    if (!set || !set->type_pairs || !set->function.evaluate)
        return rbe_report_error(error, RBE_BAD_MODEL,
                                "curves, its type_pairs or its function.evaluate is null");
    if (set->row_count < 1 || set->row_count > RBE_CURVE_ROW_LIMIT)
        return rbe_report_error(error, RBE_BAD_MODEL,
                                "curves.row_count = %d is outside the range 1 to %d",
                                set->row_count, RBE_CURVE_ROW_LIMIT);
    int next_row = 1;
    for (int index = 0; index < set->count; index++) {
        const rbe_curve *curve = &set->curves[index];
        if (!(curve->cutoff > 0 && isfinite(curve->cutoff)) || curve->first_row != next_row)
            return rbe_report_error(error, RBE_BAD_MODEL,
                                    "curve %d has cutoff = %g and first_row = %d, expected a "
                                    "positive value and %d",
                                    index, curve->cutoff, curve->first_row, next_row);
        next_row += rbe_count_curve_intervals(&set->grid, curve);
    }
    if (next_row != set->row_count)
        return rbe_report_error(error, RBE_BAD_MODEL, "curves.row_count = %d, expected %d",
                                set->row_count, next_row);
    for (int i = 0; i < type_count; i++)
        for (int j = i; j < type_count; j++)
            for (int kind = 0; kind < RBE_CURVE_KIND_COUNT; kind++) {
                const int index = set->type_pairs[i * type_count + j].indices[kind];
                const int end = set->grid.is_uniform && kind != RBE_VDW_CURVE ? 0 : set->count;
                if (index < -1 || index >= end)
                    return rbe_report_error(error, RBE_BAD_MODEL,
                                            "curves.type_pairs[%d][%d].indices[%d] = %d is outside "
                                            "the range -1 to %d",
                                            i, j, kind, index, end - 1);
            }
    return RBE_OK;
}
