/* Pair potentials of any form, as piecewise cubics in r^2. Two atoms have the energy
 *
 *     special_lj V(r) + q_i q_j (special_coul C(r) + (1 - special_coul) X(r))
 *
 * where V, C and X are the curves of their types. An interval whose cubic misses the tolerance is
 * marked as unresolved, and a pair in it is evaluated by a callback. So a steep wall or a
 * discontinuity costs time, but no accuracy. */
#ifndef RBE_PAIR_CURVES_H
#define RBE_PAIR_CURVES_H

#include "rbe_pair.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rbe_curve_kind {
    RBE_VDW_CURVE,
    RBE_COULOMB_CURVE,
    RBE_EXCLUDED_COULOMB_CURVE,
    RBE_CURVE_KIND_COUNT
} rbe_curve_kind;

typedef struct rbe_curve_value {
    double force; /* divided by r; positive if repulsive */
    double energy;
} rbe_curve_value;

/* Coefficient n multiplies t^n, where t runs from 0 to 1 over the interval. All are NaN if the
 * interval is unresolved. */
typedef struct rbe_curve_interval {
    double force[4], energy[4];
} rbe_curve_interval;

/* A logarithmic grid divides each octave of r^2 + r_2_offset into 2^octave_bits equal intervals, so
 * that an interval's index is a bit field of a floating-point number. A uniform grid is defined by
 * each curve, and can reproduce a spline in r^2 exactly. */
typedef struct rbe_curve_grid {
    bool is_uniform;
    int octave_bits;
    double r_2_offset; /* a power of two */
} rbe_curve_grid;

typedef struct rbe_curve {
    double cutoff;
    /* On a uniform grid, interval k starts at r^2 = origin + (k - 1) spacing. Interval 0 covers all
     * smaller distances, and is unresolved. */
    double origin, spacing;
    const rbe_curve_interval *intervals; /* rbe_count_curve_intervals() elements */
    /* 1 plus the interval counts of all earlier curves in the set. The kernels store all intervals
     * in one array, whose row 0 is zero. */
    int first_row;
} rbe_curve;

typedef struct rbe_type_pair_curves {
    int indices[RBE_CURVE_KIND_COUNT]; /* -1 for a function that is zero */
} rbe_type_pair_curves;

/* The exact value of a curve. The kernels may call it from several threads. */
typedef struct rbe_curve_function {
    rbe_curve_value (*evaluate)(void *context, int curve_index, double r_2);
    void *context;
} rbe_curve_function;

/* Row indices must be exact in single precision. */
enum { RBE_CURVE_ROW_LIMIT = 1 << 22 };

/* Coulomb curves need a logarithmic grid, and options without an Ewald term. */
typedef struct rbe_curve_set {
    rbe_curve_grid grid;
    int count, row_count;
    const rbe_curve *curves;
    const rbe_type_pair_curves *type_pairs; /* as rbe_pair_model.pairs */
    rbe_curve_function function;
} rbe_curve_set;

/* The allowed error of one pair's force is absolute + relative |force|. */
typedef struct rbe_curve_tolerance {
    double absolute, relative;
} rbe_curve_tolerance;

/* Both keep the force error below a tenth of options.accuracy. */
rbe_curve_tolerance rbe_choose_curve_tolerance(const rbe_pair_options *options);
rbe_curve_grid rbe_choose_logarithmic_grid(const rbe_pair_options *options, double max_cutoff);

int rbe_count_curve_intervals(const rbe_curve_grid *grid, const rbe_curve *curve);

/* Writes the intervals of `curve`. Returns the volume of the unresolved intervals beyond a third of
 * the cutoff, as a fraction of the cutoff sphere. */
double rbe_fit_curve(const rbe_curve_grid *grid, const rbe_curve *curve,
                     rbe_curve_function function, int curve_index, rbe_curve_tolerance tolerance,
                     rbe_curve_interval *intervals);

/* Returns 0 if the model has no Coulomb curve. */
double rbe_get_max_coulomb_curve_cutoff(const rbe_pair_model *model);

/* The index of the curve that contains `row`, for 1 <= row < row_count. */
int rbe_find_curve_of_row(const rbe_curve_set *set, int row);

/* `error` may be null. */
rbe_status rbe_check_curve_set(const rbe_curve_set *set, int type_count, rbe_error *error);

#ifdef __cplusplus
}
#endif
#endif
