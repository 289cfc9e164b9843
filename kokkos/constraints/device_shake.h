/* SHAKE on the device: one kernel launch for clusters of all shapes. See constraints/shake.h. */
#ifndef RBE_KOKKOS_CONSTRAINTS_DEVICE_SHAKE_H
#define RBE_KOKKOS_CONSTRAINTS_DEVICE_SHAKE_H

#include "constraints/shake.h"
#include "rbe_kokkos.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rbe_kokkos_shake_cluster {
    rbe_shake_group group;
    /* The index that receives each atom's force and virial, or -1 if this cluster adds none. No
     * index may appear twice in a step. A cluster without any owner is skipped. */
    int owners[4];
    rbe_shake_shape shape;
} rbe_kokkos_shake_cluster;

/* All pointers but `virial` are in the default memory space. Results are added. The kernel computes
 * in the precision of `positions`, which `predicted`, `velocities` and `masses` must have too. */
typedef struct rbe_kokkos_shake_step {
    const rbe_kokkos_shake_cluster *clusters;
    int cluster_count;
    rbe_kokkos_array positions;
    /* If predicted.data is null, the kernel predicts the positions from the owners' velocities and
     * forces. A cluster must then have an owner for all of its atoms, or for none. */
    rbe_kokkos_array predicted, velocities;
    rbe_kokkos_array masses; /* by type, or by atom if `types` is null */
    const int *types;
    double timestep;
    double timestep_squared, tolerance; /* as in rbe_shake_step */
    int max_iterations;
    rbe_kokkos_array forces;
    rbe_kokkos_array virials; /* per atom; optional */
    double *virial;           /* on the host; may be null */
} rbe_kokkos_shake_step;

typedef struct rbe_kokkos_shake_status {
    bool is_singular;         /* a cluster's equations were singular, and it received no forces */
    bool has_no_solution;     /* a single bond could not reach its length, and got the nearest */
    const char *device_error; /* the context's first error, or null */
} rbe_kokkos_shake_status;

typedef struct rbe_kokkos_shake rbe_kokkos_shake;

/* `context` must outlive the result. Returns null if allocation fails. */
rbe_kokkos_shake *rbe_kokkos_shake_create(rbe_kokkos_context *context);
void rbe_kokkos_shake_destroy(rbe_kokkos_shake *shake);

/* Waits for the device only if step->virial is set. Otherwise the outputs are complete after the
 * next fence. */
void rbe_kokkos_shake_launch(rbe_kokkos_shake *shake, const rbe_kokkos_shake_step *step);

/* Returns and clears the flags that kernels have set so far. It does not wait: call
 * rbe_kokkos_context_wait first to include every launch. */
rbe_kokkos_shake_status rbe_kokkos_shake_poll_status(rbe_kokkos_shake *shake);

#ifdef __cplusplus
}
#endif
#endif
