"""The tables and the plot of the scaling model."""

import math

from matplotlib.axes import Axes

from common import plots
from common.lammps_run import REPO
from common.tables import print_header, print_row
from scaling.model import (
    DEFAULT,
    WORST_CASE,
    predict_other_seconds,
    predict_pppm_seconds,
    predict_rbe_seconds,
)
from scaling.network import NETWORKS, Network

SIZES = (1e5, 1e6, 1e7, 1e8)
CASES = (DEFAULT, WORST_CASE)
MIN_LOCAL_ATOMS = 240
MAX_LOCAL_ATOMS = 7e6  # Their neighbor lists alone would take 10 GB.


def _list_rank_counts(atoms: float) -> list[int]:
    counts = (2**power for power in range(13))
    return [count for count in counts if MIN_LOCAL_ATOMS <= atoms / count <= MAX_LOCAL_ATOMS]


def _format_min_speedups(interconnect: Network, atoms: float) -> list[str]:
    speedups = [
        min(
            (
                predict_pppm_seconds(interconnect, atoms, r)
                / predict_rbe_seconds(case, interconnect, atoms, r),
                r,
            )
            for r in _list_rank_counts(atoms)
        )
        for case in CASES
    ]
    return [f"{speedup:.1f} on {ranks:,}" for speedup, ranks in speedups]


def _plot_times(panel: Axes, interconnect: Network, atoms: float) -> None:
    ranks = _list_rank_counts(atoms)
    curves = [
        ("pppm", [predict_pppm_seconds(interconnect, atoms, count) for count in ranks], plots.PPPM)
    ]
    for case, color in zip(CASES, (plots.RBE, plots.ORANGE), strict=True):
        curves.append(
            (case.name, [predict_rbe_seconds(case, interconnect, atoms, r) for r in ranks], color)
        )
    for name, seconds, color in curves:
        times = [1e3 * value for value in seconds]
        panel.loglog(ranks, times, "o--", markersize=3, color=color, label=name)
    title = f"$10^{math.log10(atoms):.0f}$ atoms, {interconnect.name} links"
    panel.set(title=title, xlabel="ranks", ylabel="ms per step")


def main() -> None:
    names = [case.name for case in CASES]
    print_header("Network", "Atoms", *names)
    for interconnect in NETWORKS:
        for atoms in SIZES:
            print_row(interconnect.name, f"{atoms:.0e}", *_format_min_speedups(interconnect, atoms))
    print_header(
        "Network, for 1e6 atoms", "Ranks", "`pppm` (ms)", *names, "Whole step", "Kspace fraction"
    )
    for interconnect in NETWORKS:
        for ranks in (64, 256, 1024, 4096):
            times = [predict_rbe_seconds(case, interconnect, 1e6, ranks) for case in CASES]
            step = times[0] + predict_other_seconds(interconnect, 1e6, ranks)
            row_times = (predict_pppm_seconds(interconnect, 1e6, ranks), *times, step)
            print_row(
                interconnect.name,
                ranks,
                *(1e3 * time for time in row_times),
                f"{times[0] / step:.0%}",
            )
    figure, panels = plots.create_panels(2, 4, "MODELLED Kspace time")
    for index, panel in enumerate(panels):
        _plot_times(panel, NETWORKS[index // len(SIZES)], SIZES[index % len(SIZES)])
    panels[0].legend()
    plots.save_figure(figure, REPO / "docs/plots/scaling.png")
