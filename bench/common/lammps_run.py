"""Runs input scripts with build/lmp and the plugin, and parses their output."""

import contextlib
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RBE_BUILD_DIR", REPO / "build")).resolve()
WORK = BUILD / "bench-work"
BOLTZMANN = 0.0019872067  # kcal/mol/K
MASS_UNIT = 2390.0574  # g/mol, in kcal/mol over (Å/fs)^2
TWO_CHARGE_FORCE = 332.06371  # kcal/mol/Å, the unit of `accuracy`
# By default Open MPI refuses to run as root, or with more ranks than physical cores.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


class LammpsError(SystemExit):
    """LAMMPS exited with an error, or timed out."""


class Log:
    """The screen output of one LAMMPS process."""

    def __init__(self, text: str) -> None:
        self.text = text

    def find_all(self, pattern: str) -> list[float]:
        return [float(match) for match in re.findall(pattern, self.text, re.MULTILINE)]

    def find_last(self, pattern: str) -> float:
        return self.find_all(pattern)[-1]

    def get_printed(self, name: str) -> list[float]:
        """Returns the value of each `print "name value"` command."""
        return self.find_all(rf"^{name} (\S+)$")

    def get_atom_count(self) -> int:
        return int(self.find_last(r"^Loop time .* with (\d+) atoms"))

    def get_nanoseconds(self, section: str, mean: bool = False) -> list[float]:
        """Returns the time of `section` per atom and step, for each run with a timing breakdown:
        the maximum over ranks, or the average if `mean` is set."""
        skipped = r"[^|]+\|" * (1 if mean else 2)
        times = []
        for run in self.text.split("\nLoop time of ")[1:]:
            log = Log(run)
            steps, atoms = log.find_all(r"for (\d+) steps")[0], log.find_all(r"with (\d+) atoms")[0]
            pattern = r"\A(\S+)" if section == "Loop" else rf"^{section} +\|{skipped} (\S+)"
            if steps and "MPI task timing" in run:
                seconds = log.find_all(pattern) or [0]  # LAMMPS omits an unused section.
                times.append(1e9 * seconds[0] / steps / atoms)
        return times


def load_example(name: str, **variables: object) -> str:
    """Returns examples/in.<name> with `variables` set and paths relative to the work directory."""
    settings = "".join(f"variable {key} index {value}\n" for key, value in variables.items())
    return settings + (REPO / f"examples/in.{name}").read_text().replace(
        "../potentials", "potentials"
    )


def make_timed_run(style: str, steps: int) -> str:
    """The first step allocates memory and is not timed. Without `timer sync`, waiting for a rank
    that is still computing pair forces would count as Kspace time. rbe keeps the script's Coulomb
    cutoff, as pppm does."""
    pinned = "rbe/tune 1 split ${coulomb_cutoff}" if style.startswith("rbe") else "run 1"
    return f"timer sync\nkspace_style {style}\n{pinned} post no\nrun {steps} pre no\n"


def prepare_work_directory() -> Path:
    """Creates the directory where scripts run, with `potentials` and `lammps` symlinks."""
    WORK.mkdir(exist_ok=True)
    source = (BUILD / "lammps").resolve()
    for name, target in (("potentials", REPO / "potentials"), ("lammps", source)):
        with contextlib.suppress(FileExistsError):
            (WORK / name).symlink_to(target)
    return WORK


def run_lammps(
    script: str,
    ranks: int = 1,
    arguments: Sequence[str] = (),
    threads: int = 1,
    environment: Mapping[str, str] | None = None,
    plugin: bool = True,
    directory: Path | None = None,
    timeout: float | None = None,
) -> Log:
    launcher = ["mpiexec", "-n", str(ranks)] if ranks > 1 else []
    script_path = (directory or prepare_work_directory()) / f"in.{os.getpid()}"
    script_path.write_text(script)
    command = [*launcher, str(BUILD / "lmp"), "-log", "none", "-nocite", "-in", script_path.name]
    try:
        result = subprocess.run(
            [*command, *arguments],
            cwd=script_path.parent,
            env={
                **OPEN_MPI,
                **{key: value for key, value in os.environ.items() if key != "LAMMPS_PLUGIN_PATH"},
                **(environment or {}),
                **({"LAMMPS_PLUGIN_PATH": str(BUILD)} if plugin else {}),
                "OMP_NUM_THREADS": str(threads),
            },
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        raise LammpsError(f"LAMMPS timed out after {timeout} s") from expired
    finally:
        script_path.unlink()
    if result.returncode:
        raise LammpsError(
            f"LAMMPS exited with status {result.returncode}:\n"
            f"{result.stdout[-2000:]}{result.stderr[:2000]}"
        )
    return Log(result.stdout)


def run_benchmark(name: str, *arguments: object) -> dict[str, str]:
    """Runs a C benchmark, and parses its output of alternating keys and values."""
    command = [str(BUILD / "bench" / name), *map(str, arguments)]
    tokens = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return dict(zip(tokens[::2], tokens[1::2], strict=True))
