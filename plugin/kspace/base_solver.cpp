// The part of the kspace style that creates LAMMPS's own solver with the same settings.
#include "kspace/kspace_rbe.h"

#include "host/argument_pointers.h"
#include "host/device_styles.h"
#include "host/number_format.h"
#include "host/versions/members.h"

#include "force.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;
using std::to_string;

namespace rbe {
namespace {

std::string format_triple(int x, int y, int z) {
    return to_string(x) + " " + to_string(y) + " " + to_string(z);
}

} // namespace

std::string KSpaceRBE::format_mesh() const { return format_triple(nx_pppm, ny_pppm, nz_pppm); }

std::string KSpaceRBE::format_kmax() const { return format_triple(kx_ewald, ky_ewald, kz_ewald); }

void KSpaceRBE::call_parser(KSpace &style, void (KSpace::*parse)(int, char **),
                            std::vector<std::string> tokens) {
    std::vector<char *> pointers = make_argument_pointers(tokens);
    (style.*parse)(static_cast<int>(pointers.size()), pointers.data());
}

std::string KSpaceRBE::get_base_style_name() const {
    return lmp->kokkos ? get_kokkos_style_name(lmp, "kspace", base_name) : base_name;
}

std::unique_ptr<KSpace> KSpaceRBE::make_base_style() const {
    int suffix_used = 0;
    return std::unique_ptr<KSpace>(force->new_kspace(get_base_style_name(), 0, suffix_used));
}

// kspace_modify has written to this object. Protected members are copied through modify_params().
void KSpaceRBE::copy_settings_to(KSpace &base) const {
    const std::string settings = "gewald " + format_number(gewaldflag ? g_ewald : 0, 17) +
                                 " mesh " + (gridflag ? format_mesh() : "0 0 0") + " kmax/ewald " +
                                 (kewaldflag ? format_kmax() : "0 0 0") + " minorder " +
                                 to_string(minorder) + " overlap " +
                                 (overlap_allowed ? "yes" : "no") +
                                 (versions::has_automatic_slab(*this) ? " slab auto" : "");
    call_parser(base, &KSpace::modify_params, utils::split_words(settings));
    for (int KSpace::*setting :
         {&KSpace::order, &KSpace::differentiation_flag, &KSpace::slabflag, &KSpace::wireflag,
          &KSpace::collective_flag, &KSpace::warn_nonneutral})
        base.*setting = this->*setting;
    for (double KSpace::*setting :
         {&KSpace::accuracy_absolute, &KSpace::slab_volfactor, &KSpace::wire_volfactor})
        base.*setting = this->*setting;
    base.conp_one_step = conp_one_step;
}

ComparisonStyle KSpaceRBE::make_comparison_style(double accuracy_ratio) const {
    // LAMMPS's erfc has a larger error than this, and the grid would only grow.
    constexpr double min_accuracy = 1e-7;
    constexpr int max_order = 7;
    const double requested = accuracy / two_charge_force;
    std::unique_ptr<KSpace> base = make_base_style();
    call_parser(*base, &KSpace::settings,
                {format_number(
                    std::min(requested, std::max(requested / accuracy_ratio, min_accuracy)), 17)});
    copy_settings_to(*base);
    base->accuracy_absolute = -1;
    std::string settings = "mesh 0 0 0 kmax/ewald 0 0 0";
    if (rule.freedom == SplittingFreedom::none || rule.freedom == SplittingFreedom::while_unscaled)
        settings += " gewald " + format_number(options.g_ewald > 0 ? options.g_ewald
                                                                   : base_g_ewald.value_or(g_ewald),
                                               17);
    call_parser(*base, &KSpace::modify_params, utils::split_words(settings));
    if (accuracy_ratio > 1) {
        base->order = max_order;
        // With a net charge, the energy depends on the height of the vacuum.
        if (slabflag == 1 && !has_net_charge()) base->slab_volfactor *= 2;
    }
    return {std::move(base), get_base_style_name()};
}

} // namespace rbe
