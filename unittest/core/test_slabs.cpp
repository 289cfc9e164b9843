// Tests slabs of any shape and slab factor against a textbook sum with a very wide vacuum gap.
#include "reference.h"

namespace {

constexpr double cutoff = 7;

// The first two boxes use the truncated kernel, and the third uses a vacuum gap.
const rbe_cell wide_box = make_box(40, 34, 5), wide_triclinic_box = make_box(36, 30, 6, 11),
               narrow_box = make_box(5, 6, 60);

rbe_options make_slab_options(double accuracy, rbe_evaluator_kind evaluator = RBE_CHEAPER) {
    rbe_options options = make_options(accuracy, cutoff);
    options.boundary = RBE_SLAB;
    options.evaluator = evaluator;
    return options;
}

Result compute_total_sum(Solver &solver, const System &system) {
    const Result kspace = solver.run_step(system);
    System isolated = system;
    isolated.cell.edge[2][2] = 1000;
    return kspace + compute_reference_real_space(isolated, solver.get_info().g_ewald, cutoff);
}

void expect_accurate(Solver &solver, const System &system, double accuracy) {
    const Result actual = compute_total_sum(solver, system),
                 expected = compute_reference_slab(system, accuracy / 300);
    EXPECT_LE(compute_rms_difference(actual.forces, expected.forces), accuracy);
    EXPECT_NEAR(actual.totals.energy, expected.totals.energy, system.get_atom_count() * accuracy);
}

// An odd atom count gives a net charge.
TEST(Slabs, MeetAccuracyInAnyShape) {
    for (const rbe_cell &cell : {wide_box, wide_triclinic_box, narrow_box})
        for (const rbe_evaluator_kind evaluator : {RBE_DIRECT, RBE_GRID})
            for (const auto &[accuracy, atom_count] : {std::pair(1e-4, 60), std::pair(1e-7, 61)}) {
                SCOPED_TRACE(testing::Message()
                             << "lx " << cell.edge[0][0] << ", accuracy " << accuracy);
                const System system = make_random_charges(cell, atom_count, 8);
                Solver solver(make_slab_options(accuracy, evaluator), system);
                expect_accurate(solver, system, accuracy);
            }
}

// The periodic sum with slab_factor = 3 misses the accuracy, so the solver must improve on it.
TEST(Slabs, SlabFactorThreeAloneMissesAccuracy) {
    const System system = make_random_charges(wide_box, 60, 8);
    System stretched = system;
    stretched.cell.edge[2][2] *= 3;
    const Values periodic = compute_reference_total(stretched, 1e-7).forces;
    const Values slab = compute_reference_slab(system, 1e-7).forces;
    double squared_error_sum = 0;
    for (size_t i = 0; i < slab.size(); i += 3)
        squared_error_sum += std::pow(periodic[i] - slab[i], 2);
    EXPECT_GT(std::sqrt(squared_error_sum / system.get_atom_count()), 2e-4);
}

TEST(Slabs, SupportAtomsOutsideBox) {
    for (const rbe_cell &cell : {wide_box, narrow_box}) {
        System system = make_random_charges(cell, 40, 9);
        Solver solver(make_slab_options(1e-6), system);
        solver.run_step(system);
        system.positions[2] = cell.origin[2] + cell.edge[2][2] + 9;
        system.positions[5] = cell.origin[2] - 7;
        expect_accurate(solver, system, 1e-6);
    }
}

TEST(Slabs, RejectOutOfRangeAtoms) {
    const System system = make_random_charges(wide_box, 40, 9);
    Solver solver(make_slab_options(1e-4), system);
    EXPECT_EQ(
        solver.compute(system, system.apply_strain(2, 2, 1e5).get_atoms(), RBE_EXACT, 0, nullptr),
        RBE_OUTSIDE_SLAB);
    expect_accurate(solver, system, 1e-4);
}

TEST(Slabs, VacuumGapAdaptsToBox) {
    const System system = make_random_charges(make_box(30, 28, 40), 40, 10);
    Solver solver(make_slab_options(1e-6), system);
    solver.run_step(system);
    expect_accurate(solver, system.apply_strain(2, 2, -0.85), 1e-6);
}

TEST(Slabs, LargerSlabFactorAddsNoKvectors) {
    const System system = make_random_charges(make_box(40, 40, 40), 400, 11);
    const int64_t periodic_kvector_count =
        Solver(make_options(1e-4, cutoff), system).get_info().modes;
    for (const double factor : {3.0, 30.0}) {
        rbe_options options = make_slab_options(1e-4);
        options.slab_factor = factor;
        const rbe_info info = Solver(options, system).get_info();
        EXPECT_EQ(info.slab_factor, factor);
        EXPECT_LT(info.stretch, 2.6);
        EXPECT_LT(static_cast<double>(info.modes),
                  2.6 * static_cast<double>(periodic_kvector_count));
    }
}

// The shear strains displace atoms in the xy plane, in proportion to their z coordinates.
TEST(Slabs, TruncatedKernelVirialMatchesStrainDerivative) {
    const int components[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    for (const rbe_cell &cell : {wide_box, wide_triclinic_box}) {
        const System system = make_random_charges(cell, 41, 12);
        Solver solver(make_slab_options(1e-9, RBE_DIRECT), system);
        const Result result = solver.run_step(system);
        for (int i = 0; i < 6; i++) {
            const auto compute_energy = [&](double strain) {
                return solver
                    .run_step(system.apply_strain(components[i][0], components[i][1], strain))
                    .totals.energy;
            };
            EXPECT_NEAR((compute_energy(-1e-5) - compute_energy(1e-5)) / 2e-5,
                        result.totals.virial[i], 1e-7)
                << i;
            double per_atom_sum = 0;
            for (int atom = 0; atom < system.get_atom_count(); atom++)
                per_atom_sum += result.virials[6 * atom + i];
            EXPECT_NEAR(per_atom_sum, result.totals.virial[i], 1e-9) << i;
        }
    }
}

// LAMMPS adds the background term itself, for the volume that slab_factor gives.
TEST(Slabs, GroupEnergyOmitsBackgroundOfRequestedSlabFactor) {
    const System whole = make_random_charges(wide_box, 21, 13);
    System first = whole, second = whole;
    double net_charges[2] = {0, 0};
    for (int i = 0; i < whole.get_atom_count(); i++) {
        net_charges[i < 7] += whole.charges[i];
        (i < 7 ? first : second).charges[i] = 0;
    }
    Solver solver(make_slab_options(1e-9), whole);
    const rbe_atoms a = first.get_atoms(), b = second.get_atoms();
    double energy = 0, force[3];
    ASSERT_EQ(rbe_compute_groups(solver.get_handle(), &whole.cell, &a, &b, 1, &energy, force),
              RBE_OK);
    const double g = solver.get_info().g_ewald;
    const double background =
        -M_PI * net_charges[0] * net_charges[1] / (g * g * 3 * compute_volume(whole.cell));
    EXPECT_GT(std::fabs(background), 1e-5);
    EXPECT_NEAR(2 * energy + background,
                solver.run_step(whole).totals.energy - solver.run_step(first).totals.energy -
                    solver.run_step(second).totals.energy,
                1e-8);
}

} // namespace
