// The SHAKE kernel. Each thread solves one cluster.
#pragma once

#include "constraints/device_shake.h"
#include "constraints/formulas.h"
#include "context/atom_arrays.h"

namespace rbe::device::constraints {

// In pinned memory. Kernels only set them.
struct ErrorFlags {
    int is_singular, has_no_solution;
};

struct Virial {
    double components[6];
};

KOKKOS_INLINE_FUNCTION void init_value(Virial &virial) { virial = {}; }

KOKKOS_INLINE_FUNCTION void join_values(RBE_JOIN_VOLATILE Virial &target,
                                        const RBE_JOIN_VOLATILE Virial &source) {
    for (int i = 0; i < 6; i++) target.components[i] = target.components[i] + source.components[i];
}

template <class Real>
struct SolveClusters {
    rbe_kokkos_shake_step step;
    ErrorFlags *flags;
    Real timestep = static_cast<Real>(step.timestep);
    Real timestep_squared = static_cast<Real>(step.timestep_squared);
    Real force_scale = static_cast<Real>(1 / step.timestep_squared);
    Real tolerance = static_cast<Real>(step.tolerance);

    KOKKOS_INLINE_FUNCTION void operator()(int index) const { solve_any_shape(index, nullptr); }

    // No virial is computed if `virial` is null.
    KOKKOS_FORCEINLINE_FUNCTION void solve_any_shape(int index, Virial *virial) const {
        const rbe_kokkos_shake_cluster cluster = step.clusters[index];
        switch (cluster.shape) {
        case RBE_TRIANGLE:
            return solve_cluster<RBE_TRIANGLE>(cluster, virial);
        case RBE_TWO_BONDS:
            return solve_cluster<RBE_TWO_BONDS>(cluster, virial);
        case RBE_THREE_BONDS:
            return solve_cluster<RBE_THREE_BONDS>(cluster, virial);
        case RBE_ONE_BOND:
            return solve_cluster<RBE_ONE_BOND>(cluster, virial);
        }
    }

private:
    using Input = rbe_shake_input<Real>;
    using Equations = rbe_shake_equations<Real>;

    KOKKOS_FORCEINLINE_FUNCTION static Real load_real(const rbe_kokkos_array &array, int atom,
                                                      int axis = 0) {
        return static_cast<const Real *>(
            array.data)[atom * array.atom_stride + axis * array.component_stride];
    }

    // The displacement in the next step, without constraints.
    KOKKOS_FORCEINLINE_FUNCTION Real predict_displacement(int owner, int axis,
                                                          Real inverse_mass) const {
        const auto force = static_cast<Real>(load_element(step.forces, owner, axis));
        return timestep * load_real(step.velocities, owner, axis) +
               timestep_squared * inverse_mass * force;
    }

    template <rbe_shake_shape shape>
    KOKKOS_FORCEINLINE_FUNCTION void load_cluster(const rbe_kokkos_shake_cluster &cluster,
                                                  Input &input, Equations &system) const {
        const int *atoms = cluster.group.atoms;
        RBE_FOR_UNROLLED(c, rbe_count_constraints(shape)) {
            input.lengths[c] = static_cast<Real>(cluster.group.lengths[c]);
        }
        RBE_FOR_UNROLLED(i, rbe_count_group_atoms(shape)) {
            const int atom = cluster.owners[i] >= 0 ? cluster.owners[i] : atoms[i];
            input.inverse_masses[i] =
                1 / load_real(step.masses, step.types ? step.types[atom] : atom);
        }
        RBE_FOR_UNROLLED(axis, 3) {
            Real current[4], next[4];
            RBE_FOR_UNROLLED(i, rbe_count_group_atoms(shape)) {
                current[i] = load_real(step.positions, atoms[i], axis);
                // Relative to the first atom, so that the displacement keeps its precision.
                next[i] = step.predicted.data ? load_real(step.predicted, atoms[i], axis)
                                              : (current[i] - current[0]) +
                                                    predict_displacement(cluster.owners[i], axis,
                                                                         input.inverse_masses[i]);
            }
            rbe_compute_separations(shape, current, axis, system.r);
            rbe_compute_separations(shape, next, axis, input.s);
        }
    }

    // Returns false if the equations are singular.
    template <rbe_shake_shape shape>
    KOKKOS_FORCEINLINE_FUNCTION bool solve_lambdas(const Input &input, Equations &system) const {
        if constexpr (shape == RBE_ONE_BOND) {
            rbe_mask has_no_solution = 0;
            if (rbe_solve_one_bond(&input, &system, &has_no_solution)) return false;
            if (has_no_solution) flags->has_no_solution = 1;
            return true;
        } else {
            if (rbe_build_shake_equations(shape, &input, &system)) return false;
            for (int i = 0; i < step.max_iterations && system.active; i++)
                rbe_run_shake_iteration(shape, tolerance, &system);
            return true;
        }
    }

    template <rbe_shake_shape shape>
    KOKKOS_FORCEINLINE_FUNCTION void add_results(const int owners[4], Equations &system,
                                                 Virial *virial) const {
        Real constraint_forces[3][3], atom_virial[6] = {};
        rbe_compute_constraint_forces(shape, force_scale, &system, constraint_forces);
        if (virial) rbe_compute_atom_virial(shape, system.r, constraint_forces, atom_virial);
        const OutputArray forces{step.forces}, virials{step.virials};
        RBE_FOR_UNROLLED(i, rbe_count_group_atoms(shape)) {
            if (owners[i] < 0) continue;
            Real force[3];
            rbe_sum_atom_force(shape, constraint_forces, i, force);
            RBE_FOR_UNROLLED(axis, 3) forces.add_element(owners[i], axis, force[axis]);
            if (!virial) continue;
            RBE_FOR_UNROLLED(k, 6) {
                virial->components[k] += atom_virial[k];
                if (step.virials.data) virials.add_element(owners[i], k, atom_virial[k]);
            }
        }
    }

    template <rbe_shake_shape shape>
    KOKKOS_FORCEINLINE_FUNCTION void solve_cluster(const rbe_kokkos_shake_cluster &cluster,
                                                   Virial *virial) const {
        bool has_owner = false;
        RBE_FOR_UNROLLED(i, rbe_count_group_atoms(shape)) has_owner |= cluster.owners[i] >= 0;
        if (!has_owner) return;
        Input input;
        Equations system;
        load_cluster<shape>(cluster, input, system);
        if (solve_lambdas<shape>(input, system))
            add_results<shape>(cluster.owners, system, virial);
        else
            flags->is_singular = 1;
    }
};

template <class Real>
struct SolveClustersWithVirial : Reduction<Virial> {
    SolveClusters<Real> solver;

    KOKKOS_INLINE_FUNCTION void operator()(int index, Virial &virial) const {
        solver.solve_any_shape(index, &virial);
    }
};

} // namespace rbe::device::constraints
