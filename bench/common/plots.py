"""The common style of the manual's plots."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

PPPM, RBE, ORANGE, GREEN = "#555555", "#0072b2", "#d55e00", "#009e73"


def create_panels(rows: int, columns: int, title: str = "") -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(max(6.0, 4.0 * columns), 3.2 * rows + 0.4), layout="constrained")
    figure.suptitle(title)
    axes = [figure.add_subplot(rows, columns, index + 1) for index in range(rows * columns)]
    for panel in axes:
        panel.grid(alpha=0.25)
    return figure, axes


def save_figure(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90, metadata={"Software": None})
