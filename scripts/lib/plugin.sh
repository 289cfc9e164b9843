# shellcheck shell=bash
# Sets up a host and builds the plugin for it.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=scripts/lib/archive.sh
. "$repo/scripts/lib/archive.sh"
# shellcheck source=scripts/lib/host.sh
. "$repo/scripts/lib/host.sh"
# shellcheck source=scripts/lib/python.sh
. "$repo/scripts/lib/python.sh"

build_packages=(g++ cmake ninja-build pkg-config xz-utils python3 libopenmpi-dev openmpi-bin
    libfftw3-dev liblapack-dev)
# shellcheck disable=SC2034 # scripts/test and the Kokkos host read it.
test_packages=(libgtest-dev libgmock-dev libyaml-dev)
# shellcheck disable=SC2034 # The linters read it: these compile only against a Kokkos LAMMPS.
kokkos_glue_sources=("$repo"/plugin/*/kokkos_*.cpp "$repo"/plugin/{bonded/device_bonded_driver,host/device_context,pair/device_driver,pair/device_sampled_pair_rbe}.cpp)

# Creates lmp, rbeplugin.so and a symlink to the LAMMPS source in DIRECTORY.
# Usage: build_plugin DIRECTORY LAMMPS_SOURCE LAMMPS_BUILD CMAKE_OPTION...
build_plugin() {
    local build_directory=$1 source=$2 host=$3
    shift 3
    cmake -S "$repo" -B "$build_directory" -G Ninja -DLAMMPS_SOURCE_DIR="$source" -DLAMMPS_BUILD_DIR="$host" "$@" &&
        cmake --build "$build_directory" -j "$jobs" &&
        ln -sfn "$host/lmp" "$build_directory/lmp" && ln -sfn "$source" "$build_directory/lammps"
}

# Usage: set_up_plugin CMAKE_OPTION...
set_up_plugin() {
    install_packages "${build_packages[@]}"
    prepare_host
    with_progress "Building the plugin" "$cache/logs/plugin.log" \
        build_plugin "$repo/build" "$lammps_source" "$lammps_build" "$@"
}

# Usage: run_clang_tidy BUILD_DIRECTORY [OPTION...] < NULL_SEPARATED_FILES
# Each file gets its own process, because clang-tidy 22 can crash on a later file of the same process.
run_clang_tidy() {
    xargs -0 -n 1 -P "$jobs" clang-tidy-22 --quiet --extra-arg=-Wno-ignored-gch -p "$@" 2>&1 | { grep -v 'warnings\? generated' || true; }
}
