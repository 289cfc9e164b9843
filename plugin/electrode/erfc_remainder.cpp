#include "electrode/erfc_remainder.h"

#include "electrode/cutoffs.h"

#include "ELECTRODE/electrode_math.h"
#include "atom.h"
#include "kspace.h"

#include <cmath>

using namespace LAMMPS_NS;

namespace rbe {

// Calls accumulate(i, j, remainder / r) for each pair that has electrode_atom_count electrode
// atoms.
template <class Accumulate>
void ErfcRemainder::for_each_pair(const NeighList &list, int electrode_atom_count,
                                  Accumulate accumulate) const {
    constexpr double polynomial_accuracy = 1e-7;
    const KSpace &solver = *force->kspace;
    if (solver.accuracy >= polynomial_accuracy * solver.two_charge_force) return;
    double **squared_cutoffs = get_squared_electrode_cutoffs(*force);
    const auto is_electrode = [&](int i) { return atom->mask[i] & electrode_groupbit ? 1 : 0; };
    for (int ii = 0; ii < list.inum; ii++) {
        const int i = list.ilist[ii];
        for (int k = 0; k < list.numneigh[i]; k++) {
            const int j = list.firstneigh[i][k] & NEIGHMASK;
            if (is_electrode(i) + is_electrode(j) != electrode_atom_count) continue;
            const double *x_i = atom->x[i], *x_j = atom->x[j];
            const double dx = x_i[0] - x_j[0], dy = x_i[1] - x_j[1], dz = x_i[2] - x_j[2];
            const double r_squared = dx * dx + dy * dy + dz * dz;
            if (r_squared >= squared_cutoffs[atom->type[i]][atom->type[j]]) continue;
            const double r = std::sqrt(r_squared), g_r = solver.g_ewald * r;
            accumulate(i, j, (std::erfc(g_r) - ElectrodeMath::safe_erfc(g_r)) / r);
        }
    }
}

// With `newton off`, the fix does not read the ghosts' potentials.
void ErfcRemainder::add_to_potentials(const NeighList &list, double *potentials,
                                      bool from_electrolyte) const {
    for_each_pair(list, from_electrolyte ? 1 : 2, [&](int i, int j, double remainder) {
        if (atom->mask[i] & electrode_groupbit) potentials[i] += remainder * atom->q[j];
        if (atom->mask[j] & electrode_groupbit) potentials[j] += remainder * atom->q[i];
    });
}

void ErfcRemainder::add_to_matrix(const NeighList &list, const bigint *row_indices,
                                  double **matrix) const {
    for_each_pair(list, 2, [&](int i, int j, double remainder) {
        const bool is_listed_twice = !force->newton_pair && j >= atom->nlocal;
        const double contribution = is_listed_twice ? remainder / 2 : remainder;
        matrix[row_indices[i]][row_indices[j]] += contribution;
        matrix[row_indices[j]][row_indices[i]] += contribution;
    });
}

} // namespace rbe
