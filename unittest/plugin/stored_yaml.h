// Reads the files of LAMMPS's force style tests.
#pragma once

#include <fstream>
#include <map>
#include <string>

// Maps each top-level key to the rest of its line or, for a block, to its indented lines.
inline std::map<std::string, std::string> read_yaml(const std::string &path) {
    std::map<std::string, std::string> values;
    std::ifstream file(path);
    std::string key;
    for (std::string line; std::getline(file, line);) {
        const size_t colon = line.find(": ");
        if (line[0] == ' ')
            values[key] += line + "\n";
        else if (colon != std::string::npos)
            values[key = line.substr(0, colon)] =
                line[colon + 2] == '!' ? "" : line.substr(colon + 2);
    }
    return values;
}
