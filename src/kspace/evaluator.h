/* The interface between the solver and its kernels, implemented by the SIMD and Kokkos back
 * ends. */
#ifndef RBE_KSPACE_EVALUATOR_H
#define RBE_KSPACE_EVALUATOR_H

#include "base/timers.h"
#include "exchange/remap.h"
#include "model/cost.h"

/* An evaluator's configuration. The struct and its pointees must outlive the evaluator. */
typedef struct rbe_layout {
    const int *kmax;      /* the largest |m| along each axis */
    const rbe_grid *grid; /* the direct evaluator ignores it */
    const rbe_device *device;
    rbe_timers *timers; /* where evaluators record their stages; may be null */
} rbe_layout;

/* Summary of the most recently loaded sites. */
typedef struct rbe_site_summary {
    rbe_status status;
    double moments[RBE_MOMENTS];
    rbe_bounds bounds;
} rbe_site_summary;

/* Batches and sums are in device memory. Only `get_summary` synchronizes with the device. */
typedef struct rbe_kernels {
    /* Returns null if out of memory. `remap_plan` is not yet built, and outlives the evaluator. */
    void *(*create)(const rbe_layout *layout, const rbe_remap_plan *remap_plan,
                    const rbe_threads *threads);
    void (*destroy)(void *evaluator);
    void (*load)(void *evaluator, const rbe_box *box, const rbe_atoms *atoms);
    rbe_site_summary (*get_summary)(void *evaluator);
    /* Called after each rebuild of the remap plan; never for a direct evaluator. Returns false if
     * out of memory. */
    bool (*apply_remap_plan)(void *evaluator);
    /* Writes RBE_SUMS sums per batch entry. They are undefined if the sites are invalid or outside
     * the remap plan's spans. With distributed k-vectors it is collective and allocates nothing;
     * otherwise it returns false if out of memory. */
    bool (*sum_sites)(void *evaluator, rbe_batch batch, void *sums);
    /* Adds the field's quantity to the most recently loaded atoms, given the batch's total `sums`.
     * On the host, the atoms may have been loaded after sum_sites. Collective with distributed
     * k-vectors, where the output array in `atoms` may be null. */
    void (*apply_field)(void *evaluator, const rbe_field *field, const rbe_atoms *atoms,
                        rbe_batch batch, const void *sums);
    size_t (*get_memory_usage)(const void *evaluator);
    bool float_sums; /* otherwise doubles */
} rbe_kernels;

typedef struct rbe_evaluators {
    rbe_kernels direct, grid;
} rbe_evaluators;

typedef struct rbe_backend {
    const char *name;
    const rbe_evaluators *double_precision, *single_precision;
    const rbe_costs *costs;
    const rbe_device_calls *device; /* null for kernels that use host memory */
} rbe_backend;

#endif
