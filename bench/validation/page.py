"""The results page and its pass/fail checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common.tables import print_header, print_row
from validation.jobs import MissingOutputError


class Page:
    """Studies print to this page. A quick run is too short for the checks that need statistics."""

    def __init__(self, directory: Path, quick: bool) -> None:
        self.plots = directory / "plots"
        self.quick = quick
        self.checked_count = 0
        self.failures: list[str] = []
        self.skipped: list[str] = []

    @contextmanager
    def skip_if_missing(self, name: str) -> Iterator[None]:
        """Records the row or plot `name` as skipped if it needs a job without cached output."""
        try:
            yield
        except MissingOutputError:
            self.skipped.append(name)

    def print_section(self, title: str, *columns: str) -> None:
        print(f"\n## {title}")
        print_header(*columns, "Passed")

    def check_row(self, passed: bool, *cells: object, check_in_quick_mode: bool = False) -> None:
        if self.quick and not check_in_quick_mode:
            print_row(*cells, "not checked")
            return
        self.checked_count += 1
        if not passed:
            self.failures.append(", ".join(map(str, cells)))
        print_row(*cells, "yes" if passed else "**no**")

    def link_plot(self, name: str, caption: str) -> Path:
        """Prints a link to a plot, and returns the path to save it to."""
        print(f"\n![{caption}](plots/{name}.png)")
        return self.plots / f"{name}.png"
