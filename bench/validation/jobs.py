"""Runs one input script per core and caches the output, so an interrupted validation resumes."""

import hashlib
import os
import re
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from common.lammps_run import BUILD, REPO, WORK, Log, run_lammps


def _get_child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


class MissingOutputError(Exception):
    """The named job has no cached output, and running jobs is disabled."""


@dataclass(frozen=True)
class Job:
    """An input script, run with `-sf rbe` or without the plugin."""

    name: str
    script: str
    uses_plugin: bool = True
    steps: int = 0  # cost estimate, for scheduling
    is_run_enabled: ClassVar[bool] = True

    def compute_cache_key(self) -> str:
        """Returns a hash of everything that could change the output."""
        files = sorted((REPO / "potentials").iterdir())
        force_fields = (path.read_text() for path in files if path.stem in self.script)
        commands = re.sub(r"#.*", "", self.script + "".join(force_fields)).split()
        digest = hashlib.sha256(" ".join(commands).encode() + bytes((BUILD / "lmp").resolve()))
        if self.uses_plugin:
            for library in sorted(BUILD.glob("rbe*.so")):
                digest.update(library.read_bytes())
        return digest.hexdigest()[:16]

    def _get_cache_path(self) -> Path:
        return WORK / f"{self.compute_cache_key()}.out"

    def is_available(self) -> bool:
        return self.is_run_enabled or self._get_cache_path().exists()

    def get_log(self) -> Log:
        cache_path = self._get_cache_path()
        if not cache_path.exists():
            if not self.is_run_enabled:
                raise MissingOutputError(self.name)
            before = _get_child_cpu_seconds()
            suffix = ["-sf", "rbe"] if self.uses_plugin else []
            text = run_lammps(self.script, arguments=suffix, plugin=self.uses_plugin).text
            cache_path.write_text(f"{text}\nseconds {_get_child_cpu_seconds() - before}\n")
        return Log(cache_path.read_text())

    def get_cpu_seconds(self) -> float:
        """Returns the processor time of the run."""
        return self.get_log().get_printed("seconds")[0]


def run_jobs(jobs: Iterable[Job]) -> None:
    """Runs the longest jobs first, to balance the load across cores."""
    distinct = sorted(
        {job.compute_cache_key(): job for job in jobs}.values(), key=lambda job: -job.steps
    )
    start = time.monotonic()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        pending = {pool.submit(job.get_cpu_seconds): job for job in distinct}
        try:
            for done_count, future in enumerate(as_completed(pending), 1):
                minutes = (time.monotonic() - start) / 60
                print(
                    f"[{done_count}/{len(distinct)}, {minutes:.0f} min] {pending[future].name}: "
                    f"{future.result():.0f} s",
                    flush=True,
                )
        finally:
            pool.shutdown(cancel_futures=True)
