# shellcheck shell=bash
# Builds a LAMMPS with the KOKKOS package. Debian strips Kokkos from LAMMPS and ships a recent one
# only in unstable, whose binaries need a newer C library, so this host is built in a Debian 13 chroot.
# GCC 16 comes from unstable too, and CMake from PyPI.

kokkos_root=${cache:?}/kokkos-root
kokkos_lammps_build=$cache/host-kokkos
kokkos_cmake=$cache/cmake

# Runs a command in the chroot, with the checkout and the cache at their usual paths. The mounts are
# in a private namespace, which ends with the command.
run_in_kokkos_root() {
    local cmake_programs=("$kokkos_cmake"/lib/*/site-packages/cmake/data/bin)
    # shellcheck disable=SC2016 # The inner shell expands its own arguments.
    run_as_root unshare --mount bash -ec '
        root=$1 repo=$2 cache=$3
        shift 3
        for directory in /proc /sys /dev; do mount --rbind "$directory" "$root$directory"; done
        for directory in "$repo" "$cache"; do
            mkdir -p "$root$directory"
            mount --bind "$directory" "$root$directory"
        done
        exec chroot "$root" env -C "$repo" RBE_CACHE_DIR="$cache" "$@"' \
        bash "$kokkos_root" "${repo:?}" "$cache" "PATH=${cmake_programs[0]}:/usr/sbin:/usr/bin" "$@"
}

# Like run_in_kokkos_root, with these scripts' functions and environment.
run_in_kokkos_shell() {
    # shellcheck disable=SC2016 # The inner shell expands its own arguments.
    run_in_kokkos_root bash -c '. scripts/lib/plugin.sh && "$@"' bash "$@"
}

make_kokkos_root() {
    run_as_root debootstrap --variant=minbase trixie "$kokkos_root" "$(get_mirror)" &&
        run_as_root cp /etc/hosts "$kokkos_root/etc/hosts" && run_as_root touch "$kokkos_root/complete"
}

# Uses only stable suites, so a failure is an error, not a reason to skip.
prepare_kokkos_root() {
    local name archive
    install_packages debootstrap debian-archive-keyring
    [ -f "$kokkos_root/complete" ] ||
        with_progress "Creating a Debian 13 chroot" "$cache/logs/kokkos-root.log" make_kokkos_root
    run_in_kokkos_shell install_packages "${build_packages[@]:?}" "${test_packages[@]:?}" python3-numpy
    install_python_packages "$kokkos_cmake" 'cmake==4.4.*'
    # Kokkos's CMake files name two header-only libraries that the package omits.
    for name in algorithms simd; do
        archive=/usr/lib/$(uname -m)-linux-gnu/libkokkos$name.a
        [ -f "$kokkos_root$archive" ] || run_in_kokkos_root ar rc "$archive"
    done
}

# The system's apt resolves and downloads the packages that the chroot lacks.
install_kokkos() {
    local download_directory=$cache/kokkos-packages
    rm -rf "$download_directory"
    mkdir -p "$download_directory/partial"
    suite_apt unstable -o "Dir::State::status=$kokkos_root/var/lib/dpkg/status" -o "Dir::Cache::archives=$download_directory" \
        install -y --download-only --no-install-recommends g++-16 libkokkos-dev &&
        run_in_kokkos_root DEBIAN_FRONTEND=noninteractive \
            apt-get install -y --no-install-recommends "$download_directory"/*.deb
}

# Most of the build time goes to /kk styles that no test uses. Without one, LAMMPS uses the base style.
remove_unused_kokkos_styles() {
    local header name used=" hybrid hybrid_overlay coul_long buck_coul_long lj_cut_coul_long lj_charmm_coul_long
        harmonic charmm nve nvt npt nh langevin minimize property_atom shake setforce temp "
    for header in "${unstable_lammps_source:?}"/src/KOKKOS/{pair,bond,angle,dihedral,improper,fix,compute}_*_kokkos.h; do
        name=${header##*/}
        name=${name#*_}
        if [[ $used != *" ${name%_kokkos.h}"[[:space:]]* ]] && grep -q 'Style(' "$header"; then
            rm -f "$header" "${header%.h}.cpp"
        fi
    done
}

# Fails if the packages are unavailable, since the unstable suite changes.
download_kokkos_host() {
    download_unstable_lammps || return
    [[ -x $kokkos_root/usr/bin/g++-16 && -d $kokkos_root/usr/include/kokkos ]] ||
        with_progress "Installing Kokkos and GCC 16" "$cache/logs/kokkos-packages.log" install_kokkos
}

# Usage: build_kokkos_host OPTIMIZATION_FLAG
build_kokkos_host() {
    local options=("${common_host_options[@]:?}" -DPKG_KOKKOS=on -DEXTERNAL_KOKKOS=on
        -DKokkos_ENABLE_OPENMP=on -DFFT_KOKKOS=FFTW3 -DCMAKE_CXX_STANDARD=20
        "-DCMAKE_CXX_FLAGS_RELEASE=$1 -DNDEBUG")
    remove_unused_kokkos_styles
    is_lammps_built "$kokkos_lammps_build" "${options[@]}" ||
        with_progress "Building LAMMPS with Kokkos, once (about 10 minutes on two cores)" \
            "$cache/logs/kokkos-host.log" run_in_kokkos_shell build_lammps "$unstable_lammps_source" \
            "$kokkos_lammps_build" "${options[@]}"
}
