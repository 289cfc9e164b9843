// Parses the step count of a command.
#pragma once

#include "error.h"
#include "lammps.h"
#include "utils.h"

#include <cmath>
#include <string>

namespace rbe {

// Equal-style variables print large integers as 1e+06, so any integer-valued number is accepted.
inline int64_t parse_step_count(LAMMPS_NS::LAMMPS *lmp, const std::string &command,
                                const std::string &text, int64_t min_count, int64_t max_count) {
    using namespace LAMMPS_NS;
    const double count = utils::is_double(text) ? utils::numeric(FLERR, text, false, lmp) : -1;
    if (count < static_cast<double>(min_count) || count > static_cast<double>(max_count) ||
        count != std::floor(count))
        lmp->error->all(FLERR, "Illegal " + command +
                                   " command: the step count must be an integer from " +
                                   std::to_string(min_count) + " to " + std::to_string(max_count) +
                                   ", not '" + text + "'");
    return static_cast<int64_t>(count);
}

} // namespace rbe
