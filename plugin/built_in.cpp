// The entry points of styles that are compiled into LAMMPS.
#include "host/entry_points.h"
#include "host/versions/add_rbe_styles.h"
#include "host/versions/style_tables.h"

namespace rbe {
namespace {

void add_styles(void *lmp) {
    rbe_register_styles(lmp, nullptr, nullptr);
#ifdef RBE_WITH_ELECTRODE
    rbe_register_electrode_styles(lmp, nullptr, nullptr);
#endif
}

} // namespace

bool add_styles_to_process() {
    if (versions::has_global_style_tables) add_styles(nullptr);
    return versions::has_global_style_tables;
}

void add_styles_to_instance(void *lmp) {
    if (!versions::has_global_style_tables) add_styles(lmp);
}

} // namespace rbe
