"""Charge against voltage in examples/in.capacitor, with and without its water."""

import math

from common import plots
from common.lammps_run import REPO, Log, load_example, run_lammps
from common.tables import print_header, print_row

CELLS, SPACING, ETA = 8, 1.55, 1.979  # as in the script, in Å
COULOMB = 14.399645  # V Å / e
SQUARE_LATTICE = -3.900264920  # the Madelung constant of equal charges in a uniform sheet


def _compute_vacuum_capacitance() -> float:
    """Returns the capacitance in e/V of two square lattices of Gaussian charges."""
    atoms, gap = (2 * CELLS) ** 2, 2 * SPACING * (CELLS + 1)
    distances = [SPACING * math.hypot(i, j) for i in range(-4, 5) for j in range(-4, 5) if i or j]
    overlap = sum(math.erfc(ETA * r / math.sqrt(2)) / r for r in distances)
    self_term = SQUARE_LATTICE / SPACING + math.sqrt(2 / math.pi) * ETA - overlap
    return atoms / (COULOMB * (4 * math.pi * gap / SPACING**2 + 2 * self_term))


def _parse_charges(log: Log) -> list[float]:
    return log.find_all(r"^voltage \S+ charge (\S+)")


def main() -> None:
    suffix = ("-sf", "rbe")
    filled = run_lammps(load_example("capacitor"), arguments=suffix)
    empty = _parse_charges(
        run_lammps(load_example("capacitor", filled=0, settle=1, steps=1), arguments=suffix)
    )
    voltages = filled.find_all(r"^voltage (\S+) charge")
    analytic = [_compute_vacuum_capacitance() * voltage for voltage in voltages]
    print_header("Voltage (V)", "With water (e)", "Empty (e)", "Empty, analytic (e)")
    for voltage, water, *exact in zip(
        voltages, _parse_charges(filled), empty, analytic, strict=True
    ):
        print_row(voltage, f"{water:.2f}", *(f"{charge:.6f}" for charge in exact))

    figure, (panel,) = plots.create_panels(1, 1, "examples/in.capacitor")
    panel.plot(voltages, _parse_charges(filled), "o-", c=plots.RBE, label="with water")
    panel.plot(voltages, empty, "o", c=plots.ORANGE, label="empty")
    panel.plot(voltages, analytic, c=plots.PPPM, label="empty, analytic", zorder=1)
    panel.set(xlabel="voltage (V)", ylabel="charge of the upper plate (e)")
    panel.legend()
    plots.save_figure(figure, REPO / "docs/plots/capacitor.png")
