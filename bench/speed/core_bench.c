/* Times the C API on one core. Usage: core_bench ATOMS [BATCH [auto|direct|grid [CUTOFF]]], where
 * BATCH = 0 is automatic and BATCH = -1 selects all k-vectors. */
#include "synthetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    synthetic_water water = synthetic_water_make(argc > 1 ? strtod(argv[1], nullptr) : 36000);
    rbe_options options = synthetic_make_options();
    if (argc > 2) options.batch = (int)strtol(argv[2], nullptr, 10);
    if (argc > 3 && strcmp(argv[3], "auto") != 0)
        options.evaluator = strcmp(argv[3], "grid") == 0 ? RBE_GRID : RBE_DIRECT;
    if (argc > 4) options.cutoff = strtod(argv[4], nullptr);
    rbe_solver *solver = nullptr;
    synthetic_check_status(rbe_create(&options, &water.cell, &water.atoms, &solver));
    const double seconds = synthetic_time_steps(solver, &water, &water.atoms);
    const rbe_info info = rbe_describe(solver);
    printf("atoms %d ns/atom %.1f bytes/atom %.0f batch %.0f modes %ld evaluator %s grid %d window "
           "%d kernels %s\n",
           water.atoms.count, 1e9 * seconds / water.atoms.count,
           (double)info.bytes / water.atoms.count, info.batch, (long)info.modes, info.evaluator,
           info.grid[0], info.window, info.kernels);
    rbe_destroy(solver);
    synthetic_water_free(&water);
    return 0;
}
