/* The LAMMPS bonded styles that have a formula, and the conversion of their coefficients. */
#ifndef RBE_BONDED_STYLES_H
#define RBE_BONDED_STYLES_H

#include "bonded/formulas/table.h"
#include "rbe.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rbe_term_kind {
    RBE_BOND_TERM,
    RBE_ANGLE_TERM,
    RBE_DIHEDRAL_TERM,
    RBE_IMPROPER_TERM
} rbe_term_kind;

typedef enum rbe_pair_14_kind { RBE_NO_PAIRS_14, RBE_CUT_14, RBE_SHIFTED_14 } rbe_pair_14_kind;

typedef struct rbe_bonded_style {
    const char *name;
    rbe_term_kind kind;
    rbe_bonded_formula formula;
    /* The restart record has one array over the types for each letter: d for double, i for int.
     * If it is null, each type has its own number of amplitudes, multiplicities and phases. */
    const char *columns;
    /* Adds to a row of the formula's coefficients, and returns false for a multiplicity out of
     * range. If it is null, the record's values are the coefficients. */
    bool (*convert)(const double *values, double *row);
    rbe_pair_14_kind pairs_14; /* a record with 1-4 pairs ends with one further int */
} rbe_bonded_style;

/* Returns null for an index beyond the last style. */
const rbe_bonded_style *rbe_get_bonded_style(int index);

/* What a style's write_restart() writes. */
typedef struct rbe_bonded_record {
    const char *bytes;
    size_t size;
    int type_count;
    const int *is_type_set; /* by type, from 1; the record's values for other types are ignored */
} rbe_bonded_record;

/* `rows` has type_count + 1 rows of RBE_MAX_BONDED_COEFFICIENTS zeros. */
rbe_status rbe_convert_bonded_record(const rbe_bonded_style *style, const rbe_bonded_record *record,
                                     double *rows, rbe_error *error);

#ifdef __cplusplus
}
#endif
#endif
