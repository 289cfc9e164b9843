// Tests sums over all k-vectors against the textbook sum, known constants and finite differences.
#include "reference.h"

#include <cstdlib>
#include <fstream>

namespace {

class EachEvaluator : public testing::TestWithParam<rbe_evaluator_kind> {
protected:
    static rbe_options make_evaluator_options(double accuracy, double cutoff = 8) {
        rbe_options options = make_options(accuracy, cutoff);
        options.evaluator = GetParam();
        options.batch = RBE_BATCH_ALL;
        return options;
    }

    static double compute_lattice_energy(const System &crystal, double cutoff) {
        Solver solver(make_evaluator_options(1e-10, cutoff), crystal);
        return solver.run_step(crystal).totals.energy +
               compute_reference_real_space(crystal, solver.get_info().g_ewald, cutoff)
                   .totals.energy;
    }
};

TEST_P(EachEvaluator, MeetsEachAccuracyInBothPrecisions) {
    const System system = make_random_charges(make_box(14, 17, 20, 3, -2, 4), 400, 1);
    for (const double accuracy : {1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-11}) {
        SCOPED_TRACE(accuracy);
        Solver solver(make_evaluator_options(accuracy), system);
        const double g = solver.get_info().g_ewald;
        const Result expected = compute_reference_kspace(system, g);
        expect_close(solver.run_step(system, RBE_SETUP), expected, accuracy, g);
        expect_close(solver.run_step(system, RBE_DYNAMICS, 1), expected, accuracy, g);
        EXPECT_EQ(solver.get_info().single_precision, accuracy >= 1e-5);
    }
}

TEST_P(EachEvaluator, MeetsAccuracyInArbitraryBoxes) {
    for (unsigned seed = 1; seed <= 40; seed++) {
        SCOPED_TRACE(seed);
        const System system = make_arbitrary_system(seed);
        const double accuracy = std::pow(10, -3.0 - seed % 7);
        Solver solver(make_evaluator_options(accuracy), system);
        const double g = solver.get_info().g_ewald;
        expect_close(solver.run_step(system, RBE_DYNAMICS), compute_reference_kspace(system, g),
                     accuracy, g);
    }
}

// All charges lie in a third of the box, which an estimate from the mean density would miss.
TEST_P(EachEvaluator, TotalErrorIsWithinAccuracyInInhomogeneousSystem) {
    System system = make_random_charges(make_box(14, 14, 14), 400, 2);
    system.cell.edge[2][2] *= 3;
    Solver solver(make_evaluator_options(1e-4, 6), system);
    Values actual = solver.run_step(system).forces,
           expected = compute_reference_kspace(system, 0.4).forces;
    const Values real_space =
                     compute_reference_real_space(system, solver.get_info().g_ewald, 6).forces,
                 reference_real_space = compute_reference_real_space(system, 0.4, 13).forces;
    for (size_t i = 0; i < actual.size(); i++) actual[i] += real_space[i] - reference_real_space[i];
    EXPECT_LT(compute_rms_difference(actual, expected), 1e-4);
    EXPECT_GT(compute_rms_difference(actual, expected), 0.3 * solver.get_info().error);
}

TEST_P(EachEvaluator, GivesMadelungConstantOfRockSalt) {
    EXPECT_NEAR(compute_lattice_energy(make_rock_salt(4), 3.1) / -32, 1.747564594633, 1e-9);
}

TEST_P(EachEvaluator, GivesMadelungConstantOfCaesiumChloride) {
    const double box_length = 2 / std::sqrt(3);
    System crystal{make_box(box_length, box_length, box_length), {}, {}};
    crystal.add_atom(1, {0, 0, 0});
    crystal.add_atom(-1, {0.5, 0.5, 0.5});
    EXPECT_NEAR(-compute_lattice_energy(crystal, 3.1), 1.762674773071, 1e-9);
}

// The accuracy is deliberately loose: the forces must be the gradient of the grid's discretized
// energy.
TEST_P(EachEvaluator, ForcesMatchEnergyGradient) {
    const System system = make_random_charges(make_box(12, 13, 11, 2), 41, 3);
    for (const rbe_boundary boundary : {RBE_PERIODIC, RBE_SLAB}) {
        rbe_options options = make_evaluator_options(1e-3);
        options.boundary = boundary;
        Solver solver(options, system);
        const Values forces = solver.run_step(system).forces;
        for (size_t i = 0; i < 12; i++) {
            System displaced_plus = system, displaced_minus = system;
            displaced_plus.positions[i] += 1e-5;
            displaced_minus.positions[i] -= 1e-5;
            EXPECT_NEAR((solver.run_step(displaced_minus).totals.energy -
                         solver.run_step(displaced_plus).totals.energy) /
                            2e-5,
                        forces[i], 1e-8);
        }
    }
}

// An odd atom count gives a net charge. A slab cannot be sheared out of its plane.
TEST_P(EachEvaluator, VirialMatchesStrainDerivative) {
    const int components[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    for (const int atom_count : {40, 41})
        for (const rbe_boundary boundary : {RBE_PERIODIC, RBE_SLAB, RBE_SLAB_NO_Z_FORCE}) {
            const System system = make_random_charges(make_box(12, 13, 11), atom_count, 4);
            rbe_options options = make_evaluator_options(1e-4);
            options.boundary = boundary;
            Solver solver(options, system);
            const Result result = solver.run_step(system);
            for (int i = 0; i < (boundary == RBE_PERIODIC ? 6 : 4); i++) {
                const auto compute_energy = [&](double strain) {
                    return solver
                        .run_step(system.apply_strain(components[i][0], components[i][1], strain))
                        .totals.energy;
                };
                EXPECT_NEAR((compute_energy(-1e-6) - compute_energy(1e-6)) / 2e-6,
                            result.totals.virial[i], 1e-7);
                double per_atom_sum = 0;
                for (int atom = 0; atom < atom_count; atom++)
                    per_atom_sum += result.virials[6 * atom + i];
                EXPECT_NEAR(per_atom_sum, result.totals.virial[i], 1e-9);
            }
        }
}

// One charge in a neutralizing background has the energy E = -xi / 2L, and so the virial E / 3
// along each axis. The background term in both is about 0.007.
TEST_P(EachEvaluator, GivesWignerConstantOfNetCharge) {
    System ion{make_box(10, 10, 10), {}, {}};
    ion.add_atom(1, {0.3, 0.1, 0.8});
    const Result result = Solver(make_evaluator_options(1e-10, 9.9), ion).run_step(ion);
    const double energy = -2.837297479481 / 20;
    EXPECT_NEAR(result.totals.energy, energy, 1e-9);
    for (int i = 0; i < 3; i++) EXPECT_NEAR(result.virials[i], energy / 3, 1e-8);
}

// Two distant, oppositely charged sheets in vacuum each experience a field of 2 pi sigma from the
// other.
TEST_P(EachEvaluator, SlabGivesForceBetweenCapacitorPlates) {
    System plates{make_box(4, 4, 20), {}, {}};
    plates.add_atom(1, {0.1, 0.2, 0.1});
    plates.add_atom(-1, {0.7, 0.4, 0.9});
    for (const rbe_boundary boundary : {RBE_SLAB, RBE_SLAB_AUTO}) {
        rbe_options options = make_evaluator_options(1e-7);
        options.boundary = boundary;
        EXPECT_NEAR(Solver(options, plates).run_step(plates).forces[2], 2 * M_PI / 16, 2e-7);
    }
}

TEST_P(EachEvaluator, GroupEnergiesSumToTotal) {
    const System whole = make_random_charges(make_box(12, 13, 11, 2), 40, 5);
    System first = whole, second = whole;
    for (int i = 0; i < whole.get_atom_count(); i++) (i < 14 ? second : first).charges[i] = 0;
    Solver solver(make_evaluator_options(1e-8), whole);
    const double g = solver.get_info().g_ewald;
    const rbe_atoms a = first.get_atoms(), b = second.get_atoms();
    double energy = 0, force[3];
    ASSERT_EQ(rbe_compute_groups(solver.get_handle(), &whole.cell, &a, &b, 1, &energy, force),
              RBE_OK);
    const Result reference = compute_reference_kspace(whole, g);
    EXPECT_NEAR(2 * energy,
                reference.totals.energy - compute_reference_kspace(first, g).totals.energy -
                    compute_reference_kspace(second, g).totals.energy,
                1e-6);
    for (int c = 0; c < 3; c++) {
        double force_on_first = 0;
        for (int i = 0; i < 14; i++) force_on_first += reference.forces[3 * i + c];
        EXPECT_NEAR(force[c], force_on_first, 1e-7);
    }
}

std::vector<rbe_mode> list_kvectors_below(int squared_index_limit) {
    std::vector<rbe_mode> kvectors;
    for (int i = 0; i < 11 * 11 * 11 / 2; i++) {
        const int a = i % 11 - 5, b = i / 11 % 11 - 5, c = i / 121 - 5;
        if (a * a + b * b + c * c < squared_index_limit) kvectors.push_back({{a, b, c}, 1});
    }
    return kvectors;
}

double compute_listed_energy(const Solver &solver, const System &system,
                             const std::vector<rbe_mode> &kvectors) {
    const rbe_atoms atoms = system.get_atoms();
    rbe_totals totals{};
    EXPECT_EQ(rbe_compute_modes(solver.get_handle(), &system.cell, &atoms, kvectors.data(),
                                static_cast<int>(kvectors.size()), &totals),
              RBE_OK);
    return totals.energy;
}

TEST_P(EachEvaluator, SumsExplicitKvectorList) {
    const System system = make_random_charges(make_box(10, 10, 10), 30, 6);
    rbe_options options = make_evaluator_options(1e-12);
    options.g_ewald = 0.29; // Omitted k-vectors have weights below 1e-13.
    const double expected = compute_reference_kspace(system, options.g_ewald).totals.energy;
    const Solver solver(options, system);
    EXPECT_NEAR(compute_listed_energy(solver, system, list_kvectors_below(22)), expected, 1e-9);
    EXPECT_GT(std::fabs(compute_listed_energy(solver, system, list_kvectors_below(2)) - expected),
              1e-2);
}

TEST_P(EachEvaluator, ExplicitKvectorPreservesAxisOrder) {
    System pair{make_box(10, 20, 5), {}, {}};
    pair.add_atom(1, {0, 0, 0});
    pair.add_atom(-1, {0, 0.25, 0});
    const Solver solver(make_evaluator_options(1e-9), pair);
    const double g = solver.get_info().g_ewald, k = 2 * M_PI * 2 / 20;
    EXPECT_GT(solver.get_info().reach[1], solver.get_info().reach[2]);
    EXPECT_NEAR(compute_listed_energy(solver, pair, {{{0, 2, 0}, 1}}) -
                    compute_listed_energy(solver, pair, {{{0, 0, 2}, 1}}),
                4 * M_PI / 1000 * std::exp(-k * k / (4 * g * g)) / (k * k) * 4, 1e-8);
}

TEST_P(EachEvaluator, ForcesFromExplicitKvectorListMeetAccuracy) {
    const System system = make_random_charges(make_box(10, 10, 10), 300, 7);
    rbe_options options = make_evaluator_options(1e-5);
    options.g_ewald = 0.29;
    const Solver solver(options, system);
    ASSERT_EQ(solver.get_info().reach[0], 3);
    const std::vector<rbe_mode> kvectors = list_kvectors_below(16);
    Result actual;
    const rbe_atoms atoms = system.get_atoms(actual);
    ASSERT_EQ(rbe_compute_modes(solver.get_handle(), &system.cell, &atoms, kvectors.data(),
                                static_cast<int>(kvectors.size()), &actual.totals),
              RBE_OK);
    expect_close(actual, compute_reference_kspace(system, 0.29), 1e-5, 0.29);
    const rbe_mode out_of_range = {{4, 0, 0}, 1};
    EXPECT_EQ(
        rbe_compute_modes(solver.get_handle(), &system.cell, &atoms, &out_of_range, 1, nullptr),
        RBE_BAD_MODE);
}

// NIST's SPC/E reference configurations are not shipped. RBE_NIST_DIR names their directory.
TEST_P(EachEvaluator, MatchesNistReferenceValues) {
    const char *input_directory = std::getenv("RBE_NIST_DIR");
    if (!input_directory) GTEST_SKIP() << "RBE_NIST_DIR is not set";
    const double fourier[] = {6.27009e3, 6.03495e3, 5.24461e3, 7.58785e3},
                 self[] = {-2.84469e6, -5.68938e6, -8.53407e6, -1.42235e7};
    for (int i = 0; i < 4; i++) {
        std::ifstream file(input_directory + ("/spce-" + std::to_string(i + 1) + ".xyz"));
        System water;
        std::string token;
        ASSERT_TRUE(file >> token >> token >> water.cell.edge[0][0] >> water.cell.edge[1][1] >>
                    water.cell.edge[2][2]);
        for (double x = 0, y = 0, z = 0; file >> token >> x >> y >> z;) {
            water.charges.push_back(token == "H" ? 0.4238 : -0.8476);
            water.positions.insert(water.positions.end(), {x, y, z});
        }
        rbe_options options = make_evaluator_options(1e-9);
        options.coulomb = options.force_unit = 167100.95;
        options.g_ewald = 5.6 / water.cell.edge[0][0];
        const Solver solver(options, water);
        const double self_energy = compute_listed_energy(solver, water, {{{1, 0, 0}, 0}});
        EXPECT_NEAR(self_energy / self[i], 1, 5e-6);
        EXPECT_NEAR((compute_listed_energy(solver, water, list_kvectors_below(27)) - self_energy) /
                        fourier[i],
                    1, 5e-6);
    }
}

INSTANTIATE_TEST_SUITE_P(Sums, EachEvaluator, testing::Values(RBE_DIRECT, RBE_GRID),
                         [](const auto &test) {
                             return test.param == RBE_GRID ? "grid" : "direct";
                         });

} // namespace
