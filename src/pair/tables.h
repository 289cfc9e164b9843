/* The model in the kernels' format: scaled to units that suit single precision, with equivalent
 * types merged, and with atoms classified by their interaction terms. */
#ifndef RBE_PAIR_TABLES_H
#define RBE_PAIR_TABLES_H

#include "base/buffer.h"
#include "pair/curves.h"
#include "rbe_pair.h"

/* The kernels load these in adjacent pairs. */
enum {
    RBE_COEFF_A,
    RBE_COEFF_B,
    RBE_COEFF_INVERSE_RHO,
    RBE_COEFF_SIGMA_OVER_RHO,
    RBE_COEFF_D,
    RBE_COEFF_SHIFT,
    RBE_COEFF_CUTOFF_2,
    RBE_COEFF_COULOMB_SCALE,
    RBE_COEFF_COUNT
};

/* With RBE_TABULATED, curve kind k has the index of its first row at RBE_COEFF_CURVE_ROW + 2 k, and
 * its squared cutoff at RBE_COEFF_CURVE_CUTOFF_2 + 2 k. A uniform grid has no Coulomb curves, and
 * its coordinate is r^2 RBE_COEFF_GRID_SCALE + RBE_COEFF_GRID_OFFSET. */
enum { RBE_COEFF_CURVE_ROW, RBE_COEFF_CURVE_CUTOFF_2, RBE_COEFF_GRID_SCALE, RBE_COEFF_GRID_OFFSET };

enum { RBE_COULOMB_TERM = 1, RBE_VDW_TERM = 2, RBE_BOTH_TERMS = 3 };

/* An atom's class is 1 if it is charged, plus twice its type's van der Waals range: 0 for none, 1
 * for an ordinary one, and 2 for a long one, as a colloid's. Class 0 interacts with nothing. */
enum { RBE_CHARGED_CLASS = 1, RBE_CLASS_COUNT = 6 };

typedef struct rbe_class_pair {
    int terms;
    double cutoff; /* the maximum over those terms */
} rbe_class_pair;

typedef struct rbe_type_entry {
    int merged_type; /* row index in `coefficients` */
    int max_class;   /* the class of a charged atom of this type */
} rbe_type_entry;

typedef struct rbe_pair_tables {
    /* The units of all other members. unit_length is a power of two, so scaling is exact, and is at
     * least the maximum cutoff plus the skin. */
    double unit_length, unit_energy;
    double coulomb, coulomb_cutoff, bonded_cutoff, skin; /* bonded_cutoff >= coulomb_cutoff */
    double special_cutoff; /* beyond it, special_coul does not apply */
    rbe_potential potential;
    double switch_from, switch_to;
    const rbe_curve_set *curves; /* null unless the potential is RBE_TABULATED */
    bool has_coulomb_curves;     /* they replace the Ewald term */

    int type_count;
    rbe_buffer type_entries;           /* rbe_type_entry [type_count] */
    int merged_type_count;             /* the last has zero coefficients, and pads clusters */
    rbe_buffer coefficients;           /* double [merged_type_count]^2 [RBE_COEFF_COUNT] */
    double vdw_cutoff, min_vdw_cutoff; /* the maximum, and the minimum above 0 */
    bool coulomb_scales_vary;
    rbe_class_pair classes[RBE_CLASS_COUNT][RBE_CLASS_COUNT];
    int64_t revision; /* incremented for each new model */
} rbe_pair_tables;

/* `error` may be null. */
rbe_status rbe_check_pair_model(const rbe_pair_model *model, rbe_error *error);

/* Null if types i and j have no such curve, or if its term is not in `terms`. */
const rbe_curve *rbe_get_model_curve(const rbe_pair_model *model, int terms, int i, int j,
                                     rbe_curve_kind kind);

/* The entry of types i and j, without the terms that are zero or not in `terms`. */
rbe_type_pair rbe_get_model_entry(const rbe_pair_model *model, int terms, int i, int j);

bool rbe_are_entries_equal(rbe_type_pair first, rbe_type_pair second);

/* Whether the Ewald term gets its own clusters. A combined sum would evaluate it far beyond a short
 * cutoff, and the charge sites of four-site water differ from the atom positions. */
static inline bool rbe_are_terms_separate(bool has_charge_sites, double coulomb_cutoff,
                                          double vdw_cutoff) {
    return has_charge_sites || coulomb_cutoff < 0.8 * vdw_cutoff;
}

/* Returns 0 if no type pair has a van der Waals term. */
double rbe_get_max_vdw_cutoff(const rbe_pair_model *model);

/* Includes only `terms` of a valid model. Returns false if allocation fails. */
bool rbe_build_pair_tables(const rbe_pair_options *options, const rbe_pair_model *model, int terms,
                           rbe_pair_tables *tables);

/* The maximum cutoff plus the skin, in the caller's units. */
double rbe_get_list_cutoff(const rbe_pair_tables *tables);

#endif
