"""Kspace time of a water slab, against that of the same atoms in a periodic box."""

import statistics

from common import errors, systems
from common.lammps_run import make_timed_run, run_lammps
from common.tables import print_header, print_row

STEPS, REPEATS = 60, 3
SLAB = "\nkspace_modify slab 3.0"


def _make_script(cutoff: float, periodic: bool) -> str:
    water = systems.make_water(systems.REPLICATION[36000])
    boundary = "change_box all boundary p p p\n" if periodic else ""
    return (
        f"variable coulomb_cutoff index {cutoff}\n{systems.with_rbe_suffix(water.setup)}"
        f"{systems.OPEN_ALONG_Z}{boundary}{systems.RESET_VELOCITIES}{water.dynamics}"
    )


def _time_kspace(script: str, ranks: int) -> float:
    return run_lammps(script, ranks).get_nanoseconds("Kspace")[0]


def _measure_error(cutoff: float, ranks: int) -> float:
    """Returns the rms force error of a sampled step of the slab."""
    script = (
        _make_script(cutoff, False)
        + make_timed_run("rbe 1e-4" + SLAB, STEPS)
        + errors.dump_raw_forces("sampled")
    )
    reference = errors.dump_reference_forces(systems.make_water(), 3e-6, rbe_suffix=True)
    run_lammps(
        script + errors.STOP_DYNAMICS + reference.replace("order 7", "order 7 slab 3.0"), ranks
    )
    return errors.compute_rms_difference("sampled")


def main() -> None:
    print_header(
        "Coulomb cutoff (Å)", "Ranks", "Periodic (ns)", "Slab (ns)", "Ratio", "`pppm` slab (ns)",
        "Slab error",
    )  # fmt: skip
    for cutoff in (10, 6):
        for ranks in (1, 2):
            scripts = (
                _make_script(cutoff, True) + make_timed_run("rbe 1e-4", STEPS),
                _make_script(cutoff, False) + make_timed_run("rbe 1e-4" + SLAB, STEPS),
            )
            runs = [[_time_kspace(script, ranks) for script in scripts] for _ in range(REPEATS)]
            periodic, slab = (statistics.median(times) for times in zip(*runs, strict=True))
            pppm = _time_kspace(
                _make_script(cutoff, False) + make_timed_run("pppm 1e-4" + SLAB, 10), ranks
            )
            ratio, error = f"**{slab / periodic:.2f}**", f"{_measure_error(cutoff, ranks):.1e}"
            print_row(cutoff, ranks, periodic, slab, ratio, f"{pppm:,.0f}", error)
