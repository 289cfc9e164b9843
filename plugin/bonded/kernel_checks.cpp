#include "bonded/kernel_checks.h"

#include "host/number_format.h"
#include "host/pair_options.h"

#include "atom.h"
#include "force.h"
#include "lammps.h"
#include "pair.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <list>
#include <optional>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Evaluates a copy of a list, from which the irregular terms are removed.
class RegularTerms {
public:
    RegularTerms(TermEvaluator &evaluator, const TermList &list)
        : job(evaluator.make_job(list)), evaluator(evaluator), row_size(list.row_size),
          terms(job.terms, job.terms + list.count * row_size) {
        job.terms = terms.data();
        job.needs_totals = true;
    }

    std::vector<double> compute_forces(bool uses_single_precision) {
        std::vector<double> forces(3 * static_cast<size_t>(job.atom_count));
        job.forces = forces.data();
        job.uses_single_precision = uses_single_precision;
        const rbe_bonded_result result = evaluator.evaluate(job);
        totals = result.totals;
        for (int i = result.irregular_count - 1; i >= 0; i--)
            std::memmove(get_row(result.irregular_terms[i]), get_row(--job.term_count),
                         row_size * sizeof(int));
        return forces;
    }

    int *get_row(int term) { return &terms[term * row_size]; }

    rbe_bonded_job job;
    rbe_bonded_totals totals{};

private:
    TermEvaluator &evaluator;
    size_t row_size;
    std::vector<int> terms;
};

// Collects the tallies of 1-4 pairs, and then restores the pair style's.
class ScopedPairTallies {
public:
    explicit ScopedPairTallies(Pair &pair) : pair(pair) {
        for (int *flag :
             {&pair.eflag_either, &pair.eflag_global, &pair.vflag_either, &pair.vflag_global})
            flags.emplace_back(*flag, 1);
        for (int *flag : {&pair.eflag_atom, &pair.vflag_atom}) flags.emplace_back(*flag, 0);
        for (double *sum : {&pair.eng_vdwl, &pair.eng_coul}) sums.emplace_back(*sum, 0.0);
        for (double &sum : pair.virial) sums.emplace_back(sum, 0.0);
    }

    void get_totals(rbe_bonded_totals &totals) const {
        totals.vdw_energy_14 = pair.eng_vdwl;
        totals.coulomb_energy_14 = pair.eng_coul;
        std::copy_n(pair.virial, 6, totals.virial_14);
    }

private:
    Pair &pair;
    std::list<ScopedValue<int>> flags;
    std::list<ScopedValue<double>> sums;
};

std::vector<double> compute_base_forces(LAMMPS *lmp, BaseTerms &base, RegularTerms &terms,
                                        bool has_pairs_14, rbe_bonded_totals &totals) {
    std::vector<double> forces(3 * static_cast<size_t>(terms.job.atom_count));
    std::vector<double *> force_rows(terms.job.atom_count);
    for (size_t i = 0; i < force_rows.size(); i++) force_rows[i] = &forces[3 * i];
    std::vector<int *> rows(terms.job.term_count);
    for (int i = 0; i < terms.job.term_count; i++) rows[i] = terms.get_row(i);

    const ScopedValue scoped_forces(lmp->atom->f, force_rows.data());
    std::optional<ScopedPairTallies> pair_tallies;
    if (has_pairs_14) pair_tallies.emplace(*lmp->force->pair);
    base.compute_base_rows(rows, ENERGY_GLOBAL, VIRIAL_PAIR);
    totals.energy = base.get_energy();
    std::copy_n(base.get_virial(), 6, totals.virial);
    if (pair_tallies) pair_tallies->get_totals(totals);
    return forces;
}

// The Euclidean norms of values - expected and of expected, over all ranks.
std::array<double, 2> compute_norms(std::span<const double> values,
                                    std::span<const double> expected, MPI_Comm world) {
    std::array<double, 2> sums{};
    for (size_t i = 0; i < values.size(); i++) {
        sums[0] += (values[i] - expected[i]) * (values[i] - expected[i]);
        sums[1] += expected[i] * expected[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_DOUBLE, MPI_SUM, world);
    return {std::sqrt(sums[0]), std::sqrt(sums[1])};
}

double sum_over_ranks(double value, MPI_Comm world) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, world);
    return value;
}

std::vector<double> flatten_totals(const rbe_bonded_totals &totals) {
    std::vector values{totals.energy, totals.vdw_energy_14, totals.coulomb_energy_14};
    values.insert(values.end(), totals.virial, totals.virial + 6);
    values.insert(values.end(), totals.virial_14, totals.virial_14 + 6);
    return values;
}

} // namespace

std::expected<bool, std::string> compare_with_base(LAMMPS *lmp, TermEvaluator &evaluator,
                                                   BaseTerms &base) {
    RegularTerms terms(evaluator, base.get_list());
    const std::vector<double> forces = terms.compute_forces(false);
    const double term_count = sum_over_ranks(terms.job.term_count, lmp->world);
    if (term_count == 0) return false;
    rbe_bonded_totals totals{};
    const std::vector<double> base_forces =
        compute_base_forces(lmp, base, terms, evaluator.has_pairs_14(), totals);

    // The tolerances cover the base styles' own errors at nearly planar geometries.
    const double force_tolerance =
        1e-7 * make_pair_options(*lmp->force).force_unit * std::sqrt(term_count);
    const auto compare = [&](const std::string &quantity, const auto &values, const auto &expected,
                             double tolerance) -> std::expected<bool, std::string> {
        const auto [difference, norm] = compute_norms(values, expected, lmp->world);
        if (difference <= 1e-6 * norm + tolerance) return true;
        return std::unexpected("the kernel's " + quantity + " differ from the base style's by " +
                               format_number(difference) + " in a norm of " + format_number(norm));
    };
    if (auto result = compare("forces", forces, base_forces, force_tolerance); !result)
        return result;
    return compare("energy and virial", flatten_totals(terms.totals), flatten_totals(totals),
                   force_tolerance * lmp->force->angstrom * std::sqrt(term_count));
}

// A term at a threshold may be irregular in one precision only. If many are, single precision lacks
// the range for the unit system.
RoundingError measure_rounding_error(LAMMPS *lmp, TermEvaluator &evaluator, const TermList &list) {
    RegularTerms terms(evaluator, list);
    std::vector<double> exact = terms.compute_forces(false);
    const int regular_count = terms.job.term_count;
    const std::vector<double> rounded = terms.compute_forces(true);
    const int removed_count = regular_count - terms.job.term_count;
    if (removed_count > 0 && removed_count <= 1 + regular_count / 100)
        exact = terms.compute_forces(false);
    const auto [error, norm] = compute_norms(rounded, exact, lmp->world);
    const double scale = 1 / std::sqrt(std::max(1.0, static_cast<double>(lmp->atom->natoms)));
    return {scale * error, scale * norm};
}

} // namespace rbe
