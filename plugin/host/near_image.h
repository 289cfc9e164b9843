// A test that avoids walking the list of an atom's periodic images, which misses the caches.
#pragma once

#include "domain.h"

#include <algorithm>

namespace rbe {

// True only if every other image of `y` is more than half a box length from `x` along some axis. No
// period, tilted or not, is shorter than the box's shortest length.
inline bool is_only_near_image(const LAMMPS_NS::Domain &domain, const double *x, const double *y) {
    const double radius = 0.49 * std::min({domain.xprd, domain.yprd, domain.zprd});
    const double dx = x[0] - y[0], dy = x[1] - y[1], dz = x[2] - y[2];
    return dx * dx + dy * dy + dz * dz < radius * radius;
}

} // namespace rbe
