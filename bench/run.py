#!/usr/bin/env python3
"""Prints the manual's tables, and redraws their plots. scripts/bench calls it."""

import argparse
import importlib

from common.tables import Selection

# Modules are imported lazily, since the demo and the Kokkos host have no plotting library.
TABLES = {
    "suffix": "speed.suffix.benchmark_systems",
    "suffix-pairs": "speed.suffix.benchmark_pair_styles",
    "suffix-features": "speed.suffix.benchmark_features",
    "bonded": "speed.bonded.main",
    "speed": "speed.kspace.benchmark_defaults",
    "million": "speed.kspace.benchmark_million_atoms",
    "whole-step": "speed.tune.main",
    "electrodes": "speed.electrodes.main",
    "slab": "speed.slab.main",
    "growth": "speed.kspace.benchmark_size_scaling",
    "small-batch": "speed.kspace.benchmark_small_batch",
    "more-noise": "speed.heating_budget.main",
    "features": "speed.features.main",
    "evaluators": "speed.evaluators.main",
    "profile": "speed.stages.main",
    "scaling": "scaling.report.main",
    "two-ranks": "scaling.check.compare_times",
    "traffic": "scaling.check.compare_traffic",
    "simulated": "scaling.simulation.main",
    "accuracy": "validation.accuracy.main",
    "lammps-decks": "validation.lammps_examples.main",
    "capacitor": "validation.capacitor.main",
    "electrode-decks": "validation.electrodes.main",
}
OPTIONAL_TABLES = {
    "demo": "speed.demo.main",
    "gromacs": "speed.gromacs.main",
    "esp": "speed.kspace.benchmark_esp",
    "kokkos": "speed.features.benchmark_kokkos",
}
SELECTABLE = (
    "suffix",
    "suffix-pairs",
    "suffix-features",
    "bonded",
    "whole-step",
    "electrodes",
    "electrode-decks",
    "gromacs",
)


def _parse_positive_int(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def main() -> None:
    all_tables = TABLES | OPTIONAL_TABLES
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables",
        nargs="*",
        help=f"any of {', '.join(all_tables)}; by default all but the last four",
    )
    options = parser.add_argument_group(f"for {', '.join(SELECTABLE)}")
    options.add_argument("--rows", nargs="+", default=[], help="row names, as in the first column")
    options.add_argument("--ranks", nargs="+", type=_parse_positive_int, default=[1, 2])
    options.add_argument(
        "--steps", type=_parse_positive_int, help="overrides each row's step count"
    )
    arguments = parser.parse_args()
    names = arguments.tables or list(TABLES)
    for name in set(names) - set(all_tables):
        parser.error(f"unknown table {name!r}")
    selection = Selection(arguments.rows, arguments.ranks, arguments.steps)
    for name in names:
        module, function = all_tables[name].rsplit(".", 1)
        table = getattr(importlib.import_module(module), function)
        if name in SELECTABLE:
            table(selection)
        else:
            table()


if __name__ == "__main__":
    main()
