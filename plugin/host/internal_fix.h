// Fixes that the plugin defines itself, because LAMMPS reports some events only to fixes.
#pragma once

#include "host/registry.h"

#include "fix.h"
#include "lammps.h"
#include "modify.h"

#include <cctype>
#include <string>

namespace rbe {

// It reads and writes no per-atom array, so Kokkos copies none for it.
class InternalFix : public LAMMPS_NS::Fix {
public:
    InternalFix(LAMMPS_NS::LAMMPS *lmp, int narg, char **arg) : Fix(lmp, narg, arg) {
        datamask_read = datamask_modify = 0;
    }
};

// LAMMPS names its internal fix styles in upper case, as the plugin does.
inline bool is_script_fix(const LAMMPS_NS::Fix *fix) {
    return std::islower(static_cast<unsigned char>(fix->style[0])) != 0;
}

// Adds or removes the fix, whose ID is its style name. The style does not exist after `plugin
// unload`.
inline void set_internal_fix(LAMMPS_NS::LAMMPS *lmp, const std::string &style, bool is_enabled) {
    is_enabled = is_enabled && has_style(lmp, "fix", style);
    const bool is_defined = lmp->modify->get_fix_by_id(style) != nullptr;
    if (is_enabled && !is_defined) lmp->modify->add_fix(style + " all " + style, 0);
    if (is_defined && !is_enabled) lmp->modify->delete_fix(style);
}

} // namespace rbe
