/* The residual of a splitting: the force between two unit charges that neither sum includes,
 * divided by the Coulomb constant. For the Gaussian it is the real-space force beyond the cutoff.
 * For the prolate function it is the force of the k-vectors beyond the band edge, which oscillates
 * over a few cutoffs. */
#ifndef RBE_MODEL_RESIDUAL_H
#define RBE_MODEL_RESIDUAL_H

#include "ewald/splitting.h"

/* The integral of the squared force over all space. */
double rbe_integrate_squared_residual(const rbe_splitting *splitting, double cutoff);

/* The maximum of the squared force, divided by that integral. */
double rbe_estimate_residual_concentration(const rbe_splitting *splitting, double cutoff);

/* The distance up to which measurements include the force. */
double rbe_get_residual_range(const rbe_splitting *splitting, double cutoff);

enum { RBE_RESIDUAL_INTERVAL_COUNT = 256 };

typedef struct rbe_residual {
    double cutoff, g, range;
    double squared_integral; /* within the range */
    bool is_tabulated;
    double forces[RBE_RESIDUAL_INTERVAL_COUNT + 1]; /* at equal steps from 0 to `range` */
} rbe_residual;

rbe_residual rbe_make_residual(const rbe_splitting *splitting, double cutoff);

/* The force divided by r, for r_2 > 0. */
double rbe_evaluate_residual(const rbe_residual *residual, double r_2);

#endif
