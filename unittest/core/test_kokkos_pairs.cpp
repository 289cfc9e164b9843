// Tests the device pair kernels against the brute-force reference, with explicit ghosts.
#include "context/context.h"
#include "curve_system.h"
#include "pair_system.h"

#include <algorithm>

using namespace rbe::device;

namespace {

// The periodic images of a system, as a LAMMPS rank holds them.
class Images {
public:
    // Local atoms are wrapped into the cell, and ghosts extend `range` beyond their bounding box.
    Images(const PairSystem &system, double range) : local_count(system.get_atom_count()) {
        const auto &vectors = system.cell.edge;
        for (int atom = 0; atom < local_count; atom++) {
            Image image{atom, {}};
            for (int axis = system.slab ? 1 : 2; axis >= 0; axis--)
                image.shift[axis] = -static_cast<int>(
                    std::floor((get_position(system, image, axis) - system.cell.origin[axis]) /
                               vectors[axis][axis]));
            images.push_back(image);
        }
        int max_shifts[3];
        for (int axis = 0; axis < 3; axis++)
            max_shifts[axis] =
                axis == 2 && system.slab ? 0 : static_cast<int>(range / vectors[axis][axis]) + 2;
        for (int atom = 0; atom < local_count; atom++)
            for (int a = -max_shifts[0]; a <= max_shifts[0]; a++)
                for (int b = -max_shifts[1]; b <= max_shifts[1]; b++)
                    for (int c = -max_shifts[2]; c <= max_shifts[2]; c++) {
                        const int *shift = images[atom].shift;
                        const Image ghost{atom, {shift[0] + a, shift[1] + b, shift[2] + c}};
                        bool is_near = a || b || c;
                        for (int axis = 0; axis < 3; axis++) {
                            const double x =
                                get_position(system, ghost, axis) - system.cell.origin[axis];
                            is_near &= (axis == 2 && system.slab) ||
                                       (x > -range && x < vectors[axis][axis] + range);
                        }
                        if (is_near) images.push_back(ghost);
                    }
    }

    int get_count() const { return static_cast<int>(images.size()); }
    int get_owner(int index) const { return images[index].owner; }

    // As in rbe_kokkos_pair_arrays.
    std::vector<int> get_image_owners() const {
        std::vector<int> owners;
        for (int index = local_count; index < get_count(); index++) {
            const int *shift = images[index].shift, *local_shift = images[get_owner(index)].shift;
            const bool is_listed =
                std::lexicographical_compare(local_shift, local_shift + 3, shift, shift + 3);
            owners.push_back(is_listed ? get_owner(index) : -1);
        }
        return owners;
    }

    Values get_positions(const PairSystem &system) const {
        Values positions;
        for (const Image &image : images)
            for (int axis = 0; axis < 3; axis++)
                positions.push_back(get_position(system, image, axis));
        return positions;
    }

    int find_closest_image(const Values &positions, int atom, int owner) const {
        int closest = -1;
        double min_distance = HUGE_VAL;
        for (int index = 0; index < get_count(); index++) {
            if (images[index].owner != owner) continue;
            const double *x = &positions[3 * size_t(atom)], *y = &positions[3 * size_t(index)];
            const double distance = std::hypot(x[0] - y[0], x[1] - y[1], x[2] - y[2]);
            if (distance < min_distance) {
                min_distance = distance;
                closest = index;
            }
        }
        return closest;
    }

    const int local_count;

private:
    struct Image {
        int owner, shift[3];
    };

    static double get_position(const PairSystem &system, const Image &image, int axis) {
        double x = system.positions[3 * size_t(image.owner) + axis];
        for (int k = 0; k < 3; k++) x += image.shift[k] * system.cell.edge[k][axis];
        return x;
    }

    std::vector<Image> images;
};

class DevicePairs {
public:
    explicit DevicePairs(PairSystem system, double ghost_range = 12.5)
        : images(system, ghost_range), solver(use_context(system)) {
        copy_topology(system);
    }

    void compute_each_pair_once() {
        const std::vector<int> owners = images.get_image_owners();
        arrays.image_owners = copy_to_device(owner_buffer, owners.data(), owners.size());
    }

    // Without `needs_tallies`, the result has only the forces and the global virial.
    PairResult run_step(const PairSystem &system, rbe_purpose purpose, bool needs_tallies = true,
                        rbe_status expected_status = RBE_OK) {
        PairResult result;
        const rbe_bonds bonds = system.get_pair_atoms(result).bonds;
        copy_atoms(system);
        Values *const outputs[] = {&result.forces, &result.energies, &result.virials};
        rbe_kokkos_array *const targets[] = {&arrays.atoms.forces, &arrays.atoms.energies,
                                             &arrays.atoms.virials};
        const int output_count = needs_tallies ? 3 : 1;
        arrays.atoms.energies = arrays.atoms.virials = {};
        for (int k = 0; k < output_count; k++)
            *targets[k] = {
                copy_to_device(output_buffers[k], outputs[k]->data(), outputs[k]->size()),
                static_cast<int64_t>(outputs[k]->size()) / images.local_count, 1, false};
        rbe_pair_atoms atoms = rbe_kokkos_pair_atoms(
            images.local_count, images.get_count() - images.local_count, &arrays);
        atoms.bonds = bonds;
        atoms.bonds.first = nullptr;
        const rbe_pair_step step{purpose, needs_tallies, true, nullptr, false};
        rbe_pair_launch(solver.get_handle(), &atoms, &step);
        EXPECT_EQ(rbe_pair_compute(solver.get_handle(), &atoms, &step, &result.totals),
                  expected_status);
        for (int k = 0; k < output_count; k++)
            copy_to_host(outputs[k]->data(), output_buffers[k].data(), outputs[k]->size());
        return result;
    }

    const std::unique_ptr<rbe_kokkos_context, void (*)(rbe_kokkos_context *)> context{
        rbe_kokkos_context_create(), rbe_kokkos_context_destroy};
    const Images images;
    PairSolver solver;

private:
    const PairSystem &use_context(PairSystem &system) const {
        system.options.backend = rbe_kokkos_context_pair_backend(context.get());
        return system;
    }

    template <class Value>
    std::vector<Value> extend_to_ghosts(const std::vector<Value> &values) const {
        std::vector<Value> extended(images.get_count());
        for (int index = 0; index < images.get_count(); index++)
            extended[index] = values[images.get_owner(index)];
        return extended;
    }

    void copy_atoms(const PairSystem &system) {
        const Values positions = images.get_positions(system);
        const size_t count = images.get_count();
        arrays.atoms.positions = {copy_to_device(position_buffer, positions.data(), 3 * count), 3,
                                  1, false};
        arrays.atoms.charges = {
            copy_to_device(charge_buffer, extend_to_ghosts(system.charges).data(), count), 1, 0,
            false};
        arrays.types = copy_to_device(type_buffer, extend_to_ghosts(system.types).data(), count);
    }

    // Atom i is in group i modulo exclusion_modulus.
    void copy_topology(const PairSystem &system) {
        const int local_count = images.local_count;
        if (const int modulus = system.exclusion_modulus) {
            std::vector<int> masks(local_count);
            for (int atom = 0; atom < local_count; atom++) masks[atom] = 1 << atom % modulus;
            for (int group = 0; group < modulus; group++)
                arrays.exclusions.groups[group] = 1U << (modulus - group) % modulus;
            arrays.group_masks =
                copy_to_device(mask_buffer, extend_to_ghosts(masks).data(), images.get_count());
            arrays.has_exclusions = true;
        }
        if (system.first_partner.empty()) return;
        const Values positions = images.get_positions(system);
        std::vector<int> counts(local_count);
        std::vector<rbe_bonded_partner> partners;
        for (int atom = 0; atom < local_count; atom++)
            for (int b = system.first_partner[atom]; b < system.first_partner[atom + 1]; b++) {
                const size_t row = counts[atom]++;
                partners.resize(std::max(partners.size(), (row + 1) * local_count));
                partners[row * local_count + atom] = {
                    images.find_closest_image(positions, atom, system.partners[b].atom),
                    system.partners[b].level};
            }
        arrays.max_partner_count = *std::max_element(counts.begin(), counts.end());
        arrays.partner_counts = copy_to_device(count_buffer, counts.data(), counts.size());
        arrays.partners = copy_to_device(partner_buffer, partners.data(), partners.size());
    }

    rbe_kokkos_pair_arrays arrays{};
    Buffer<double> position_buffer, charge_buffer, output_buffers[3];
    Buffer<int> type_buffer, mask_buffer, count_buffer, owner_buffer;
    Buffer<rbe_bonded_partner> partner_buffer;
};

// Covers the unrolled kernels, which compute no energies.
void expect_forces_close(const PairResult &actual, PairResult expected, double tolerance,
                         double cutoff) {
    expected.energies = actual.energies;
    expected.virials = actual.virials;
    expected.totals.coulomb_energy = expected.totals.vdw_energy = 0;
    expect_pair_results_close(actual, expected, tolerance, cutoff);
}

TEST(KokkosPairs, BothPrecisionsMatchReference) {
    constexpr int seed_count = 42;
    int single_precision_count = 0;
    for (unsigned seed = 0; seed < seed_count; seed++) {
        SCOPED_TRACE(seed);
        PairSystem system = make_arbitrary_pair_system(seed);
        const double cutoff = system.options.cutoff;
        DevicePairs pairs(system);
        if (seed % 8 < 4) pairs.compute_each_pair_once();
        expect_pair_results_close(pairs.run_step(system, RBE_SETUP),
                                  compute_reference_pairs(system), 2e-7, cutoff);
        perturb_positions(system, 0.1, seed);
        const PairResult expected = compute_reference_pairs(system);
        expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS), expected, 1e-5, cutoff);
        expect_forces_close(pairs.run_step(system, RBE_DYNAMICS, false), expected, 1e-5, cutoff);
        single_precision_count += pairs.solver.get_info().single_precision;
    }
    EXPECT_GT(single_precision_count, 0.9 * seed_count);
}

TEST(KokkosPairs, EveryPotentialRunsWithoutCoulombTerm) {
    for (const char *name : {"lj", "lj_switched", "lj_force_switched", "lj_9_6", "born", "morse"}) {
        SCOPED_TRACE(name);
        const PairSystem system = make_uncharged_pair_system(rbe_find_potential(name));
        const PairResult expected = compute_reference_pairs(system);
        DevicePairs pairs(system);
        expect_pair_results_close(pairs.run_step(system, RBE_SETUP), expected, 2e-7, 5.5);
        expect_forces_close(pairs.run_step(system, RBE_DYNAMICS, false), expected, 1e-5, 5.5);
    }
}

// One curve has a step, so some listed and some bonded pairs lie in unresolved intervals.
TEST(KokkosPairs, CurvesMatchADirectSum) {
    for (const bool is_uniform : {false, true}) {
        SCOPED_TRACE(is_uniform);
        CurveSystem curves(12, is_uniform);
        // The device takes no bonded partner of RBE_EXCLUDED_LEVEL.
        for (rbe_bonded_partner &partner : curves.partners)
            if (partner.level == RBE_EXCLUDED_LEVEL) partner.level = 1;
        // Atoms 2 and 3 are bonded, and are moved onto the step at r = 4.
        std::copy_n(&curves.positions[6], 3, &curves.positions[9]);
        curves.positions[10] -= 4.0001;
        curves.type_pairs[2 * curves.type_count + 3].indices[RBE_VDW_CURVE] = 1;
        Values expected(curves.positions.size());
        const rbe_pair_totals totals = curves.sum_directly(expected);

        PairSystem system;
        system.options = curves.options;
        system.cell = make_box(100, 100, 100);
        system.positions = curves.positions;
        for (double &x : system.positions) x += 40;
        system.charges = curves.charges;
        system.types = curves.types;
        system.first_partner = curves.first;
        system.partners = curves.partners;
        system.special_bonds = curves.bonds;
        DevicePairs pairs(system);
        ASSERT_EQ(curves.set_model(pairs.solver.get_handle()), RBE_OK);
        for (const auto &[purpose, needs_tallies] :
             {std::pair{RBE_SETUP, true}, {RBE_DYNAMICS, false}, {RBE_DYNAMICS, true}}) {
            const PairResult result = pairs.run_step(system, purpose, needs_tallies);
            double virial_xy = 0, energy_sum = 0;
            for (size_t k = 0; k < expected.size(); k++) {
                EXPECT_NEAR(result.forces[k], expected[k], 3e-5) << k;
                if (k % 3 == 0) virial_xy += curves.positions[k] * expected[k + 1];
            }
            EXPECT_NEAR(result.totals.virial[3], virial_xy, 1e-3);
            if (!needs_tallies) continue;
            for (const double energy : result.energies) energy_sum += energy;
            EXPECT_NEAR(result.totals.vdw_energy, totals.vdw_energy, 1e-3);
            EXPECT_NEAR(result.totals.coulomb_energy, totals.coulomb_energy, 1e-3);
            EXPECT_NEAR(energy_sum, totals.vdw_energy + totals.coulomb_energy, 1e-3);
        }
        EXPECT_TRUE(pairs.solver.get_info().single_precision);
    }
}

// The screening is weak, so that one missing pair at the cutoff would exceed the tolerance
// 100-fold.
TEST(KokkosPairs, ListsStayCompleteAsAtomsMove) {
    PairSystem system = make_arbitrary_pair_system(6);
    system.options.g_ewald = 0.5 / system.options.cutoff;
    system.options.skin = 1;
    system.first_partner.clear();
    DevicePairs pairs(system, 16);
    pairs.run_step(system, RBE_SETUP);
    const int64_t initial_build_count = pairs.solver.get_info().list_builds;
    constexpr int step_count = 40;
    for (int step = 0; step < step_count; step++) {
        perturb_positions(system, 0.05, 1 + step / 12);
        EXPECT_LT(compute_rms_difference(pairs.run_step(system, RBE_DYNAMICS, false).forces,
                                         compute_reference_pairs(system).forces),
                  1e-5)
            << step;
    }
    const int64_t build_count = pairs.solver.get_info().list_builds - initial_build_count;
    EXPECT_GT(build_count, 2);
    EXPECT_LT(build_count, step_count / 3);
}

TEST(KokkosPairs, ListsGrowWhenAtomsCondense) {
    PairSystem system = make_arbitrary_pair_system(0);
    system.cell = make_box(900, 900, 900);
    system.first_partner.clear();
    const Values condensed = system.positions;
    for (double &x : system.positions) x = 450 + 5 * x;
    DevicePairs pairs(system);
    pairs.run_step(system, RBE_SETUP);
    for (size_t i = 0; i < condensed.size(); i++) system.positions[i] = 450 + condensed[i];
    expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS), compute_reference_pairs(system),
                              1e-5, 7);
}

// Fixed-point coordinates wrap around at 512 here, so distant atoms alias to positions within the
// cutoff.
TEST(KokkosPairs, FixedPointWraparoundAddsNoPairs) {
    for (const double spacing : {512.0, 51200.0}) {
        PairSystem system;
        system.options = {1e-4,         1, 1,       6,       0.2, 1, RBE_ISA_BEST,
                          {1, nullptr}, 0, nullptr, nullptr, 0};
        system.cell = make_box(2 * spacing, 2 * spacing, 8 * spacing);
        for (int i = 0; i < 64; i++) {
            const int x = i / 2 % 2, y = i / 4 % 2, z = i / 8;
            system.add_atom(1, {x / 2.0 + i % 2 * 1.5 / spacing, y / 2.0, z / 8.0});
        }
        system.types.resize(64);
        DevicePairs pairs(system);
        pairs.run_step(system, RBE_SETUP);
        expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS),
                                  compute_reference_pairs(system), 1e-5, 6);
    }
}

TEST(KokkosPairs, HandlesBondedPairsBeyondCutoff) {
    for (const double cutoff : {0.8, 2.0}) {
        PairSystem system = make_arbitrary_pair_system(3);
        system.options.cutoff = cutoff;
        system.options.bonded_cutoff = 2.2;
        DevicePairs pairs(system);
        pairs.run_step(system, RBE_SETUP);
        perturb_positions(system, 0.1, 1);
        expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS),
                                  compute_reference_pairs(system), 1e-5, 2);
    }
}

TEST(KokkosPairs, DetectsChangedChargesTypesAndModel) {
    PairSystem system = make_arbitrary_pair_system(9);
    DevicePairs pairs(system);
    expect_changes_are_detected(system, pairs.solver.get_handle(),
                                [&] { return pairs.run_step(system, RBE_DYNAMICS); });
}

TEST(KokkosPairs, TimingTheLaunchShapesChangesNoResult) {
    const PairSystem system = make_arbitrary_pair_system(2);
    DevicePairs pairs(system);
    get_context(pairs.context.get()).tuner.is_timing = true;
    const PairResult expected = compute_reference_pairs(system);
    expect_pair_results_close(pairs.run_step(system, RBE_SETUP), expected, 2e-7, 7);
    expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS), expected, 1e-5, 7);
}

TEST(KokkosPairs, RejectsInvalidAtomsAndRecovers) {
    const PairSystem system = make_arbitrary_pair_system(1);
    DevicePairs pairs(system);
    pairs.run_step(system, RBE_SETUP);
    PairSystem invalid = system;
    invalid.types[3] = system.type_count;
    pairs.run_step(invalid, RBE_DYNAMICS, false, RBE_BAD_MODEL);
    invalid = system;
    std::fill(invalid.positions.begin(), invalid.positions.end(), NAN);
    pairs.run_step(invalid, RBE_DYNAMICS, false, RBE_BAD_ATOMS);
    expect_pair_results_close(pairs.run_step(system, RBE_DYNAMICS), compute_reference_pairs(system),
                              1e-5, 7);
}

} // namespace
