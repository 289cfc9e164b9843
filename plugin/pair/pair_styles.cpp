#include "pair/pair_styles.h"

#include "pair/omp_bonded_styles.h"
#include "pair/sampled_pair_rbe.h"
#ifdef RBE_WITH_KOKKOS
#include "pair/device_sampled_pair_rbe.h"
#endif

#include <array>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

Pair *make_pair_style(LAMMPS *lmp, const BaseStyleInfo &info) {
    const bool is_sampled = info.potential == RBE_TABULATED;
    if (!needs_device_styles(lmp))
        return is_sampled ? new SampledPairRBE(lmp, info) : new HostPairRBE(lmp, info);
#ifdef RBE_WITH_KOKKOS
    return is_sampled ? new DeviceSampledPairRBE(lmp, info) : new DevicePairRBE(lmp, info);
#else
    int suffix_used = 0;
    return lmp->force->new_pair(get_kokkos_style_name(lmp, "pair", info.name), 0, suffix_used);
#endif
}

// LAMMPS passes no context to a factory, so each style needs a function of its own.
template <size_t... index>
constexpr auto make_pair_factories(std::index_sequence<index...> /*indices*/) {
    return std::array<lammpsplugin_factory1 *, sizeof...(index)>{[](void *lmp) -> void * {
        return make_pair_style(static_cast<LAMMPS *>(lmp), get_base_styles()[index]);
    }...};
}

} // namespace

// Without a LAMMPS instance to query, all variants are registered, and a missing base style gives
// LAMMPS's error on use.
void add_pair_styles(const Registry &registry) {
    constexpr size_t max_style_count = 112;
    constexpr auto factories = make_pair_factories(std::make_index_sequence<max_style_count>());
    LAMMPS *lmp = registry.get_instance();
    const std::vector<BaseStyleInfo> &styles = get_base_styles();
    // LAMMPS keeps the pointer to each name.
    static const std::vector<std::string> names = [&] {
        std::vector<std::string> suffixed;
        suffixed.reserve(styles.size());
        for (const BaseStyleInfo &style : styles)
            suffixed.push_back(std::string(style.name) + "/rbe");
        return suffixed;
    }();
    for (size_t index = 0; index < styles.size(); index++)
        if (!lmp || has_style(lmp, "pair", styles[index].name))
            registry.add_pair(names[index].c_str(), factories.at(index));
    add_base_bonded_styles(registry);
    add_base_list_fix(registry);
}

} // namespace rbe
