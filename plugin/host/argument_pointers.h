// Passes strings to LAMMPS's parsers, which take a count and an array of pointers.
#pragma once

#include <string>
#include <vector>

namespace rbe {

// The pointers are valid until `arguments` changes.
inline std::vector<char *> make_argument_pointers(std::vector<std::string> &arguments) {
    std::vector<char *> pointers;
    pointers.reserve(arguments.size());
    for (std::string &argument : arguments) pointers.push_back(argument.data());
    return pointers;
}

} // namespace rbe
