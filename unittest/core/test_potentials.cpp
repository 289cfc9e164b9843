// Tests potentials at points against the energy of the textbook sum with an added test charge.
#include "reference.h"
#include "simulated_ranks.h"

#include "rbe_pair.h"

extern "C" {
#include "kspace/simd/backends.h"
}

namespace {

constexpr double cutoff = 7;

rbe_options make_potential_options(double accuracy, rbe_boundary boundary = RBE_PERIODIC) {
    rbe_options options = make_options(accuracy, cutoff);
    options.accurate_potentials = true;
    options.boundary = boundary;
    return options;
}

rbe_points make_points(const Values &positions, Values &potentials) {
    potentials.resize(positions.size() / 3);
    return {static_cast<int>(potentials.size()), positions.data(), potentials.data()};
}

Values compute_kspace_potentials(const Solver &solver, const System &sources,
                                 const Values &positions, rbe_source_kind kind = RBE_REAL_SOURCES) {
    Values potentials;
    const rbe_points points = make_points(positions, potentials);
    const rbe_atoms atoms = sources.get_atoms();
    EXPECT_EQ(rbe_compute_potentials(solver.get_handle(), &sources.cell, &atoms, kind, &points),
              RBE_OK);
    return potentials;
}

class RealSpaceSolver {
public:
    RealSpaceSolver(const rbe_options &options, const Solver &solver) {
        const rbe_pair_options pair_options = rbe_pair_options_for(&options, solver.get_handle());
        rbe_pair *created = nullptr;
        EXPECT_EQ(rbe_pair_create(&pair_options, &created), RBE_OK);
        pair.reset(created);
    }

    rbe_status add_potentials(const System &sources, const Values &positions,
                              const rbe_source_search &search, Values &potentials) const {
        const rbe_points points = make_points(positions, potentials);
        const rbe_atoms atoms = sources.get_atoms();
        return rbe_pair_potentials(pair.get(), &atoms, &points, &search);
    }

private:
    std::unique_ptr<rbe_pair, void (*)(rbe_pair *)> pair{nullptr, rbe_pair_destroy};
};

Values compute_total_potentials(const rbe_options &options, const Solver &solver,
                                const System &sources, const Values &positions) {
    Values potentials = compute_kspace_potentials(solver, sources, positions);
    const rbe_source_search search{&sources.cell, options.boundary == RBE_SLAB, nullptr, nullptr};
    EXPECT_EQ(
        RealSpaceSolver(options, solver).add_potentials(sources, positions, search, potentials),
        RBE_OK);
    return potentials;
}

// The energy is quadratic in the test charge, so a central difference is exact.
template <class EnergyFunction>
Values compute_test_charge_potentials(const System &sources, const Values &positions,
                                      EnergyFunction compute_energy) {
    Values potentials;
    for (auto position = positions.begin(); position < positions.end(); position += 3) {
        System with_test_charge = sources;
        with_test_charge.positions.insert(with_test_charge.positions.end(), position, position + 3);
        with_test_charge.charges.push_back(1);
        const double positive_energy = compute_energy(with_test_charge);
        with_test_charge.charges.back() = -1;
        potentials.push_back((positive_energy - compute_energy(with_test_charge)) / 2);
    }
    return potentials;
}

// An odd atom count gives a net charge.
TEST(Potentials, MeetAccuracyInEachBoxType) {
    const std::pair<rbe_cell, rbe_boundary> cases[] = {
        {make_box(12, 19, 11), RBE_PERIODIC},
        {make_box(5, 13, 16, 2, -2, 4), RBE_PERIODIC},
        {make_box(22, 20, 6, 5), RBE_SLAB},
        {make_box(6, 5, 40), RBE_SLAB}};
    for (const auto &[cell, boundary] : cases) {
        const System sources = make_random_charges(cell, 41, 1);
        const Values point_positions = make_random_charges(cell, 6, 2).positions;
        const auto compute_reference =
            boundary == RBE_SLAB ? compute_reference_slab : compute_reference_total;
        const Values expected =
            compute_test_charge_potentials(sources, point_positions, [&](const System &combined) {
                return compute_reference(combined, 1e-10).totals.energy;
            });
        for (const rbe_evaluator_kind evaluator : {RBE_DIRECT, RBE_GRID})
            for (const double accuracy : {1e-4, 1e-7}) {
                rbe_options options = make_potential_options(accuracy, boundary);
                options.evaluator = evaluator;
                const Values actual = compute_total_potentials(options, Solver(options, sources),
                                                               sources, point_positions);
                EXPECT_LE(compute_rms_difference(actual, expected, 1), accuracy)
                    << cell.edge[0][0] << " " << evaluator;
            }
    }
}

TEST(Potentials, GiveMadelungConstantAtSourcePositions) {
    const System crystal = make_rock_salt(4);
    for (const rbe_isa isa : {RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512}) {
        if (!rbe_isa_available(isa)) continue;
        rbe_options options = make_potential_options(1e-9);
        options.isa = isa;
        const Values actual =
            compute_total_potentials(options, Solver(options, crystal), crystal, crystal.positions);
        for (int i = 0; i < crystal.get_atom_count(); i++)
            EXPECT_NEAR(-actual[i] * crystal.charges[i], 1.747564594633, 1e-8);
    }
}

TEST(Potentials, SupportInitiallyZeroCharges) {
    const System charged = make_random_charges(make_box(14, 15, 16), 100, 3);
    System uncharged = charged;
    uncharged.charges.assign(uncharged.charges.size(), 0);
    const Values point_positions = make_random_charges(charged.cell, 6, 4).positions;
    rbe_options options = make_potential_options(1e-6);
    options.evaluator = RBE_GRID;
    const Values expected =
        compute_test_charge_potentials(charged, point_positions, [](const System &combined) {
            return compute_reference_total(combined, 1e-9).totals.energy;
        });
    EXPECT_LE(compute_rms_difference(compute_total_potentials(options, Solver(options, uncharged),
                                                              charged, point_positions),
                                     expected, 1),
              1e-6);
}

TEST(Potentials, NonPeriodicSumUsesAllOrListedSources) {
    const System sources = make_random_charges(make_box(30, 9, 20), 300, 5);
    const Values point_positions = make_random_charges(make_box(45, 20, 20), 40, 6).positions;
    const rbe_options options = make_potential_options(1e-8);
    const Solver solver(options, sources);
    std::vector<int> first = {0}, listed;
    Values expected_all, expected_listed;
    for (size_t p = 0; p < point_positions.size() / 3; p++) {
        expected_all.push_back(0);
        expected_listed.push_back(0);
        for (size_t i = 0; i < sources.charges.size(); i++) {
            const double *a = &point_positions[3 * p], *b = &sources.positions[3 * i];
            const double r = std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
            const double term =
                r < cutoff ? sources.charges[i] * std::erfc(solver.get_info().g_ewald * r) / r : 0;
            expected_all.back() += term;
            if (i % (p + 1)) continue;
            expected_listed.back() += term;
            listed.push_back(static_cast<int>(i));
        }
        first.push_back(static_cast<int>(listed.size()));
    }
    const RealSpaceSolver real_space(options, solver);
    Values actual[2];
    ASSERT_EQ(real_space.add_potentials(sources, point_positions, {}, actual[0]), RBE_OK);
    ASSERT_EQ(real_space.add_potentials(sources, point_positions,
                                        {nullptr, false, first.data(), listed.data()}, actual[1]),
              RBE_OK);
    EXPECT_LT(compute_rms_difference(actual[0], expected_all, 1), 1e-10);
    EXPECT_LT(compute_rms_difference(actual[1], expected_listed, 1), 1e-10);
    listed.back() = sources.get_atom_count();
    EXPECT_EQ(real_space.add_potentials(sources, point_positions,
                                        {nullptr, false, first.data(), listed.data()}, actual[1]),
              RBE_BAD_ATOMS);
}

// The expected value is the periodic sum in the stretched box, minus its background term, plus the
// dipole term.
TEST(Potentials, OmitNetChargeTermsOnRequest) {
    for (const rbe_boundary boundary : {RBE_PERIODIC, RBE_SLAB}) {
        const System sources = make_random_charges(make_box(6, 7, 25), 21, 7);
        const Values point_positions = make_random_charges(sources.cell, 5, 8).positions;
        rbe_options options = make_potential_options(1e-8, boundary);
        options.potentials_omit_net_charge = true;
        const Solver solver(options, sources);
        const double g = solver.get_info().g_ewald;
        System stretched = sources;
        if (boundary == RBE_SLAB) stretched.cell.edge[2][2] *= options.slab_factor;
        const Values expected =
            compute_test_charge_potentials(stretched, point_positions, [&](const System &combined) {
                double net_charge = 0, dipole = 0;
                for (size_t i = 0; i < combined.charges.size(); i++) {
                    net_charge += combined.charges[i];
                    dipole += boundary == RBE_SLAB
                                  ? combined.charges[i] * combined.positions[3 * i + 2]
                                  : 0;
                }
                return compute_reference_kspace(combined, g).totals.energy +
                       M_PI * (net_charge * net_charge / (2 * g * g) + 2 * dipole * dipole) /
                           compute_volume(combined.cell);
            });
        EXPECT_LE(compute_rms_difference(
                      compute_kspace_potentials(solver, sources, point_positions), expected, 1),
                  1e-8);
    }
}

Values compute_potential_matrix(const Solver &solver, const System &points, double scale = 1) {
    Values matrix(points.charges.size() * points.charges.size());
    EXPECT_EQ(rbe_compute_potential_matrix(solver.get_handle(), &points.cell,
                                           points.get_atom_count(), points.positions.data(), scale,
                                           matrix.data()),
              RBE_OK);
    return matrix;
}

// The pair count exceeds the capacity of one pass.
TEST(Potentials, MatrixTimesChargesMatchesPotentials) {
    for (const rbe_boundary boundary : {RBE_PERIODIC, RBE_SLAB}) {
        const System system = make_random_charges(make_box(26, 24, 21, 3), 801, 9);
        rbe_options options = make_potential_options(1e-5, boundary);
        options.potentials_omit_net_charge = boundary == RBE_SLAB;
        const Solver solver(options, system);
        const Values expected = compute_kspace_potentials(solver, system, system.positions);
        const Values matrix = compute_potential_matrix(solver, system, 0.5);
        const size_t count = system.charges.size();
        Values actual(count);
        for (size_t i = 0; i < count * count; i++)
            actual[i / count] += 2 * matrix[i] * system.charges[i % count];
        EXPECT_LE(compute_rms_difference(actual, expected, 1), 1e-5);
    }
}

// The SIMD kernels, instrumented to record how many charges the double-precision grid last spread.
class CountingBackend {
public:
    CountingBackend() {
        counting_evaluators.grid.load = [](void *evaluator, const rbe_box *box,
                                           const rbe_atoms *atoms) {
            loaded_count = std::count_if(atoms->charges, atoms->charges + atoms->count,
                                         [](double q) { return q != 0; });
            simd_backend.double_precision->grid.load(evaluator, box, atoms);
        };
        counting_evaluators.grid.sum_sites = [](void *evaluator, rbe_batch batch, void *sums) {
            spread_count = loaded_count;
            return simd_backend.double_precision->grid.sum_sites(evaluator, batch, sums);
        };
    }

    inline static const rbe_backend simd_backend = rbe_get_simd_backend(RBE_ISA_BEST);
    inline static ptrdiff_t loaded_count = 0, spread_count = 0;
    rbe_evaluators counting_evaluators = *simd_backend.double_precision;
    rbe_backend backend = {"counting", &counting_evaluators, simd_backend.single_precision,
                           simd_backend.costs, nullptr};
};

System zero_first_charges(System system, int count) {
    std::fill_n(system.charges.begin(), std::min(count, system.get_atom_count()), 0);
    return system;
}

TEST(Potentials, ForceStepSpreadsOnlyChangedCharges) {
    System system = make_random_charges(make_box(16, 17, 18), 201, 10);
    const CountingBackend kernels;
    rbe_options options = make_potential_options(1e-6, RBE_SLAB);
    options.evaluator = RBE_GRID;
    options.backend = &kernels.backend;
    Solver solver(options, system);
    const Result expected = solver.run_step(system);
    const Values point_positions(system.positions.begin(), system.positions.begin() + 30);

    System sources = zero_first_charges(system, 10);
    sources.charges[50] /= 2;
    compute_kspace_potentials(solver, sources, point_positions);
    compute_kspace_potentials(solver, zero_first_charges(system, 100), point_positions,
                              RBE_TRIAL_SOURCES);
    expect_close(solver.run_step(system), expected, 1e-12, 1);
    EXPECT_EQ(CountingBackend::spread_count, 11);

    compute_kspace_potentials(solver, sources, point_positions);
    system.positions.back() += 1e-3;
    solver.run_step(system);
    EXPECT_EQ(CountingBackend::spread_count, system.get_atom_count());
}

// The sources lie on one side of the box, so some ranks have points and no sources. The potentials
// are returned in Result::energies.
TEST(Potentials, MultipleRanksMatchSingleRank) {
    History history = make_history(make_random_charges(make_box(21, 22, 24), 300, 11));
    history.run_step = [](Solver &solver, const System &system, rbe_purpose /*purpose*/,
                          int64_t /*index*/) {
        System sources = system;
        for (size_t i = 0; i < sources.charges.size(); i++)
            if (sources.positions[3 * i] > 5) sources.charges[i] = 0;
        const Values potentials = compute_kspace_potentials(solver, sources, system.positions);
        Result result = solver.run_step(system);
        result.energies = potentials;
        return result;
    };
    for (const rbe_sharing sharing : {RBE_SHARE_ALWAYS, RBE_SHARE_NEVER}) {
        rbe_options options = make_potential_options(1e-5, RBE_SLAB);
        options.evaluator = RBE_GRID;
        options.sharing = sharing;
        SimulatedRanks simulated_ranks({2, 2, 2});
        expect_equal_histories(history.run_on_ranks(simulated_ranks, options, nullptr),
                               history.run_on_one_rank(options), false);
    }
}

TEST(Potentials, MatrixIsDistributedAndErrorsAreCollective) {
    const System system = make_random_charges(make_box(21, 22, 24), 50, 12);
    rbe_options options = make_potential_options(1e-5);
    options.evaluator = RBE_GRID;
    options.sharing = RBE_SHARE_ALWAYS;
    const Values expected = compute_potential_matrix(Solver(options, system), system);
    Values total(expected.size());
    SimulatedRanks({3, 1, 1}).run([&](const rbe_ranks &ranks) {
        rbe_options rank_options = options;
        rank_options.ranks = ranks;
        const System local_system = ranks.rank ? System{system.cell, {}, {}} : system;
        const Solver solver(rank_options, local_system);
        const Values local_matrix = compute_potential_matrix(solver, system);
        for (size_t i = 0; i < local_matrix.size(); i++) total[i] += local_matrix[i];

        const Values position = {ranks.rank == 1 ? NAN : 0, 0, 0};
        Values potential;
        const rbe_points points = make_points(position, potential);
        const rbe_atoms sources = local_system.get_atoms();
        EXPECT_EQ(rbe_compute_potentials(solver.get_handle(), &system.cell, &sources,
                                         RBE_REAL_SOURCES, &points),
                  RBE_BAD_ATOMS);
    });
    EXPECT_LT(compute_rms_difference(total, expected, 1), 1e-12);
}

} // namespace
