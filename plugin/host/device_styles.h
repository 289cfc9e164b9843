// Selects the styles for `-k on g 1 -sf hybrid rbe kk`. An /rbe style without a device kernel would
// move its work to one CPU thread, so its factory returns the style that `-sf kk` would select.
#pragma once

#include "host/registry.h"
#include "host/versions/style_tables.h"

#include <string>
#include <string_view>

namespace rbe {

bool has_first_suffix(const LAMMPS_NS::LAMMPS *lmp, std::string_view suffix);

// Whether RBE_KERNELS=kokkos is in the environment. A host backend then takes the GPU code path.
bool is_kokkos_forced();

// Whether the rbe suffix is enabled, and Kokkos runs on a GPU or is_kokkos_forced() is true.
bool needs_device_styles(const LAMMPS_NS::LAMMPS *lmp);

// "<base_name>/kk" if this LAMMPS has that style, and otherwise base_name.
std::string get_kokkos_style_name(LAMMPS_NS::LAMMPS *lmp, const char *category,
                                  const std::string &base_name);

// With `-sf kk` alone, logs the command line that selects the /rbe styles.
void log_device_command(LAMMPS_NS::LAMMPS *lmp);

// The factory of an /rbe fix that runs on the host only. It needs LAMMPS's source. Host
// defers the lookup to instantiation, so that this header also compiles without the source.
template <class Style, const char *base_name, class Host = LAMMPS_NS::LAMMPS>
void *make_host_fix(void *instance, int narg, char **arg) {
    auto *lmp = static_cast<Host *>(instance);
    if (!needs_device_styles(lmp)) return make_fix<Style>(lmp, narg, arg);
    const std::string name = get_kokkos_style_name(lmp, "fix", base_name);
    return versions::get_factory(versions::get_fix_table(lmp), name)(lmp, narg, arg);
}

} // namespace rbe
