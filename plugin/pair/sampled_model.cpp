#include "pair/sampled_model.h"

#include "host/number_format.h"
#include "host/pair_options.h"
#include "host/source_classes.h"

#include "atom.h"
#include "lammps.h"
#include "pair.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {

// Returns 0 for a function that is zero. The van der Waals and Coulomb terms of a style may have
// separate cutoffs, of which LAMMPS publishes only the maximum. Appends the values at a fixed set
// of distances to `samples`.
double SampledModel::find_cutoff(const Source &source, std::vector<double> &samples) {
    constexpr int distance_count = 24, bisection_count = 52;
    const double max_r_2 = base.cutsq[source.i][source.j];
    const auto evaluate = [&](double r_2) {
        return probe.evaluate(source.i, source.j, source.kind, r_2);
    };
    const auto is_zero = [](rbe_curve_value value) {
        return value.force == 0 && value.energy == 0;
    };
    double inside = 0, outside = 0;
    for (int k = 1; max_r_2 > 0 && k <= distance_count; k++) {
        const double r_2 = max_r_2 * (1 - 1e-14) * k * k / (distance_count * distance_count);
        const rbe_curve_value value = evaluate(r_2);
        samples.insert(samples.end(), {value.force, value.energy});
        if (!is_zero(value))
            inside = r_2;
        else if (outside <= inside)
            outside = r_2;
    }
    if (inside == 0) return 0;
    if (outside < inside) return std::sqrt(max_r_2);
    for (int step = 0; step < bisection_count; step++) {
        const double middle = (inside + outside) / 2;
        (is_zero(evaluate(middle)) ? outside : inside) = middle;
    }
    return std::sqrt(outside);
}

// A bitmapped table has fallen back before this.
TableGrid SampledModel::get_table_grid(const Source &source) const {
    return get_source_classes()->get_table_grid(base, source.i, source.j).value_or(TableGrid{});
}

// Leaves `curve_index` unchanged for a function that is zero.
Result SampledModel::add_curve(const Source &source, int &curve_index) {
    // A pair in an unresolved interval costs about as much as 50 others.
    constexpr double max_unresolved_fraction = 0.04;
    const rbe_curve_grid &grid = curve_set.grid;
    std::vector<double> key = {tolerance.absolute, tolerance.relative, grid.r_2_offset};
    rbe_curve curve{};
    if (is_table) {
        const TableGrid nodes = get_table_grid(source);
        curve = {std::sqrt(base.cutsq[source.i][source.j]), nodes.inner_r_2, nodes.spacing, {}, 0};
        key.insert(key.end(), {static_cast<double>(source.i), static_cast<double>(source.j)});
    } else {
        curve.cutoff = find_cutoff(source, key);
        if (curve.cutoff == 0) return {};
    }
    key.push_back(curve.cutoff);
    Fit &fit = cache[{reinterpret_cast<const char *>(key.data()), key.size() * sizeof(double)}];
    if (std::exchange(fit.last_update, update_count) != update_count) {
        fit.curve_index = static_cast<int>(curves.size());
        sources.push_back(source);
        if (fit.intervals.empty()) {
            fit.intervals.resize(rbe_count_curve_intervals(&grid, &curve));
            fit.unresolved_fraction =
                rbe_fit_curve(&grid, &curve, curve_set.function, fit.curve_index, tolerance,
                              fit.intervals.data());
        }
        curve.intervals = fit.intervals.data();
        curve.first_row = curve_set.row_count;
        curve_set.row_count += static_cast<int>(fit.intervals.size());
        curves.push_back(curve);
    }
    curve_index = fit.curve_index;
    if (fit.unresolved_fraction <= max_unresolved_fraction) return {};
    return std::unexpected("piecewise cubics miss the accuracy for types " +
                           std::to_string(source.i) + " and " + std::to_string(source.j) + " in " +
                           format_number(100 * fit.unresolved_fraction) + "% of the cutoff sphere");
}

Result SampledModel::update(const CurveFilter &has_curve, bigint &sample_budget, bool may_abort) {
    constexpr int max_unused_updates = 8;
    update_count++;
    pair_below_table.reset();
    std::erase_if(cache, [this](const auto &entry) {
        return entry.second.last_update < update_count - max_unused_updates;
    });
    const int type_count = lmp->atom->ntypes;
    std::vector<Source> requested;
    double max_cutoff_2 = 0;
    for (int i = 1; i <= type_count; i++)
        for (int j = i; j <= type_count; j++)
            for (const auto kind : {RBE_VDW_CURVE, RBE_COULOMB_CURVE, RBE_EXCLUDED_COULOMB_CURVE}) {
                if (!has_curve(i, j, kind)) continue;
                requested.push_back({i, j, kind});
                max_cutoff_2 = std::max(max_cutoff_2, base.cutsq[i][j]);
            }
    const rbe_pair_options options = make_pair_options(*lmp->force);
    tolerance = rbe_choose_curve_tolerance(&options);
    curve_set = {};
    curve_set.grid =
        rbe_choose_logarithmic_grid(&options, max_cutoff_2 > 0 ? std::sqrt(max_cutoff_2) : 1);
    curve_set.grid.is_uniform = is_table;
    curve_set.row_count = 1;
    curve_set.function = {[](void *self, int curve_index, double r_2) {
                              return static_cast<SampledModel *>(self)->evaluate_exactly(
                                  curve_index, r_2);
                          },
                          this};
    curves.clear();
    sources.clear();
    // The rows are those of a TypeMap with all types, whose row 0 no atom uses.
    type_pairs.assign(static_cast<size_t>(type_count + 1) * (type_count + 1), {{-1, -1, -1}});

    Result result;
    for (const Source &source : requested) {
        const bigint previous_count = probe.sample_count;
        int &index = type_pairs[source.i * (type_count + 1) + source.j].indices[source.kind];
        if (const Result added = add_curve(source, index); result) result = added;
        sample_budget -= probe.sample_count - previous_count;
        if (result && sample_budget < 0)
            result = std::unexpected("fitting its potentials would take longer than this run's "
                                     "forces: they change too often, or there are too many");
        if (result && curve_set.row_count > RBE_CURVE_ROW_LIMIT)
            result = std::unexpected("its potentials need more than " +
                                     std::to_string(RBE_CURVE_ROW_LIMIT) + " intervals");
        if (!result && may_abort) break;
    }
    curve_set.count = static_cast<int>(curves.size());
    curve_set.curves = curves.data();
    curve_set.type_pairs = type_pairs.data();
    return result;
}

// LAMMPS's errors must not propagate through the kernels or their threads.
rbe_curve_value SampledModel::evaluate_exactly(int curve_index, double r_2) {
    const std::scoped_lock lock(probe_mutex);
    const Source &source = sources[curve_index];
    if (is_table) {
        constexpr double rounding_margin = 1e-15;
        const double inner_r_2 = get_table_grid(source).inner_r_2;
        if (r_2 < inner_r_2) {
            pair_below_table = {source, r_2};
            return {std::nan(""), std::nan("")};
        }
        r_2 = std::clamp(r_2, inner_r_2 * (1 + rounding_margin),
                         base.cutsq[source.i][source.j] * (1 - 100 * rounding_margin));
    }
    return probe.evaluate(source.i, source.j, source.kind, r_2);
}

void SampledModel::raise_pending_error() const {
    if (!pair_below_table) return;
    const auto &[source, r_2] = *pair_below_table;
    probe.evaluate(source.i, source.j, source.kind, r_2);
}

rbe_pair_model SampledModel::get_settings() const {
    rbe_pair_model model{};
    model.potential = RBE_TABULATED;
    model.curves = &curve_set;
    return model;
}

rbe_type_pair SampledModel::get_type_pair(int /*i*/, int /*j*/) const {
    rbe_type_pair pair{};
    pair.coulomb_scale = has_ewald_term;
    return pair;
}

} // namespace rbe
