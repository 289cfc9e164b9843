// fix shake/rbe on the device: the KOKKOS package's fix shake with one kernel launch in a step.
#pragma once

namespace rbe {

// A fix factory. Kokkos must be enabled.
void *make_device_shake_fix(void *lmp, int narg, char **arg);

} // namespace rbe
