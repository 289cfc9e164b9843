/* Times the k-space step on real or simulated MPI ranks, with all k-vectors and the virial that a
 * barostat needs. Usage: cluster_bench ATOMS STEPS. The rank count must be a power of two; the
 * processor grid is ordered as in LAMMPS. */
#include "rbe_mpi.h"
#include "synthetic.h"

#include <stdio.h>
#include <stdlib.h>

static void run_steps(rbe_solver *solver, synthetic_water *water, int first_step, int step_count) {
    for (int index = first_step; index < first_step + step_count; index++) {
        const rbe_step step = synthetic_make_step(water, RBE_DYNAMICS, index);
        rbe_totals totals;
        synthetic_check_status(rbe_compute(solver, &water->cell, &water->atoms, &step, &totals));
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0, rank_count = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    const double atom_count = argc == 3 ? strtod(argv[1], nullptr) : 0;
    const int step_count = argc == 3 ? (int)strtol(argv[2], nullptr, 10) : 0;
    if (!(atom_count >= 1 && atom_count <= 1e11) || step_count < 1 || step_count > 12 ||
        (rank_count & (rank_count - 1))) {
        if (rank == 0)
            (void)fputs("usage: cluster_bench ATOMS STEPS, with 1 to 12 steps and 2^n ranks\n",
                        stderr);
        MPI_Finalize();
        return EXIT_FAILURE;
    }
    int grid_size[3] = {1, 1, 1};
    for (int bisection = 0; 1 << bisection < rank_count; bisection++)
        grid_size[2 - bisection % 3] *= 2;
    const int grid_index[3] = {rank / grid_size[2] / grid_size[1],
                               rank / grid_size[2] % grid_size[1], rank % grid_size[2]};
    synthetic_water water = synthetic_water_make_subdomain(atom_count, grid_size, grid_index);

    rbe_mpi mpi;
    rbe_options options = synthetic_make_options();
    options.ranks = rbe_mpi_ranks(&mpi, MPI_COMM_WORLD, grid_size, grid_index);
    options.batch = RBE_BATCH_ALL;
    rbe_solver *solver = nullptr;
    synthetic_check_status(rbe_create(&options, &water.cell, &water.atoms, &solver));

    /* The first step is a replanning step, and the next one is 16 steps later. */
    run_steps(solver, &water, 0, 2);
    const double start = MPI_Wtime();
    run_steps(solver, &water, 2, step_count);
    const double seconds = (MPI_Wtime() - start) / step_count;
    const rbe_info info = rbe_describe(solver);
    double maxima[2] = {seconds, (double)info.bytes};
    rbe_mpi_reduce(&mpi, 7, RBE_MAX_OF_DOUBLES, maxima, 2);
    if (rank == 0)
        printf("atoms %.0f seconds %.4g bytes %.0f shares %d grid %d window %d modes %.0f\n",
               water.global_atom_count, maxima[0], maxima[1], info.shares, info.grid[0],
               info.window, (double)info.modes);
    rbe_destroy(solver);
    rbe_mpi_free(&mpi);
    synthetic_water_free(&water);
    MPI_Finalize();
    return 0;
}
