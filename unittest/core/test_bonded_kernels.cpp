// The bonded kernels of each instruction set. The plugin's tests compare the widest with LAMMPS.
#include "bonded_system.h"

namespace {

TEST(BondedKernels, InstructionSetsAndPrecisionsAgree) {
    for (int index = 0; const rbe_bonded_style *style = rbe_get_bonded_style(index); index++) {
        BondedSystem system(*style);
        const BondedResults expected = system.evaluate(RBE_ISA_BEST, false);
        for (const rbe_isa isa : {RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512})
            for (const bool is_single : {true, false}) {
                SCOPED_TRACE(testing::Message() << "style " << index << ", isa " << isa
                                                << (is_single ? ", single" : ""));
                const BondedResults results = system.evaluate(isa, is_single);
                const double tolerance = is_single ? 1e-5 : 1e-12;
                expect_near_in_norm(results.forces.data(), expected.forces.data(),
                                    expected.forces.size(), tolerance);
                expect_near_totals(results.totals, expected.totals, tolerance);
                EXPECT_EQ(results.irregular_terms, expected.irregular_terms);
            }
    }
}

TEST(BondedKernels, RecordsOfAnotherSizeAreRejected) {
    const std::string bytes(9, '\1');
    const int is_type_set[] = {0, 1};
    const rbe_bonded_record record{bytes.data(), bytes.size(), 1, is_type_set};
    for (int index = 0; const rbe_bonded_style *style = rbe_get_bonded_style(index); index++) {
        std::vector<double> rows(size_t{2} * RBE_MAX_BONDED_COEFFICIENTS);
        rbe_error error{};
        EXPECT_EQ(rbe_convert_bonded_record(style, &record, rows.data(), &error), RBE_BAD_MODEL);
        EXPECT_TRUE(std::string(error.message).starts_with("its restart record has 9 bytes"));
    }
}

} // namespace
