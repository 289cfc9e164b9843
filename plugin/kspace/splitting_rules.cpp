#include "kspace/splitting_rules.h"

#include "host/known_styles.h"
#include "host/number_format.h"
#include "host/result.h"
#include "host/source_classes.h"
#include "kspace/real_space.h"

#include "atom.h"
#include "compute.h"
#include "fix.h"
#include "force.h"
#include "kspace.h"
#include "lammps.h"
#include "modify.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// The electrode kspace styles make the potentials independent of g_ewald.
bool is_independent(const Fix *fix) {
    return std::string_view(fix->style).starts_with("RBE_") ||
           has_trait(StyleKind::fix, fix->style, Trait::scales_coulomb_terms) ||
           has_trait(StyleKind::fix, fix->style, Trait::is_electrode) ||
           has_trait(StyleKind::fix, fix->style, Trait::independent_of_splitting);
}

// LAMMPS leaves a TIP4P site's self energy on the oxygen, and divides the rest among three atoms.
bool is_independent(const Compute *compute, const Pair &pair) {
    return has_trait(StyleKind::compute, compute->style, Trait::independent_of_splitting) &&
           !(pair.tip4pflag &&
             has_trait(StyleKind::compute, compute->style, Trait::has_tip4p_self_energy));
}

Result check_commands(LAMMPS *lmp) {
    const Force *force = lmp->force;
    if (!force->kspace->compute_flag) return std::unexpected("kspace_modify compute no");
    if (force->kspace->slabflag == 2) return std::unexpected("kspace_modify slab nozforce");
    if (strip_suffixes(lmp->update->integrate_style) != "verlet")
        return std::unexpected("run_style " + std::string(lmp->update->integrate_style));
    for (const Fix *fix : lmp->modify->get_fix_list())
        if (!is_independent(fix)) return std::unexpected("fix " + std::string(fix->style));
    for (const Compute *compute : lmp->modify->get_compute_list())
        if (!is_independent(compute, *force->pair))
            return std::unexpected("compute " + std::string(compute->style));
    return {};
}

Result check_pair_styles(LAMMPS *lmp) {
    for (const SubStyle &style : get_real_space_styles(lmp->force)) {
        if (!has_trait(StyleKind::pair, style.name, Trait::independent_of_splitting))
            return std::unexpected("pair style " + style.name);
        if (!style.pair->compute_flag || !lmp->force->pair->compute_flag)
            return std::unexpected("pair_modify compute no");
    }
    return {};
}

std::vector<int> find_charged_types(LAMMPS *lmp) {
    const Atom *atom = lmp->atom;
    std::vector<int> is_charged(atom->ntypes + 1, may_change_charges(lmp));
    for (int i = 0; i < atom->nlocal; i++) is_charged[atom->type[i]] |= atom->q[i] != 0;
    MPI_Allreduce(MPI_IN_PLACE, is_charged.data(), atom->ntypes + 1, MPI_INT, MPI_MAX, lmp->world);
    return is_charged;
}

// The total scale factor of the real-space term for types i and j, over all sub-styles.
double sum_real_space_scales(Force *force, int i, int j) {
    double total_scale = 0;
    for (Pair *pair : get_styles_for_types(force, i, j)) {
        if (!pair->ewaldflag) continue;
        int dimension = 0;
        const auto *scale = static_cast<double **>(pair->extract("scale", dimension));
        total_scale += scale ? scale[i][j] : 1;
    }
    return total_scale;
}

// The k-space sum includes every pair of charges at full weight. For a pair without its full
// real-space term, the total depends on g_ewald.
Result check_pairs_are_complete(LAMMPS *lmp) {
    const Neighbor *neighbor = lmp->neighbor;
    if (neighbor->nex_type || neighbor->nex_group || neighbor->nex_mol)
        return std::unexpected("neigh_modify exclude");
    if (neighbor->includegroup) return std::unexpected("neigh_modify include");
    if (has_trait(StyleKind::pair, lmp->force->pair_style, Trait::scales_sub_styles))
        return std::unexpected("pair style hybrid/scaled");
    if (are_sub_styles_opaque(lmp->force))
        return std::unexpected(std::string("a hybrid pair style, ") + without_source_clause + ",");
    const std::vector<int> is_charged = find_charged_types(lmp);
    for (int i = 1; i <= lmp->atom->ntypes; i++)
        for (int j = i; is_charged[i] && j <= lmp->atom->ntypes; j++)
            if (is_charged[j] && sum_real_space_scales(lmp->force, i, j) != 1)
                return std::unexpected("the pair of types " + std::to_string(i) + " and " +
                                       std::to_string(j) + ", whose real-space term is scaled by " +
                                       format_number(sum_real_space_scales(lmp->force, i, j)) +
                                       ",");
    return {};
}

// Only the /rbe pair kernels support a g_ewald that changes during a run.
Result check_g_is_private(LAMMPS *lmp) {
    for (const SubStyle &style : get_real_space_styles(lmp->force)) {
        int dimension = 0;
        if (!style.pair->extract("rbe_pair_driver", dimension))
            return std::unexpected("pair style " + style.name + ", which runs the base style,");
    }
    if (const auto fixes = find_fixes(lmp, Trait::is_electrode); !fixes.empty())
        return std::unexpected("fix " + std::string(fixes.front()->style));
    return {};
}

} // namespace

bool may_change_charges(LAMMPS *lmp) { return !find_fixes(lmp, Trait::changes_charges).empty(); }

bool is_coulomb_term_scaled(LAMMPS *lmp) {
    for (const SubStyle &style : get_real_space_styles(lmp->force)) {
        int dimension = 0;
        const auto *scale = static_cast<double **>(style.pair->extract("scale", dimension));
        for (int i = 1; scale && i <= lmp->atom->ntypes; i++)
            for (int j = i; j <= lmp->atom->ntypes; j++)
                if (style.pair->setflag[i][j] && scale[i][j] != 1) return true;
    }
    return *static_cast<double *>(lmp->force->kspace->extract("scale")) != 1;
}

SplittingRule find_splitting_rule(LAMMPS *lmp) {
    const bool has_adapt = !find_fixes(lmp, Trait::scales_coulomb_terms).empty();
    const Result independent =
        check_commands(lmp).and_then([=] { return check_pair_styles(lmp); }).and_then([=] {
            return check_pairs_are_complete(lmp);
        });
    if (!independent) return {SplittingFreedom::none, independent.error()};
    const Result is_private = check_g_is_private(lmp);
    if (has_adapt)
        return {is_private ? SplittingFreedom::while_unscaled : SplittingFreedom::none,
                "fix adapt"};
    return is_private ? SplittingRule{}
                      : SplittingRule{SplittingFreedom::at_setup, is_private.error()};
}

} // namespace rbe
