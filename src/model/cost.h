/* Modeled time per step, in nanoseconds. The formulas are fixed, so every run with the same kernels
 * makes the same choices. Only the choice of the cutoff, and that to distribute the k-vectors,
 * depend on the ranks. */
#ifndef RBE_MODEL_COST_H
#define RBE_MODEL_COST_H

#include "ewald/window.h"
#include "exchange/ranks.h"
#include "model/charges.h"

/* Cost coefficients of one kernel set, on one core or one device. */
typedef struct rbe_costs {
    double site; /* to read a charge and write its force */
    /* Direct evaluator, per site in single precision: the constant cost, the cost per m along each
     * axis, and the cost per entry. Double precision takes twice as long. */
    double direct_site, direct_row, direct_term;
    double direct_entry; /* per entry, independent of the site count */
    /* Grid evaluator: the constant cost, and the costs per site (indexed by window width), per grid
     * point and per entry. */
    double grid_start, stencil[RBE_MAX_WIDTH + 1], grid_point, grid_entry;
    double synchronization; /* to drain the kernel queue before communication */

    /* The real-space kernels, with their list builds: the constant cost of a sum, its cost per
     * site, and the costs per evaluated pair of the Ewald term, of a van der Waals term, and of
     * both. */
    double pair_start, pair_site, coulomb_pair, vdw_pair, joint_pair;
    double cluster_radius; /* adds to the range of the evaluated pairs, in spacings of the sites */
} rbe_costs;

double rbe_estimate_direct_cost(const rbe_costs *costs, const rbe_charge_stats *charges,
                                const int kmax[3], double entry_count, bool single);
double rbe_estimate_grid_cost(const rbe_costs *costs, const rbe_charge_stats *charges,
                              const int points[3], int width, double entry_count);

double rbe_estimate_symmetry_group_count(const int kmax[3]);

/* A rank's cost of the grid evaluator without its work for each site, with the k-vectors replicated
 * or distributed over `plane`. */
typedef struct rbe_parallel_costs {
    double replicated, distributed;
} rbe_parallel_costs;

rbe_parallel_costs rbe_estimate_parallel_costs(const rbe_costs *costs,
                                               const rbe_process_plane *plane, const int kmax[3],
                                               bool is_prolate);

#endif
