"""Predicts multi-rank times from scaled single-rank stage timings plus the network model."""

import functools
import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from common import systems
from common.lammps_run import Log, make_timed_run, run_lammps
from common.systems import REPLICATION
from scaling import network
from scaling.network import Network

LANE_COUNT = 16  # The transforms pad their rows to a multiple of this length.
PACK_SECONDS = 0.35e-9  # s, to pack or unpack one value
REPLANNING_FACTOR = 1 + 6 / 512  # One step in 512 replans, and costs seven steps.
TRANSFORM_TIME_FRACTIONS = (0.3, 0.3, 0.4)  # along y, x and z
MAX_CACHED_ATOMS = 100000  # A rank with more atoms is timed on a larger box.
GHOST_CUTOFF = 12  # Å
DENSITY = 0.1  # atoms/Å^3


@dataclass(frozen=True)
class Case:
    name: str
    style: str
    barostat: bool = False


class Times(NamedTuple):
    computation: float
    communication: float


DEFAULT = Case("default", "rbe 1e-4")
WORST_CASE = Case("all k-vectors, NPT", "rbe 1e-4 batch all", barostat=True)


@dataclass(frozen=True)
class Measurement:
    """Single-rank measurements of water with the /rbe pair style, per atom except `window`."""

    sites: float  # s, to read, spread and gather
    transforms: float  # s
    kvectors: float  # s, to sample, and to sum the energy and virial
    other: float  # s, outside Kspace
    points: float
    entries: float  # batch entries per step
    spectrum_points: float  # points in the bounding box of the k-vector list
    window: int


def make_dynamics_fix(case: Case) -> str:
    return systems.make_npt_fix("iso") if case.barostat else systems.make_nvt_fix(300)


def _run_water(style: str, case: Case, atom_count: int, steps: int, timer_options: str = "") -> Log:
    setup = systems.with_rbe_suffix(systems.make_water(REPLICATION[atom_count]).setup)
    return run_lammps(
        setup
        + make_dynamics_fix(case)
        + make_timed_run(style, steps).replace("timer sync", f"timer sync {timer_options}")
    )


@functools.cache
def _measure_stages(case: Case, atom_count: int) -> Measurement:
    steps = 120 if atom_count < MAX_CACHED_ATOMS else 30
    log = _run_water(case.style, case, atom_count, steps, "full")
    atoms = log.get_atom_count()

    def sum_stage_seconds(*stages: str) -> float:
        return sum(log.find_last(rf"^{stage} +\| (\S+)") for stage in stages) / steps / atoms

    *grid, window = map(int, re.findall(r"grid (\d+)x(\d+)x(\d+), window (\d+)", log.text)[-1])
    return Measurement(
        sites=sum_stage_seconds("Reading atoms", "Spreading", "Gathering"),
        transforms=sum_stage_seconds("Forward transform", "Backward transform"),
        kvectors=sum_stage_seconds("Sampling", "Energy and virial"),
        other=1e-9 * (log.get_nanoseconds("Loop")[-1] - log.get_nanoseconds("Kspace")[-1]),
        points=math.prod(grid) / atoms,
        entries=log.find_last(r"batch = (\d+) of") / 4 / atoms,
        spectrum_points=log.find_last(r"(\d+) k-vectors \(") * 12 / math.pi / atoms,
        window=window,
    )


def _get_measurement(case: Case, local_atoms: float) -> Measurement:
    return _measure_stages(case, 36000 if local_atoms < MAX_CACHED_ATOMS else 288000)


@functools.cache
def _measure_pppm() -> tuple[float, float]:
    """Returns pppm's seconds per atom and grid points per atom."""
    log = _run_water("pppm 1e-4", DEFAULT, 36000, 30)
    grid = re.findall(r"grid = (\d+) (\d+) (\d+)", log.text)[0]
    return 1e-9 * log.get_nanoseconds("Kspace")[0], math.prod(map(int, grid)) / log.get_atom_count()


def predict_pppm_seconds(interconnect: Network, atoms: float, ranks: int) -> float:
    seconds, points = _measure_pppm()
    grid_size = round((atoms * points) ** (1 / 3))
    return seconds * atoms / ranks + network.predict_pppm_seconds(interconnect, grid_size, ranks)


def _round_up(value: float, multiple: int) -> int:
    return math.ceil(value / multiple) * multiple


def _predict_replicated(
    measured: Measurement, interconnect: Network, atoms: float, ranks: int
) -> Times:
    grid_size = (atoms * measured.points) ** (1 / 3)
    x, _, z = (
        (grid_size / n + measured.window) / (grid_size + measured.window)
        for n in network.compute_process_grid(ranks)
    )
    transforms = measured.transforms * (
        TRANSFORM_TIME_FRACTIONS[0] * x * z
        + TRANSFORM_TIME_FRACTIONS[1] * z
        + TRANSFORM_TIME_FRACTIONS[2]
    )
    return Times(
        atoms * (transforms + measured.kvectors),
        interconnect.predict_allreduce(32 * measured.entries * atoms, ranks),
    )


def _predict_distributed(
    measured: Measurement, interconnect: Network, atoms: float, ranks: int
) -> Times:
    """For the rank with the most planes. The arrays are those of src/exchange/remap.h."""
    ranks_x, ranks_y, ranks_z = network.compute_process_grid(ranks)
    grid_size, spectrum_size = (
        (atoms * measured.points) ** (1 / 3),
        (atoms * measured.spectrum_points) ** (1 / 3),
    )
    x, y, z = (grid_size / n + measured.window + 1 for n in (ranks_x, ranks_y, ranks_z))
    local_z, local_a, local_b = (
        _round_up(n, 2) for n in (z / ranks_y, spectrum_size / ranks_y, spectrum_size / ranks_x)
    )
    input_sizes = (
        z * y * x,
        local_z * local_b * ranks_x * x,
        local_z * local_a * ranks_y * local_b,
    )
    output_sizes = (
        local_z * y * ranks_y * x,
        local_z * local_b * x * ranks_x,
        z * local_a * local_b,
    )
    lines = (
        local_z * _round_up(x, LANE_COUNT) / grid_size**2,
        local_z * _round_up(local_b, LANE_COUNT) / (grid_size * spectrum_size),
        local_a * _round_up(local_b, LANE_COUNT) / spectrum_size**2,
    )
    seconds = (
        atoms
        * measured.transforms
        * sum(a * b for a, b in zip(TRANSFORM_TIME_FRACTIONS, lines, strict=True))
    )
    seconds += atoms * measured.kvectors / (ranks_x * ranks_y) + 2 * PACK_SECONDS * (
        sum(input_sizes) + sum(output_sizes)
    )
    transposes = ((ranks_y, ranks_z), (ranks_x, ranks_y * ranks_z), (ranks_y, ranks_z))
    partition_bytes = 32 * measured.entries * atoms / (ranks_x * ranks_y)
    communication = interconnect.predict_allreduce(
        partition_bytes, ranks_z
    ) + interconnect.predict_allreduce(256, ranks_x * ranks_y, ranks_z)
    for index, (count, stride) in enumerate(transposes):
        mean = input_sizes[index] * (z / ranks_y / local_z if index else 1)
        communication += 2 * interconnect.predict_all_to_all(
            4 * max(input_sizes[index], output_sizes[index]), 4 * mean, count, stride
        )
    return Times(seconds, communication)


def predict_rbe_times(case: Case, interconnect: Network, atoms: float, ranks: int) -> Times:
    """For a step without replanning. The k-vectors are distributed if that is faster."""
    measured = _get_measurement(case, atoms / ranks)
    strategies = (
        (_predict_replicated, _predict_distributed) if ranks > 2 else (_predict_replicated,)
    )
    fastest = min(
        (predict(measured, interconnect, atoms, ranks) for predict in strategies), key=sum
    )
    return Times(measured.sites * atoms / ranks + fastest.computation, fastest.communication)


def predict_rbe_seconds(case: Case, interconnect: Network, atoms: float, ranks: int) -> float:
    return REPLANNING_FACTOR * sum(predict_rbe_times(case, interconnect, atoms, ranks))


def predict_other_seconds(interconnect: Network, atoms: float, ranks: int) -> float:
    """The non-Kspace time of a step with -sf rbe: perfectly balanced computation, ghost position
    and force communication, and the reductions of the thermostat and the neighbor list check."""
    box_length = (atoms / DENSITY) ** (1 / 3)
    ghosts = network.predict_halo_traffic(
        ranks // 2, box_length, network.compute_process_grid(ranks), 24 * DENSITY, GHOST_CUTOFF
    )
    communication = 2 * sum(
        swap.predict_seconds(interconnect) for swap in ghosts
    ) + 2 * interconnect.predict_allreduce(8, ranks)
    return _get_measurement(DEFAULT, atoms / ranks).other * atoms / ranks + communication
