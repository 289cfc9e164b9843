/* The specializations of the pair kernel, and their selection. Most cluster pairs use one whose
 * terms and coefficient lookup are compile-time constants. */
#ifndef RBE_PAIR_SIMD_VARIANTS_H
#define RBE_PAIR_SIMD_VARIANTS_H

#include "pair/simd/cluster_pairs.h"

typedef void cluster_pair_kernel(kernel_context *context, const cluster_pair_list *list);

#define DEFINE_KERNEL(name, ...) DEFINE_VARIANT(name, __VA_ARGS__, false)
#define DEFINE_VARIANT(name, ...)                                                                  \
    static void name(kernel_context *context, const cluster_pair_list *list) {                     \
        compute_cluster_pairs(context, *list, (kernel_variant){__VA_ARGS__});                      \
    }
#define DEFINE_GENERAL_KERNELS(name, terms, potential)                                             \
    DEFINE_KERNEL(name##_general, terms, potential, context->table_vector_count, true, false)      \
    DEFINE_KERNEL(name##_energies, terms, potential, context->table_vector_count, true, true)
#define DEFINE_SPECIALIZED_KERNELS(name, potential, vector_count)                                  \
    DEFINE_KERNEL(name##_only_##vector_count, RBE_VDW_TERM, potential, vector_count, false, false) \
    DEFINE_KERNEL(name##_both_##vector_count, RBE_BOTH_TERMS, potential, vector_count, false, false)
#define DEFINE_KERNELS(name) DEFINE_POTENTIAL_KERNELS(RBE_POTENTIAL_##name, name)
#define DEFINE_POTENTIAL_KERNELS(potential, name)                                                  \
    DEFINE_GENERAL_KERNELS(name, context->terms | RBE_VDW_TERM, potential)                         \
    DEFINE_SPECIALIZED_KERNELS(name, potential, 0)                                                 \
    DEFINE_SPECIALIZED_KERNELS(name, potential, 1)                                                 \
    DEFINE_SPECIALIZED_KERNELS(name, potential, 2)                                                 \
    DEFINE_SPECIALIZED_KERNELS(name, potential, 4)

DEFINE_KERNEL(coulomb_only, RBE_COULOMB_TERM, RBE_NO_POTENTIAL, 0, false, false)
DEFINE_GENERAL_KERNELS(coulomb, RBE_COULOMB_TERM, RBE_NO_POTENTIAL)
RBE_FOR_EACH_POTENTIAL(DEFINE_KERNELS)

/* A lookup in the curves costs far more than one of their coefficients, so only the smallest
 * coefficient table is specialized. */
#define DEFINE_CURVE_KERNELS(name, terms, has_coulomb_curves)                                      \
    DEFINE_VARIANT(name##_1, terms, RBE_TABULATED, 1, false, false, has_coulomb_curves)            \
    DEFINE_VARIANT(name##_any, terms, RBE_TABULATED, context->table_vector_count, false, false,    \
                   has_coulomb_curves)
DEFINE_CURVE_KERNELS(vdw_curves, RBE_VDW_TERM, false)
DEFINE_CURVE_KERNELS(vdw_curves_ewald, RBE_BOTH_TERMS, false)
DEFINE_CURVE_KERNELS(coulomb_curves, RBE_COULOMB_TERM, true)
DEFINE_CURVE_KERNELS(both_curves, RBE_BOTH_TERMS, true)
DEFINE_GENERAL_KERNELS(vdw_curves, context->terms | RBE_VDW_TERM, RBE_TABULATED)
DEFINE_VARIANT(both_curves_general, context->terms, RBE_TABULATED, context->table_vector_count,
               true, false, true)
DEFINE_VARIANT(both_curves_energies, context->terms, RBE_TABULATED, context->table_vector_count,
               true, true, true)

static cluster_pair_kernel *select_curve_kernel(kernel_variant variant) {
    const bool has_coulomb_curves = variant.has_coulomb_curves && variant.terms & RBE_COULOMB_TERM;
    if (variant.has_energies)
        return has_coulomb_curves ? both_curves_energies : vdw_curves_energies;
    if (variant.is_general) return has_coulomb_curves ? both_curves_general : vdw_curves_general;
    /* [has_coulomb_curves][has both terms] */
    static cluster_pair_kernel *const for_any_table[2][2] = {{vdw_curves_any, vdw_curves_ewald_any},
                                                             {coulomb_curves_any, both_curves_any}};
    static cluster_pair_kernel *const for_one_vector[2][2] = {{vdw_curves_1, vdw_curves_ewald_1},
                                                              {coulomb_curves_1, both_curves_1}};
    const bool has_both_terms = variant.terms == RBE_BOTH_TERMS;
    /* Few models fit in a shorter vector, so the compiler removes those kernels. */
    if (LANES >= 8 && RBE_SINGLE && variant.table_vector_count == 1)
        return for_one_vector[has_coulomb_curves][has_both_terms];
    return for_any_table[has_coulomb_curves][has_both_terms];
}

typedef struct kernel_set {
    cluster_pair_kernel *general, *energies;
    cluster_pair_kernel *specialized[5][2]; /* [table_vector_count][has a Coulomb term] */
} kernel_set;

/* The compiler removes the specializations that this instruction set never uses. */
#define IF_USED(vector_count, kernel) ((vector_count) <= MAX_TABLE_VECTORS ? (kernel) : nullptr)
#define SPECIALIZED_ENTRY(name, vector_count)                                                      \
    [vector_count] = {IF_USED(vector_count, name##_only_##vector_count),                           \
                      IF_USED(vector_count, name##_both_##vector_count)}
#define KERNEL_SET_ENTRY(name)                                                                     \
    [RBE_POTENTIAL_##name] = {name##_general,                                                      \
                              name##_energies,                                                     \
                              {SPECIALIZED_ENTRY(name, 0), SPECIALIZED_ENTRY(name, 1),             \
                               SPECIALIZED_ENTRY(name, 2), SPECIALIZED_ENTRY(name, 4)}},

static cluster_pair_kernel *select_kernel(kernel_variant variant) {
    static const kernel_set sets[] = {
        [RBE_NO_POTENTIAL] = {coulomb_general, coulomb_energies, {{nullptr}}},
        RBE_FOR_EACH_POTENTIAL(KERNEL_SET_ENTRY)};
    const bool has_vdw = variant.terms & RBE_VDW_TERM;
    if (variant.potential == RBE_TABULATED && (has_vdw || variant.has_coulomb_curves))
        return select_curve_kernel(variant);
    const kernel_set *set = &sets[has_vdw ? variant.potential : RBE_NO_POTENTIAL];
    if (variant.has_energies) return set->energies;
    if (variant.is_general) return set->general;
    return has_vdw ? set->specialized[variant.table_vector_count][variant.terms == RBE_BOTH_TERMS]
                   : coulomb_only;
}

#endif
