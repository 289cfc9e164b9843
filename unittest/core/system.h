// Seeded systems of point charges, and an RAII wrapper of rbe_solver.
#pragma once

#include "rbe_pair.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <random>
#include <vector>

using Values = std::vector<double>;

struct Result {
    Values forces, energies, virials;
    rbe_totals totals{};
};

// Adds only the forces and the totals.
inline Result operator+(Result sum, const Result &term) {
    for (size_t i = 0; i < sum.forces.size(); i++) sum.forces[i] += term.forces.at(i);
    sum.totals.energy += term.totals.energy;
    for (int i = 0; i < 6; i++) sum.totals.virial[i] += term.totals.virial[i];
    return sum;
}

struct System {
    rbe_cell cell{};
    Values positions, charges;

    int get_atom_count() const { return static_cast<int>(charges.size()); }

    void add_atom(double charge, std::array<double, 3> fractional) {
        charges.push_back(charge);
        for (int i = 0; i < 3; i++)
            positions.push_back(cell.origin[i] + fractional[0] * cell.edge[0][i] +
                                fractional[1] * cell.edge[1][i] + fractional[2] * cell.edge[2][i]);
    }

    rbe_atoms get_atoms() const {
        rbe_atoms atoms{};
        atoms.count = get_atom_count();
        atoms.positions = positions.data();
        atoms.charges = charges.data();
        return atoms;
    }

    // The output arrays point into `result`, which is zeroed. Inlining this function triggers a
    // false -Warray-bounds warning in GCC 14.
    __attribute__((noinline)) rbe_atoms get_atoms(Result &result) const {
        result = {
            Values(3 * charges.size()), Values(charges.size()), Values(6 * charges.size()), {}};
        rbe_atoms with_outputs = get_atoms();
        with_outputs.forces = result.forces.data();
        with_outputs.energies = result.energies.data();
        with_outputs.virials = result.virials.data();
        return with_outputs;
    }

    // Applies r[target_axis] += strain * r[source_axis] to the atoms and the box.
    System apply_strain(int target_axis, int source_axis, double strain) const {
        System strained = *this;
        strained.cell.origin[target_axis] += strain * cell.origin[source_axis];
        for (int i = 0; i < 3; i++)
            strained.cell.edge[i][target_axis] += strain * cell.edge[i][source_axis];
        for (size_t i = 0; i < positions.size(); i += 3)
            strained.positions[i + target_axis] += strain * positions[i + source_axis];
        return strained;
    }
};

inline rbe_cell make_box(double x, double y, double z, double xy = 0, double xz = 0,
                         double yz = 0) {
    return {{-1.5, 2, 0.25}, {{x, 0, 0}, {xy, y, 0}, {xz, yz, z}}};
}

// Uncorrelated charges, the worst case for the grid. The system is neutral if atom_count is even.
inline System make_random_charges(const rbe_cell &cell, int atom_count, unsigned seed) {
    std::mt19937 generator(seed);
    std::uniform_real_distribution<double> uniform;
    System system{cell, {}, {}};
    for (int i = 0; i < atom_count; i++) {
        const double charge = i % 2 ? -system.charges.back() : 0.3 + uniform(generator);
        system.add_atom(charge, {uniform(generator), uniform(generator), uniform(generator)});
    }
    return system;
}

// Unit charges with a nearest-neighbor distance of 1, each displaced by up to `jitter`.
inline System make_rock_salt(int side_length, double jitter = 0) {
    std::mt19937 generator(5);
    std::uniform_real_distribution<double> shift(-jitter, jitter);
    System system{make_box(side_length, side_length, side_length), {}, {}};
    for (int i = 0; i < side_length * side_length * side_length; i++) {
        const int x = i % side_length, y = i / side_length % side_length,
                  z = i / side_length / side_length;
        system.add_atom((x + y + z) % 2 ? 1 : -1,
                        {(x + shift(generator)) / side_length, (y + shift(generator)) / side_length,
                         (z + shift(generator)) / side_length});
    }
    return system;
}

inline rbe_options make_options(double accuracy, double cutoff = 8) {
    rbe_options options = rbe_default_options();
    options.accuracy = accuracy;
    options.cutoff = cutoff;
    return options;
}

inline double compute_rms_difference(const Values &a, const Values &b, int values_per_atom = 3) {
    double sum = 0;
    for (size_t i = 0; i < a.size(); i++) sum += (a[i] - b.at(i)) * (a[i] - b[i]);
    return std::sqrt(values_per_atom * sum / static_cast<double>(a.size()));
}

inline double compute_rms(const Values &a) { return compute_rms_difference(a, Values(a.size())); }

// Reports unit mass for every atom, and the thermal energy `kt`.
class Solver {
public:
    Solver(const rbe_options &options, const System &system) : options(options) {
        const rbe_atoms atoms = system.get_atoms();
        rbe_solver *created = nullptr;
        const rbe_status status = rbe_create(&options, &system.cell, &atoms, &created);
        if (status != RBE_OK) throw std::runtime_error(rbe_status_text(status));
        handle.reset(created);
    }

    rbe_status compute(const System &system, const rbe_atoms &atoms, rbe_purpose purpose,
                       int64_t index, rbe_totals *totals) {
        current_system = &system;
        const rbe_step step{purpose, index, timestep, 1, measure_motion, this};
        return rbe_compute(get_handle(), &system.cell, &atoms, &step, totals);
    }

    Result run_step(const System &system, rbe_purpose purpose = RBE_EXACT, int64_t index = 0,
                    bool per_atom = true) {
        Result result;
        rbe_atoms atoms = system.get_atoms(result);
        if (!per_atom) atoms.energies = atoms.virials = nullptr;
        EXPECT_EQ(compute(system, atoms, purpose, index, &result.totals), RBE_OK);
        return result;
    }

    // The library's real-space sum that complements this solver, in double precision.
    Result run_pairs(const System &system) const {
        const rbe_pair_options pair_options = rbe_pair_options_for(&options, get_handle());
        rbe_pair *pair = nullptr;
        EXPECT_EQ(rbe_pair_create(&pair_options, &pair), RBE_OK);
        Result result;
        rbe_pair_atoms atoms{};
        atoms.atoms = system.get_atoms(result);
        const rbe_pair_step step{RBE_EXACT, true, true, &system.cell,
                                 options.boundary != RBE_PERIODIC};
        rbe_pair_totals totals{};
        EXPECT_EQ(rbe_pair_compute(pair, &atoms, &step, &totals), RBE_OK);
        rbe_pair_destroy(pair);
        result.totals.energy = totals.coulomb_energy;
        std::copy_n(totals.virial, 6, result.totals.virial);
        return result;
    }

    rbe_info get_info() const { return rbe_describe(get_handle()); }
    rbe_solver *get_handle() const { return handle.get(); }

    double kt = 0.01, timestep = 0.01;

private:
    static void measure_motion(void *context, rbe_motion *motion) {
        const auto *self = static_cast<Solver *>(context);
        for (const double charge : self->current_system->charges)
            rbe_motion_add(motion, charge, 1, 3 * self->kt);
    }

    rbe_options options;
    std::unique_ptr<rbe_solver, void (*)(rbe_solver *)> handle{nullptr, rbe_destroy};
    const System *current_system = nullptr;
};

// force_tolerance bounds the rms force error. The per-atom energy tolerance is the work of that
// force over the splitting length 1/g. The per-atom virial tolerance is 2 ln(1/accuracy) times
// larger, which is the ratio of virial to energy at the largest k-vectors.
inline void expect_close(const Result &actual, const Result &expected, double force_tolerance,
                         double g) {
    const double energy_tolerance = force_tolerance / g,
                 virial_tolerance = energy_tolerance * 2 * std::log(1 / force_tolerance);
    const auto atom_count = static_cast<double>(expected.energies.size());
    EXPECT_LE(compute_rms_difference(actual.forces, expected.forces), force_tolerance);
    EXPECT_LE(compute_rms_difference(actual.energies, expected.energies, 1), energy_tolerance);
    EXPECT_LE(compute_rms_difference(actual.virials, expected.virials, 1), virial_tolerance / 3);
    EXPECT_NEAR(actual.totals.energy, expected.totals.energy, atom_count * energy_tolerance);
    for (int i = 0; i < 6; i++)
        EXPECT_NEAR(actual.totals.virial[i], expected.totals.virial[i],
                    atom_count * virial_tolerance / 3);
}

// A box from small to elongated and from orthogonal to strongly tilted, with 1 to 150 atoms. Some
// atoms are uncharged, and some lie in distant periodic images.
inline System make_arbitrary_system(unsigned seed) {
    std::mt19937 generator(seed);
    std::uniform_real_distribution<double> uniform;
    const double x = 4 + 16 * uniform(generator), y = 4 + 16 * uniform(generator),
                 z = seed % 5 ? 4 + 16 * uniform(generator) : 90;
    const double tilt = seed % 2;
    const rbe_cell cell =
        make_box(x, y, z, tilt * x * (uniform(generator) - 0.5),
                 tilt * x * (uniform(generator) - 0.5), tilt * y * (uniform(generator) - 0.5));
    System system = make_random_charges(cell, 1 + static_cast<int>(150 * uniform(generator)), seed);
    for (int i = 1; i < system.get_atom_count(); i++) {
        if (seed % 3 == 0 && uniform(generator) < 0.4) system.charges[i] = 0;
        const double images = seed % 4 == 0 ? std::round(12 * uniform(generator) - 6) : 0;
        for (int c = 0; c < 3; c++) system.positions[3 * i + c] += images * cell.edge[i % 3][c];
    }
    return system;
}
