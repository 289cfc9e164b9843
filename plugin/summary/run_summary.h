// The summary at the end of each run: what was replaced, and the slowest part that was not.
#pragma once

#include "host/registry.h"

namespace rbe {

// Registers the internal fix that logs it, and the suffix variants of `run` and `minimize`, which
// add that fix to a script in which no style is replaced.
void add_run_summary(const Registry &registry);

} // namespace rbe
