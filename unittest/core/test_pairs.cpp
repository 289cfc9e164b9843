// Tests the real-space sum against a brute-force reference and, with the k-space solver, against
// known constants.
#include "pair_system.h"

#include <algorithm>
#include <thread>

namespace {

void run_on_threads(int thread_count, void (*task)(void *, int), void *argument) {
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (int i = 0; i < thread_count; i++) threads.emplace_back(task, argument, i);
    for (std::thread &thread : threads) thread.join();
}

TEST(Pairs, EveryInstructionSetMatchesReference) {
    int single_precision_count = 0, run_count = 0;
    for (unsigned seed = 0; seed < 42; seed++) {
        PairSystem system = make_arbitrary_pair_system(seed), perturbed = system;
        perturb_positions(perturbed, 0.1, seed);
        const PairResult expected = compute_reference_pairs(system),
                         expected_perturbed = compute_reference_pairs(perturbed);
        if (seed % 2) system.options.threads = {3, run_on_threads};
        for (const rbe_isa isa : {RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512}) {
            if (!rbe_isa_available(isa)) continue;
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", instruction set " << isa);
            system.options.isa = isa;
            PairSolver pairs(system);
            expect_pair_results_close(pairs.run_step(system, RBE_SETUP), expected, 2e-7,
                                      system.options.cutoff);
            expect_pair_results_close(pairs.run_step(perturbed, RBE_DYNAMICS), expected_perturbed,
                                      1e-5, system.options.cutoff);
            single_precision_count += pairs.get_info().single_precision;
            run_count++;
        }
    }
    EXPECT_GT(single_precision_count, 0.9 * run_count);
}

TEST(Pairs, EveryPotentialRunsWithoutCoulombTerm) {
    EXPECT_EQ(rbe_find_potential("mie"), RBE_UNKNOWN_POTENTIAL);
    for (const char *name : {"lj", "lj_switched", "lj_force_switched", "lj_9_6", "born", "morse"}) {
        SCOPED_TRACE(name);
        const PairSystem system = make_uncharged_pair_system(rbe_find_potential(name));
        const PairResult expected = compute_reference_pairs(system);
        ASSERT_NE(expected.totals.vdw_energy, 0);
        PairSolver pairs(system);
        expect_pair_results_close(pairs.run_step(system, RBE_SETUP), expected, 2e-7, 5.5);
        expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS), expected, 1e-5, 5.5);
        EXPECT_TRUE(pairs.get_info().single_precision);
    }
}

// The screening is weak, so that one missing pair at the cutoff would exceed the tolerance
// 100-fold.
TEST(Pairs, NeighborListsStayCompleteAsAtomsMove) {
    PairSystem system = make_arbitrary_pair_system(6);
    system.options.g_ewald = 0.5 / system.options.cutoff;
    system.options.skin = 1;
    system.first_partner.clear(); // bonds would exceed half the box length
    PairSolver pairs(system);
    pairs.run_step(system, RBE_SETUP);
    const int64_t initial_build_count = pairs.get_info().list_builds;
    const int step_count = 40;
    for (int step = 0; step < step_count; step++) {
        perturb_positions(system, 0.06, 1 + step / 12);
        if (step == 30) system.positions[7] += 40.5 * system.cell.edge[1][1];
        if (step % 9 == 0)
            system = [&] {
                PairSystem compressed = system;
                static_cast<System &>(compressed) = system.apply_strain(0, 0, -0.01);
                return compressed;
            }();
        EXPECT_LT(compute_rms_difference(pairs.run_step(system, RBE_DYNAMICS).forces,
                                         compute_reference_pairs(system).forces),
                  1e-5)
            << step;
    }
    EXPECT_LT(pairs.get_info().list_builds - initial_build_count, step_count / 2);
}

// The bond length is about 2.
// The ghost starts too far from the local atom to be in a cluster. The two then approach in steps
// below the skin, so a list build comes only from the displacements or from the ghost's entry.
TEST(Pairs, DistantGhostIsFoundWhenItEntersCutoff) {
    for (const double local_step : {0.0, 0.11}) {
        PairSystem system;
        system.options = {1e-8,         1, 1,       6,       0.2, 1, RBE_ISA_BEST,
                          {1, nullptr}, 0, nullptr, nullptr, 0};
        system.cell = make_box(100, 100, 100);
        system.add_atom(1, {0.1, 0.1, 0.1});
        system.add_atom(-1, {0.15, 0.17, 0.1});
        system.types.resize(2);
        PairSolver pairs(system);
        PairResult result;
        for (int index = 0; index < 30; index++) {
            system.positions[1] += local_step;
            system.positions[4] -= 0.23 - local_step;
            rbe_pair_atoms atoms = system.get_pair_atoms(result, false);
            atoms.atoms.count = atoms.ghosts = 1;
            atoms.renumbered = false;
            const rbe_pair_step step{RBE_EXACT, false, false, nullptr, false};
            ASSERT_EQ(rbe_pair_compute(pairs.get_handle(), &atoms, &step, nullptr), RBE_OK);
            EXPECT_NEAR(result.forces[0], compute_reference_pairs(system).forces[0], 1e-8) << index;
        }
        EXPECT_GT(result.forces[0], 0.01);
    }
}

TEST(Pairs, HandlesBondedPairsBeyondCutoff) {
    for (const unsigned seed : {0, 2, 3, 6, 9})
        for (const double cutoff : {0.8, 2.0}) {
            SCOPED_TRACE(testing::Message() << "seed " << seed << ", cutoff " << cutoff);
            PairSystem system = make_arbitrary_pair_system(seed);
            system.options.cutoff = cutoff;
            system.options.skin = 0.5;
            const PairResult without_bonded_cutoff = compute_reference_pairs(system);
            system.options.bonded_cutoff = 2.2;
            PairSolver pairs(system);
            EXPECT_GT(compute_rms_difference(pairs.run_step(system, RBE_SETUP).forces,
                                             without_bonded_cutoff.forces),
                      1e-3);
            perturb_positions(system, 0.1, seed);
            expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS),
                                      compute_reference_pairs(system), 1e-5, 2);
        }
}

TEST(Pairs, DetectsChangedChargesTypesAndModel) {
    PairSystem system = make_arbitrary_pair_system(9);
    PairSolver pairs(system);
    expect_changes_are_detected(system, pairs.get_handle(),
                                [&] { return pairs.run_step(system, RBE_DYNAMICS); });
}

// The kernel is instantiated for each potential and coefficient table size, with and without
// energies.
TEST(Pairs, ForcesAreIndependentOfEnergyFlag) {
    for (unsigned seed = 0; seed < 12; seed++)
        for (const int type_count : {3, 7, 12, 19, 40, 70}) {
            PairSystem system = make_arbitrary_pair_system(seed, type_count);
            if (seed >= 6)
                system.options.cutoff = 4; // Coulomb and van der Waals are summed separately
            const PairResult expected = compute_reference_pairs(system);
            for (const rbe_isa isa : {RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512}) {
                if (!rbe_isa_available(isa)) continue;
                SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << type_count
                                                << " types, instruction set " << isa);
                system.options.isa = isa;
                PairSolver pairs(system);
                for (const rbe_purpose purpose : {RBE_SETUP, RBE_DYNAMICS}) {
                    const Values forces = pairs.run_step(system, purpose, false).forces;
                    EXPECT_EQ(forces, pairs.run_step(system, purpose).forces);
                    EXPECT_LE(compute_rms_difference(forces, expected.forces), 1e-5);
                }
            }
        }
}

TEST(Pairs, DetectsChangedIgnoredFlags) {
    const PairSystem system = make_arbitrary_pair_system(2);
    PairSolver pairs(system);
    const auto ignored = std::make_unique<bool[]>(system.get_atom_count());
    const auto compute_first_force = [&](const bool *flags) {
        PairResult result;
        rbe_pair_atoms atoms = system.get_pair_atoms(result);
        atoms.ignored = flags;
        const rbe_pair_step step{RBE_EXACT, false, false, &system.cell, false};
        EXPECT_EQ(rbe_pair_compute(pairs.get_handle(), &atoms, &step, nullptr), RBE_OK);
        return result.forces[0];
    };
    const double full_force = compute_first_force(ignored.get());
    EXPECT_NE(full_force, 0);
    ignored[0] = true;
    EXPECT_EQ(compute_first_force(ignored.get()), 0);
    EXPECT_EQ(compute_first_force(nullptr), full_force);
}

TEST(Pairs, UsesSinglePrecisionOnlyWithinAccuracy) {
    PairSystem system = make_arbitrary_pair_system(4);
    const PairResult expected = compute_reference_pairs(system);
    for (const double accuracy : {1e-3, 1e-5, 1e-7, 1e-9, 1e-12}) {
        system.options.accuracy = accuracy;
        PairSolver pairs(system);
        pairs.run_step(system, RBE_SETUP);
        EXPECT_LE(
            compute_rms_difference(pairs.run_step(system, RBE_DYNAMICS).forces, expected.forces),
            accuracy / 10);
        EXPECT_EQ(pairs.get_info().single_precision, accuracy > 1e-6) << accuracy;
    }
}

TEST(Pairs, HandlesForceThatOverflowsFloat) {
    PairSystem system = make_arbitrary_pair_system(1);
    system.types[0] = system.types[1] = 0;
    system.pairs[0] = {1, 5, 20, 1, 0, 0, 0, 0};
    PairSolver pairs(system);
    pairs.run_step(system, RBE_SETUP);
    for (int c = 0; c < 3; c++) system.positions[c] = system.positions[3 + c] + 1e-3;
    EXPECT_NEAR(pairs.run_step(system, RBE_DYNAMICS).forces[0] /
                    compute_reference_pairs(system).forces[0],
                1, 1e-6);
}

// Fixed-point coordinates wrap around at 128 here, so distant atoms alias to positions within the
// cutoff.
TEST(Pairs, FixedPointWraparoundAddsNoPairs) {
    PairSystem system;
    system.options = {1e-4, 1, 1, 6, 0.2, 1, RBE_ISA_BEST, {1, nullptr}, 0, nullptr, nullptr, 0};
    system.cell = make_box(1024, 1024, 1024);
    for (int i = 0; i < 200; i++) {
        const int x = i / 2 % 8 * 128 + i % 2 * 3, y = i / 16 % 8 * 128, z = i / 128 * 128;
        system.add_atom(1, {x / 1024.0, y / 1024.0, z / 1024.0});
    }
    system.types.resize(200);
    PairSolver pairs(system);
    pairs.run_step(system, RBE_SETUP);
    EXPECT_TRUE(pairs.get_info().single_precision);
    expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS), compute_reference_pairs(system),
                              1e-5, 6);
}

TEST(Pairs, RealSpacePlusKspaceGivesMadelungConstant) {
    PairSystem crystal;
    static_cast<System &>(crystal) = make_rock_salt(4);
    crystal.types.resize(crystal.get_atom_count());
    for (const double cutoff : {1.9, 6.5}) {
        const rbe_options options = make_options(1e-10, cutoff);
        Solver solver(options, crystal);
        crystal.options = rbe_pair_options_for(&options, solver.get_handle());
        const double energy = solver.run_step(crystal).totals.energy +
                              PairSolver(crystal).run_step(crystal).totals.coulomb_energy;
        EXPECT_NEAR(-2 * energy / crystal.get_atom_count(), 1.747564594633, 1e-8);
    }
}

TEST(Pairs, Tip4pForcesMatchEnergyGradient) {
    PairSystem system = make_arbitrary_pair_system(1);
    const int waters[] = {0, 1, 2, 5, 6, 7};
    const auto compute_energy = [&](PairResult &result) {
        rbe_pair_atoms atoms = system.get_pair_atoms(result);
        atoms.atoms.waters = {2, waters, 0.05};
        const rbe_pair_step step{RBE_EXACT, true, true, &system.cell, false};
        EXPECT_EQ(rbe_pair_compute(PairSolver(system).get_handle(), &atoms, &step, &result.totals),
                  RBE_OK);
        return result.totals.coulomb_energy + result.totals.vdw_energy;
    };
    system.charges[0] = system.charges[5] = -1;
    PairResult result, unused;
    compute_energy(result);
    EXPECT_GT(compute_rms_difference(result.forces, compute_reference_pairs(system).forces), 1e-3);
    for (const int i : {0, 4, 8, 15, 20}) {
        system.positions[i] += 1e-6;
        const double energy_plus = compute_energy(unused);
        system.positions[i] -= 2e-6;
        EXPECT_NEAR(result.forces[i], (compute_energy(unused) - energy_plus) / 2e-6, 1e-6) << i;
        system.positions[i] += 1e-6;
    }
}

template <class Mutation>
rbe_status get_status_after(Mutation mutate) {
    PairSystem system = make_arbitrary_pair_system(0);
    system.potential = RBE_BORN;
    PairResult result;
    rbe_pair_atoms atoms = system.get_pair_atoms(result);
    rbe_pair_step step{RBE_DYNAMICS, false, false, &system.cell, false};
    mutate(system, atoms, step);
    rbe_pair *pair = nullptr;
    const rbe_pair_model model = system.get_model();
    rbe_status status = rbe_pair_create(&system.options, &pair);
    if (status == RBE_OK) status = rbe_pair_set_model(pair, &model);
    if (status == RBE_OK) status = rbe_pair_compute(pair, &atoms, &step, nullptr);
    rbe_pair_destroy(pair);
    return status;
}

#define EXPECT_STATUS(status, mutate)                                                              \
    EXPECT_EQ(                                                                                     \
        get_status_after([](PairSystem &system, rbe_pair_atoms &atoms, rbe_pair_step &step) {      \
            (void)system, (void)atoms, (void)step, mutate;                                         \
        }),                                                                                        \
        status)

TEST(Pairs, InvalidInputReturnsMatchingStatus) {
    EXPECT_STATUS(RBE_OK, atoms.atoms.count = 0);
    EXPECT_STATUS(RBE_BAD_SPLITTING, system.options.g_ewald = 0);
    EXPECT_STATUS(RBE_TOO_SHARP, system.options.g_ewald = 5);
    EXPECT_STATUS(RBE_BAD_ACCURACY, system.options.accuracy = NAN);
    EXPECT_STATUS(RBE_BAD_OPTION, system.options.skin = -1);
    EXPECT_STATUS(RBE_BAD_MODEL, system.pairs[0].a = INFINITY);
    EXPECT_STATUS(RBE_BAD_MODEL, system.pairs[0].rho = 0);
    EXPECT_STATUS(RBE_BAD_MODEL, system.types[3] = 19);
    EXPECT_STATUS(RBE_BAD_MODEL, system.partners[0].atom = -1);
    EXPECT_STATUS(RBE_BAD_ATOMS, system.positions[4] = NAN);
    EXPECT_STATUS(RBE_BAD_ATOMS, system.charges[4] = NAN);
    EXPECT_STATUS(RBE_BAD_ATOMS, atoms.atoms.count = -1);
    EXPECT_STATUS(RBE_BAD_STEP, atoms.ghosts = 1);
    EXPECT_STATUS(RBE_BAD_CELL, system.cell.edge[1][1] = 0);
    EXPECT_STATUS(RBE_TOO_MANY_ATOMS, system.cell.edge[2][2] = 1e-7);
}

} // namespace
