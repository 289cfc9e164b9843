/* Bonded terms on Kokkos's default execution space, with the formulas of src/bonded/. */
#ifndef RBE_KOKKOS_BONDED_TERMS_H
#define RBE_KOKKOS_BONDED_TERMS_H

#include "bonded/bonded.h"
#include "rbe_kokkos.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The coefficients and the results of one style. */
typedef struct rbe_kokkos_terms rbe_kokkos_terms;

/* Returns null if allocation fails. `context` must outlive the result. */
rbe_kokkos_terms *rbe_kokkos_create_terms(rbe_kokkos_context *context);
void rbe_kokkos_destroy_terms(rbe_kokkos_terms *terms);

/* Both copy from the host. The second is needed if the model has 1-4 pairs, and reads neither the
 * charges nor the atom types of `pairs`. */
void rbe_kokkos_set_term_model(rbe_kokkos_terms *terms, const rbe_bonded_model *model);
void rbe_kokkos_set_pairs_14(rbe_kokkos_terms *terms, const rbe_pairs_14 *pairs,
                             int atom_type_count);

/* As rbe_bonded_job, with arrays in the default memory space. */
typedef struct rbe_kokkos_term_job {
    rbe_kokkos_terms *terms;
    const int *list;
    int64_t term_stride, slot_stride;
    int term_count, updated_count;
    rbe_kokkos_array positions, forces, charges;
    const int *atom_types;
    bool needs_totals, uses_single_precision;
} rbe_kokkos_term_job;

/* Asynchronous. Jobs in single precision without totals share a launch, up to four at a time. Each
 * job must be finished before its `terms` are used again. */
void rbe_kokkos_launch_terms(const rbe_kokkos_term_job *jobs, int job_count);

/* The pointers are on the host, and valid until the next call with the same terms. */
typedef struct rbe_kokkos_term_result {
    rbe_bonded_totals totals;
    const int *irregular_rows; /* of the omitted terms: the atoms' indices, and then the type */
    int irregular_count;
    const char *error; /* the context's first, or null */
} rbe_kokkos_term_result;

/* Blocks, unless the context has waited since the launch. */
rbe_kokkos_term_result rbe_kokkos_finish_terms(rbe_kokkos_terms *terms);

#ifdef __cplusplus
}
#endif
#endif
