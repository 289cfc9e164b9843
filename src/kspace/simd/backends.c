#include "kspace/simd/backends.h"

#include "base/isa.h"

RBE_DECLARE_KERNELS(rbe_evaluators, kspace, double);
RBE_DECLARE_KERNELS(rbe_evaluators, kspace, float);

/* Fitted to `bench/run.py evaluators` on AVX2, and the pair costs to whole steps of water, salt and
 * rhodo. */
static const rbe_costs costs = {.site = 3,
                                .direct_site = 4,
                                .direct_row = 0.1,
                                .direct_term = 1.12,
                                .direct_entry = 30,
                                .stencil = {[4] = 21.6,
                                            [5] = 47.5,
                                            [6] = 68.4,
                                            [8] = 121.6,
                                            [10] = 380,
                                            [12] = 547.2,
                                            [14] = 744.8,
                                            [16] = 972.8},
                                .grid_point = 2.1,
                                .grid_entry = 25,
                                .pair_start = 3000,
                                .pair_site = 30,
                                .coulomb_pair = 1.08,
                                .vdw_pair = 1.7,
                                .joint_pair = 2.3,
                                .cluster_radius = 1.0};

/* Fitted to the timings of water, molten salt and rhodo on a Zen 5. */
static const rbe_costs avx512_costs = {
    .site = 1.5,
    .direct_site = 2,
    .direct_row = 0.05,
    .direct_term = 0.57,
    .direct_entry = 20,
    .stencil =
        {[4] = 12, [5] = 20, [6] = 31, [8] = 60, [10] = 190, [12] = 275, [14] = 370, [16] = 490},
    .grid_point = 0.95,
    .grid_entry = 14,
    .pair_start = 2000,
    .pair_site = 14,
    .coulomb_pair = 0.33,
    .vdw_pair = 0.45,
    .joint_pair = 0.66,
    .cluster_radius = 1.3};

rbe_backend rbe_get_simd_backend(rbe_isa isa) {
    return (rbe_backend){rbe_get_isa_name(isa), RBE_SELECT_KERNELS(isa, kspace, double),
                         RBE_SELECT_KERNELS(isa, kspace, float),
                         rbe_resolve_isa(isa) == RBE_ISA_AVX512 ? &avx512_costs : &costs, nullptr};
}
