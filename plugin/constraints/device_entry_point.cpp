// The entry point of rbefix_rigid.so, whose fix derives from a class of the RIGID package.
#include "constraints/kokkos_fix_shake.h"
#include "host/entry_points.h"
#include "host/registry.h"

void rbe_register_rigid_styles(void *lmp, void *handle, void *registrar) {
    rbe::Registry(lmp, handle, registrar).add_fix("shake/rbe/kk", rbe::make_device_shake_fix);
}
