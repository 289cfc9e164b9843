/* Evaluates a list of bonded terms of one style, on SIMD lanes and threads. It keeps nothing of the
 * list or the atoms between calls, so terms may change at any time. */
#ifndef RBE_BONDED_BONDED_H
#define RBE_BONDED_BONDED_H

#include "bonded/styles.h"

#ifdef __cplusplus
extern "C" {
#endif

/* See bonded/formulas/pair_14.h. */
typedef struct rbe_pairs_14 {
    const double *charges;
    const int *atom_types;
    const double *const *repulsions, *const *dispersions; /* by the two atoms' types */
    double coulomb_constant, shift_12, shift_6, inverse_cutoff;
} rbe_pairs_14;

/* Indices and types are not checked. */
typedef struct rbe_bonded_job {
    const int *terms; /* for each term, its atoms' indices and then its type */
    int term_count;
    int atom_count;
    /* Atoms from this index on get no force, and their fractions of the totals are omitted. */
    int updated_count;
    const double *positions;
    bool has_padded_positions; /* one more double may be read after the last position */
    double *forces;            /* added to */
    rbe_pairs_14 pairs_14;     /* read if the model has 1-4 pairs */
    bool needs_totals, uses_single_precision;
    rbe_isa isa;
    rbe_threads threads; /* may be zero */
} rbe_bonded_job;

/* Virials are ordered as in rbe.h. */
typedef struct rbe_bonded_totals {
    double energy, virial[6];
    double vdw_energy_14, coulomb_energy_14, virial_14[6];
} rbe_bonded_totals;

typedef struct rbe_bonded_result {
    rbe_bonded_totals totals;
    /* The indices of the terms that were omitted, as in bonded/geometry.h, in ascending order.
     * They are valid until the next evaluation. */
    const int *irregular_terms;
    int irregular_count;
} rbe_bonded_result;

typedef struct rbe_bonded_model {
    rbe_bonded_formula formula;
    int term_size; /* atoms per term */
    int coefficient_count, type_count;
    const void *rows; /* RBE_MAX_BONDED_COEFFICIENTS for each type, from 0 */
    bool has_pairs_14;
} rbe_bonded_model;

typedef struct rbe_bonded rbe_bonded;

/* Returns null if allocation fails. */
rbe_bonded *rbe_create_bonded(const rbe_bonded_style *style);
void rbe_destroy_bonded(rbe_bonded *bonded);
size_t rbe_get_bonded_bytes(rbe_bonded *bonded);

/* An evaluation requires that the last call succeeded. */
rbe_status rbe_set_bonded_coefficients(rbe_bonded *bonded, const rbe_bonded_record *record,
                                       rbe_error *error);

/* Its rows are doubles, and valid until the coefficients are set again. */
rbe_bonded_model rbe_get_bonded_model(const rbe_bonded *bonded);

/* Returns false if allocation fails. */
bool rbe_evaluate_bonded(rbe_bonded *bonded, const rbe_bonded_job *job, rbe_bonded_result *result);

#ifdef __cplusplus
}
#endif
#endif
