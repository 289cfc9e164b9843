"""Rms force differences, in the units of `accuracy`."""

import math

from common.lammps_run import TWO_CHARGE_FORCE, WORK
from common.systems import System, with_rbe_suffix

STOP_DYNAMICS = "unfix dynamics\nunfix constraints\n"


def _dump_columns(name: str, columns: str) -> str:
    options = "modify sort id header no format float %.12g"
    return f"write_dump all custom {name}.forces {columns} {options}\n"


def dump_raw_forces(name: str) -> str:
    """Returns the command that dumps the last step's forces, before constraint forces."""
    return _dump_columns(name, "f_raw[1] f_raw[2] f_raw[3]")


def dump_total_forces(name: str) -> str:
    """Like dump_raw_forces, for a script without constraints, which needs no fix store/force."""
    return _dump_columns(name, "fx fy fz")


def dump_reference_forces(system: System, accuracy: float, rbe_suffix: bool = False) -> str:
    """Returns commands that dump reference forces, from pppm with a different g_ewald and a 12 Å
    cutoff. `rbe_suffix` keeps the pair style of a script set up with `with_rbe_suffix`."""
    pair_style = f"pair_style {system.pair_style} 12"
    return f"""
        {with_rbe_suffix(pair_style) if rbe_suffix else pair_style}
        kspace_style pppm{system.suffix} {accuracy}
        kspace_modify order 7
        run 0 post no
        {dump_raw_forces("converged")}
    """


def compute_rms_difference(first: str, second: str = "converged") -> float:
    a, b = (
        [float(word) for word in (WORK / f"{name}.forces").read_text().split()]
        for name in (first, second)
    )
    return math.dist(a, b) / math.sqrt(len(a) / 3) / TWO_CHARGE_FORCE
