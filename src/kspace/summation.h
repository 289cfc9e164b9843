/* The state of a sum over one k-vector list: the list, its grid, their evaluators, and the last
 * structure factors. A solver has one for its steps, and a more accurate one as the reference of
 * the accuracy check. */
#ifndef RBE_KSPACE_SUMMATION_H
#define RBE_KSPACE_SUMMATION_H

#include "ewald/terms.h"
#include "exchange/message.h"
#include "kspace/evaluator.h"
#include "model/grid_choice.h"
#include "model/rounding.h"

/* Which evaluator runs, and in which precision. */
typedef struct rbe_method {
    bool grid, single;
} rbe_method;

typedef struct rbe_evaluator {
    const rbe_kernels *kernels;
    void *state; /* null until first used */
    rbe_remap_plan remap_plan;
    double margin; /* of the remap plan around the sites, in grid points */
    /* Whether this rank had atoms in the last force evaluation. If not, the kernels' net force is
     * stale. */
    bool has_net_force;
} rbe_evaluator;

typedef struct rbe_summation {
    const rbe_process_plane *plane; /* the ranks over which the k-vectors are partitioned */
    rbe_kvectors kvectors;
    rbe_spectrum spectrum;
    rbe_grid grid;
    rbe_aliases aliases[3]; /* of the grid, along each axis */
    rbe_grid_gain gain;     /* amplification of the grid's rounding error */
    rbe_layout layout;      /* points into `kvectors` and `grid` */
    rbe_buffer deconvolution, axis_factors;
    rbe_evaluator evaluators[2][2]; /* indexed by [method.grid][method.single] */
    rbe_message message;
} rbe_summation;

/* Collective. Builds the k-vector list, whose kmax must be set, and reserves a batch of all local
 * symmetry groups. It builds no grid. */
rbe_status rbe_make_kvector_list(rbe_summation *sum, const rbe_process_plane *plane,
                                 const rbe_ewald *ewald);

/* Collective. Builds the cheapest grid whose aliasing error for the last measured spectrum is
 * within `max_aliasing`, and whose double-precision rounding error is small enough. If none exists,
 * rbe_has_grid returns false. */
void rbe_make_grid(rbe_summation *sum, const rbe_problem *problem, const rbe_box *box,
                   double max_aliasing);

/* Returns `ewald` with the per-axis factors of this k-vector list, which are valid until the next
 * call. */
rbe_ewald rbe_tabulate_ewald(rbe_summation *sum, rbe_ewald ewald);

/* Returns the Coulomb field of the tabulated `ewald`, without per-atom terms. */
rbe_field rbe_make_tabulated_field(rbe_summation *sum, rbe_ewald ewald);

double rbe_estimate_rounding_error(const rbe_summation *sum, const rbe_problem *problem,
                                   const rbe_box *box, rbe_method method);

/* Chooses the method for a batch of `entry_count` entries. It uses single precision if the rounding
 * error is below `max_rounding`. */
rbe_method rbe_choose_method(const rbe_summation *sum, const rbe_problem *problem,
                             const rbe_box *box, rbe_evaluator_kind kind, double entry_count,
                             double max_rounding);

static inline rbe_evaluator *rbe_get_evaluator(rbe_summation *sum, rbe_method method) {
    return &sum->evaluators[method.grid][method.single];
}

/* Destroys the evaluators of one precision. They are recreated on next use. */
void rbe_destroy_evaluators(rbe_summation *sum, bool single);

static inline bool rbe_has_grid(const rbe_summation *sum) { return sum->grid.window.width > 0; }

void rbe_free_summation(rbe_summation *sum);
size_t rbe_get_summation_bytes(const rbe_summation *sum);

#endif
