"""The C API on one core: both evaluators, and the automatic choice between them."""

from common.lammps_run import run_benchmark
from common.tables import print_header, print_row


def _time_evaluator(atoms: int, batch: int, evaluator: str) -> tuple[float, str]:
    fields = run_benchmark("core_bench", atoms, batch, evaluator)
    return float(fields["ns/atom"]), fields["evaluator"]


def main() -> None:
    print_header(
        "Atoms", "P", "`direct` (ns)", "`grid` (ns)", "`auto` selects", "Excess over the faster"
    )
    for atoms in (200, 1500, 36000, 1000000):
        for batch in (20, 50, 100, 200, 1000):
            times = {name: _time_evaluator(atoms, batch, name)[0] for name in ("direct", "grid")}
            choice = _time_evaluator(atoms, batch, "auto")[1]
            print_row(
                f"{atoms:,}",
                batch,
                *times.values(),
                choice,
                f"{times[choice] / min(times.values()) - 1:.0%}",
            )
