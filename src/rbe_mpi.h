/* MPI implementation of rbe_options.ranks. It is header-only, so that the library does not link
 * MPI. */
#ifndef RBE_MPI_H
#define RBE_MPI_H

#include "rbe.h"

#include <mpi.h>

/* Initialize with rbe_mpi_ranks. Its address must remain valid while a solver uses it. */
typedef struct rbe_mpi {
    MPI_Comm world;
    int count[3], place[3];
    MPI_Comm groups[8]; /* indexed by the bit mask of the axes that the communicator spans */
    bool made[8];       /* each communicator is created on first use */
} rbe_mpi;

static inline MPI_Comm rbe_mpi_group(rbe_mpi *mpi, unsigned axis_mask) {
    if (axis_mask == 7) return mpi->world;
    if (mpi->made[axis_mask]) return mpi->groups[axis_mask];
    int color = 0, key = 0;
    for (int axis = 0; axis < 3; axis++) {
        int *target = axis_mask >> axis & 1 ? &key : &color;
        *target = *target * mpi->count[axis] + mpi->place[axis];
    }
    MPI_Comm_split(mpi->world, color, key, &mpi->groups[axis_mask]);
    mpi->made[axis_mask] = true;
    return mpi->groups[axis_mask];
}

static inline void rbe_mpi_reduce(void *mpi, unsigned axis_mask, rbe_reduction operation,
                                  void *values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, operation == RBE_ADD_FLOATS ? MPI_FLOAT : MPI_DOUBLE,
                  operation == RBE_MAX_OF_DOUBLES ? MPI_MAX : MPI_SUM,
                  rbe_mpi_group((rbe_mpi *)mpi, axis_mask));
}

/* LAMMPS's serial stubs declare the arrays without const. */
static inline void rbe_mpi_all_to_all(void *mpi, int axis, rbe_parcels send, rbe_parcels receive) {
    MPI_Alltoallv(send.words, (int *)send.counts, (int *)send.offsets, MPI_FLOAT, receive.words,
                  (int *)receive.counts, (int *)receive.offsets, MPI_FLOAT,
                  rbe_mpi_group((rbe_mpi *)mpi, 1U << axis));
}

static inline void rbe_mpi_sum(void *mpi, double *values, int count) {
    rbe_mpi_reduce(mpi, 7, RBE_ADD_DOUBLES, values, count);
}

static inline void rbe_mpi_sum_floats(void *mpi, float *values, int count) {
    rbe_mpi_reduce(mpi, 7, RBE_ADD_FLOATS, values, count);
}

static inline void rbe_mpi_broadcast(void *mpi, void *bytes, int count) {
    MPI_Bcast(bytes, count, MPI_BYTE, 0, ((rbe_mpi *)mpi)->world);
}

/* `count` and `index` are rbe_bricks.count and .place, or null if there is no process grid. */
static inline rbe_ranks rbe_mpi_ranks(rbe_mpi *mpi, MPI_Comm world, const int *count,
                                      const int *index) {
    rbe_ranks ranks = {
        0, rbe_mpi_sum, rbe_mpi_broadcast, mpi, rbe_mpi_sum_floats, {{0}, {0}, NULL, NULL}, false};
    MPI_Comm_rank(world, &ranks.rank);
    mpi->world = world;
    for (int axis_mask = 0; axis_mask < 8; axis_mask++) mpi->made[axis_mask] = false;
    if (!count) return ranks;
    for (int axis = 0; axis < 3; axis++) {
        ranks.bricks.count[axis] = mpi->count[axis] = count[axis];
        ranks.bricks.place[axis] = mpi->place[axis] = index[axis];
    }
    ranks.bricks.reduce = rbe_mpi_reduce;
    ranks.bricks.all_to_all = rbe_mpi_all_to_all;
    return ranks;
}

/* Collective. Call after destroying all solvers that use `mpi`. */
static inline void rbe_mpi_free(rbe_mpi *mpi) {
    for (int axis_mask = 0; axis_mask < 8; axis_mask++) {
        if (mpi->made[axis_mask]) MPI_Comm_free(&mpi->groups[axis_mask]);
        mpi->made[axis_mask] = false;
    }
}

#endif
