// Random coefficients and terms of one bonded style, on a random walk in which two atoms coincide.
#pragma once

#include "bonded/bonded.h"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <random>
#include <string>
#include <vector>

struct BondedResults {
    std::vector<double> forces;
    rbe_bonded_totals totals;
    std::vector<int> irregular_terms;
};

inline void expect_near_in_norm(const double *values, const double *expected, size_t count,
                                double tolerance) {
    double squared_error = 0, squared_norm = 0;
    for (size_t i = 0; i < count; i++) {
        squared_error += std::pow(values[i] - expected[i], 2);
        squared_norm += std::pow(expected[i], 2);
    }
    EXPECT_LT(std::sqrt(squared_error / squared_norm), tolerance);
}

inline void expect_near_totals(const rbe_bonded_totals &totals, const rbe_bonded_totals &expected,
                               double tolerance) {
    expect_near_in_norm(&totals.energy, &expected.energy, sizeof totals / sizeof(double),
                        tolerance);
}

class BondedSystem {
public:
    static constexpr int type_count = 3, atom_count = 200, updated_count = 150, term_count = 150;

    explicit BondedSystem(const rbe_bonded_style &style)
        : kernels(rbe_create_bonded(&style), rbe_destroy_bonded) {
        const std::string bytes = make_record(style);
        const int is_type_set[] = {0, 1, 1, 1};
        const rbe_bonded_record record{bytes.data(), bytes.size(), type_count, is_type_set};
        EXPECT_EQ(rbe_set_bonded_coefficients(kernels.get(), &record, nullptr), RBE_OK);
        model = rbe_get_bonded_model(kernels.get());
        for (int i = 0; i < 3 * atom_count; i++) {
            const double step = (i % 3 == i / 3 % 3 ? 0.8 : 0) + 0.4 * (draw_uniform() - 0.5);
            positions.push_back(i < 3 ? 0 : positions[i - 3] + (i / 3 == 41 ? 0 : step));
        }
        for (int i = 0; i < atom_count; i++) {
            charges.push_back(draw_uniform() - 0.5);
            atom_types.push_back(1 + i % 2);
        }
        for (int term = 0; term < term_count; term++)
            for (int slot = 0; slot <= model.term_size; slot++)
                list.push_back(slot < model.term_size ? term + 20 + slot : 1 + term % type_count);

        static const double table[3][3] = {{}, {0, 2, 3}, {0, 3, 5}};
        static const double *const rows[] = {table[0], table[1], table[2]};
        pairs = {charges.data(), atom_types.data(), rows, rows, 3, 1e-4, 1e-2, 0.1};
    }

    BondedResults evaluate(rbe_isa isa, bool uses_single_precision) {
        std::vector<double> forces(positions.size());
        rbe_bonded_job job{};
        job.terms = list.data();
        job.term_count = term_count;
        job.atom_count = atom_count;
        job.updated_count = updated_count;
        job.positions = positions.data();
        job.forces = forces.data();
        job.pairs_14 = pairs;
        job.needs_totals = true;
        job.uses_single_precision = uses_single_precision;
        job.isa = isa;
        rbe_bonded_result result{};
        EXPECT_TRUE(rbe_evaluate_bonded(kernels.get(), &job, &result));
        EXPECT_GT(result.irregular_count, 0);
        return {forces,
                result.totals,
                {result.irregular_terms, result.irregular_terms + result.irregular_count}};
    }

    rbe_bonded_model model{};
    rbe_pairs_14 pairs{};
    std::vector<double> positions, charges;
    std::vector<int> list, atom_types;

private:
    double draw_uniform() { return std::uniform_real_distribution<double>()(generator); }

    std::string make_record(const rbe_bonded_style &style) {
        std::string bytes;
        const auto append = [&](auto value) {
            bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
        };
        const auto append_columns = [&](const char *columns) {
            for (; *columns; columns++)
                for (int i = 1; i <= type_count; i++)
                    *columns == 'i' ? append(i) : append(1.2 + draw_uniform());
        };
        if (style.columns) append_columns(style.columns);
        for (int type = 0; type < type_count && !style.columns; type++) append(type_count);
        for (int type = 0; type < type_count && !style.columns; type++) append_columns("did");
        if (style.pairs_14 != RBE_NO_PAIRS_14) append(1);
        return bytes;
    }

    std::mt19937 generator{4711}; // NOLINT(bugprone-random-generator-seed)
    std::unique_ptr<rbe_bonded, void (*)(rbe_bonded *)> kernels;
};
