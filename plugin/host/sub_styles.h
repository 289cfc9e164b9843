// The pair styles of an input script, whether standalone or sub-styles of a hybrid style.
#pragma once

#include "host/private_cutoff.h"

#include <string>
#include <vector>

namespace LAMMPS_NS {
class Force;
class Pair;
} // namespace LAMMPS_NS

namespace rbe {

struct SubStyle {
    std::string name; // may end in a suffix, such as /omp
    LAMMPS_NS::Pair *pair;
};

// A hybrid's sub-styles, or else the one pair style, or none.
std::vector<SubStyle> get_sub_styles(LAMMPS_NS::Force *force);

// Whether the pair style is a hybrid, and the plugin was built without PairHybrid's header. The
// next two functions must not be called in that case.
bool are_sub_styles_opaque(const LAMMPS_NS::Force *force);

// The styles that compute pairs of types i and j, also before LAMMPS has mixed the coefficients.
std::vector<LAMMPS_NS::Pair *> get_styles_for_types(LAMMPS_NS::Force *force, int i, int j);

// LAMMPS's owning pointer to `pair`.
LAMMPS_NS::Pair *&get_style_pointer(LAMMPS_NS::Force *force, const LAMMPS_NS::Pair *pair);

// Null unless `style` is an /rbe pair style.
PairCutoffState *get_cutoff_state(const SubStyle &style);
inline bool is_rbe_variant(const SubStyle &style) { return get_cutoff_state(style) != nullptr; }

// The sub-styles that are not /rbe variants.
std::vector<SubStyle> find_unreplaced_styles(LAMMPS_NS::Force *force);

// One log line for each style that is not an /rbe pair style.
std::string describe_unreplaced_styles(LAMMPS_NS::Force *force);

} // namespace rbe
