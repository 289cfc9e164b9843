#include "pair/coefficient_check.h"

#include "host/number_format.h"
#include "host/pair_options.h"

#include "atom.h"
#include "force.h"
#include "lammps.h"
#include "pair.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

struct PairValue {
    double energy = 0, force = 0; // a repulsive force is positive
};

// Two uncharged atoms. `row` and `column` are indices into the list of sampled types.
struct Sample {
    int row, column;
    double distance;
    PairValue base_value, model_value;
};

// Evenly spaced among the types that have coefficients, in ascending order.
std::vector<int> select_types(const Pair &base, int type_count) {
    constexpr size_t max_count = 16;
    std::vector<int> candidates;
    for (int i = 1; i <= type_count; i++) {
        bool is_set = base.setflag[i][i];
        for (int j = 1; !is_set && j <= type_count; j++)
            is_set = base.setflag[std::min(i, j)][std::max(i, j)];
        if (is_set) candidates.push_back(i);
    }
    if (candidates.size() <= max_count) return candidates;
    std::vector<int> types(max_count);
    for (size_t k = 0; k < max_count; k++)
        types[k] = candidates[k * (candidates.size() - 1) / (max_count - 1)];
    return types;
}

// single() reads atom->q, which may be null on a rank without atoms. Substituting zero charges also
// removes the Coulomb term exactly, whether or not it is tabulated.
PairValue evaluate_base_style(Atom &atom, Pair &base, int i, int j, double distance) {
    double zero_charges[2] = {}, force_over_r = 0;
    double *const charges = std::exchange(atom.q, zero_charges);
    const double energy = base.single(0, 1, i, j, distance * distance, 1, 1, force_over_r);
    atom.q = charges;
    return {energy, force_over_r * distance};
}

// Sets each model_value in one evaluation. The samples lie along x, and are `spacing` apart in y.
bool evaluate_model(const Force &force, const rbe_pair_model &model, double spacing,
                    std::vector<Sample> &samples) {
    std::vector<double> positions;
    std::vector<int> types;
    for (const Sample &sample : samples) {
        const double y = spacing * static_cast<double>(&sample - samples.data());
        positions.insert(positions.end(), {0, y, 0, sample.distance, y, 0});
        types.insert(types.end(), {sample.row, sample.column});
    }
    std::vector<double> energies(types.size()), forces(positions.size());
    rbe_pair_atoms atoms{};
    atoms.atoms.count = static_cast<int>(types.size());
    atoms.atoms.positions = positions.data();
    atoms.atoms.energies = energies.data();
    atoms.atoms.forces = forces.data();
    atoms.types = types.data();
    atoms.renumbered = true;
    rbe_pair_step step{};
    step.purpose = RBE_EXACT;
    const rbe_pair_options options = make_pair_options(force);
    rbe_pair *kernels = nullptr;
    if (rbe_pair_create(&options, &kernels) != RBE_OK) return false;
    const std::unique_ptr<rbe_pair, void (*)(rbe_pair *)> owner(kernels, rbe_pair_destroy);
    if (rbe_pair_set_model(kernels, &model) != RBE_OK ||
        rbe_pair_compute(kernels, &atoms, &step, nullptr) != RBE_OK)
        return false;
    for (size_t k = 0; k < samples.size(); k++)
        samples[k].model_value = {energies[2 * k] + energies[2 * k + 1], forces[6 * k + 3]};
    return true;
}

// The energy and the force share one tolerance, since either may cross zero. The absolute part,
// relative to the energy of two unit charges, covers exponentials that underflow.
Result compare_values(const Sample &sample, const std::vector<int> &types, double coulomb) {
    constexpr double relative_tolerance = 1e-6, absolute_tolerance = 1e-10;
    constexpr int digit_count = 8;
    const PairValue &expected = sample.base_value, &actual = sample.model_value;
    const double r = sample.distance;
    const double tolerance =
        relative_tolerance * (std::fabs(expected.energy) + std::fabs(expected.force) * r) +
        absolute_tolerance * coulomb / r;
    const bool has_equal_energy = std::fabs(actual.energy - expected.energy) <= tolerance;
    if (has_equal_energy && std::fabs(actual.force - expected.force) * r <= tolerance) return {};
    const auto member = has_equal_energy ? &PairValue::force : &PairValue::energy;
    return std::unexpected("its restart record gives types " + std::to_string(types[sample.row]) +
                           " and " + std::to_string(types[sample.column]) + " the van der Waals " +
                           (has_equal_energy ? "force " : "energy ") +
                           format_number(actual.*member, digit_count) +
                           " at r = " + format_number(r) + ", but single() gives " +
                           format_number(expected.*member, digit_count));
}

} // namespace

// All inputs are replicated across ranks. init_one() is collective under `pair_modify tail`.
Result check_coefficients(LAMMPS *lmp, Pair &base, const BaseStyleInfo &info, bool is_shifted,
                          bool is_sub_style) {
    if (!base.allocated) return {}; // A sub-style without pair_coeff has no record.
    const int type_count = lmp->atom->ntypes;
    std::vector<int> types;
    if (base.single_enable && info.potential != RBE_NO_POTENTIAL)
        types = select_types(base, type_count);
    const int row_count = static_cast<int>(types.size());

    // LAMMPS calls init_one() only after init_style(). A hybrid style has not yet assigned its
    // mixed pairs, so a sub-style checks only those that pair_coeff has set.
    struct TypePair {
        int row, column;
        double base_cutoff;
    };
    std::vector<TypePair> type_pairs;
    for (int row = 0; row < row_count; row++)
        for (int column = row; column < row_count; column++)
            if (!is_sub_style || base.setflag[types[row]][types[column]])
                type_pairs.push_back({row, column, base.init_one(types[row], types[column])});

    TypeMap type_map;
    type_map.reset(type_count);
    type_map.update(types);
    const auto base_model = BaseModel::read_record(base, info, type_count, type_map, is_shifted);
    if (!base_model) return std::unexpected(base_model.error());

    std::vector<rbe_type_pair> entries(types.size() * types.size());
    std::vector<Sample> samples;
    double max_cutoff = 0;
    for (const auto &[row, column, base_cutoff] : type_pairs) {
        const int i = types[row], j = types[column];
        const rbe_type_pair entry = base_model->get_type_pair(i, j);
        const double cutoff = entry.cutoff > 0 ? entry.cutoff : base_cutoff;
        // 0.95 is in the usual switching range, and 1.05 checks the cutoff itself.
        for (const double fraction : {0.3, 0.6, 0.95, 1.05}) {
            const double distance = fraction * cutoff;
            // single() leaves the overall cutoff to its caller.
            const PairValue value = distance < base_cutoff
                                        ? evaluate_base_style(*lmp->atom, base, i, j, distance)
                                        : PairValue{};
            // Mixing gives undefined coefficients for some pairs of types that never interact.
            if (!(distance > 0) || !std::isfinite(value.energy + value.force)) continue;
            samples.push_back({row, column, distance, value, {}});
            entries[row * row_count + column] = entry;
            max_cutoff = std::max(max_cutoff, cutoff);
        }
    }
    rbe_pair_model model = base_model->get_settings();
    model.types = row_count;
    model.pairs = entries.data();
    // If the core rejects the model, the first force evaluation reports the cause.
    if (samples.empty() || !evaluate_model(*lmp->force, model, 2 * max_cutoff, samples)) return {};
    for (const Sample &sample : samples)
        if (Result result = compare_values(sample, types, lmp->force->qqrd2e); !result)
            return result;
    return {};
}

} // namespace rbe
