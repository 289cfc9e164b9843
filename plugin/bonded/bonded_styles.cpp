#include "bonded/bonded_styles.h"

#include "bonded/bonded_rbe.h"
#include "host/device_styles.h"
#ifdef RBE_WITH_KOKKOS
#include "bonded/device_bonded_driver.h"
#endif

#include "comm.h"

#include <array>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// The KOKKOS package keeps its own lists of terms, and its hybrid styles need /kk sub-styles. The
// device kernels need a /kk style for what they omit.
template <class Style>
Style *make_bonded_style(LAMMPS *lmp, const rbe_bonded_style &info) {
    using Traits = TermTraits<Style>;
    if (!lmp->kokkos) return new BondedRBE<Style, BondedDriver>(lmp, info, info.name);
    const std::string name = get_kokkos_style_name(lmp, Traits::category, info.name);
#ifdef RBE_WITH_KOKKOS
    if (needs_device_styles(lmp) && name != info.name)
        return new BondedRBE<Style, DeviceBondedDriver>(lmp, info, name);
#endif
    if (lmp->comm->me == 0)
        utils::logmesg(lmp, "RBE: " + std::string(Traits::category) + " style " + name +
                                " is LAMMPS's own, because with Kokkos an /rbe bonded style needs "
                                "a GPU and a /kk variant\n");
    return Traits::make_style(lmp, name);
}

struct TermCategory {
    const char *name;
    void (Registry::*add_style)(const char *, lammpsplugin_factory1 *) const;
    void *(*make_style)(LAMMPS *, const rbe_bonded_style &);
};

template <class Style>
constexpr TermCategory make_category(decltype(TermCategory::add_style) add_style) {
    return {TermTraits<Style>::category, add_style,
            [](LAMMPS *lmp, const rbe_bonded_style &info) -> void * {
                return make_bonded_style<Style>(lmp, info);
            }};
}

// Indexed by rbe_term_kind.
constexpr std::array term_categories{make_category<Bond>(&Registry::add_bond),
                                     make_category<Angle>(&Registry::add_angle),
                                     make_category<Dihedral>(&Registry::add_dihedral),
                                     make_category<Improper>(&Registry::add_improper)};

// LAMMPS passes no context to a factory, so each style needs a function of its own.
template <int... index>
constexpr auto make_bonded_factories(std::integer_sequence<int, index...> /*indices*/) {
    return std::array<lammpsplugin_factory1 *, sizeof...(index)>{[](void *lmp) {
        const rbe_bonded_style &info = *rbe_get_bonded_style(index);
        return term_categories[info.kind].make_style(static_cast<LAMMPS *>(lmp), info);
    }...};
}

} // namespace

// Without a LAMMPS instance to query, all variants are registered, and a missing base style gives
// LAMMPS's error on use.
void add_bonded_styles(const Registry &registry) {
    constexpr int max_style_count = 32;
    constexpr auto factories =
        make_bonded_factories(std::make_integer_sequence<int, max_style_count>());
    // LAMMPS keeps the pointer to each name.
    static const std::vector<std::string> names = [] {
        std::vector<std::string> suffixed;
        for (int index = 0; const rbe_bonded_style *info = rbe_get_bonded_style(index); index++)
            suffixed.push_back(std::string(info->name) + "/rbe");
        return suffixed;
    }();
    LAMMPS *lmp = registry.get_instance();
    for (int index = 0; const rbe_bonded_style *info = rbe_get_bonded_style(index); index++) {
        const TermCategory &category = term_categories[info->kind];
        if (!lmp || has_style(lmp, category.name, info->name))
            (registry.*category.add_style)(names[index].c_str(), factories.at(index));
    }
}

} // namespace rbe
