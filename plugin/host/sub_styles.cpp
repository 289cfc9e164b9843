#include "host/sub_styles.h"

#include "host/source_classes.h"

#include "force.h"
#include "pair.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

bool is_hybrid(const Force *force) { return utils::strmatch(force->pair_style, "^hybrid"); }

} // namespace

std::vector<SubStyle> get_sub_styles(Force *force) {
    if (!force->pair) return {};
    if (!is_hybrid(force)) return {{force->pair_style, force->pair}};
    std::vector<SubStyle> styles;
    // Together the patterns match every name except the hybrid's. If only one sub-style matches,
    // pair_match() returns it for any match_index.
    for (const char *pattern : {"^[^h]", "^h[^y]"})
        for (int match_index = 1; Pair *pair = force->pair_match(pattern, 0, match_index);
             match_index++) {
            if (match_index > 1 && pair == styles.back().pair) break;
            styles.push_back({force->pair_match_ptr(pair), pair});
        }
    return styles;
}

bool are_sub_styles_opaque(const Force *force) { return is_hybrid(force) && !get_source_classes(); }

std::vector<Pair *> get_styles_for_types(Force *force, int i, int j) {
    if (!force->pair || !force->pair->allocated) return {};
    if (is_hybrid(force)) return get_source_classes()->get_sub_styles_for_types(*force->pair, i, j);
    return {force->pair};
}

Pair *&get_style_pointer(Force *force, const Pair *pair) {
    return is_hybrid(force) ? get_source_classes()->get_sub_style_pointer(*force->pair, pair)
                            : force->pair;
}

PairCutoffState *get_cutoff_state(const SubStyle &style) {
    int dimension = 0;
    return static_cast<PairCutoffState *>(style.pair->extract("rbe_variant", dimension));
}

std::vector<SubStyle> find_unreplaced_styles(Force *force) {
    std::vector<SubStyle> styles = get_sub_styles(force);
    std::erase_if(styles, is_rbe_variant);
    // On a GPU, LAMMPS names the /kk style after the /rbe factory that returned it.
    for (SubStyle &style : styles) style.name = style.name.substr(0, style.name.rfind("/rbe"));
    return styles;
}

std::string describe_unreplaced_styles(Force *force) {
    std::string lines;
    for (const SubStyle &style : find_unreplaced_styles(force)) {
        lines += "RBE: pair style " + style.name + " is not replaced" +
                 (style.pair->kokkosable ? ": LAMMPS's /kk variant runs\n" : "\n");
    }
    return lines;
}

} // namespace rbe
