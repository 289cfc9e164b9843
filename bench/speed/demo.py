"""Runs one unchanged input script with and without `-sf rbe`."""

import os
import statistics

from common.lammps_run import Log, load_example, run_lammps

STEPS = 1000  # of the example's second run


def _format_summary(name: str, log: Log) -> str:
    second_run = Log(log.text.split("\nLoop time of ")[1])
    temperature = statistics.mean(second_run.find_all(r"^ +\d+ +([\d.]+) +-[\d.]+ "))
    energy = (
        statistics.mean(second_run.find_all(r"^ +\d+ +[\d.]+ +(-[\d.]+) "))
        * 3
        / log.get_atom_count()
    )
    step = log.get_nanoseconds("Loop")[-1] * log.get_atom_count() / 1e6
    return f"{name:26}{temperature:8.1f}{energy:20.3f}{step:12.2f}"


def main() -> None:
    ranks = min(4, len(os.sched_getaffinity(0)))
    logs = {}
    for arguments in ((), ("-sf", "rbe")):
        command = " ".join(("lmp -in in.water", *arguments))
        print(f"==> {command}", flush=True)
        logs[command] = run_lammps(load_example("water", steps=STEPS), ranks, arguments)
    baseline, rbe = (log.get_nanoseconds("Loop")[-1] for log in logs.values())
    print(f"\n{'':26}{'T (K)':>8}{'energy (kcal/mol)':>20}{'ms per step':>12}")
    print("\n".join(_format_summary(command, log) for command, log in logs.items()))
    print(f"\nThe same script runs {baseline / rbe:.1f} times as fast with -sf rbe.")
    print(f"Means over {STEPS / 500:g} ps of 4,500 atoms of SPC/E water, on {ranks} ranks.")
    print("The energy is potential, per molecule.")
