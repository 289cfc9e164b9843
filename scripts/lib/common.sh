# shellcheck shell=bash
# Paths, progress messages and package installation, shared by every script.

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${RBE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/lammps-rbe}
jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
export repo cache jobs

# By default Open MPI refuses to run as root, or with more ranks than cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

print_status() { printf '==> %s\n' "$*"; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

run_as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Runs a long command with its output in a log, and shows the log's last line every 30 s.
# Usage: with_progress LABEL LOG COMMAND...
with_progress() {
    local label=$1 log=$2 start=$SECONDS next_report=30 pid
    shift 2
    print_status "$label"
    mkdir -p "$(dirname "$log")"
    "$@" >"$log" 2>&1 &
    pid=$!
    while kill -0 "$pid" 2>/dev/null; do
        sleep 0.2
        if ((SECONDS - start >= next_report)); then
            printf '    %4d s  %s\n' "$next_report" "$(tail -n 1 "$log" | cut -c 1-90)"
            next_report=$((next_report + 30))
        fi
    done
    wait "$pid" && return
    tail -n 40 "$log" >&2
    printf 'error: "%s" failed; its full output is in %s\n' "$label" "$log" >&2
    return 1
}

install_packages() {
    local package missing=()
    command -v dpkg-query >/dev/null ||
        die "this script needs Debian or Ubuntu; elsewhere, see docs/installing.md"
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    run_as_root true # Prompts for any sudo password here, in the foreground.
    mkdir -p "$cache"
    { # apt fails instead of waiting for another of these scripts.
        flock 9
        with_progress "Updating the package lists" "$cache/logs/apt-update.log" run_as_root apt-get update
        with_progress "Installing ${missing[*]}" "$cache/logs/apt-install.log" \
            run_as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y --no-install-recommends "${missing[@]}"
    } 9>"$cache/apt.lock"
}
