"""Measured multi-rank runs: times against the model, and traffic and memory per rank."""

import functools
import math
import re
from statistics import median

from common import systems
from common.lammps_run import WORK, Log, make_timed_run, run_lammps
from common.systems import REPLICATION
from common.tables import print_header, print_row
from scaling import model, network
from scaling.model import DEFAULT, WORST_CASE
from scaling.network import NETWORKS

MONITORED_STEPS = 4


def compare_times() -> None:
    print_header("Atoms", "Case", "One rank: run / model (ms)", "Two ranks", "Parallel efficiency")
    for replicas_per_axis, steps in ((2, 120), (3, 60), (4, 30)):
        atom_count = 4500 * replicas_per_axis**3
        setup = systems.with_rbe_suffix(
            systems.make_water((replicas_per_axis, replicas_per_axis, replicas_per_axis)).setup
        )
        for case in (DEFAULT, WORST_CASE):
            script = setup + model.make_dynamics_fix(case) + 3 * make_timed_run(case.style, steps)
            measured = [
                median(run_lammps(script, r).get_nanoseconds("Kspace")) * atom_count / 1e6
                for r in (1, 2)
            ]
            predicted = [
                1e3 * model.predict_rbe_seconds(case, NETWORKS[0], atom_count, r) for r in (1, 2)
            ]
            cells = (f"{a:.3g} / {b:.3g}" for a, b in zip(measured, predicted, strict=True))
            print_row(f"{atom_count:,}", case.name, *cells, f"{measured[0] / measured[1] / 2:.0%}")


@functools.cache
def _measure_traffic(ranks: int, style: str, steps: int) -> tuple[float, Log]:
    """Returns the mean bytes sent per rank, with collectives, from Open MPI's monitoring."""
    monitoring = {"enable": "2", "enable_output": "3", "filename": "traffic"}
    log = run_lammps(
        systems.with_rbe_suffix(systems.make_water(REPLICATION[288000]).setup)
        + "unfix constraints\nneigh_modify once yes\nneighbor 0 bin\n"
        + f"kspace_style {style}\nrbe/tune 1 split 10 post no\nrun {steps} pre no post no\n",
        ranks,
        environment={f"OMPI_MCA_pml_monitoring_{key}": value for key, value in monitoring.items()},
    )
    sent_bytes = 0
    for path in WORK.glob("traffic.*.prof"):
        sent_bytes += sum(
            map(int, re.findall(r"^[EI]\s.*?(\d+) bytes", path.read_text(), re.MULTILINE))
        )
        path.unlink()
    return sent_bytes / ranks, log


def _measure_bytes_per_step(ranks: int, style: str) -> float:
    return (
        _measure_traffic(ranks, style, MONITORED_STEPS)[0] - _measure_traffic(ranks, style, 0)[0]
    ) / MONITORED_STEPS


def compare_traffic() -> None:
    """Byte counts are valid under oversubscription. A run without Kspace is subtracted."""
    print_header(
        "Ranks", "`pppm`: measured / model (kB)", "`rbe` (kB)", "`rbe` memory on rank 0 (MB)"
    )
    for ranks in (8, 64):
        non_kspace_bytes = _measure_bytes_per_step(ranks, "pppm 1e-2\nkspace_modify compute no")
        pppm, rbe = (
            _measure_bytes_per_step(ranks, s) - non_kspace_bytes
            for s in ("pppm 1e-4", WORST_CASE.style)
        )
        grid = re.findall(
            r"grid = (\d+) (\d+) (\d+)", _measure_traffic(ranks, "pppm 1e-4", 0)[1].text
        )[0]
        points = round(math.prod(map(int, grid)) ** (1 / 3))  # The model assumes a cubic grid.
        predicted = sum(
            sum(exchange.sizes.values())
            for sender in range(ranks)
            for exchange in network.predict_pppm_traffic(points, ranks, sender)
        )
        memory = _measure_traffic(ranks, WORST_CASE.style, 0)[1].find_last(
            r"memory on rank 0 = (\S+)"
        )
        print_row(
            ranks,
            f"{pppm / 1e3:,.0f} / {predicted / ranks / 1e3:,.0f}",
            f"{rbe / 1e3:,.0f}",
            memory,
        )
