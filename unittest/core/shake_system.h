// A seeded system for the SHAKE kernels.
#pragma once

#include "constraints/shake.h"

#include <array>
#include <cmath>
#include <random>
#include <vector>

// Groups of four atoms near the corners of a tetrahedron. group_count is not a multiple of any SIMD
// width.
struct ShakeSystem {
    static constexpr size_t group_count = 11, atom_count = 4 * group_count;
    std::vector<rbe_shake_group> groups;
    std::vector<std::array<int, 2>> pairs;
    std::vector<double> positions, predicted, masses;
    std::vector<double> forces = std::vector<double>(3 * atom_count);
    std::vector<double> virials = std::vector<double>(6 * atom_count);
    double virial[6] = {};

    explicit ShakeSystem(rbe_shake_shape shape) : pairs{{0, 1}} {
        if (shape != RBE_ONE_BOND) pairs.push_back({0, 2});
        if (shape == RBE_TRIANGLE || shape == RBE_THREE_BONDS)
            pairs.push_back(shape == RBE_TRIANGLE ? std::array{1, 2} : std::array{0, 3});
        std::mt19937 generator(5); // NOLINT: a fixed seed
        std::uniform_real_distribution<double> jitter(-1, 1);
        const double corners[4][3] = {{0, 0, 0}, {1, 1, 1}, {1, -1, -1}, {-1, 1, -1}};
        for (size_t i = 0; i < 3 * atom_count; i++) {
            positions.push_back(0.6 * corners[i / 3 % 4][i % 3] + 0.1 * jitter(generator));
            predicted.push_back(positions.back() + 0.03 * jitter(generator));
        }
        for (size_t i = 0; i < atom_count; i++)
            masses.push_back((i % 4 ? 2 : 14) + jitter(generator));
        for (int first = 0; first < static_cast<int>(atom_count); first += 4) {
            groups.push_back({{first, first + 1, first + 2, first + 3}, {}});
            for (size_t c = 0; c < pairs.size(); c++)
                groups.back().lengths[c] = get_distance(positions, first, c);
        }
    }

    double get_distance(const std::vector<double> &x, int first, size_t c) const {
        const double *a = &x[3 * (first + pairs[c][0])], *b = &x[3 * (first + pairs[c][1])];
        return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    }

    bool apply_shake(rbe_isa isa, rbe_shake_shape shape, int local_count = atom_count) {
        const rbe_shake_step step{
            local_count, positions.data(), predicted.data(), masses.data(),  nullptr, 0.5, 1e-13,
            100,         forces.data(),    virial,           virials.data(), nullptr};
        return rbe_solve_shake(isa, shape, groups.data(), group_count, &step);
    }
};
