#include "host/parallel.h"

#include "comm.h"
#include "library.h"
#include "modify.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <utility>

namespace rbe {
namespace {

void run_on_openmp(int thread_count, void (*task)(void *, int), void *argument) {
#ifdef _OPENMP
#pragma omp parallel for schedule(static, 1) num_threads(thread_count)
#endif
    for (int i = 0; i < thread_count; i++) task(argument, i);
}

} // namespace

// With comm_style tiled, load balancing may replace the regular processor grid during a run.
rbe_ranks MpiRanks::get_ranks(const LAMMPS_NS::LAMMPS &lammps) {
    const LAMMPS_NS::Comm &comm = *lammps.comm;
    if (comm.nprocs == 1) return {};
    const bool has_regular_grid = comm.style == LAMMPS_NS::Comm::BRICK;
    if (has_regular_grid && std::ranges::equal(comm.procgrid, ranks.bricks.count)) return ranks;
    rbe_mpi_free(&mpi);
    ranks =
        rbe_mpi_ranks(&mpi, lammps.world, has_regular_grid ? comm.procgrid : nullptr, comm.myloc);
    return ranks;
}

rbe_threads make_openmp_threads(int thread_count) { return {thread_count, run_on_openmp}; }

int get_suffix_thread_count(const LAMMPS_NS::LAMMPS &lammps) {
    const bool has_threads = lammps.kokkos || lammps.modify->get_fix_by_id("package_omp");
    return has_threads ? lammps.comm->nthreads : 1;
}

// These are extensions of Open MPI and MPICH, and depend on run-time settings too.
bool has_gpu_aware_reductions() {
    constexpr std::array queries{
        std::pair{"cuda", "MPIX_Query_cuda_support"}, std::pair{"hip", "MPIX_Query_rocm_support"},
        std::pair{"hip", "MPIX_Query_hip_support"}, std::pair{"sycl", "MPIX_Query_ze_support"}};
    return std::ranges::any_of(queries, [](const auto &api_and_symbol) {
        const auto &[api, symbol] = api_and_symbol;
        const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, symbol));
        return lammps_config_accelerator("KOKKOS", "api", api) && query && query() == 1;
    });
}

} // namespace rbe
