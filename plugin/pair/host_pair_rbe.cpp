#include "pair/host_pair_rbe.h"

#include "host/number_format.h"
#include "host/parallel.h"
#include "host/sub_styles.h"

#include "domain.h"

#include <algorithm>
#include <numbers>

using namespace LAMMPS_NS;

namespace rbe {

HostPairRBE::HostPairRBE(LAMMPS *lmp, const BaseStyleInfo &info)
    : PairRBE(lmp, info, info.name), has_ewald_term(info.has_coulomb),
      is_sampled(info.potential == RBE_TABULATED),
      base_virial_method(base->no_virial_fdotr_compute),
      kernel_virial_method(no_virial_fdotr_compute) {
    comm_forward = GhostComm::max_forward_count;
    comm_reverse = comm_reverse_off = GhostComm::max_reverse_count;
}

void HostPairRBE::init_style() {
    PairRBE::init_style();
    select_virial_method();
    is_first_step = true;
}

// LAMMPS builds an occasional list only on request, but still includes its cutoff in the ghost
// cutoff.
void HostPairRBE::request_list(int base_list_flags) {
    const bool is_occasional = driver.is_active() && !needs_perpetual_list(lmp);
    neighbor->add_request(this, is_occasional ? NeighConst::REQ_OCCASIONAL : base_list_flags);
    if (is_occasional) add_post_run_list_build(lmp);
}

// The base style is faster with LAMMPS's F dot r virial. A hybrid style uses that only if all of
// its sub-styles allow it.
void HostPairRBE::select_virial_method() {
    const int method = driver.is_active() ? kernel_virial_method : base_virial_method;
    if (std::exchange(no_virial_fdotr_compute, method) == method) return;
    force->pair->no_virial_fdotr_compute =
        std::ranges::any_of(get_sub_styles(force), [](const SubStyle &style) {
            return style.pair->no_virial_fdotr_compute != 0;
        });
}

// The mean count of pairs within their cutoffs, if each type fills the box uniformly. If all
// sub-styles of a hybrid are /rbe styles it includes them all, since a fallback of any one makes
// LAMMPS list them all.
double HostPairRBE::estimate_pairs_per_atom() const {
    std::vector<double> counts(atom->ntypes + 1);
    for (int i = 0; i < atom->nlocal; i++) counts[atom->type[i]]++;
    MPI_Allreduce(MPI_IN_PLACE, counts.data(), atom->ntypes + 1, MPI_DOUBLE, MPI_SUM, world);
    const bool includes_all = std::ranges::all_of(get_sub_styles(force), is_rbe_variant);
    double pair_count = 0;
    for (int i = 1; i <= atom->ntypes; i++)
        for (int j = i; counts[i] > 0 && j <= atom->ntypes; j++) {
            if (!includes_all && !driver.is_assigned_type_pair(i, j)) continue;
            const double cutoff_2 = (includes_all ? force->pair->cutsq : cutsq)[i][j];
            const double volume_fraction =
                std::numbers::pi * cutoff_2 / (domain->xprd * domain->yprd) *
                (domain->dimension == 3 ? 4 * std::sqrt(cutoff_2) / (3 * domain->zprd) : 1);
            pair_count += counts[i] * counts[j] * volume_fraction / (i == j ? 2 : 1);
        }
    return pair_count / std::max(static_cast<double>(atom->natoms), 1.0);
}

// With few neighbors most lanes of a cluster are beyond the cutoff. The kernels still run if the
// script names the /rbe style, or if they have threads, which the base style lacks.
Result HostPairRBE::check_pair_count() const {
    constexpr double min_pairs_per_atom = 25;
    if (has_ewald_term || pairs_per_atom >= min_pairs_per_atom || !has_first_suffix(lmp, "rbe") ||
        get_suffix_thread_count(*lmp) > 1)
        return {};
    return std::unexpected("it has about " + format_number(pairs_per_atom, 2) +
                           " pairs per atom, and the kernels are faster only from " +
                           format_number(min_pairs_per_atom));
}

void HostPairRBE::run_base_style(int eflag, int vflag) {
    if (list->occasional) neighbor->build_one(list);
    WrappedStyle::compute(eflag, vflag); // NOLINT(bugprone-parent-virtual-call): skips the kernels
}

void HostPairRBE::compute_style(int eflag, int vflag) {
    if (driver.is_active()) {
        const bool may_fall_back = neighbor->ago == 0;
        Result result;
        if (std::exchange(is_first_step, false) && (!has_ewald_term || is_sampled)) {
            pairs_per_atom = estimate_pairs_per_atom();
            if (may_fall_back) result = check_pair_count();
        }
        if (result) result = prepare_step(may_fall_back);
        if (!result && may_fall_back) {
            driver.fall_back(result.error());
            select_virial_method();
        }
    }
    if (driver.is_active())
        run_or_defer_kernels(eflag, vflag);
    else
        run_base_style(eflag, vflag);
}

} // namespace rbe
