"""Kspace time against pppm, with each solver's measured error and rbe's measured noise."""

from collections.abc import Sequence

from common import errors, systems
from common.lammps_run import Log, make_timed_run, run_lammps
from common.systems import REPLICATION, System
from common.tables import print_header, print_row

# The replicas of the water box soon decorrelate, which triggers replanning. That would dominate a
# much shorter run of 288,000 atoms.
STEPS = {4500: 444, 36000: 55, 288000: 64, 1000000: 16}


def _measure_styles(system: System, styles: Sequence[str], steps: int, ranks: int) -> Log:
    """Times each style in turn, and then measures the errors on the last configuration."""
    script = systems.with_rbe_suffix(system.setup) + system.dynamics
    script += "".join(make_timed_run(style, steps) for style in styles)
    script += errors.dump_raw_forces("sampled") + errors.STOP_DYNAMICS
    for index, style in enumerate(styles):
        exact = style + " batch all" if style.startswith("rbe") else style
        script += f"kspace_style {exact}\nrun 1 post no\n" + errors.dump_raw_forces(str(index))
    return run_lammps(script + errors.dump_reference_forces(system, 3e-6, rbe_suffix=True), ranks)


def compare_solvers(system: System, steps: int, ranks: int, style: str = "rbe 1e-4") -> None:
    log = _measure_styles(system, ("pppm 1e-4", style), steps, ranks)
    pppm, rbe = log.get_nanoseconds("Kspace")
    batch = log.find_all(r"batch = (\d+) of")[0]
    print_row(
        system.name,
        f"{log.get_atom_count():,}",
        ranks,
        f"{pppm:.0f}",
        rbe,
        f"**{pppm / rbe:.1f}**",
        f"{errors.compute_rms_difference('0'):.1e}",
        f"{errors.compute_rms_difference('1'):.1e}",
        f"{errors.compute_rms_difference('sampled', '1'):.1e}",
        f"{batch:,.0f}",
        f"{log.find_all(r'predicted heating = ([-+.e0-9]+)')[0]:.2g}",
    )


def _print_table_header() -> None:
    print_header(
        "System",
        "Atoms",
        "Ranks",
        "`pppm` (ns)",
        "`rbe` (ns)",
        "Ratio",
        "`pppm` error",
        "`rbe` error",
        "Noise",
        "Batch",
        "Predicted heating",
    )


def benchmark_defaults(sizes: Sequence[int] = (4500, 36000, 288000)) -> None:
    _print_table_header()
    for ranks in (1, 2):
        for atoms in sizes:
            compare_solvers(systems.make_water(REPLICATION[atoms]), STEPS[atoms], ranks)
        if 36000 in sizes:
            compare_solvers(systems.make_rhodo(), 60, ranks)
            compare_solvers(systems.make_salt((2, 2, 2)), 100, ranks)


def benchmark_million_atoms() -> None:
    benchmark_defaults((1000000,))


def benchmark_small_batch() -> None:
    _print_table_header()
    compare_solvers(
        systems.make_water(REPLICATION[36000]), 50, 1, "rbe 1e-4 batch 100 evaluator direct"
    )


def benchmark_size_scaling() -> None:
    """Pair interactions are excluded to save minutes. That keeps the small box in cache, so it can
    only increase the difference between the two sizes."""
    print_header("Atoms", "`rbe` (ns)", "Bytes per atom")
    for atoms in (36000, 3000000):
        system = systems.make_water(REPLICATION[atoms])
        no_pairs = "neigh_modify exclude group all all once yes\n"
        log = run_lammps(system.setup + no_pairs + system.dynamics + make_timed_run("rbe 1e-4", 16))
        memory = log.find_all(r"memory on rank 0 = (\S+) Mbytes")[0] * 2**20 / log.get_atom_count()
        print_row(f"{log.get_atom_count():,}", log.get_nanoseconds("Kspace")[0], memory)


def benchmark_esp() -> None:
    """Needs a LAMMPS with kspace style esp."""
    system = systems.make_water(REPLICATION[36000])
    script = (
        system.setup
        + system.dynamics
        + make_timed_run("pppm 1e-4", 30)
        + make_timed_run("rbe 1e-4", 30)
    )
    use_esp = (
        "pair_style lj/cut/coul/esp 10 10\npair_coeff 1 1 0.15535 3.166\npair_coeff 1*2 2 0 1\n"
    )
    use_ewald = use_esp.replace("coul/esp", "coul/long")
    script += (
        use_esp
        + make_timed_run("esp 1e-3", 30)
        + make_timed_run("esp 1e-4", 30)
        + errors.STOP_DYNAMICS
    )
    styles = ("pppm 1e-4", "rbe 1e-4", "esp 1e-3", "esp 1e-4")
    for index, style in enumerate(styles):
        script += use_esp if style.startswith("esp") else use_ewald
        script += f"kspace_style {style}\nrun 1 post no\n" + errors.dump_raw_forces(str(index))
    log = run_lammps(script + use_ewald + errors.dump_reference_forces(system, 1e-7))
    print_header("Solver", "Kspace (ns)", "Error")
    for index, (style, time) in enumerate(zip(styles, log.get_nanoseconds("Kspace"), strict=True)):
        print_row(f"`{style}`", time, f"{errors.compute_rms_difference(str(index)):.1e}")
