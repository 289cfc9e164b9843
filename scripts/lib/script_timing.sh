# shellcheck shell=bash
# Times unchanged input scripts under -sf hybrid rbe kk and -sf kk, and measures their force errors.
# The caller sets `lammps` and `plugin_directory`, and reads `failed_row_count`.

# Both scripts use real units and request this accuracy, relative to the force between two unit
# charges at 1 angstrom.
script_accuracy=1e-4 unit_force=332.06371
half_list_options=(-pk kokkos neigh half newton on)
full_list_options=(-pk kokkos neigh full newton off)
failed_row_count=0

# The inputs name only files in the working directory, so no path needs quoting for LAMMPS.
write_inputs() {
    # Constraint forces are not part of the comparison. The extra step is a dynamics step.
    cat >in.measure <<'END'
include in.script
print "End of the timed script"
unfix ${constraint_fix}
run 1 post no
write_dump all custom ${run_name}.forces fx fy fz modify sort id header no format float %.12g
write_restart ${run_name}.restart
END
    # Order 7 keeps the grid of a million atoms within a few GB.
    cat >in.reference <<'END'
read_restart ${run_name}.restart
pair_modify table 0
kspace_style pppm 1e-6
kspace_modify order 7
run 0 post no
write_dump all custom reference.forces fx fy fz modify sort id header no format float %.12g
END
}

# Changes to a temporary working directory, and prints the table's header.
start_script_table() {
    local api
    api=$("${lammps:?}" -h | sed -n 's/^KOKKOS package API: *//p') || die "'$lammps -h' failed"
    case $api in
    '') die "'$lammps' was built without the KOKKOS package" ;;
    *CUDA* | *HIP* | *SYCL*) kokkos_options=(-k on g 1) ;;
    *)
        kokkos_options=(-k on t "${OMP_NUM_THREADS:-1}")
        export RBE_KERNELS=kokkos OMP_PROC_BIND=${OMP_PROC_BIND:-false}
        ;;
    esac
    mkdir -p "${cache:?}/logs"
    log_directory=$(realpath "$cache/logs")
    work_directory=$(realpath "$(mktemp -d)")
    trap 'rm -rf "$work_directory"' EXIT
    mkdir "$work_directory/run"
    ln -s "${repo:?}/potentials" "$work_directory/potentials"
    cd "$work_directory/run" || exit
    write_inputs
    unset LAMMPS_PLUGIN_PATH
    printf '\n%s %s, Kokkos on %s\n\n' "$lammps" "${kokkos_options[*]}" "$api"
    printf '| Script | Atoms | rbe: ms per step | kk: ms per step | kk: neigh | Speed-up '
    printf '| rbe: force error | kk: force error | Check |\n|---|---|---|---|---|---|---|---|---|\n'
}

get_log_path() { printf '%s\n' "$log_directory/check-gpu-$1.log"; }

# Usage: run_lammps LOG_NAME ARGUMENT...
run_lammps() {
    "$lammps" -nocite -log none "${@:2}" >"$(get_log_path "$1")" 2>&1 </dev/null
}

# Prints the ms per step of the script's last run command. Usage: time_script RUN_NAME ARGUMENT...
time_script() {
    run_lammps "$1" "${kokkos_options[@]}" "${@:2}" -var run_name "$1" -in in.measure &&
        awk '/^End of the timed script/ { exit }
            /^Loop time of/ && $9 > 0 { milliseconds = 1000 * $4 / $9 }
            END { if (!milliseconds) exit 1; printf "%.3f\n", milliseconds }' "$(get_log_path "$1")"
}

# Prints the rms force error of a run's last step, against the base styles on the CPU.
# Usage: measure_force_error RUN_NAME
measure_force_error() {
    run_lammps "$1-reference" -var run_name "$1" -in in.reference &&
        paste "$1.forces" reference.forces | awk -v unit_force="$unit_force" '
            NF != 6 || tolower($0) ~ /nan|inf/ { is_invalid = 1 }
            { sum += ($1 - $4)^2 + ($2 - $5)^2 + ($3 - $6)^2 }
            END { if (is_invalid || !NR) exit 1; printf "%.2e\n", sqrt(sum / NR) / unit_force }'
}

is_less() { awk -v left="$1" -v right="$2" 'BEGIN { exit !(left + 0 < right + 0) }'; }

# Prints one row for in.script. A neighbor setting that LAMMPS rejects for it is skipped.
# Usage: compare_script NAME RBE_NEEDS_HALF_LIST ARGUMENT...
compare_script() {
    local name=$1 needs_half_list=$2 rbe_options=() failed_run='' result=ok
    local rbe_time kk_time half_time rbe_error=- kk_error=- kk_list=full speedup=- atom_count=-
    shift 2
    if $needs_half_list; then rbe_options=("${half_list_options[@]}"); fi
    rbe_time=$(LAMMPS_PLUGIN_PATH=${plugin_directory:?} \
        time_script "$name-rbe" -sf hybrid rbe kk "${rbe_options[@]}" "$@") || rbe_time=-
    kk_time=$(time_script "$name-full" -sf kk "${full_list_options[@]}" "$@") || kk_time=-
    if half_time=$(time_script "$name-half" -sf kk "${half_list_options[@]}" "$@"); then
        if [ "$kk_time" = - ] || is_less "$half_time" "$kk_time"; then kk_time=$half_time kk_list=half; fi
    fi

    if [ "$kk_time" = - ]; then
        failed_run=$name-half kk_list=-
    else
        kk_error=$(measure_force_error "$name-$kk_list") || kk_error=- failed_run=$name-$kk_list-reference
    fi
    if [ "$rbe_time" = - ]; then
        failed_run=$name-rbe
    else
        atom_count=$(wc -l <"$name-rbe.forces")
        rbe_error=$(measure_force_error "$name-rbe") || rbe_error=- failed_run=$name-rbe-reference
    fi

    if [ -n "$failed_run" ]; then
        result="FAILED: see $(get_log_path "$failed_run")"
    elif ! grep -q 'evaluator = .*Kokkos' "$(get_log_path "$name-rbe")"; then
        result="FAILED: the Kokkos kernels did not run, see $(get_log_path "$name-rbe")"
    else
        speedup=$(awk -v kk="$kk_time" -v rbe="$rbe_time" 'BEGIN { printf "%.2f\n", kk / rbe }')
        is_less "$rbe_error" "$script_accuracy" || result="FAILED: the error exceeds accuracy = $script_accuracy"
    fi
    [ "$result" = ok ] || failed_row_count=$((failed_row_count + 1))
    printf '| %s ' "$name" "$atom_count" "$rbe_time" "$kk_time" "$kk_list" "$speedup" \
        "$rbe_error" "$kk_error" "$result"
    printf '|\n'
    rm -f ./*.forces ./*.restart
}

# The box has 4.5 CELL_COUNT^3 atoms. Usage: compare_water CELL_COUNT SETTLING_STEPS TIMED_STEPS
compare_water() {
    ln -sf "$repo/examples/in.water" in.script
    compare_script "water-$1" false -var constraint_fix constraints \
        -var cells "$1" -var settle "$2" -var steps "$3"
}

# dihedral_style charmm/kk needs a half list. Usage: compare_rhodo ABSOLUTE_SCRIPT_PATH
compare_rhodo() {
    ln -sf "$1" in.script
    ln -sf "$(dirname "$1")/data.rhodo" data.rhodo
    compare_script rhodo true -var constraint_fix 1
}
