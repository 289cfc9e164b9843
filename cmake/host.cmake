# Detects the configuration of the host, the LAMMPS that will load the plugin. If one is given, this
# defines the target lammps_headers, and sets RBE_LAMMPS_RELEASE, RBE_LAMMPS_VERSION,
# RBE_LAMMPS_SRC and RBE_WITH_LAMMPS_SOURCE.
foreach(part IN ITEMS release query headers kokkos mpi python)
    include(${CMAKE_CURRENT_LIST_DIR}/host/${part}.cmake)
endforeach()

# Declares a path option and expands its value as a shell would, since `-DNAME=~/x` keeps its tilde.
function(rbe_declare_path_option name type description)
    set(path "${${name}}")
    if(path MATCHES ";")
        rbe_fatal_error("${name}=${path} contains a semicolon, which CMake does not support.")
    elseif(path MATCHES "^~(/.*)?$")
        set(${name} "$ENV{HOME}${CMAKE_MATCH_1}" CACHE ${type} "${description}" FORCE)
    elseif(type STREQUAL "FILEPATH" AND path MATCHES "^[^/]+$")
        get_filename_component(on_path "${path}" PROGRAM)
        if(IS_ABSOLUTE "${on_path}")
            set(${name} "${on_path}" CACHE ${type} "${description}" FORCE)
        endif()
    endif()
    # This makes a relative path absolute.
    set(${name} "" CACHE ${type} "${description}")
endfunction()

rbe_declare_path_option(LAMMPS_EXECUTABLE FILEPATH "The LAMMPS that will load the plugin")
rbe_declare_path_option(LAMMPS_SOURCE_DIR PATH "The source of that LAMMPS: a tree or a tarball")
rbe_declare_path_option(LAMMPS_BUILD_DIR PATH "The build directory of that LAMMPS, for its Kokkos and for the tests")
option(RBE_DOWNLOAD_SOURCE "Download that source even if LAMMPS has installed its core headers" OFF)
set(RBE_ARCHIVE_URL https://github.com/lammps/lammps/archive/refs/tags
    CACHE STRING "The base URL of LAMMPS's release archives")
if(SKBUILD AND NOT LAMMPS_EXECUTABLE)
    rbe_find_pypi_lammps()
endif()
if(NOT LAMMPS_EXECUTABLE AND NOT LAMMPS_SOURCE_DIR)
    return()
endif()

# These have the names of the host's options. Values queried from LAMMPS_EXECUTABLE override them.
option(BUILD_MPI "Whether the host LAMMPS uses MPI, not its serial stubs" ON)
set(LAMMPS_SIZES smallbig CACHE STRING "The host's integer sizes: smallbig, bigbig or smallsmall")
set(KOKKOS_PREC double CACHE STRING "The host's Kokkos precision: double, mixed or single")
set(KOKKOS_LAYOUT legacy CACHE STRING "The host's Kokkos layout: legacy or default")
if(LAMMPS_EXECUTABLE)
    rbe_query_lammps()
    rbe_query_libraries()
    rbe_choose_kokkos()
endif()

add_library(lammps_headers INTERFACE)
if(BUILD_MPI)
    rbe_use_mpi_headers(lammps_headers) # first, so that a missing MPI fails before any download
endif()
rbe_find_headers()
target_include_directories(lammps_headers SYSTEM BEFORE INTERFACE "${RBE_LAMMPS_SRC}")
if(RBE_WITH_LAMMPS_SOURCE)
    rbe_get_source_release(RBE_LAMMPS_RELEASE "${RBE_LAMMPS_SRC}")
    target_include_directories(lammps_headers SYSTEM INTERFACE "${RBE_LAMMPS_SRC}/../third_party")
else()
    target_include_directories(lammps_headers SYSTEM INTERFACE
        "${PROJECT_SOURCE_DIR}/plugin/host/versions/missing_headers")
endif()
if(NOT BUILD_MPI)
    target_include_directories(lammps_headers SYSTEM INTERFACE "${RBE_LAMMPS_SRC}/STUBS")
endif()
string(TOUPPER "${LAMMPS_SIZES}" sizes)
target_compile_definitions(lammps_headers INTERFACE LAMMPS_${sizes})
rbe_get_release_number(RBE_LAMMPS_VERSION "${RBE_LAMMPS_RELEASE}")
message(STATUS "Building the plugin for LAMMPS ${RBE_LAMMPS_RELEASE}")
