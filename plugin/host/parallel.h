// MPI and OpenMP, as the core's callbacks.
#pragma once

#include "rbe_mpi.h"

#include "lammps.h"

namespace rbe {

// LAMMPS's MPI ranks, and the subcommunicators that the solver has requested.
class MpiRanks {
public:
    MpiRanks() = default;
    MpiRanks(const MpiRanks &) = delete;
    MpiRanks &operator=(const MpiRanks &) = delete;
    ~MpiRanks() { rbe_mpi_free(&mpi); }

    // Collective. A change of the processor grid invalidates earlier return values.
    rbe_ranks get_ranks(const LAMMPS_NS::LAMMPS &lammps);

private:
    rbe_mpi mpi{};
    rbe_ranks ranks{};
};

rbe_threads make_openmp_threads(int thread_count);

// The thread count of a style selected by `-sf rbe`. As for LAMMPS's styles, OMP_NUM_THREADS alone
// has no effect: it requires `package omp`, which `-sf hybrid rbe omp` implies, or `-k on t N`.
int get_suffix_thread_count(const LAMMPS_NS::LAMMPS &lammps);

// Whether the loaded MPI library reports support for GPU buffers, which then covers reductions.
// LAMMPS's `gpu/aware on` is also its default for an unknown MPI, and promises only point-to-point
// transfers.
bool has_gpu_aware_reductions();

} // namespace rbe
