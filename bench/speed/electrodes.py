"""Times two LAMMPS electrode examples: the whole step, its long-range part, and matrix setup."""

from common import electrode_scripts
from common.lammps_run import Log, run_lammps
from common.tables import Selection, print_header, print_row

ROWS = {"graph-il": "graph-il/in.conp", "au-aq": "au-aq/in.ffield"}
STEPS = 200


def _run_example(name: str, steps: int, ranks: int, suffix: bool) -> Log:
    text, directory = electrode_scripts.prepare_script(ROWS[name])
    text += f"fix_modify {electrode_scripts.find_fix_id(text)} timer on\ntimer sync\nrun {steps}\n"
    return run_lammps(
        text, ranks, ("-sf", "rbe") if suffix else (), plugin=suffix, directory=directory
    )


def _parse_times(log: Log, steps: int) -> tuple[float, float, float]:
    """Returns the step time and its long-range part in ms, and the long-range part of the matrix
    setup in s. The fix's timer includes one call during setup."""
    step, forces = (
        log.get_nanoseconds(part)[0] * log.get_atom_count() / 1e6 for part in ("Loop", "Kspace")
    )
    potentials = 1e3 * log.find_last(r"^B kspace time: (\S+)") / (steps + 1)
    return step, forces + potentials, log.find_last(r"^KSpace time: (\S+)")


def main(selection: Selection) -> None:
    steps = selection.steps or STEPS
    print_header(
        "Script", "Atoms", "Ranks", "Step (ms)", "Speed-up", "Long range (ms)", "Speed-up",
        "Matrix (s)", "Speed-up",
    )  # fmt: skip
    for name in selection.select_rows(ROWS):
        for ranks in selection.ranks:
            logs = [_run_example(name, steps, ranks, suffix) for suffix in (False, True)]
            cells = []
            for baseline, rbe in zip(*(_parse_times(log, steps) for log in logs), strict=True):
                cells += [f"{baseline:.3g}, {rbe:.3g}", f"**{baseline / rbe:.1f}**"]
            print_row(f"`{name}`", f"{logs[0].get_atom_count():,}", ranks, *cells)
