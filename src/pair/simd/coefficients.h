/* Looks up the coefficients of one i-atom against a j-cluster, for the formulas of potentials/. */
#ifndef RBE_PAIR_SIMD_COEFFICIENTS_H
#define RBE_PAIR_SIMD_COEFFICIENTS_H

#include "base/vector_lookup.h"
#include "pair/potentials/table.h"
#include "pair/simd/state.h"

typedef struct rbe_pair_term pair_term;

/* One i-atom against one j-cluster. */
typedef struct pair_lanes {
    vec r_2, inverse_r_2;
    const real *table; /* the row of the atom's type */
    ptrdiff_t column_count;
    const vec_bits *types;
    int table_vector_count;
} pair_lanes;

/* `coefficient_index` is an RBE_COEFF value. The compiler merges the lookups of two adjacent
 * coefficients. */
ALWAYS_INLINE vec load_coefficient(const pair_lanes *pair, int coefficient_index) {
    const int vector_count = pair->table_vector_count;
    if (vector_count)
        return lookup_table((const vec *)pair->table + (ptrdiff_t)coefficient_index * vector_count,
                            vector_count, *pair->types);
    vec adjacent[2];
    gather_pairs(pair->table + (coefficient_index & ~1) * pair->column_count, pair->types,
                 adjacent);
    return adjacent[coefficient_index & 1];
}

ALWAYS_INLINE pair_term compute_vdw_term(int potential, const pair_lanes *pair,
                                         const struct rbe_switching *switching) {
    const struct rbe_pair_input input = {
        .r = vec_sqrt(pair->r_2),
        .r_2 = pair->r_2,
        .inverse_r = vec_sqrt(pair->inverse_r_2),
        .inverse_r_2 = pair->inverse_r_2,
        .a = load_coefficient(pair, RBE_COEFF_A),
        .b = load_coefficient(pair, RBE_COEFF_B),
        .inverse_rho = load_coefficient(pair, RBE_COEFF_INVERSE_RHO),
        .sigma_over_rho = load_coefficient(pair, RBE_COEFF_SIGMA_OVER_RHO),
        .d = load_coefficient(pair, RBE_COEFF_D),
        .shift = load_coefficient(pair, RBE_COEFF_SHIFT),
        .switching = switching};
    return rbe_evaluate_potential(potential, &input);
}

#endif
