"""Total force error of an MD step, with real space and noise, relative to `accuracy`."""

from collections.abc import Sequence

from common import errors, systems
from common.lammps_run import run_lammps
from common.tables import print_header, print_row

ACCURACIES = (1e-3, 1e-4, 1e-5, 1e-6)
CUTOFFS = (5, 6, 7, 8, 10, 12)
SCRIPT_CUTOFF = 10


def _measure_errors(system: systems.System, cutoffs: Sequence[int], suffix: bool) -> None:
    """Prints one row per cutoff. With the /rbe pair style, the solver chooses the splitting."""
    setup = systems.with_rbe_suffix(system.setup) if suffix else system.setup
    script = setup + "unfix constraints\n"
    if not suffix:
        script += errors.dump_reference_forces(system, 1e-8)
    # No atom moves, so the noise causes no heating and is limited only by the accuracy.
    script += system.dynamics + "timestep 1e-9\n"
    for cutoff in cutoffs:
        if not suffix:
            script += f"pair_style {system.pair_style} {cutoff}\n"
        for accuracy in ACCURACIES:
            script += f"kspace_style rbe {accuracy}\nrun 1 post no\n"
            script += errors.dump_raw_forces(f"{cutoff}-{accuracy}")
    log = run_lammps(script, ranks=2)
    if suffix and log.text.count("with a prolate splitting") != len(ACCURACIES):
        raise SystemExit(f"{system.name}: expected the prolate splitting at each accuracy")
    for cutoff in cutoffs:
        ratios = (
            errors.compute_rms_difference(f"{cutoff}-{requested}") / requested
            for requested in ACCURACIES
        )
        splitting = "prolate, automatic" if suffix else f"Gaussian, {cutoff} Å"
        print_row(system.name, splitting, *(f"{ratio:.2f}" for ratio in ratios))


def main() -> None:
    print_header("System", "Splitting and cutoff", *(f"{accuracy:.0e}" for accuracy in ACCURACIES))
    for system in (systems.make_water(), systems.make_salt(), systems.make_rhodo()):
        _measure_errors(system, CUTOFFS, suffix=False)  # It also saves the reference forces.
        _measure_errors(system, (SCRIPT_CUTOFF,), suffix=True)
