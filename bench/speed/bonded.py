"""Time of the bonded terms in unchanged input scripts: baseline and `-sf rbe`."""

from common.tables import Selection, print_header, print_row
from speed import scripts
from speed.suffix import measure_script

ROWS = {"class2": "polymer", "opls": "ionic-liquid", "charmm": "rhodo"}
STEPS = 20


def main(selection: Selection) -> None:
    print_header(
        "Force field", "Script", "Atoms", "Ranks", "Bond: baseline (ns)", "Bond: `-sf rbe` (ns)",
        "Bond speed-up", "Step speed-up",
    )  # fmt: skip
    for name in selection.select_rows(ROWS):
        script = scripts.SYSTEMS[ROWS[name]]()
        for ranks in selection.ranks:
            baseline, rbe = (
                measure_script(script, selection.steps or STEPS, ranks, suffix, error=False)
                for suffix in ("", "rbe")
            )
            times = [timing.get_section_time("Bond") for timing in (baseline, rbe)]
            print_row(
                name,
                ROWS[name],
                f"{baseline.log.get_atom_count():,}",
                ranks,
                *(f"{time:.0f}" for time in times),
                f"**{times[0] / times[1]:.1f}**",
                f"{baseline.step / rbe.step:.1f}",
            )
