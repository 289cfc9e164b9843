// A seeded system with tabulated potentials in an open box, and its direct sum.
#pragma once

#include "pair/curves.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

struct CurveSystem {
    static constexpr int atom_count = 343;
    static constexpr double cutoffs[] = {7, 5.5, 8, 8};

    // Curve 1 has a step at r = 4, which no cubic resolves. Curves 2 and 3 are a Coulomb term with
    // special_coul = 1 and 0.
    static rbe_curve_value evaluate_function(void * /*context*/, int curve_index, double r_2) {
        const double r = std::sqrt(r_2);
        if (curve_index == 0) return {12e3 / std::pow(r, 14), 1e3 / std::pow(r, 12)};
        if (curve_index == 1)
            return {(r < 4 ? 2 : 1) * std::exp(-r) / r, (r < 4 ? 2 : 1) * std::exp(-r)};
        const double screening = std::exp(-r / 3), bare = curve_index == 3;
        return {30 * (screening * (1 + r / 3) - bare) / (r * r_2), 30 * (screening - bare) / r};
    }

    // Many types need another coefficient lookup than few.
    CurveSystem(int type_count, bool is_uniform) : type_count(type_count) {
        options.accuracy = 1e-5;
        options.force_unit = options.coulomb = 332;
        options.skin = 1;
        options.threads.count = 1;
        set.grid = rbe_choose_logarithmic_grid(&options, 8);
        set.grid.is_uniform = is_uniform;
        set.function.evaluate = evaluate_function;
        set.row_count = 1;
        for (; set.count < 4; set.count++) {
            rbe_curve &curve = curves[set.count];
            curve = {cutoffs[set.count], 1, 0.021, nullptr, set.row_count};
            intervals[set.count].resize(rbe_count_curve_intervals(&set.grid, &curve));
            curve.intervals = intervals[set.count].data();
            rbe_fit_curve(&set.grid, &curve, set.function, set.count,
                          rbe_choose_curve_tolerance(&options), intervals[set.count].data());
            set.row_count += static_cast<int>(intervals[set.count].size());
        }
        std::mt19937 random(5);
        for (int k = 0; k < type_count * type_count; k++)
            type_pairs.push_back({{k == 0 ? -1 : static_cast<int>(random() % 2),
                                   is_uniform || k == 0 ? -1 : 2, is_uniform || k == 0 ? -1 : 3}});
        set.curves = curves;
        set.type_pairs = type_pairs.data();
        std::uniform_real_distribution<double> offset(-0.5, 0.5);
        for (int i = 0; i < atom_count; i++) {
            for (const int site : {i % 7, i / 7 % 7, i / 49})
                positions.push_back(3 * site + offset(random));
            charges.push_back(i % 5 ? offset(random) : 0);
            types.push_back(i % type_count);
            first.push_back(static_cast<int>(partners.size()));
            if ((i ^ 1) < atom_count)
                partners.push_back({i ^ 1, i / 2 % 4 == 3 ? RBE_EXCLUDED_LEVEL : i / 2 % 4});
        }
        first.push_back(static_cast<int>(partners.size()));
        bonds = {first.data(), partners.data(), {0, 0.3, 1}, {0, 0.6, 1}};
    }

    rbe_pair_totals sum_directly(std::vector<double> &forces) const {
        rbe_pair_totals totals{};
        for (int i = 0; i < atom_count; i++)
            for (int j = 0; j < i; j++) {
                const int level = j == (i ^ 1) ? partners[first[i]].level : 2;
                if (level == RBE_EXCLUDED_LEVEL) continue;
                double d[3], r_2 = 0;
                for (int axis = 0; axis < 3; axis++)
                    r_2 += std::pow(d[axis] = positions[3 * i + axis] - positions[3 * j + axis], 2);
                const double product = charges[i] * charges[j],
                             fraction = bonds.coulomb_share[level];
                const double weights[] = {bonds.vdw_share[level], product * fraction,
                                          product * (1 - fraction)};
                const auto [row, column] = std::minmax(types[i], types[j]);
                for (int kind = 0; kind < RBE_CURVE_KIND_COUNT; kind++) {
                    const int index = type_pairs[row * type_count + column].indices[kind];
                    if (index < 0 || r_2 >= cutoffs[index] * cutoffs[index]) continue;
                    const rbe_curve_value value = evaluate_function(nullptr, index, r_2);
                    (kind == RBE_VDW_CURVE ? totals.vdw_energy : totals.coulomb_energy) +=
                        weights[kind] * value.energy;
                    for (int axis = 0; axis < 3; axis++) {
                        forces[3 * i + axis] += weights[kind] * value.force * d[axis];
                        forces[3 * j + axis] -= weights[kind] * value.force * d[axis];
                    }
                }
            }
        return totals;
    }

    rbe_status set_model(rbe_pair *pair) const {
        const std::vector<rbe_type_pair> pairs(type_pairs.size());
        rbe_pair_model model{};
        model.types = type_count;
        model.pairs = pairs.data();
        model.potential = RBE_TABULATED;
        model.curves = &set;
        return rbe_pair_set_model(pair, &model);
    }

    int type_count;
    rbe_pair_options options{};
    rbe_curve_set set{};
    rbe_curve curves[4]{};
    std::vector<rbe_curve_interval> intervals[4];
    std::vector<rbe_type_pair_curves> type_pairs;
    std::vector<double> positions, charges;
    std::vector<int> types, first;
    std::vector<rbe_bonded_partner> partners;
    rbe_bonds bonds{};
};
