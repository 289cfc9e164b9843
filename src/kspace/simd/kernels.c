/* Compiled once for each instruction set and precision, under the name RBE_KERNELS. */
#include "kspace/simd/direct.h"
#include "kspace/simd/grid.h"

const rbe_evaluators RBE_KERNELS = {
    .direct = {create_direct_evaluator, destroy_direct_evaluator, load_atoms, get_site_summary,
               nullptr, sum_sites_direct, apply_field_direct, get_direct_evaluator_bytes, false},
    .grid = {create_grid_evaluator, destroy_grid_evaluator, load_atoms, get_site_summary,
             apply_remap_plan, sum_sites_on_grid, apply_field_on_grid, get_grid_evaluator_bytes,
             sizeof(real) == sizeof(float)}};
