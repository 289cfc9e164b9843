/* Kokkos kernels for the C core. The caller initialises Kokkos, and passes plain pointers. */
#ifndef RBE_KOKKOS_H
#define RBE_KOKKOS_H

#include "rbe_pair.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For rbe_options.backend: kernels on Kokkos's default execution space. Each solver gets a private
 * device context. */
const struct rbe_backend *rbe_kokkos_backend(void);

/* A device context that several solvers can share: one queue, which is Kokkos's default execution
 * space instance, and the first error on it. All of its solvers report that error, until the solver
 * that caused it is destroyed. Only one thread at a time may use a context and its solvers. */
typedef struct rbe_kokkos_context rbe_kokkos_context;

/* Returns null if allocation fails. */
rbe_kokkos_context *rbe_kokkos_context_create(void);

/* Solvers that use `context` stay valid: it is freed with the last of them. It may be null. */
void rbe_kokkos_context_destroy(rbe_kokkos_context *context);

/* Blocks until the work launched through `context` is complete. No fence is issued if there is
 * none. */
void rbe_kokkos_context_wait(rbe_kokkos_context *context);

/* For rbe_options.backend: as rbe_kokkos_backend, but solvers use `context`. The result is valid
 * until rbe_kokkos_context_destroy. */
const struct rbe_backend *rbe_kokkos_context_backend(rbe_kokkos_context *context);

/* For rbe_options.threads: runs the SIMD kernels on Kokkos's host threads. On a CPU these are
 * faster than the Kokkos kernels. */
rbe_threads rbe_kokkos_host_threads(void);

/* An array in the default memory space, in any layout. Strides count elements. */
typedef struct rbe_kokkos_array {
    void *data; /* null for an output that is not requested */
    int64_t atom_stride, component_stride;
    bool single_precision;
} rbe_kokkos_array;

typedef struct rbe_kokkos_arrays {
    rbe_kokkos_array positions, charges, forces, energies, virials;
    /* For four-site water, else null: two indices per atom, which are the hydrogens of an oxygen,
     * and -1 for any other atom. `alpha` is as in rbe_waters. */
    const int *hydrogens;
    double alpha;
} rbe_kokkos_arrays;

/* The atoms to pass to a solver that has this back end; `arrays` must outlive them. Only
 * rbe_create takes host atoms. The outputs are complete after the next fence. */
rbe_atoms rbe_kokkos_atoms(int atom_count, const rbe_kokkos_arrays *arrays);

/* For rbe_pair_options.backend. `context` must outlive the rbe_pair. */
const struct rbe_pair_backend *rbe_kokkos_context_pair_backend(rbe_kokkos_context *context);

/* The atoms of the device pair kernels. All pointers are in the default memory space, and the
 * arrays cover local atoms and ghosts unless stated. Indices are not checked.
 *
 * Unlike on the host, a pair of a local atom and a ghost must be given from both sides, as with
 * LAMMPS's `newton off`. Each side gets its force and half of the energy and virial. So ghosts get
 * no results, except for the hydrogens of a local four-site water. */
typedef struct rbe_kokkos_pair_arrays {
    rbe_kokkos_arrays atoms;
    const int *types; /* null if all are 0 */

    /* Optional, if every ghost is a periodic image of a local atom. Each pair is then computed
     * once. For the ghosts of one of each two opposite shifts, give the local atom that gets the
     * results. For the others, give -1. Index 0 is the first ghost. */
    const int *image_owners;

    /* Bonded partner k of local atom i is partners[k * local count + i], for k below
     * partner_counts[i], which is at most max_partner_count. Both are null without bonds. */
    const rbe_bonded_partner *partners;
    const int *partner_counts;
    int max_partner_count;

    const int *group_masks;   /* needed for the next two settings only */
    uint32_t included_groups; /* unless it is 0, atoms in none of these interact with nothing */
    bool has_exclusions;
    rbe_group_exclusions exclusions;
    const void *molecule_ids; /* may be null */
    bool has_64_bit_ids;
} rbe_kokkos_pair_arrays;

/* The atoms to pass to an rbe_pair that has this back end; `arrays` must outlive them. The caller
 * then sets `renumbered` and the fractions in `bonds`. A step cannot have a cell. The outputs are
 * complete after the next fence. */
rbe_pair_atoms rbe_kokkos_pair_atoms(int local_count, int ghost_count,
                                     const rbe_kokkos_pair_arrays *arrays);

/* All arrays are in the default memory space. */
typedef struct rbe_kokkos_moving_atoms {
    int count;
    rbe_kokkos_array velocities, charges, masses;
    const int *types;       /* indices into `masses`; null if `masses` is indexed by atom */
    const int *group_masks; /* an atom is included if its mask has any of group_bits */
    int group_bits;
    double mass_unit; /* converts `masses` to energy over velocity squared */
} rbe_kokkos_moving_atoms;

/* For rbe_step.measure_motion. Blocks until the device has finished. */
rbe_motion rbe_kokkos_measure_motion(const rbe_kokkos_moving_atoms *atoms);

#ifdef __cplusplus
}
#endif
#endif
