/* The solver's state, used by the planning and evaluation code. */
#ifndef RBE_KSPACE_SOLVER_H
#define RBE_KSPACE_SOLVER_H

#include "kspace/cached_sums.h"
#include "kspace/options.h"
#include "kspace/summation.h"
#include "sampling/sampler.h"

/* Permanent adjustments to the error models' plan, caused by failed checks and out-of-range
 * sites. */
typedef struct rbe_refinements {
    double min_k_cutoff;
    double aliasing_factor; /* at most 1; multiplies the aliasing tolerance */
    double overhang;        /* allowed distance of sites beyond a slab's faces */
    bool needs_double;
    bool needs_replication; /* of the k-vectors on every rank */
} rbe_refinements;

/* The more accurate sum that the plan is checked against. */
typedef struct rbe_reference {
    rbe_summation sum;
    bool has_kvectors, has_grid; /* up to date with the current plan */
    rbe_dual_buffer differences; /* of each atom's force; zero between checks */
    int calls_until_check;       /* outside dynamics, where there are no epochs */
} rbe_reference;

struct rbe_solver {
    rbe_settings settings;
    rbe_problem problem;
    rbe_timers timers;
    rbe_device device;
    rbe_process_plane single_rank_plane; /* for batches that are replicated on every rank */

    /* The plan, built for `box` and reused while the box and the charges change little. */
    bool planned;
    rbe_box box; /* box.swapped is constant for the solver's lifetime */
    rbe_vacuum vacuum;
    rbe_process_plane plane;
    rbe_summation sum;
    double initial_aliasing;

    rbe_reference reference;
    rbe_refinements refinements;
    double checked_error; /* k-space force error at the last check, with a margin */

    /* Batch state from the last replanning step. The epoch is stored in the sampler. */
    rbe_noise noise;
    double variance;      /* of the force, averaged over steps */
    double max_variance;  /* per step; infinite if the options allow more noise */
    int noisy_step_count; /* that ended an epoch early, since the last complete epoch */
    rbe_sampler sampler;

    bool last_was_exact;                          /* the last call was an RBE_EXACT step */
    const rbe_evaluator *last_dynamics_evaluator; /* null after a non-dynamics call */
    rbe_buffer water_sites, unit_charges;
    rbe_cached_sums cache;
};

/* Returns the Ewald parameters for `box`, at scale 1. */
static inline rbe_ewald rbe_make_ewald(const rbe_solver *solver, const rbe_box *box) {
    const rbe_ewald ewald = {*box,
                             solver->problem.coulomb,
                             solver->problem.splitting,
                             solver->settings.boundary,
                             solver->vacuum,
                             {nullptr}};
    return ewald;
}

#endif
