# shellcheck shell=bash
# Downloads from another suite of the system's package mirror, with private apt state.

distribution() {
    # shellcheck source=/dev/null
    (. /etc/os-release && case "$ID ${ID_LIKE:-}" in *ubuntu*) echo Ubuntu ;; *) echo Debian ;; esac)
}

list_configured_mirrors() {
    # shellcheck disable=SC2016 # apt expands these fields, not the shell.
    apt-get indextargets --format '$(REPO_URI)' "Origin: $(distribution)" | awk '!/security/'
}

get_mirror() {
    [ -n "$(list_configured_mirrors)" ] || run_as_root apt-get update >&2
    list_configured_mirrors | sed -n 1p
}

# Usage: suite_apt SUITE APT_GET_ARGUMENT...; downloads go to the current directory.
suite_apt() {
    local suite=$1 state=${cache:?}/apt/$1 keyring=debian component=main
    shift
    if [ "$(distribution)" = Ubuntu ]; then keyring=ubuntu component=universe; fi
    local entry
    entry="[signed-by=/usr/share/keyrings/$keyring-archive-keyring.gpg] $(get_mirror) $suite $component"
    mkdir -p "$state/lists/partial"
    printf 'deb %s\ndeb-src %s\n' "$entry" "$entry" >"$state/sources.list"
    local options=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$state/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
    apt-get "${options[@]}" update && apt-get "${options[@]}" "$@"
}

unstable_lammps_source=${cache:?}/lammps-unstable

download_unstable_lammps() {
    [ -d "$unstable_lammps_source" ] ||
        with_progress "Downloading the LAMMPS source for Kokkos" "$cache/logs/download.log" \
            download_lammps unstable "$unstable_lammps_source"
}

# Unpacks the suite's LAMMPS source at DIRECTORY. Usage: download_lammps SUITE DIRECTORY
download_lammps() {
    local suite=$1 destination=$2 download_directory=$2.download source_root
    rm -rf "$download_directory"
    mkdir -p "$download_directory/tree"
    (cd "$download_directory" && suite_apt "$suite" source --download-only --tar-only lammps) || return
    tar -xf "$download_directory"/lammps_*.orig.tar.* -C "$download_directory/tree" || return
    # Some of the tarballs have a top-level directory and some do not.
    source_root=$(dirname "$(dirname "$(find "$download_directory/tree" -maxdepth 3 -path '*/src/lammps.h')")")
    mv "$source_root" "$destination" && rm -rf "$download_directory"
}
