// Formats numbers for messages. The ABI of LAMMPS's formatting library depends on the C++ standard.
#pragma once

#include <cstdio>
#include <string>

namespace rbe {

// As printf's %g, with digit_count significant digits.
inline std::string format_number(double value, int digit_count = 3) {
    char text[32];
    (void)std::snprintf(text, sizeof text, "%.*g", digit_count, value);
    return text;
}

} // namespace rbe
