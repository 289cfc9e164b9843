"""Kspace time of each feature against the matching pppm variant, on 36,000 atoms of water."""

from collections.abc import Sequence

from common import systems
from common.lammps_run import make_timed_run, run_lammps
from common.systems import REPLICATION, System
from common.tables import print_header, print_row

STEPS = 20


def _compare_solvers(
    name: str,
    system: System,
    commands: str,
    modify: str = "",
    arguments: Sequence[str] = (),
    threads: int = 1,
) -> None:
    script = (system.setup if arguments else systems.with_rbe_suffix(system.setup)) + commands
    for solver in ("pppm", "rbe"):
        style = f"{solver}{system.suffix} 1e-4\n{modify}"
        script += (
            f"kspace_style {style}\nminimize 0 0 8 {STEPS}\n"
            if name == "minimisation"
            else make_timed_run(style, STEPS)
        )
    pppm, rbe = run_lammps(script, 1, arguments, threads).get_nanoseconds("Kspace")
    print_row(name, f"{pppm:.0f}", rbe, f"{pppm / rbe:.1f}")


def _print_table_header() -> None:
    print_header("Feature", "`pppm` (ns)", "`rbe` (ns)", "Ratio")


def main() -> None:
    water = systems.make_water(REPLICATION[36000])
    nvt = water.dynamics
    tilt = "change_box all triclinic xy final 0.3 xz final -0.3 yz final 0.3 remap units box\n"
    _print_table_header()
    _compare_solvers("NVE, all k-vectors", water, "fix dynamics all nve\n")
    _compare_solvers("NPT", water, systems.make_npt_fix("iso"))
    _compare_solvers("triclinic", water, tilt + nvt)
    _compare_solvers("triclinic NPT", water, tilt + systems.make_npt_fix("tri"))
    _compare_solvers("slab", water, systems.OPEN_ALONG_Z + nvt, "kspace_modify slab 3.0")
    _compare_solvers("per-atom energy", water, nvt + systems.PER_ATOM_ENERGY)
    _compare_solvers("per-atom stress", water, nvt + systems.PER_ATOM_STRESS)
    _compare_solvers("minimisation", water, "")
    _compare_solvers("TIP4P", systems.make_water(REPLICATION[36000], tip4p=True), nvt)
    _compare_solvers(
        "a third of the atoms charged", water, "set type 2 charge 0\nset type 1 charge 0.1\n" + nvt
    )
    _compare_solvers("`-sf omp`, 2 threads", water, nvt, "", ("-sf", "omp"), 2)


def benchmark_kokkos() -> None:
    """Needs a host with the KOKKOS package."""
    water = systems.make_water(REPLICATION[36000])
    _print_table_header()
    for threads in (1, 2):
        arguments = ("-k", "on", "t", str(threads), "-sf", "kk")
        _compare_solvers(
            f"`-sf kk`, {threads} OpenMP threads", water, water.dynamics, "", arguments, threads
        )
