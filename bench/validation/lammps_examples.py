"""LAMMPS's example input scripts, shortened to a few steps, with and without `-sf rbe`."""

import re
import shutil
from pathlib import Path

from common.lammps_run import WORK, LammpsError, Log, prepare_work_directory, run_lammps
from common.tables import print_header, print_row

REPLACED = re.compile(r"(?m)^\s*kspace_style\s+(pppm|pppm/cg|pppm/stagger|pppm/tip4p|ewald)\s")
TIMEOUT_SECONDS = 10  # for a baseline run
PRINT_ENERGY = (
    '\nthermo_style custom pe\nthermo_modify norm no\nrun 0 post no\nprint "energy $(pe)"\n'
)


def _run_shortened(script: Path, suffix: bool) -> Log:
    """Runs in a copy of the script's directory, since scripts write files."""
    text = re.sub(r"(?m)^\s*run\s.*", "run 4", script.read_text(errors="replace"))
    text = re.sub(r"(?m)^\s*minimize\s.*", "minimize 0 0 2 4", text)
    directory = WORK / "lammps-example"
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(script.parent, directory, ignore_dangling_symlinks=True)
    arguments, timeout = (("-sf", "rbe"), 10 * TIMEOUT_SECONDS) if suffix else ((), TIMEOUT_SECONDS)
    return run_lammps(
        text + PRINT_ENERGY,
        arguments=arguments,
        plugin=suffix,
        directory=directory,
        timeout=timeout,
    )


def _describe_solver(log: Log) -> str:
    if fallback_reasons := re.findall(r"is not replaced: (.*)", log.text):
        return f"LAMMPS's: {fallback_reasons[-1]}"
    return "`rbe`, sampling" if " sampler)" in log.text else "`rbe`, all k-vectors"


def main() -> None:
    """Fails if a script runs without the suffix but not with it. Scripts that fail without it are
    skipped: they need packages that this LAMMPS lacks, several partitions, or more time."""
    examples = prepare_work_directory() / "lammps/examples"
    print_header("Script", "Baseline energy", "With `-sf rbe`", "Solver")
    failures = []
    for script in sorted(examples.rglob("in.*")):
        if not script.is_file() or not REPLACED.search(script.read_text(errors="replace")):
            continue
        try:
            baseline = _run_shortened(script, suffix=False).get_printed("energy")
        except LammpsError:
            continue
        try:
            log = _run_shortened(script, suffix=True)
        except LammpsError as failure:
            failures.append(f"{script}: {failure}")
            continue
        if baseline:
            energies = (f"{values[-1]:.6g}" for values in (baseline, log.get_printed("energy")))
            print_row(f"`{script.relative_to(examples)}`", *energies, _describe_solver(log))
    if failures:
        raise SystemExit("\n\n".join(failures))
