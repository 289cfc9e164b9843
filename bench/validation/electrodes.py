"""LAMMPS's electrode examples with `-sf rbe`, against a converged ewald/electrode."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from common import electrode_scripts
from common.lammps_run import TWO_CHARGE_FORCE, run_lammps
from common.tables import Selection, print_header, print_row

STYLE = re.compile(r"(?m)^kspace_style\s+\S+\s+(\S+)")
VOLT = 1 / 14.399645  # in e/Å
STEPS = 2  # so that the fix uses its short neighbor lists
ERFC_ERROR = 1e-7  # of LAMMPS's pair styles and fixes, independent of `accuracy`
LARGE_G_EWALD = 4.5  # 1/Å: erfc then vanishes at 1 Å, the minimum distance in the affected scripts


@dataclass(frozen=True)
class State:
    charges: list[float]  # of the atoms whose charge the fix sets
    potentials: list[float]  # in e/Å: the electrolyte's at those atoms, if the fix can write them
    voltage: float  # in e/Å: of the first electrode
    forces: list[float]


def _read_numbers(path: Path, skipped_lines: int = 0) -> list[float]:
    lines = path.read_text().splitlines()[skipped_lines:] if path.exists() else []
    return [float(token) for line in lines for token in line.split()]


def _parse_accuracy(text: str) -> float:
    return float(STYLE.findall(text)[0])


def _make_reference_script(text: str) -> str:
    accuracy = _parse_accuracy(text)
    solver = f"kspace_style ewald/electrode {accuracy / 100}"
    if accuracy < ERFC_ERROR:
        solver = f"kspace_style ewald/electrode 1e-16\nkspace_modify gewald {LARGE_G_EWALD}"
        # At this g_ewald, a slab's vacuum overflows LAMMPS's k-vector count.
        text = re.sub(r"(?m)^kspace_modify\s+slab\s+\S+", "kspace_modify slab ew2d", text)
    return STYLE.sub(solver, text) + "pair_modify table 0\n"


def _measure_state(name: str, ranks: int, suffix: bool) -> State:
    """Runs with `-sf rbe` if `suffix` is set, otherwise with the reference solver."""
    text, directory = electrode_scripts.prepare_script(name)
    fix = electrode_scripts.find_fix_id(text)
    if not suffix:
        text = _make_reference_script(text)
    if "algo cg" not in text and "write_vec" not in text:
        text = re.sub(r"(?m)^(fix\s.*\selectrode/[^#\n]*)", r"\1 write_vec vec.csv ", text)
    dump_options = "modify sort id header no format float %.15g"
    text += f"""
        run {STEPS} post no
        write_dump conp_group custom charges q {dump_options}
        write_dump all custom forces fx fy fz {dump_options}
        print "potential $(f_{fix}[1]:%.15g)"
    """
    log = run_lammps(text, ranks, ("-sf", "rbe") if suffix else (), directory=directory)
    if suffix and "rbe replaces kspace style" not in log.text:
        raise SystemExit(f"rbe did not replace the kspace style in {name}")
    return State(
        _read_numbers(directory / "charges"),
        _read_numbers(directory / "vec.csv", 1),
        VOLT * log.get_printed("potential")[0],
        _read_numbers(directory / "forces"),
    )


def _compute_rms_difference(first: list[float], second: list[float]) -> float:
    return math.dist(first, second) / math.sqrt(max(len(first), 1))


def _compute_max_errors(runs: list[State], expected: State, accuracy: float) -> list[float]:
    errors = (
        (
            _compute_rms_difference(actual.charges, expected.charges),
            _compute_rms_difference(actual.potentials, expected.potentials),
            abs(actual.voltage - expected.voltage),
            _compute_rms_difference(actual.forces, expected.forces)
            * math.sqrt(3)
            / TWO_CHARGE_FORCE,
        )
        for actual in runs
    )
    return [max(run_errors) / accuracy for run_errors in zip(*errors, strict=True)]


def _compare_with_reference(name: str) -> list[float]:
    """A cell is blank if the script prescribes the value, or the fix cannot write it."""
    accuracy = _parse_accuracy(electrode_scripts.prepare_script(name)[0])
    runs = [_measure_state(name, ranks, suffix=True) for ranks in (1, 3)]
    errors = _compute_max_errors(runs, _measure_state(name, 2, suffix=False), accuracy)
    print_row(f"`{name}`", f"{accuracy:g}", *(f"{error:.2f}" if error else "" for error in errors))
    return errors


def main(selection: Selection) -> None:
    """Each error is the maximum of one and three ranks, relative to the script's accuracy."""
    print_header("Script", "`accuracy`", "Charges", "Potentials", "Voltage", "Forces")
    names = selection.select_rows(electrode_scripts.list_scripts())
    if failed := [
        name for name in names if not all(error <= 1 for error in _compare_with_reference(name))
    ]:
        raise SystemExit(f"The error exceeds the accuracy in: {', '.join(failed)}")
