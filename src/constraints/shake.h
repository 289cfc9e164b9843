/* SHAKE for small groups of atoms, several groups at a time in the lanes of a vector.
 *
 * Constraint c holds two atoms at the distance d_c. They are r_c apart now, and would be s_c apart
 * after the next step. A force lambda_c r_c / dt^2 on the first atom, and its opposite on the
 * second, changes every s_c to s_c + sum_e W_ce lambda_e r_e, where W holds the inverse masses of
 * the atoms that two constraints share. The lambdas that make all lengths d_c are found by
 * iteration: the part that is linear in them is solved exactly, with the quadratic part taken from
 * the previous iteration. LAMMPS uses the same iteration, so the two agree to rounding at any
 * tolerance. */
#ifndef RBE_CONSTRAINTS_SHAKE_H
#define RBE_CONSTRAINTS_SHAKE_H

#include "rbe.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which pairs of a group's atoms are constrained. */
typedef enum rbe_shake_shape {
    RBE_TRIANGLE,    /* 0-1, 0-2 and 1-2, as in rigid water */
    RBE_TWO_BONDS,   /* 0-1 and 0-2 */
    RBE_THREE_BONDS, /* 0-1, 0-2 and 0-3 */
    RBE_ONE_BOND     /* 0-1, which is solved in closed form */
} rbe_shake_shape;
enum { RBE_SHAPE_COUNT = RBE_ONE_BOND + 1 };

typedef struct rbe_shake_group {
    int atoms[4];      /* mutually nearest images; unused entries are ignored */
    double lengths[3]; /* of the constraints, in the order above */
} rbe_shake_group;

/* Vectors are row-major, and tensors are ordered as in rbe.h. Results are added. */
typedef struct rbe_shake_step {
    int local_count;         /* atoms from this index on are ghosts, and get no results */
    const double *positions; /* at the current step */
    const double *predicted; /* after the next step, without constraints */
    const double *masses;    /* by type, or by atom if `types` is null */
    const int *types;
    double timestep_squared; /* a force F moves an atom by timestep_squared F / mass */
    double tolerance;        /* a group converges when no lambda changes by more than this */
    int max_iterations;
    double *forces;
    double *virial;        /* the local atoms' contribution; may be null */
    double *virials;       /* per atom, divided equally within a group; may be null */
    bool *has_no_solution; /* set if a single bond cannot reach its length; may be null */
} rbe_shake_step;

/* Writes the local atoms' rows of step->predicted to `predicted`. */
void rbe_predict_positions(const rbe_shake_step *step, const double *velocities, double timestep,
                           double *predicted);

/* Returns false if a group's linear equations are singular, as
 * for three collinear atoms. The results are then incomplete. */
bool rbe_solve_shake(rbe_isa isa, rbe_shake_shape shape, const rbe_shake_group *groups, int count,
                     const rbe_shake_step *step);

/* The function table of one instruction set. */
typedef struct rbe_shake_kernels {
    bool (*solve)(rbe_shake_shape shape, const rbe_shake_group *groups, int count,
                  const rbe_shake_step *step);
} rbe_shake_kernels;

#ifdef __cplusplus
}
#endif
#endif
