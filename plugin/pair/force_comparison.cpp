#include "pair/force_comparison.h"

#include "host/number_format.h"

#include "atom.h"
#include "force.h"
#include "lammps.h"
#include "pair.h"

#include <cmath>
#include <vector>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

struct PairResults {
    std::vector<double> forces;
    double energies[2]; // van der Waals and Coulomb, over all ranks
};

PairResults collect_results(LAMMPS *lmp, const Pair &style, const ForceFunction &compute_forces) {
    PairResults results{compute_forces(), {style.eng_vdwl, style.eng_coul}};
    MPI_Allreduce(MPI_IN_PLACE, results.energies, 2, MPI_DOUBLE, MPI_SUM, lmp->world);
    return results;
}

} // namespace

Result compare_with_base_style(LAMMPS *lmp, const Pair &style, double max_force_error,
                               const ForceFunction &run_base_style,
                               const ForceFunction &run_kernels) {
    // That of the fit, which dominates between overlapping atoms.
    constexpr double relative_tolerance = 2e-6;
    constexpr int digit_count = 8;
    const PairResults expected = collect_results(lmp, style, run_base_style);
    double sums[2] = {}; // of the squared forces, and of their squared errors
    for (int i = 0; i < 3 * lmp->atom->nlocal; i++) sums[0] += std::pow(expected.forces[i], 2);
    MPI_Allreduce(MPI_IN_PLACE, &sums[0], 1, MPI_DOUBLE, MPI_SUM, lmp->world);
    if (!std::isfinite(sums[0] + expected.energies[0] + expected.energies[1]))
        return std::unexpected("a force or an energy of the base style is not finite");

    const PairResults actual = collect_results(lmp, style, run_kernels);
    for (int i = 0; i < 3 * lmp->atom->nlocal; i++)
        sums[1] += std::pow(actual.forces[i] - expected.forces[i], 2);
    MPI_Allreduce(MPI_IN_PLACE, &sums[1], 1, MPI_DOUBLE, MPI_SUM, lmp->world);
    const double atom_count = std::max(static_cast<double>(lmp->atom->natoms), 1.0);
    const double force_error = std::sqrt(sums[1] / atom_count);
    const double tolerance = max_force_error + relative_tolerance * std::sqrt(sums[0] / atom_count);
    if (!(force_error <= tolerance))
        return std::unexpected("its forces differ from the base style's by " +
                               format_number(force_error) + " rms, above the tolerance of " +
                               format_number(tolerance));
    for (int term = 0; term < 2; term++)
        if (!(std::fabs(actual.energies[term] - expected.energies[term]) <=
              tolerance * lmp->force->angstrom * atom_count +
                  relative_tolerance * std::fabs(expected.energies[term])))
            return std::unexpected(std::string(term == 0 ? "its evdwl = " : "its ecoul = ") +
                                   format_number(actual.energies[term], digit_count) +
                                   " differs from the base style's " +
                                   format_number(expected.energies[term], digit_count));
    return {};
}

} // namespace rbe
