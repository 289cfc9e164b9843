cmake_minimum_required(VERSION 4.4)
include(cmake/host/common.cmake)
include(cmake/toolchain.cmake)
rbe_prefer_versioned_gcc()
project(lammps-rbe VERSION 0.4.0 LANGUAGES C CXX
    DESCRIPTION "Random Batch Ewald: a long-range Coulomb solver for LAMMPS")

set(RBE_STOP_FILE "${PROJECT_BINARY_DIR}/fatal-error.txt")
file(REMOVE "${RBE_STOP_FILE}")
rbe_require_gcc()

# RBE_KOKKOS builds the device styles. Unless it is given, cmake/host/kokkos.cmake sets it.
option(RBE_KOKKOS_KERNELS "Build the Kokkos kernels and their benchmark, even without rbe/kk" OFF)
option(RBE_TESTS "Build the tests" OFF)
option(RBE_WERROR "Treat compiler warnings as errors" OFF)
option(RBE_EMULATE_AVX512 "For tests: build the 64-byte kernels from baseline instructions" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT RBE_BUILT_IN)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# LAMMPS loads plugins into the global namespace.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

set(RBE_WARNINGS -Wall -Wextra $<$<BOOL:${RBE_WERROR}>:-Werror>)
set(RBE_C_WARNINGS ${RBE_WARNINGS} -Wconversion -Wshadow -Wmissing-prototypes)

# Inside LAMMPS's own build, cmake/built_in.cmake describes the host.
if(RBE_BUILT_IN)
    add_subdirectory(src)
    add_subdirectory(plugin)
    return()
endif()

if(LAMMPS_EXECUTABLE AND CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
    set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE "$ENV{HOME}/.local")
endif()
include(GNUInstallDirs)
include(cmake/host.cmake)

add_subdirectory(src)
if(RBE_KOKKOS OR RBE_KOKKOS_KERNELS)
    include(cmake/kokkos.cmake)
    add_subdirectory(kokkos)
endif()
if(TARGET lammps_headers)
    add_subdirectory(plugin)
else()
    message(STATUS "Neither LAMMPS_EXECUTABLE nor LAMMPS_SOURCE_DIR is set: building only the C library")
endif()
if(RBE_TESTS)
    enable_testing()
    add_subdirectory(unittest)
endif()
add_subdirectory(bench)
include(cmake/install.cmake)
