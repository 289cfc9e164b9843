"""A case is an input script, continued in blocks. Each block prints its averages, then the
conserved energy from an exact setup call, since a sampled step's energy is noisy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from common.lammps_run import BOLTZMANN
from validation.estimate import Array, Estimate
from validation.jobs import Job

BASELINE, SUFFIX = "baseline", "-sf rbe"
STYLES = (BASELINE, SUFFIX)
PRINT_CONSERVED_ENERGY = 'run 0 post no\nprint "conserved $(econserve)"\nprint "time $(step*dt)"'


@dataclass(frozen=True)
class Case:
    name: str
    start: str  # a script with pppm that reads the variables `steps` and `settle`
    steps: int  # per block
    blocks: int = 10
    warmup_steps: int = 1000  # excluded from the averages
    diagnostics: str = ""  # defined before the first block; {every} is a block's averaging schedule
    block_prologue: str = ""
    averages: Mapping[str, str] = field(default_factory=dict)  # equal-style formulas
    outputs: Mapping[str, Sequence[str]] = field(default_factory=dict)  # at a block's end

    def scale_for_mode(self, quick: bool) -> "Case":
        start = "variable settle index 50\n" + self.start
        return replace(self, start=start, steps=20, blocks=3, warmup_steps=0) if quick else self

    def _format_schedule(self, samples: int) -> str:
        """Returns Nevery Nrepeat Nfreq: at most `samples` per block, at least 10 steps apart."""
        every = max(10, self.steps // samples)
        return f"{every} {self.steps // every} {self.steps}"

    def create_job(self, style: str) -> Job:
        """`style` is BASELINE or SUFFIX, which run the same script. Under `-sf rbe` it may also be
        the arguments of a kspace_style command that replaces the script's."""
        averages = {"temperature": "temp", **self.averages}
        outputs = {name: [f"f_mean_{name}"] for name in averages} | dict(self.outputs)
        lines = [
            "variable steps index 0",
            self.start,
            # Non-default arguments apply only after `start`, whose equilibration they could
            # perturb.
            "" if style in STYLES else f"kspace_style {style}",
            "thermo_style custom step temp pe press econserve\nthermo 0",
            f"run {self.warmup_steps} post no\nreset_timestep 0",
            self.diagnostics.replace("{every}", self._format_schedule(250)),
        ]
        for name, formula in averages.items():
            lines.append(f'variable now_{name} equal "{formula}"')
            lines.append(f"fix mean_{name} all ave/time {self._format_schedule(2500)} v_now_{name}")
        lines.append(PRINT_CONSERVED_ENERGY)
        for _ in range(self.blocks):
            lines += [self.block_prologue, f"run {self.steps} post no"]
            for name, formulas in outputs.items():
                lines += [f'print "{name} $({formula})"' for formula in formulas]
            lines.append(PRINT_CONSERVED_ENERGY)
        steps = self.warmup_steps + self.blocks * self.steps
        return Job(f"{self.name}, {style}", "\n".join(lines) + "\n", style != BASELINE, steps)

    def get_block_values(self, style: str, name: str) -> Array:
        """Returns one value, or one row, per block."""
        printed = np.array(self.create_job(style).get_log().get_printed(name))
        return printed if len(printed) == self.blocks else printed.reshape(self.blocks, -1)

    def estimate_mean(self, style: str, name: str) -> Estimate:
        return Estimate.from_blocks(self.get_block_values(style, name))

    def estimate_difference(self, name: str, style: str = SUFFIX) -> Estimate:
        """Relative to the baseline. Blocks are paired, as thermostats may share random numbers."""
        return Estimate.from_blocks(
            self.get_block_values(style, name) - self.get_block_values(BASELINE, name)
        )

    def _average_plan_value(self, style: str, pattern: str) -> float:
        """Returns the mean over the blocks of the plan value that `pattern` matches in the log."""
        return float(
            np.mean(self.create_job(style).get_log().find_all(pattern)[-2 * self.blocks :])
        )

    def get_sampled_fraction(self, style: str = SUFFIX) -> float:
        return self._average_plan_value(style, r"batch = (\d+) of") / self._average_plan_value(
            style, r"(\d+) k-vectors \("
        )

    def has_private_cutoff(self) -> bool:
        return "private Coulomb cutoff = " in self.create_job(SUFFIX).get_log().text

    def get_predicted_heating(self, style: str = SUFFIX) -> float:
        return self._average_plan_value(style, r"^  predicted heating = ([-+.e0-9]+)")

    def get_heating_budget(self) -> float:
        return self._average_plan_value(SUFFIX, r"^  predicted heating .*\(budget (\S+)\)")

    def get_atom_count(self, style: str = SUFFIX) -> int:
        return self.create_job(style).get_log().get_atom_count()

    def has_reduced_units(self) -> bool:
        return re.search(r"^units +lj", self.start, re.MULTILINE) is not None

    def get_duration(self, style: str = SUFFIX) -> float:
        """In ps, or in tau."""
        return self.create_job(style).get_log().get_printed("time")[-1] / (
            1 if self.has_reduced_units() else 1000
        )

    def _compute_block_drifts(self, style: str) -> Array:
        """Returns each block's conserved energy drift, in kT per atom per ps or tau."""
        log = self.create_job(style).get_log()
        # The temperature is over all atoms, so fixed ones cancel in this product.
        kt = np.mean(log.get_printed("temperature")) * (
            1 if self.has_reduced_units() else BOLTZMANN
        )
        gains = np.diff(log.get_printed("conserved")) / (kt * log.get_atom_count())
        return np.asarray(gains * self.blocks / self.get_duration(style))

    def estimate_drift(self, style: str) -> Estimate:
        return Estimate.from_blocks(self._compute_block_drifts(style))

    def estimate_heating(self) -> Estimate:
        """Subtracts the same block's baseline drift, which the integrator and cutoffs cause."""
        return Estimate.from_blocks(
            self._compute_block_drifts(SUFFIX) - self._compute_block_drifts(BASELINE)
        )
