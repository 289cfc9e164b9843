"""The speed-up from a larger heating budget, and so a smaller batch, than the default."""

from common import systems
from common.lammps_run import load_example, make_timed_run, run_lammps
from common.tables import print_header, print_row

STYLES = ("rbe 1e-4", "rbe 1e-4 heating 0.001")


def _compare_budgets(name: str, script: str, steps: int) -> None:
    for style in STYLES:
        log = run_lammps(script + make_timed_run(style, steps), arguments=("-sf", "rbe"))
        print_row(
            name,
            f"`{style}`",
            f"{log.find_last(r'batch = ([0-9]+) of'):,.0f} of "
            f"{log.find_last(r' of ([0-9]+) '):,.0f}",
            f"{log.find_last(r'relative force noise = ([-+.e0-9]+)'):.1e}",
            f"{log.find_last(r'predicted heating = ([-+.e0-9]+)'):.1e}",
            *(f"{log.get_nanoseconds(section)[-1]:,.0f}" for section in ("Kspace", "Loop")),
        )


def main() -> None:
    print_header("System", "Style", "Batch", "Noise", "Heating", "Kspace (ns)", "Step (ns)")
    for pairs in (100, 500):
        script = load_example("electrolyte", pairs=pairs, steps=0)
        _compare_budgets(f"electrolyte, {2 * pairs:,} ions", script, 1_000_000 // pairs)
    for name, system in (("molten salt", systems.make_salt()), ("water", systems.make_water())):
        _compare_budgets(name, system.setup + system.dynamics, 100)
