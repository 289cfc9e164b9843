/* The equations of shake.h for one group, in SIMD lanes and in device threads. `shape` must be a
 * constant after inlining, so that all loops over it unroll. */
#ifndef RBE_CONSTRAINTS_FORMULAS_H
#define RBE_CONSTRAINTS_FORMULAS_H

#include "base/generic_math.h"
#include "constraints/shake.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared here */
#define RBE_FOR_UNROLLED(index, count) RBE_UNROLL for (int index = 0; (index) < (count); (index)++)

RBE_INLINE int rbe_count_group_atoms(rbe_shake_shape shape) {
    return shape == RBE_THREE_BONDS ? 4 : shape == RBE_ONE_BOND ? 2 : 3;
}
RBE_INLINE int rbe_count_constraints(rbe_shake_shape shape) {
    return shape == RBE_TRIANGLE ? 3 : rbe_count_group_atoms(shape) - 1;
}
RBE_INLINE int rbe_get_first_atom(rbe_shake_shape shape, int c) {
    return shape == RBE_TRIANGLE && c == 2;
}
RBE_INLINE int rbe_get_second_atom(rbe_shake_shape shape, int c) {
    return shape == RBE_TRIANGLE && c == 2 ? 2 : c + 1;
}

/* The sign with which constraint c's force acts on an atom, or 0. */
RBE_INLINE int rbe_get_force_sign(rbe_shake_shape shape, int c, int atom) {
    return (atom == rbe_get_first_atom(shape, c)) - (atom == rbe_get_second_atom(shape, c));
}

RBE_GENERIC struct rbe_shake_input {
    rbe_number s[3][3], lengths[3], inverse_masses[4];
};

/* An iteration sets lambda_c = linear_solution_c - sum_(e <= f) quadratic_cef lambda_e lambda_f. */
RBE_GENERIC struct rbe_shake_equations {
    rbe_number r[3][3], linear_solution[3], quadratic[3][3][3], lambda[3];
    rbe_mask active; /* set until the iteration has converged or diverged */
};

RBE_FORMULA rbe_number rbe_dot_product(const rbe_number a[3], const rbe_number b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* One component of the vectors from each constraint's second atom to its first. */
RBE_FORMULA void rbe_compute_separations(rbe_shake_shape shape, const rbe_number coordinates[4],
                                         int axis, rbe_number separations[3][3]) {
    RBE_FOR_UNROLLED(c, rbe_count_constraints(shape)) {
        separations[c][axis] =
            coordinates[rbe_get_first_atom(shape, c)] - coordinates[rbe_get_second_atom(shape, c)];
    }
}

/* The matrix W. Sums start from -0, since x + -0 is x and compilers remove the addition. */
RBE_FORMULA void rbe_compute_coupling(rbe_shake_shape shape, const rbe_number inverse_masses[4],
                                      rbe_number coupling[3][3]) {
    const int n = rbe_count_constraints(shape);
    RBE_FOR_UNROLLED(c, n) RBE_FOR_UNROLLED(e, n) {
        coupling[c][e] = RBE_SPLAT(-0.0);
        RBE_FOR_UNROLLED(atom, rbe_count_group_atoms(shape)) {
            const int sign =
                rbe_get_force_sign(shape, c, atom) * rbe_get_force_sign(shape, e, atom);
            if (sign) coupling[c][e] += (rbe_real)sign * inverse_masses[atom];
        }
    }
}

/* Inverts a matrix of size 2 or 3 by cofactors, and returns its determinant. */
RBE_FORMULA rbe_number rbe_invert_matrix(int size, rbe_number a[3][3], rbe_number inverse[3][3]) {
    RBE_FOR_UNROLLED(i, size) RBE_FOR_UNROLLED(j, size) {
        const int i1 = (i + 1) % size, j1 = (j + 1) % size, i2 = (i + 2) % 3, j2 = (j + 2) % 3;
        if (size == 3)
            inverse[j][i] = a[i1][j1] * a[i2][j2] - a[i1][j2] * a[i2][j1];
        else
            inverse[j][i] = i == j ? a[i1][j1] : -a[i1][j1];
    }
    rbe_number determinant = RBE_SPLAT(-0.0);
    RBE_FOR_UNROLLED(j, size) determinant += a[0][j] * inverse[j][0];
    const rbe_number scale = 1 / determinant;
    RBE_FOR_UNROLLED(i, size) RBE_FOR_UNROLLED(j, size) inverse[i][j] *= scale;
    return determinant;
}

/* Completes `system`, whose r is set, for any shape but RBE_ONE_BOND. The result is set where the
 * linear part is singular. */
RBE_FORMULA rbe_mask rbe_build_shake_equations(rbe_shake_shape shape,
                                               const RBE_OF(rbe_shake_input) * input,
                                               RBE_OF(rbe_shake_equations) * system) {
    const int n = rbe_count_constraints(shape);
    rbe_number coupling[3][3], linear[3][3], inverse[3][3], residual[3];
    rbe_compute_coupling(shape, input->inverse_masses, coupling);
    RBE_FOR_UNROLLED(c, n) {
        residual[c] =
            input->lengths[c] * input->lengths[c] - rbe_dot_product(input->s[c], input->s[c]);
        RBE_FOR_UNROLLED(e, n) {
            linear[c][e] = 2 * coupling[c][e] * rbe_dot_product(input->s[c], system->r[e]);
        }
    }
    const rbe_number determinant = rbe_invert_matrix(n, linear, inverse);
    system->active = RBE_FULL_MASK;
    RBE_FOR_UNROLLED(c, n) {
        system->lambda[c] = RBE_SPLAT(0);
        system->linear_solution[c] = RBE_SPLAT(-0.0);
        RBE_FOR_UNROLLED(k, n) system->linear_solution[c] += inverse[c][k] * residual[k];
    }
    RBE_FOR_UNROLLED(e, n) RBE_FOR_UNROLLED(f, n) {
        if (f < e) continue;
        const rbe_number r_dot_r =
            (rbe_real)(e == f ? 1 : 2) * rbe_dot_product(system->r[e], system->r[f]);
        RBE_FOR_UNROLLED(c, n) {
            rbe_number sum = RBE_SPLAT(-0.0);
            RBE_FOR_UNROLLED(k, n) sum += inverse[c][k] * (coupling[k][e] * coupling[k][f]);
            system->quadratic[c][e][f] = sum * r_dot_r;
        }
    }
    return (rbe_mask)(determinant == 0);
}

/* Sets the lambda of RBE_ONE_BOND to the root of a lambda^2 + 2 b lambda + c that is nearer to 0.
 * If there is none, it takes the vertex and sets `has_no_solution`. The result is set where the
 * atoms coincide. */
RBE_FORMULA rbe_mask rbe_solve_one_bond(const RBE_OF(rbe_shake_input) * input,
                                        RBE_OF(rbe_shake_equations) * system,
                                        rbe_mask *has_no_solution) {
    const rbe_number coupling = input->inverse_masses[0] + input->inverse_masses[1];
    const rbe_number a = coupling * coupling * rbe_dot_product(system->r[0], system->r[0]);
    const rbe_number b = coupling * rbe_dot_product(input->s[0], system->r[0]);
    const rbe_number c =
        rbe_dot_product(input->s[0], input->s[0]) - input->lengths[0] * input->lengths[0];
    const rbe_number discriminant = b * b - a * c;
    const rbe_number root = rbe_sqrt(rbe_max(discriminant, RBE_SPLAT(0)));
    *has_no_solution = (rbe_mask)(discriminant < 0);
    system->lambda[0] =
        RBE_SELECT(discriminant <= 0, -b / a, -c / (b + RBE_SELECT(b < 0, -root, root)));
    return (rbe_mask)(a == 0);
}

/* An inactive lane keeps its lambdas, so a group's result does not depend on the other groups. */
RBE_FORMULA void rbe_run_shake_iteration(rbe_shake_shape shape, rbe_real tolerance,
                                         RBE_OF(rbe_shake_equations) * system) {
    /* Lambdas beyond this have diverged, and their squares would overflow. */
    const rbe_real lambda_limit = (rbe_real)(sizeof(rbe_real) == 4 ? 1e15 : 1e150);
    const int n = rbe_count_constraints(shape);
    rbe_number next[3], max_change = RBE_SPLAT(0), max_lambda = RBE_SPLAT(0);
    RBE_FOR_UNROLLED(c, n) {
        next[c] = system->linear_solution[c];
        RBE_FOR_UNROLLED(e, n) {
            rbe_number row = RBE_SPLAT(-0.0);
            RBE_FOR_UNROLLED(f, n) {
                if (f >= e) row += system->quadratic[c][e][f] * system->lambda[f];
            }
            next[c] -= row * system->lambda[e];
        }
        max_change = rbe_max(rbe_abs(next[c] - system->lambda[c]), max_change);
        max_lambda = rbe_max(rbe_abs(next[c]), max_lambda);
    }
    RBE_FOR_UNROLLED(c, n) {
        system->lambda[c] = RBE_SELECT(system->active, next[c], system->lambda[c]);
    }
    system->active &= (rbe_mask)(max_change > tolerance) & (rbe_mask)(max_lambda <= lambda_limit);
}

/* The force of each constraint on its first atom. force_scale is 1 / timestep_squared. */
RBE_FORMULA void rbe_compute_constraint_forces(rbe_shake_shape shape, rbe_real force_scale,
                                               const RBE_OF(rbe_shake_equations) * system,
                                               rbe_number forces[3][3]) {
    RBE_FOR_UNROLLED(c, rbe_count_constraints(shape)) RBE_FOR_UNROLLED(axis, 3) {
        forces[c][axis] = system->lambda[c] * force_scale * system->r[c][axis];
    }
}

RBE_FORMULA void rbe_sum_atom_force(rbe_shake_shape shape, rbe_number constraint_forces[3][3],
                                    int atom, rbe_number sum[3]) {
    RBE_FOR_UNROLLED(axis, 3) {
        sum[axis] = RBE_SPLAT(-0.0);
        RBE_FOR_UNROLLED(c, rbe_count_constraints(shape)) {
            const int sign = rbe_get_force_sign(shape, c, atom);
            if (sign) sum[axis] += (rbe_real)sign * constraint_forces[c][axis];
        }
    }
}

/* The group's virial over its number of atoms. */
RBE_FORMULA void rbe_compute_atom_virial(rbe_shake_shape shape, rbe_number r[3][3],
                                         rbe_number constraint_forces[3][3], rbe_number virial[6]) {
    const int row[6] = {0, 1, 2, 0, 0, 1}, column[6] = {0, 1, 2, 1, 2, 2};
    RBE_FOR_UNROLLED(i, 6) {
        virial[i] = RBE_SPLAT(-0.0);
        RBE_FOR_UNROLLED(c, rbe_count_constraints(shape)) {
            virial[i] += constraint_forces[c][row[i]] * r[c][column[i]];
        }
        virial[i] *= 1 / (rbe_real)rbe_count_group_atoms(shape);
    }
}

#endif
