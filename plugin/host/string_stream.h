// Captures what a LAMMPS style writes to a file, such as its restart record.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>

namespace rbe {

// Calls write(FILE *). Throws std::bad_alloc on failure.
std::string write_to_string(const auto &write) {
    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream) throw std::bad_alloc();
    write(stream);
    const bool is_complete = std::fclose(stream) == 0;
    const std::unique_ptr<char, void (*)(void *)> owner(bytes, std::free);
    if (!is_complete) throw std::bad_alloc();
    return {bytes, size};
}

} // namespace rbe
