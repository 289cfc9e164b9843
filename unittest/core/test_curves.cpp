// Tabulated potentials on each instruction set and in both precisions, against a direct sum.
#include "curve_system.h"

#include <gtest/gtest.h>

namespace {

void expect_direct_sum(const CurveSystem &system) {
    std::vector<double> expected(3 * size_t{CurveSystem::atom_count});
    const rbe_pair_totals expected_totals = system.sum_directly(expected);
    rbe_pair *pair = nullptr;
    ASSERT_EQ(rbe_pair_create(&system.options, &pair), RBE_OK);
    EXPECT_EQ(system.set_model(pair), RBE_OK);
    for (const auto &[purpose, has_energy] : {std::pair{RBE_EXACT, false},
                                              {RBE_SETUP, true},
                                              {RBE_DYNAMICS, false},
                                              {RBE_DYNAMICS, true}}) {
        std::vector<double> forces(expected.size());
        rbe_pair_atoms atoms{};
        atoms.atoms.count = CurveSystem::atom_count;
        atoms.atoms.positions = system.positions.data();
        atoms.atoms.charges = system.charges.data();
        atoms.atoms.forces = forces.data();
        atoms.types = system.types.data();
        atoms.bonds = system.bonds;
        rbe_pair_step step{};
        step.purpose = purpose;
        step.energy = has_energy;
        rbe_pair_totals totals{};
        EXPECT_EQ(rbe_pair_compute(pair, &atoms, &step, &totals), RBE_OK);
        for (size_t k = 0; k < forces.size(); k++) EXPECT_NEAR(forces[k], expected[k], 3e-5) << k;
        EXPECT_NEAR(totals.vdw_energy, has_energy * expected_totals.vdw_energy, 1e-3);
        EXPECT_NEAR(totals.coulomb_energy, has_energy * expected_totals.coulomb_energy, 1e-3);
    }
    EXPECT_TRUE(rbe_pair_describe(pair).single_precision);
    rbe_pair_destroy(pair);
}

TEST(Curves, MatchADirectSum) {
    for (const int type_count : {2, 12, 70})
        for (const bool is_uniform : {false, true}) {
            CurveSystem system(type_count, is_uniform);
            for (const rbe_isa isa : {RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512}) {
                SCOPED_TRACE(testing::Message() << "types " << type_count << ", uniform "
                                                << is_uniform << ", isa " << isa);
                system.options.isa = isa;
                if (rbe_isa_available(isa)) expect_direct_sum(system);
            }
        }
}

TEST(Curves, InvalidSetsAreRejected) {
    CurveSystem system(2, false);
    rbe_error error{};
    system.options.error = &error;
    rbe_pair *pair = nullptr;
    ASSERT_EQ(rbe_pair_create(&system.options, &pair), RBE_OK);
    system.type_pairs[1].indices[0] = 4;
    EXPECT_EQ(system.set_model(pair), RBE_BAD_MODEL);
    EXPECT_STREQ(error.message,
                 "curves.type_pairs[0][1].indices[0] = 4 is outside the range -1 to 3");
    system.type_pairs[1].indices[0] = 0;
    system.set.row_count++;
    EXPECT_EQ(system.set_model(pair), RBE_BAD_MODEL);
    rbe_pair_destroy(pair);
}

} // namespace
