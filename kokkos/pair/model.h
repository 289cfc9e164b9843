// The device copy of rbe_pair_tables and of the screening polynomials.
#pragma once

#include "pair/interaction.h"
#include "pair/lists.h"

#include <cstring>
#include <vector>

namespace rbe::device::pair {

template <class Real>
class Model {
public:
    // Copies what has changed. Returns false if lists that were built before are no longer valid.
    bool update(const rbe_pair_tables &tables, const rbe_screening &screening) {
        const bool is_new_model = revision != tables.revision;
        if (is_new_model || screening.degree != interaction.degree)
            copy_screening(tables, screening);
        if (!is_new_model) return true;
        copy_coefficients(tables);
        copy_curves(tables);
        bool are_lists_valid = unit_length == tables.unit_length && skin == tables.skin;
        for (int a = 0; a < RBE_CLASS_COUNT; a++)
            for (int b = 0; b < RBE_CLASS_COUNT; b++) {
                const auto cutoff = static_cast<Real>(tables.classes[a][b].cutoff);
                const bool needs_coefficients =
                    tables.classes[a][b].terms & RBE_VDW_TERM || tables.coulomb_scales_vary;
                are_lists_valid &= std::exchange(host_ranges.cutoffs[a][b], cutoff) == cutoff;
                are_lists_valid &= std::exchange(host_ranges.needs_coefficients[a][b],
                                                 needs_coefficients) == needs_coefficients;
            }
        copy_to_device(class_ranges, &host_ranges, 1);
        unit_length = tables.unit_length;
        skin = tables.skin;
        revision = tables.revision;
        return are_lists_valid;
    }

    size_t count_bytes() const {
        return curve_rows.count_bytes() + coefficients.count_bytes() + type_entries.count_bytes();
    }

    Interaction<Real> interaction{};
    CurveLookup<Real> curves{}; // without the members for unresolved pairs
    Buffer<Coefficients<Real>> coefficients;
    Buffer<rbe_type_entry> type_entries;
    Buffer<uint8_t> type_classes; // by merged type
    Buffer<ClassRanges<Real>> class_ranges;

private:
    void copy_screening(const rbe_pair_tables &tables, const rbe_screening &screening) {
        const rbe_screening scaled = rbe_scale_screening(&screening, tables.coulomb_cutoff, 1);
        interaction.coulomb_cutoff_2 =
            tables.has_coulomb_curves
                ? 0
                : static_cast<Real>(tables.coulomb_cutoff * tables.coulomb_cutoff);
        interaction.degree = screening.degree;
        interaction.center = static_cast<Real>(scaled.center);
        for (int n = 0; n <= high_degree; n++)
            interaction.unrolled_force[n] = static_cast<Real>(scaled.force[n]);
        std::vector<Real> both(std::begin(scaled.force), std::end(scaled.force));
        both.insert(both.end(), std::begin(scaled.energy), std::end(scaled.energy));
        interaction.force_polynomial = copy_to_device(polynomials, both.data(), both.size());
        interaction.energy_polynomial = interaction.force_polynomial + RBE_MAX_SCREENING_TERMS;
    }

    void copy_coefficients(const rbe_pair_tables &tables) {
        interaction.potential = tables.potential;
        if (rbe_get_potential_info(tables.potential)->is_switched)
            rbe_init_switching(tables.switch_from, tables.switch_to, &interaction.switching);
        const size_t type_count = tables.merged_type_count;
        std::vector<Coefficients<Real>> pairs(type_count * type_count);
        const auto *values = static_cast<const double *>(tables.coefficients.data);
        for (Coefficients<Real> &pair : pairs) {
            const auto get = [&](int index) { return static_cast<Real>(values[index]); };
            pair = {{get(RBE_COEFF_A), get(RBE_COEFF_B), get(RBE_COEFF_CUTOFF_2),
                     get(RBE_COEFF_COULOMB_SCALE)},
                    {get(RBE_COEFF_INVERSE_RHO), get(RBE_COEFF_SIGMA_OVER_RHO), get(RBE_COEFF_D),
                     get(RBE_COEFF_SHIFT)}};
            values += RBE_COEFF_COUNT;
        }
        copy_to_device(coefficients, pairs.data(), pairs.size());

        const auto *entries = static_cast<const rbe_type_entry *>(tables.type_entries.data);
        copy_to_device(type_entries, entries, tables.type_count);
        std::vector<uint8_t> classes(type_count);
        for (int type = 0; type < tables.type_count; type++)
            classes[entries[type].merged_type] = static_cast<uint8_t>(entries[type].max_class);
        copy_to_device(type_classes, classes.data(), classes.size());
    }

    void copy_curves(const rbe_pair_tables &tables) {
        curves = {};
        const rbe_curve_set *set = tables.curves;
        if (!set) return;
        const double length_2 = tables.unit_length * tables.unit_length;
        // A coefficient that could overflow makes its interval unresolved.
        const auto convert = [&](const double values[4], double scale) {
            Cubic<Real> cubic{};
            for (int n = 0; n < 4; n++) {
                const double value = scale * values[n] / tables.unit_energy;
                cubic.coefficients[n] = static_cast<Real>(
                    std::fabs(value) < (is_single<Real> ? 0x1p80 : 0x1p800) ? value : NAN);
            }
            return cubic;
        };
        std::vector<Cubic<Real>> rows(2 * static_cast<size_t>(set->row_count));
        for (const rbe_curve *curve = set->curves; curve < set->curves + set->count; curve++)
            for (int k = 0, count = rbe_count_curve_intervals(&set->grid, curve); k < count; k++) {
                rows[curve->first_row + k] = convert(curve->intervals[k].force, length_2);
                rows[set->row_count + curve->first_row + k] =
                    convert(curve->intervals[k].energy, 1);
            }
        curves.force_rows = copy_to_device(curve_rows, rows.data(), rows.size());
        curves.energy_rows = curves.force_rows + set->row_count;
        curves.is_uniform = set->grid.is_uniform;
        curves.has_coulomb_curves = tables.has_coulomb_curves;
        curves.r_2_offset = static_cast<Real>(set->grid.r_2_offset / length_2);
        curves.shift = CurveLookup<Real>::mantissa_bits - set->grid.octave_bits;
        curves.fraction_scale = std::ldexp(Real{1}, -curves.shift);
    }

    Buffer<Cubic<Real>> curve_rows;
    Buffer<Real> polynomials;
    ClassRanges<Real> host_ranges{};
    double unit_length = 0, skin = 0;
    int64_t revision = 0;
};

} // namespace rbe::device::pair
