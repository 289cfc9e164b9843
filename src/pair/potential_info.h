/* What the model and the LAMMPS styles need to know of each potential of potentials/table.h. */
#ifndef RBE_PAIR_POTENTIAL_INFO_H
#define RBE_PAIR_POTENTIAL_INFO_H

#include "pair/curves.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A LAMMPS pair style that has the potential. */
typedef struct rbe_style_info {
    const char *name; /* null in an unused entry */
    bool has_coulomb; /* the real-space Ewald term */
    /* The values of a type pair in a restart record, which are in the order of pair_coeff. */
    int value_count;
    rbe_type_pair (*convert)(const double *values);
} rbe_style_info;

enum { RBE_MAX_STYLES_PER_POTENTIAL = 6 };

typedef struct rbe_potential_info {
    int a_power;          /* `a` is an energy times this power of a length */
    bool has_exponential; /* uses sigma and rho */
    bool has_d;
    bool is_switched; /* uses switch_from and switch_to, and has no shift */
    rbe_style_info styles[RBE_MAX_STYLES_PER_POTENTIAL];
} rbe_potential_info;

/* Null past the last potential. */
const rbe_potential_info *rbe_get_potential_info(rbe_potential potential);

/* Multiplies `a` and `b` by the powers of 1 / r that they have in the energy, if any. */
rbe_type_pair rbe_scale_by_powers(rbe_potential potential, rbe_type_pair pair);

/* The analytic van der Waals term of `model` with the coefficients of `pair`, without its cutoff.
 */
rbe_curve_value rbe_evaluate_vdw_term(const rbe_pair_model *model, const rbe_type_pair *pair,
                                      double r_2);

#ifdef __cplusplus
}
#endif
#endif
