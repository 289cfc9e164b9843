#include "kspace/support.h"

#include "host/known_styles.h"
#include "host/versions/members.h"
#include "kspace/real_space.h"

#include "atom.h"
#include "domain.h"
#include "force.h"
#include "kspace.h"
#include "modify.h"
#include "pair.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

Result check_box(const Domain *domain, const KSpace &style, ChargeModel charge_model) {
    if (domain->dimension != 3) return std::unexpected("cannot be used in a 2d simulation");
    if (style.wireflag) return std::unexpected("does not support 'wire'");
    if (style.slabflag == ew2d && charge_model != ChargeModel::electrode)
        return std::unexpected("supports 'slab ew2d' only as rbe/electrode");
    if (!style.slabflag && domain->nonperiodic)
        return std::unexpected(
            "needs periodic boundaries, or 'boundary p p f' with 'kspace_modify slab'");
    const bool is_slab_boundary = domain->xperiodic && domain->yperiodic &&
                                  domain->boundary[2][0] == 1 && domain->boundary[2][1] == 1;
    if (style.slabflag && !is_slab_boundary)
        return std::unexpected("with 'kspace_modify slab' needs 'boundary p p f'");
    return {};
}

// KSpace::pair_check() would reject tables that declare only pppm, and accept esp and dipoles.
Result check_pair_style(Force *force, const KSpace &style, bool has_fixed_g_ewald) {
    const Pair *pair = force->pair;
    if (versions::is_esp(*pair)) return std::unexpected("esp uses a different splitting function");
    if (!pair->ewaldflag && !pair->pppmflag)
        return std::unexpected(
            "it is not the real-space part of an Ewald sum; use a coul/long style");
    if (pair->dipoleflag || pair->spinflag)
        return std::unexpected("rbe sums point charges, not dipoles");
    if (pair->dispersionflag) return std::unexpected("rbe does not sum long-range dispersion");
    if (pair->tip4pflag && !style.tip4pflag)
        return std::unexpected("TIP4P water needs kspace style rbe/tip4p");
    if (!pair->tip4pflag && style.tip4pflag)
        return std::unexpected("it is not a TIP4P style; use kspace style rbe");
    for (const SubStyle &sub_style : get_real_space_styles(force)) {
        if (has_trait(StyleKind::pair, sub_style.name, Trait::uses_scaled_charges))
            return std::unexpected("dielectric styles use scaled charges, and rbe does not");
        // Tables and formulas have a built-in g_ewald, which only the user knows.
        if (!has_fixed_g_ewald &&
            !has_trait(StyleKind::pair, sub_style.name, Trait::reads_kspace_g_ewald))
            return std::unexpected(sub_style.name +
                                   " assumes a fixed g_ewald; set it with 'kspace_modify gewald'");
    }
    if (!get_coulomb_cutoff(force)) return std::unexpected("it must have one Coulomb cutoff");
    return {};
}

} // namespace

Result check_support(LAMMPS *lmp, const KSpace &style, ChargeModel charge_model,
                     bool has_fixed_g_ewald) {
    if (!lmp->atom->q_flag) return std::unexpected("needs an atom style with charges");
    if (Result box = check_box(lmp->domain, style, charge_model); !box) return box;
    if (!lmp->force->pair) return std::unexpected("needs a pair style");
    if (const Result pair = check_pair_style(lmp->force, style, has_fixed_g_ewald); !pair)
        return std::unexpected("cannot be used with pair style " +
                               std::string(lmp->force->pair_style) + ": " + pair.error());
    if (!find_fixes(lmp, Trait::replaces_kspace_style).empty())
        return std::unexpected("cannot be used with fix tune/kspace, which would replace it");
    return {};
}

} // namespace rbe
