// Tests the SHAKE kernel on every instruction set, against the conditions that define its result.
#include "shake_system.h"

#include <gtest/gtest.h>

namespace {

template <class Check>
void for_each_kernel(Check check) {
    for (const rbe_isa isa : {RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512})
        for (const rbe_shake_shape shape :
             {RBE_TRIANGLE, RBE_TWO_BONDS, RBE_THREE_BONDS, RBE_ONE_BOND}) {
            SCOPED_TRACE(testing::Message() << "isa " << isa << ", shape " << shape);
            if (rbe_isa_available(isa)) check(isa, shape);
        }
}

TEST(Shake, ForcesSatisfyConstraintsAndMatchVirial) {
    for_each_kernel([](rbe_isa isa, rbe_shake_shape shape) {
        ShakeSystem system(shape);
        ASSERT_TRUE(system.apply_shake(isa, shape));
        std::vector<double> constrained = system.predicted;
        for (size_t i = 0; i < constrained.size(); i++)
            constrained[i] += 0.5 * system.forces[i] / system.masses[i / 3];
        for (const rbe_shake_group &group : system.groups)
            for (size_t c = 0; c < system.pairs.size(); c++)
                EXPECT_NEAR(system.get_distance(constrained, group.atoms[0], c), group.lengths[c],
                            1e-12);

        // The tensors x f and f x are equal only if the forces exert no torque.
        const int axes[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
        for (int k = 0; k < 6; k++) {
            double sum_xf = 0, sum_fx = 0, per_atom_sum = 0;
            for (size_t i = 0; i < ShakeSystem::atom_count; i++) {
                const double *x = &system.positions[3 * i], *f = &system.forces[3 * i];
                sum_xf += x[axes[k][0]] * f[axes[k][1]];
                sum_fx += x[axes[k][1]] * f[axes[k][0]];
                per_atom_sum += system.virials[6 * i + k];
            }
            for (const double sum : {sum_xf, sum_fx, per_atom_sum})
                EXPECT_NEAR(system.virial[k], sum, 1e-12);
        }
    });
}

TEST(Shake, OnlyLocalAtomsReceiveForcesAndVirial) {
    for_each_kernel([](rbe_isa isa, rbe_shake_shape shape) {
        const size_t local_count = 22; // one group has both local and ghost atoms
        ShakeSystem all_local(shape), with_ghosts(shape);
        ASSERT_TRUE(all_local.apply_shake(isa, shape) &&
                    with_ghosts.apply_shake(isa, shape, local_count));
        std::fill(all_local.forces.begin() + 3 * local_count, all_local.forces.end(), 0);
        EXPECT_EQ(with_ghosts.forces, all_local.forces);
        double local_virial = 0;
        for (size_t i = 0; i < local_count; i++) local_virial += all_local.virials[6 * i];
        EXPECT_NEAR(with_ghosts.virial[0], local_virial, 1e-12);
    });
}

TEST(Shake, FailsForCoincidentAtoms) {
    for_each_kernel([](rbe_isa isa, rbe_shake_shape shape) {
        ShakeSystem system(shape);
        std::fill(system.positions.end() - 12, system.positions.end(), 1);
        EXPECT_FALSE(system.apply_shake(isa, shape));
    });
}

} // namespace
