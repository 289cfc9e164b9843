"""Markdown tables, on the standard output."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Selection:
    """The table rows, rank counts and step count requested on the command line."""

    rows: Sequence[str]  # empty for all
    ranks: Sequence[int]
    steps: int | None

    def select_rows(self, row_names: Collection[str]) -> list[str]:
        for name in set(self.rows) - set(row_names):
            raise SystemExit(f"Unknown row {name!r}; expected one of {', '.join(row_names)}")
        return list(self.rows or row_names)


def print_row(*cells: object) -> None:
    """Prints one row of a Markdown table."""
    text = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(text) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")
