#include "kspace/real_space.h"

#include "model/erfc_error.h"

#include "atom.h"
#include "domain.h"
#include "force.h"
#include "lammps.h"
#include "neighbor.h"
#include "pair.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {

std::vector<SubStyle> get_real_space_styles(Force *force) {
    std::vector<SubStyle> styles;
    for (const SubStyle &style : get_sub_styles(force))
        if (style.pair->ewaldflag || style.pair->pppmflag) styles.push_back(style);
    return styles;
}

// PairHybrid::extract() leaves `dimension` as its last sub-style set it, whichever sub-style
// matched. Each style that is queried here has a scalar cutoff.
std::optional<double> get_coulomb_cutoff(Force *force) {
    std::optional<double> cutoff;
    for (const SubStyle &style : get_real_space_styles(force)) {
        int dimension = 0;
        const auto *style_cutoff =
            static_cast<double *>(style.pair->extract("cut_coul", dimension));
        if (style_cutoff && cutoff && *style_cutoff != *cutoff) return std::nullopt;
        if (style_cutoff) cutoff = *style_cutoff;
    }
    return cutoff;
}

void set_tuned_cutoff(Force *force, double cutoff) {
    const double script_cutoff = get_coulomb_cutoff(force).value_or(0);
    for (const SubStyle &style : get_real_space_styles(force))
        if (PairCutoffState *state = get_cutoff_state(style)) {
            state->tuned_cutoff = cutoff;
            state->script_cutoff = script_cutoff;
        }
}

double get_tuned_cutoff(Force *force) {
    for (const SubStyle &style : get_real_space_styles(force)) {
        const PairCutoffState *state = get_cutoff_state(style);
        if (state && state->script_cutoff == get_coulomb_cutoff(force)) return state->tuned_cutoff;
    }
    return 0;
}

rbe_cutoff_request describe_vdw_terms(LAMMPS *lmp) {
    const Atom *atom = lmp->atom;
    std::vector<double> counts(atom->ntypes + 1);
    for (int i = 0; i < atom->nlocal; i++) counts[atom->type[i]]++;
    MPI_Allreduce(MPI_IN_PLACE, counts.data(), atom->ntypes + 1, MPI_DOUBLE, MPI_SUM, lmp->world);
    std::vector<int> types;
    for (int type = 1; type <= atom->ntypes; type++)
        if (counts[type] > 0) types.push_back(type);

    rbe_cutoff_request request{};
    double vdw_atom_count = 0;
    for (const SubStyle &style : get_sub_styles(lmp->force)) {
        const PairCutoffState *state = get_cutoff_state(style);
        const std::vector<double> cutoffs =
            state ? state->find_vdw_cutoffs(types) : std::vector<double>{};
        for (size_t index = 0; index < cutoffs.size(); index++) {
            if (!(cutoffs[index] > 0 && std::isfinite(cutoffs[index]))) continue;
            request.vdw_cutoff = std::max(request.vdw_cutoff, cutoffs[index]);
            vdw_atom_count += std::exchange(counts[types[index]], 0);
        }
    }
    request.vdw_fraction =
        std::min(1.0, vdw_atom_count / std::max(1.0, static_cast<double>(atom->natoms)));
    request.has_charge_sites = lmp->force->pair->tip4pflag;
    request.skin = lmp->neighbor->skin;
    return request;
}

double estimate_pair_style_error(LAMMPS *lmp, double cutoff, double mean_q2) {
    const Domain *domain = lmp->domain;
    const double volume = domain->xprd * domain->yprd * domain->zprd;
    const double number_density = static_cast<double>(lmp->atom->natoms) / volume;
    double max_error = 0;
    for (const SubStyle &style : get_real_space_styles(lmp->force)) {
        int dimension = 0;
        if (!style.pair->compute_flag || style.pair->extract("rbe_pair_driver", dimension))
            continue;
        max_error =
            std::max(max_error, rbe_estimate_erfc_error(style.pair->ncoultablebits, cutoff,
                                                        lmp->force->angstrom, number_density));
    }
    return lmp->force->qqrd2e * mean_q2 * max_error;
}

} // namespace rbe
