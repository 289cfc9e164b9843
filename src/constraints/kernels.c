/* Compiled once for each instruction set, in double precision, under the name RBE_KERNELS. Each
 * lane holds one group. */
#include "constraints/formulas.h"

/* An iteration on one vector is a chain of dependent products, so this many vectors are
 * interleaved. */
enum { BLOCK_VECTOR_COUNT = 4 };

typedef struct rbe_shake_equations shake_equations;

ALWAYS_INLINE void load_separations(rbe_shake_shape shape,
                                    const rbe_shake_group *const lanes[LANES],
                                    const double *positions, vec separations[3][3]) {
    RBE_FOR_UNROLLED(axis, 3) {
        vec x[4];
        RBE_FOR_UNROLLED(atom, rbe_count_group_atoms(shape)) {
#define COORDINATE(lane) positions[3 * (ptrdiff_t)lanes[lane]->atoms[atom] + axis]
            x[atom] = MAKE_WIDE(COORDINATE);
        }
        rbe_compute_separations(shape, x, axis, separations);
    }
}

/* Lanes from `group_count` on repeat the last group. Returns false if any lane is singular. */
ALWAYS_INLINE bool build_equations(rbe_shake_shape shape, const rbe_shake_group *groups,
                                   int group_count, const rbe_shake_step *step,
                                   shake_equations *system) {
    const rbe_shake_group *lanes[LANES];
    RBE_FOR_UNROLLED(lane, LANES) lanes[lane] = groups + min_int(lane, group_count - 1);
    struct rbe_shake_input input;
    load_separations(shape, lanes, step->positions, system->r);
    load_separations(shape, lanes, step->predicted, input.s);
    RBE_FOR_UNROLLED(atom, rbe_count_group_atoms(shape)) {
#define MASS_BY_TYPE(lane) step->masses[step->types[lanes[lane]->atoms[atom]]]
#define MASS_BY_ATOM(lane) step->masses[lanes[lane]->atoms[atom]]
        input.inverse_masses[atom] =
            1 / (step->types ? MAKE_WIDE(MASS_BY_TYPE) : MAKE_WIDE(MASS_BY_ATOM));
    }
#define LENGTH(lane) lanes[lane]->lengths[c]
    RBE_FOR_UNROLLED(c, rbe_count_constraints(shape)) input.lengths[c] = MAKE_WIDE(LENGTH);
    if (shape != RBE_ONE_BOND)
        return !convert_mask_to_bits(rbe_build_shake_equations(shape, &input, system));
    vec_bits has_no_solution;
    const vec_bits is_singular = rbe_solve_one_bond(&input, system, &has_no_solution);
    if (step->has_no_solution && convert_mask_to_bits(has_no_solution))
        *step->has_no_solution = true;
    return !convert_mask_to_bits(is_singular);
}

/* Adds lane i of `width` vectors to the row of lane i's atom, if that atom is local. */
ALWAYS_INLINE void add_to_rows(const rbe_shake_group *groups, int group_count, int atom,
                               int local_count, const vec *values, int width, double *rows) {
    RBE_FOR_UNROLLED(lane, LANES) {
        if (lane >= group_count || groups[lane].atoms[atom] >= local_count) continue;
        double *row = rows + (ptrdiff_t)width * groups[lane].atoms[atom];
        RBE_FOR_UNROLLED(i, width) row[i] += values[i][lane];
    }
}

ALWAYS_INLINE void add_virials(rbe_shake_shape shape, const rbe_shake_group *groups,
                               int group_count, const rbe_shake_step *step, vec r[3][3],
                               vec force[3][3], vec total[6]) {
    vec atom_virial[6], local_atom_count = splat(0);
    rbe_compute_atom_virial(shape, r, force, atom_virial);
    RBE_FOR_UNROLLED(atom, rbe_count_group_atoms(shape)) {
#define IS_LOCAL(lane) ((lane) < group_count && groups[lane].atoms[atom] < step->local_count)
        local_atom_count += MAKE_WIDE(IS_LOCAL);
        if (step->virials)
            add_to_rows(groups, group_count, atom, step->local_count, atom_virial, 6,
                        step->virials);
    }
    RBE_FOR_UNROLLED(i, 6) total[i] += local_atom_count * atom_virial[i];
}

ALWAYS_INLINE void add_results(rbe_shake_shape shape, const rbe_shake_group *groups,
                               int group_count, const rbe_shake_step *step, shake_equations *system,
                               vec virial[6]) {
    vec force[3][3];
    rbe_compute_constraint_forces(shape, 1 / step->timestep_squared, system, force);
    RBE_FOR_UNROLLED(atom, rbe_count_group_atoms(shape)) {
        vec sum[3];
        rbe_sum_atom_force(shape, force, atom, sum);
        add_to_rows(groups, group_count, atom, step->local_count, sum, 3, step->forces);
    }
    if (step->virial || step->virials)
        add_virials(shape, groups, group_count, step, system->r, force, virial);
}

/* The pair kernel has evicted these arrays from the caches. While one block iterates, this
 * prefetches the atoms of the next block and the groups of the block after that. */
ALWAYS_INLINE void prefetch_next_block(rbe_shake_shape shape, const rbe_shake_group *groups,
                                       int count, const rbe_shake_step *step) {
    enum { BLOCK_GROUP_COUNT = BLOCK_VECTOR_COUNT * LANES };
    for (int i = BLOCK_GROUP_COUNT; i < min_int(2 * BLOCK_GROUP_COUNT, count - BLOCK_GROUP_COUNT);
         i++) {
        __builtin_prefetch(&groups[i + BLOCK_GROUP_COUNT]);
        RBE_FOR_UNROLLED(atom, rbe_count_group_atoms(shape)) {
            const ptrdiff_t index = groups[i].atoms[atom];
            __builtin_prefetch(step->positions + 3 * index);
            __builtin_prefetch(step->predicted + 3 * index);
        }
    }
}

ALWAYS_INLINE bool solve_groups(rbe_shake_shape shape, const rbe_shake_group *groups, int count,
                                const rbe_shake_step *step) {
    vec virial[6] = {{0}};
    for (; count > 0; count -= BLOCK_VECTOR_COUNT * LANES) {
        const int vector_count = min_int(BLOCK_VECTOR_COUNT, round_up(count, LANES) / LANES);
        shake_equations block[BLOCK_VECTOR_COUNT];
        for (int v = 0; v < vector_count; v++)
            if (!build_equations(shape, groups + v * LANES, count - v * LANES, step, &block[v]))
                return false;
        prefetch_next_block(shape, groups, count, step);
        for (int iteration = 0; shape != RBE_ONE_BOND && iteration < step->max_iterations;
             iteration++) {
            vec_bits active = {0};
            for (int v = 0; v < vector_count; v++) {
                rbe_run_shake_iteration(shape, step->tolerance, &block[v]);
                active |= block[v].active;
            }
            if (!convert_mask_to_bits(active)) break;
        }
        for (int v = 0; v < vector_count; v++)
            add_results(shape, groups + v * LANES, count - v * LANES, step, &block[v], virial);
        groups += min_int(count, BLOCK_VECTOR_COUNT * LANES);
    }
    if (step->virial) RBE_FOR_UNROLLED(i, 6) step->virial[i] += sum_lanes(virial[i]);
    return true;
}

static bool solve_shake(rbe_shake_shape shape, const rbe_shake_group *groups, int count,
                        const rbe_shake_step *input_step) {
    /* A copy, so that the compiler need not read it again after each store of a force. */
    const rbe_shake_step step = *input_step;
    if (shape == RBE_TRIANGLE) return solve_groups(RBE_TRIANGLE, groups, count, &step);
    if (shape == RBE_TWO_BONDS) return solve_groups(RBE_TWO_BONDS, groups, count, &step);
    if (shape == RBE_ONE_BOND) return solve_groups(RBE_ONE_BOND, groups, count, &step);
    return solve_groups(RBE_THREE_BONDS, groups, count, &step);
}

const rbe_shake_kernels RBE_KERNELS = {solve_shake};
