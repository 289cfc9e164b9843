"""Step time of unchanged input scripts: baseline and `-sf rbe`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from common import errors
from common.lammps_run import WORK, Log, run_lammps
from common.tables import Selection, print_header, print_row
from speed import pair_styles, scripts
from speed.scripts import Script

FULL_PRECISION = "modify sort id format float %.17g"
SECTIONS = "Pair, Neigh, Kspace, other (ns)"
# Without the kinetic part, since the reference has other velocities.
COMPUTE_PRESSURE = "compute checked all pressure NULL virial\nthermo_style custom c_checked\n"
PRINT_PRESSURE = 'print "pressure $(c_checked)"\n'


@dataclass(frozen=True)
class Timing:
    log: Log
    step: float  # ns per atom and step, or per force evaluation of a minimizer
    error: float = 0  # rms force, in the units of `accuracy`
    pressure_error: float = 0  # atm

    def get_section_time(self, section: str) -> float:
        """The mean over ranks, in the same units as `step`."""
        elapsed = self.log.get_nanoseconds(section, mean=True)[0]
        return elapsed * self.step / self.log.get_nanoseconds("Loop")[0]

    def format_sections(self) -> str:
        parts = [self.get_section_time(section) for section in ("Pair", "Neigh", "Kspace")]
        return ", ".join(f"{part:.0f}" for part in (*parts, self.step - sum(parts)))

    def get_peak_megabytes(self) -> float:
        return self.log.find_last(r"Maximum resident set size: (\S+)")


def _unfix_constraints(script: Script) -> str:
    return f"unfix {script.constraints}\n" if script.constraints else ""


def dump_frame() -> str:
    return f"write_dump all custom last.frame id x y z {FULL_PRECISION}\n"


def save_reference_forces(script: Script, ranks: int) -> float:
    """Computes forces for the saved frame with unmodified LAMMPS, without Coulomb tables and with a
    30 times tighter pppm accuracy. Returns the pressure."""
    text = re.sub(
        r"(?m)^( *kspace_style +\S+) +(\S+)",
        lambda line: f"{line[1]} {float(line[2]) / 30:.3g}\nkspace_modify order 7",
        script.text,
    )
    timestep = (WORK / "last.frame").read_text().split(maxsplit=3)[2]
    text += _unfix_constraints(script) + "pair_modify table 0\n"
    text += f"read_dump last.frame {timestep} x y z timestep no\n"
    text += (
        f"{COMPUTE_PRESSURE}run 0 post no\n{PRINT_PRESSURE}{errors.dump_total_forces('converged')}"
    )
    return run_lammps(text, ranks, plugin=False).get_printed("pressure")[0]


def measure_script(
    script: Script, steps: int, ranks: int, suffix: str = "", error: bool = True, prologue: str = ""
) -> Timing:
    """`prologue` runs before the timed run. The errors are measured on one additional step, so they
    include that step's sampling noise."""
    timed_command = f"minimize 0 0 {steps} {steps}" if script.is_minimization else f"run {steps}"
    text = f"{script.text}{prologue}\n{timed_command}\ninfo memory\n"
    if error:
        text += _unfix_constraints(script) + COMPUTE_PRESSURE
        text += "minimize 0 0 1 1\n" if script.is_minimization else "run 1 post no\n"
        text += PRINT_PRESSURE + errors.dump_total_forces("measured")
        text += dump_frame()
    log = run_lammps(text, ranks, ("-sf", suffix) if suffix else (), plugin=suffix == "rbe")
    step = log.get_nanoseconds("Loop")[0]
    if script.is_minimization:
        step *= log.find_all(r"force evaluations = (\d+)")[0]
        step /= log.find_all(r"force evaluations = \d+ (\d+)")[0]
    if not error:
        return Timing(log, step)
    pressure = log.get_printed("pressure")[0] - save_reference_forces(script, ranks)
    return Timing(log, step, errors.compute_rms_difference("measured"), pressure)


def measure_rbe(
    script: Script, steps: int, ranks: int, error: bool = True, prologue: str = ""
) -> Timing:
    """Returns the median of three runs, since they are short enough for transient load to
    matter."""
    checked = measure_script(script, steps, ranks, "rbe", error, prologue)
    runs = [
        checked,
        *(measure_script(script, steps, ranks, "rbe", False, prologue) for _ in range(2)),
    ]
    median = sorted(runs, key=lambda timing: timing.step)[1]
    return replace(checked, log=median.log, step=median.step)


def _print_table(rows: Mapping[str, Callable[[], Script]], selection: Selection) -> None:
    selected = {name: rows[name]() for name in selection.select_rows(rows)}
    print_header(
        "Script", "Atoms", "Ranks", "Steps (list builds)", "Baseline (ns)",
        "`-sf rbe` (ns)", "Speed-up", SECTIONS, "Error: baseline, rbe",
        "MB: baseline, rbe",
    )  # fmt: skip
    for name, script in selected.items():
        steps = selection.steps or script.steps
        for ranks in selection.ranks:
            baseline, rbe = measure_script(script, steps, ranks), measure_rbe(script, steps, ranks)
            print_row(
                name,
                f"{baseline.log.get_atom_count():,}",
                ranks,
                f"{steps} ({baseline.log.find_all(r'Neighbor list builds = ([0-9]+)')[0]:.0f})",
                f"{baseline.step:,.0f}",
                f"{rbe.step:,.0f}",
                f"**{baseline.step / rbe.step:.1f}**",
                rbe.format_sections(),
                f"{baseline.error:.1e}, {rbe.error:.1e}",
                f"{baseline.get_peak_megabytes():.0f}, {rbe.get_peak_megabytes():.0f}",
            )


def benchmark_systems(selection: Selection) -> None:
    _print_table(scripts.SYSTEMS, selection)


def benchmark_pair_styles(selection: Selection) -> None:
    _print_table(pair_styles.SYSTEMS, selection)


def benchmark_features(selection: Selection) -> None:
    _print_table(scripts.FEATURES, selection)
