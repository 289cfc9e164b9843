# shellcheck shell=bash
# Builds the LAMMPS that loads the plugin, once, in the cache.

# The first four packages suffice for the demo; the rest provide callers and input scripts that the
# tests cover. With threaded FFTW, LAMMPS uses freed plans, and pppm intermittently crashes between
# runs.
common_host_options=(
    -DPKG_{KSPACE,MOLECULE,RIGID,PLUGIN,MC,QEQ,FEP,CORESHELL,PHONON,REPLICA,ELECTRODE}"=on"
    -DCMAKE_BUILD_TYPE=Release -DBUILD_{SHARED_LIBS,MPI,OMP}"=on" -DFFT=FFTW3 -DFFT_FFTW_THREADS=off
    -DDOWNLOAD_POTENTIALS=off -DWITH_{JPEG,PNG,CURL}"=off" -DCMAKE_CXX_SCAN_FOR_MODULES=off)
default_host_options=("${common_host_options[@]}"
    -DPKG_{OPENMP,EXTRA-FIX,CLASS2,DRUDE,OPT,TALLY,EXTRA-PAIR,EXTRA-COMPUTE,DIELECTRIC,CG-SPICA}"=on")

# Usage: build_lammps SOURCE BUILD CMAKE_OPTION...
build_lammps() {
    local source=$1 build=$2
    shift 2
    rm -f "$build/complete"
    mkdir -p "$build"
    # A copy, since the build directory outlives the checkout.
    cmake -E copy_if_different "${repo:?}/scripts/lib/host_precompiled_header.cmake" "$build"
    cmake -S "$source/cmake" -B "$build" -G Ninja "$@" \
        -DCMAKE_PROJECT_lammps_INCLUDE="$build/host_precompiled_header.cmake" &&
        cmake --build "$build" --target lmp -j "${jobs:?}" && echo "$*" >"$build/complete"
}

# The cache outlives a checkout, and may hold a LAMMPS built with different packages.
# Usage: is_lammps_built BUILD CMAKE_OPTION...
is_lammps_built() {
    [ "$(cat "$1/complete" 2>/dev/null)" = "${*:2}" ]
}

# Sets lammps_source and lammps_build.
prepare_host() {
    local suite=trixie
    [ "$(distribution)" = Debian ] || suite=resolute
    if [ -n "${LAMMPS_SOURCE_DIR:-}" ]; then
        lammps_source=$(cd "$LAMMPS_SOURCE_DIR" && pwd) || die "LAMMPS_SOURCE_DIR=$LAMMPS_SOURCE_DIR is not a directory"
        [ ! -f "$lammps_source/lammps.h" ] || lammps_source=$(dirname "$lammps_source")
        [ -f "$lammps_source/src/lammps.h" ] ||
            die "LAMMPS_SOURCE_DIR=$LAMMPS_SOURCE_DIR contains no LAMMPS source (no src/lammps.h)"
    else
        lammps_source=${cache:?}/lammps-$suite
        [ -d "$lammps_source" ] ||
            with_progress "Downloading the LAMMPS source" "$cache/logs/download.log" \
                download_lammps "$suite" "$lammps_source"
    fi
    lammps_build=$cache/host-$(printf %s "$lammps_source" | cksum | cut -d ' ' -f 1)
    # A user-supplied tree may have changed, so it always gets an incremental build.
    if [ -n "${LAMMPS_SOURCE_DIR:-}" ] ||
        ! is_lammps_built "$lammps_build" "${default_host_options[@]}"; then
        with_progress "Building LAMMPS, once (about 7 minutes on two cores)" "$cache/logs/host.log" \
            build_lammps "$lammps_source" "$lammps_build" "${default_host_options[@]}"
    fi
}
