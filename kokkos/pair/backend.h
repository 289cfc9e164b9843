// The device pair kernels, as the C core calls them.
#pragma once

#include "context/context.h"

extern "C" {
#include "pair/kernels.h"
}

namespace rbe::device::pair {

rbe_pair_backend make_backend(const char *name, Context *context);

} // namespace rbe::device::pair
