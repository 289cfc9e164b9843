"""Kspace time per stage, from the breakdown that `timer full` logs."""

import re

from common import systems
from common.lammps_run import run_lammps
from common.tables import print_header, print_row

CUTOFFS = (10, 5.27)  # Å: the script's cutoff, and the automatic one with AVX2
STEPS = 128


def _time_stages(cutoff: float) -> dict[str, float]:
    water = systems.make_water(systems.REPLICATION[36000])
    log = run_lammps(
        f"{water.setup}{water.dynamics}{systems.RESET_VELOCITIES}"
        f"kspace_style rbe 1e-4\ntimer full\nrbe/tune {STEPS} split {cutoff} post no\n",
        arguments=("-sf", "rbe"),
    )
    table = log.text.split("RBE stage timing breakdown:")[1].split("\n\n")[0]
    seconds = re.findall(r"(?m)^(\w[\w ]*?) *\| \S+ +\| ([-+.e0-9]+) ", table)
    return {stage: 1e9 * float(mean) / STEPS / log.get_atom_count() for stage, mean in seconds}


def main() -> None:
    columns = [_time_stages(cutoff) for cutoff in CUTOFFS]
    print_header("Stage", *(f"{cutoff} Å (ns)" for cutoff in CUTOFFS))
    for stage in columns[0]:
        print_row(stage, *(f"{column[stage]:.1f}" for column in columns))
