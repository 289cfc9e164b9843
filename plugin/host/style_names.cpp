#include "host/style_names.h"

#include "host/device_styles.h"
#include "host/internal_fix.h"
#include "host/known_styles.h"

#include "force.h"
#include "pair.h"

#include <string_view>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char style_names_fix_style[] = "RBE_SUFFIX";

void replace_rbe_suffix(char *&name, const std::string &replacement) {
    constexpr std::string_view suffix = "/rbe";
    if (!name || !std::string_view(name).ends_with(suffix)) return;
    const std::string base(name, std::string_view(name).size() - suffix.size());
    delete[] std::exchange(name, utils::strdup(base + replacement));
}

// It is the last fix, so its init() follows all others.
class FixSuffixOrder : public InternalFix {
public:
    FixSuffixOrder(LAMMPS *lmp, int narg, char **arg) : InternalFix(lmp, narg, arg) {
        std::swap(lmp->suffix, lmp->suffix2);
    }
    int setmask() override { return 0; }
    void init() override {
        if (std::exchange(is_swapped, false)) std::swap(lmp->suffix, lmp->suffix2);
    }

private:
    bool is_swapped = true;
};

} // namespace

void adjust_bonded_style_names(LAMMPS *lmp) {
    if (!has_first_suffix(lmp, "rbe")) return;
    for (char *Force::*name :
         {&Force::bond_style, &Force::angle_style, &Force::dihedral_style, &Force::improper_style})
        replace_rbe_suffix(lmp->force->*name, "");
}

void adjust_style_names(LAMMPS *lmp) {
    if (!has_first_suffix(lmp, "rbe")) return;
    Force *force = lmp->force;
    if (force->pair) replace_rbe_suffix(force->pair_style, force->pair->kokkosable ? "/kk" : "");
    adjust_bonded_style_names(lmp);

    set_internal_fix(lmp, style_names_fix_style, false);
    set_internal_fix(lmp, style_names_fix_style,
                     lmp->suffix2 && !find_fixes(lmp, Trait::finds_pair_by_suffix).empty());
}

void add_suffix_order_fix(const Registry &registry) {
    registry.add_fix(style_names_fix_style, make_fix<FixSuffixOrder>);
}

} // namespace rbe
