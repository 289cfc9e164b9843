// Runs a system's steps through the Kokkos kernels.
#pragma once

#include "kspace/mirror.h"
#include "simulated_ranks.h"

inline Result run_step_on_device(Solver &solver, const System &system, rbe_purpose step_kind,
                                 int64_t step_index) {
    Result result;
    const rbe::device::Mirror mirror(system.get_atoms(result));
    EXPECT_EQ(solver.compute(system, mirror.get_atoms(), step_kind, step_index, &result.totals),
              RBE_OK);
    EXPECT_EQ(std::string(solver.get_info().kernels).rfind("Kokkos", 0), 0U);
    mirror.copy_outputs_to_host();
    return result;
}

inline rbe_options make_device_options(rbe_options options) {
    options.backend = rbe_kokkos_backend();
    return options;
}
