// The kernels of the bonded terms, with one term for each thread.
#pragma once

#include "bonded/formulas/angles.h"
#include "bonded/formulas/impropers.h"
#include "bonded/formulas/pair_14.h"
#include "bonded/formulas/torsions.h"
#include "bonded/terms.h"
#include "context/device.h"

namespace rbe::device::bonded {

// The members of rbe_bonded_totals, as an array.
enum Total { energy, virial, vdw_energy_14 = 7, coulomb_energy_14, virial_14, total_count = 15 };
static_assert(sizeof(rbe_bonded_totals) == total_count * sizeof(double));

template <class Real>
struct TermTask {
    rbe_kokkos_term_job job;
    rbe_bonded_model model; // its rows are Real, on the device
    const double *pairs_14; // the repulsion and the dispersion of each pair of atom types
    int pair_row_size;
    double coulomb_constant, shift_12, shift_6, inverse_cutoff;
    int *irregular_count, *irregular_rows;
    int *has_irregular; // in pinned memory

    // Adds to `totals` unless that is null.
    KOKKOS_FORCEINLINE_FUNCTION void evaluate_term(int index, double *totals) const {
        const int *row = job.list + index * job.term_stride;
        const int size = model.term_size, type = row[size * job.slot_stride];
        const Real *coefficients =
            static_cast<const Real *>(model.rows) + int64_t{type} * RBE_MAX_BONDED_COEFFICIENTS;
        // Unused slots repeat atom 1, which is the origin.
        int atoms[4];
        RBE_UNROLL
        for (int i = 0; i < 4; i++) atoms[i] = row[(i < size ? i : 1) * job.slot_stride];
        rbe_bonded_term<Real> term{};
        term.is_regular = 1;
        RBE_UNROLL
        for (int i = 0; i < 3; i++)
            if (i < size - 1) term.positions[i] = load_separation(atoms[i + (i > 0)], atoms[1]);

        switch (model.formula) {
#define RBE_EVALUATE_CASE(name, ...)                                                               \
    case RBE_BONDED_##name:                                                                        \
        rbe_evaluate_##name(&term, coefficients, model.coefficient_count);                         \
        break;
            RBE_FOR_EACH_BONDED_FORMULA(RBE_EVALUATE_CASE)
#undef RBE_EVALUATE_CASE
        }
        if (term.is_regular == 0) return record_irregular(row);
        if (totals) tally_term(term, atoms, totals);
        if (model.has_pairs_14 && coefficients[RBE_WEIGHT_14_INDEX] > 0)
            add_pair_14(term, atoms, coefficients[RBE_WEIGHT_14_INDEX], totals);

        rbe_vector3<Real> origin_force{};
        RBE_UNROLL
        for (int i = 0; i < 3; i++) {
            if (i >= size - 1) continue;
            add_force(atoms[i + (i > 0)], term.forces[i]);
            origin_force = rbe_subtract_vectors(origin_force, term.forces[i]);
        }
        add_force(atoms[1], origin_force);
    }

private:
    KOKKOS_FORCEINLINE_FUNCTION rbe_vector3<Real> load_separation(int atom, int origin) const {
        Real values[3];
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++)
            values[axis] = static_cast<Real>(load_element(job.positions, atom, axis) -
                                             load_element(job.positions, origin, axis));
        return {values[0], values[1], values[2]};
    }

    KOKKOS_FORCEINLINE_FUNCTION void add_force(int atom, rbe_vector3<Real> force) const {
        if (atom >= job.updated_count) return;
        const Real values[3] = {force.x, force.y, force.z};
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const int64_t index =
                atom * job.forces.atom_stride + axis * job.forces.component_stride;
            if (job.forces.single_precision)
                Kokkos::atomic_add(static_cast<float *>(job.forces.data) + index,
                                   static_cast<float>(values[axis]));
            else
                Kokkos::atomic_add(static_cast<double *>(job.forces.data) + index,
                                   static_cast<double>(values[axis]));
        }
    }

    KOKKOS_INLINE_FUNCTION void record_irregular(const int *row) const {
        const int64_t row_size = model.term_size + 1;
        int *copy = irregular_rows + Kokkos::atomic_fetch_add(irregular_count, 1) * row_size;
        for (int i = 0; i < row_size; i++) copy[i] = row[i * job.slot_stride];
        *has_irregular = 1;
    }

    KOKKOS_FORCEINLINE_FUNCTION static void add_virial(double *sums, rbe_vector3<Real> position,
                                                       rbe_vector3<Real> force) {
        Real products[6] = {};
        rbe_add_outer_product(products, position, force);
        RBE_UNROLL
        for (int i = 0; i < 6; i++) sums[i] += products[i];
    }

    KOKKOS_FORCEINLINE_FUNCTION void tally_term(const rbe_bonded_term<Real> &term,
                                                const int atoms[4], double *totals) const {
        int updated_count = 0;
        RBE_UNROLL
        for (int i = 0; i < 4; i++)
            updated_count += i < model.term_size && atoms[i] < job.updated_count;
        const Real fraction = Real(updated_count) / Real(model.term_size);
        totals[energy] += fraction * term.energy;
        RBE_UNROLL
        for (int i = 0; i < 3; i++)
            add_virial(totals + virial, term.positions[i],
                       rbe_scale_vector(fraction, term.forces[i]));
    }

    KOKKOS_FORCEINLINE_FUNCTION void add_pair_14(rbe_bonded_term<Real> &term, const int atoms[4],
                                                 Real weight, double *totals) const {
        const double *values = pairs_14 + 2 * (int64_t{job.atom_types[atoms[0]]} * pair_row_size +
                                               job.atom_types[atoms[3]]);
        const double charge_product = coulomb_constant * load_element(job.charges, atoms[0]) *
                                      load_element(job.charges, atoms[3]);
        const rbe_pair_14<Real> pair = {Real(values[0]), Real(values[1]), Real(charge_product),
                                        Real(shift_12),  Real(shift_6),   Real(inverse_cutoff)};
        const auto separation = rbe_subtract_vectors(term.positions[0], term.positions[2]);
        const auto result = rbe_evaluate_pair_14(&pair, rbe_compute_dot(separation, separation));
        rbe_add_scaled_vector(&term.forces[0], weight * result.force, separation);
        rbe_add_scaled_vector(&term.forces[2], -weight * result.force, separation);
        if (!totals) return;
        weight *= Real((atoms[0] < job.updated_count) + (atoms[3] < job.updated_count)) / 2;
        totals[vdw_energy_14] += weight * result.vdw_energy;
        totals[coulomb_energy_14] += weight * result.coulomb_energy;
        add_virial(totals + virial_14, separation,
                   rbe_scale_vector(weight * result.force, separation));
    }
};

template <class Real>
struct TallyTerms {
    using value_type = double[];
    int value_count;
    TermTask<Real> task;

    KOKKOS_INLINE_FUNCTION void operator()(int index, double *totals) const {
        task.evaluate_term(index, totals);
    }
};

// Several styles in one launch. Each starts at a multiple of `alignment`, so that no warp diverges.
template <class Real>
struct ComputeTermForces {
    static constexpr int max_task_count = 4, alignment = 64;
    TermTask<Real> tasks[max_task_count];
    int starts[max_task_count + 1];
    int task_count;

    void add_task(const TermTask<Real> &task) {
        starts[task_count + 1] =
            starts[task_count] + count_blocks(task.job.term_count, alignment) * alignment;
        tasks[task_count++] = task;
    }

    KOKKOS_INLINE_FUNCTION void operator()(int index) const {
        // Constant indices keep the tasks out of local memory.
        TermTask<Real> task = tasks[0];
        int start = 0;
        RBE_UNROLL
        for (int i = 1; i < max_task_count; i++)
            if (i < task_count && index >= starts[i]) {
                task = tasks[i];
                start = starts[i];
            }
        if (index - start < task.job.term_count) task.evaluate_term(index - start, nullptr);
    }
};

} // namespace rbe::device::bonded
