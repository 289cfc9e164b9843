"""Step time of an input script: baseline, `-sf rbe`, and `-sf rbe` after rbe/tune."""

from common.lammps_run import Log, run_lammps
from common.tables import Selection, print_header, print_row
from speed import scripts, suffix

ROWS = ("water-36000", "rhodo", "salt")
TUNE = "\nrbe/tune 300 post no\n"
TUNED_CUTOFF_PATTERN = r"^  to repeat this choice: .* split (\S+)"


def _measure_tuned(
    script: scripts.Script, steps: int, ranks: int, error: bool = True
) -> tuple[Log, suffix.Timing]:
    """Returns the trials' log, and a new timing of the selected cutoff, free of selection bias."""
    trials = run_lammps(script.text + TUNE, ranks, ("-sf", "rbe"))
    pinned = f"\nrbe/tune 0 split {trials.find_last(TUNED_CUTOFF_PATTERN):g} post no\n"
    return trials, suffix.measure_rbe(script, steps, ranks, error, pinned)


def _compare_runs(name: str, ranks: int, steps: int | None) -> None:
    script = scripts.SYSTEMS[name]()
    steps = steps or script.steps
    baseline, untuned = (
        suffix.measure_script(script, steps, ranks),
        suffix.measure_rbe(script, steps, ranks),
    )
    trials, tuned = _measure_tuned(script, steps, ranks)
    labels = ("baseline", "`-sf rbe`", f"tuned to {trials.find_last(TUNED_CUTOFF_PATTERN):g} Å")
    for label, timing in zip(labels, (baseline, untuned, tuned), strict=True):
        print_row(
            *((name, ranks) if timing is baseline else ("", "")),
            label,
            f"{timing.step:,.0f}",
            f"**{baseline.step / timing.step:.1f}**" if timing is not baseline else "",
            timing.format_sections(),
            f"{timing.error:.1e}",
            f"{timing.pressure_error:+.0f}",
        )


def main(selection: Selection) -> None:
    names = selection.select_rows(ROWS)
    print_header(
        "Script", "Ranks", "Run", "Step (ns)", "Speed-up", suffix.SECTIONS, "Force error",
        "Pressure error (atm)",
    )  # fmt: skip
    for name in names:
        for ranks in selection.ranks:
            _compare_runs(name, ranks, selection.steps)
