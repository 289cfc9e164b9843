# shellcheck shell=bash
# For the checks that act as a new user: changes to a temporary directory, and clones the last
# commit.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib/common.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
unset LAMMPS_PLUGIN_PATH
git clone --quiet "file://$repo" clone

# The timeout only stops a hang: the machines differ too much in speed for a time limit.
run_with_timeout() {
    local start=$SECONDS
    timeout 900 "$@" || die "$1 failed, or exceeded the timeout of 900 s"
    print_status "Finished in $((SECONDS - start)) s" >&2
}

# Usage: run_water LMP EXAMPLES_DIRECTORY
run_water() {
    local log
    log=$(cd "$2" && "$1" -in in.water -sf rbe -log none -var cells 6 -var settle 50 -var steps 50)
    grep -m 1 'lj/cut/coul/long is replaced' <<<"$log"
    grep -m 1 'stratified sampler' <<<"$log"
}
