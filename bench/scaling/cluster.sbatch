#!/usr/bin/env bash
# Measures Kspace time against ranks on a Slurm cluster, for comparison with docs/scaling.md.
# From the checkout, with LAMMPS_PLUGIN_PATH set:
#   LMP=/path/to/lmp sbatch --nodes=8 --ntasks-per-node=128 bench/scaling/cluster.sbatch
# CELLS sets the size (4.5 CELLS^3 atoms), and LAUNCH the launcher.
#SBATCH --job-name=rbe-scaling
#SBATCH --time=01:00:00
#SBATCH --exclusive
set -euo pipefail
lmp=$(realpath "$(command -v "${LMP:?set LMP to the LAMMPS program}")")
max_ranks=${SLURM_NTASKS:?run this through sbatch}
read -r -a launch <<<"${LAUNCH:-srun --distribution=block}"
log=$PWD/rbe-scaling-${SLURM_JOB_ID:-local}
cd examples

echo "ranks,style,kspace_ms,step_ms"
for ((ranks = max_ranks; ranks >= 1 && 16 * ranks >= max_ranks; ranks /= 2)); do
    "${launch[@]}" -n "$ranks" "$lmp" -in ../bench/scaling/in.cluster -screen none -log "$log-$ranks.log" \
        -nocite -var cells "${CELLS:-60}" </dev/null
    awk -v ranks="$ranks" '
        /^timing / { style = substr($0, 8) }
        style && /^Loop time/ { loop = $4; steps = $9 }
        style && /^Kspace/ { printf "%d,%s,%.4g,%.4g\n", ranks, style, 1000 * $7 / steps, 1000 * loop / steps }
    ' "$log-$ranks.log"
done
