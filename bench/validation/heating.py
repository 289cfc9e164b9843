"""Drift of the conserved energy, against unmodified LAMMPS. Runs of this length resolve it to a few
0.0001 kT per atom per ps. noise.py measures the batch's contribution, which is smaller."""

from common.lammps_run import load_example
from validation import cases
from validation.jobs import Job
from validation.page import Page
from validation.protocol import BASELINE, STYLES, SUFFIX, Case

MARGIN = 0.001  # kT per atom per ps or tau. Do not widen it.

CRYSTAL = """
    units real
    atom_style charge
    lattice fcc 5.64
    region box block 0 6 0 6 0 6
    create_box 2 box
    create_atoms 1 box
    lattice fcc 5.64 origin 0.5 0 0
    create_atoms 2 box
    include potentials/molten_nacl.inc
    kspace_style pppm 1e-4
    timestep 2
    velocity all create 600 8713 dist gaussian loop geom
    fix dynamics all nvt temp 300 300 100
"""
# A barostat's fluctuations would hide the drift in a run this short.
BRINE = load_example("brine", cells=8, coulomb_cutoff=cases.CUTOFF)
BRINE += "unfix dynamics\nfix dynamics all nvt temp 300 300 100\n"


def _make_primitive_case(name: str, example_name: str, group: str) -> Case:
    """Uses nvt, as fix langevin resets its tally each run. A normalized econserve mixes units."""
    start = (
        load_example(example_name)
        + f"unfix bath\nunfix dynamics\nfix dynamics {group} nvt temp 1 1 1\n"
    )
    return Case(name, start, 1000, diagnostics="thermo_modify norm no")


CASES = (
    cases.WATER_NVT,
    cases.WATER_NPT,
    cases.SALT,
    cases.SLAB,
    _make_primitive_case("electrolyte", "electrolyte", "all"),
    _make_primitive_case("charged walls", "walls", "ions"),
    Case("brine", BRINE, 500, warmup_steps=500),
    Case("TIP4P/2005 water", cases.load_water_example(model="tip4p2005"), 500, warmup_steps=500),
    Case("flexible water, 0.5 fs", cases.load_water_example(model="spcfw"), 2000),
    Case("crystal, from a perfect lattice", CRYSTAL, 5000, warmup_steps=0),
    Case("water, 6 Å cutoff", cases.load_water_example(coulomb_cutoff=6), 700),
    Case("water, 0.5 fs", cases.load_water_example() + "timestep 0.5\n", 1500),
    Case("water, 4 fs", cases.load_water_example() + "timestep 4\n", 1000),
)
NVE = "unfix dynamics\nfix dynamics all nve\n"
NVE_CASES = (
    Case("water", cases.load_water_example() + NVE, 2500),
    Case("molten salt", cases.SALT.start + NVE, 2500),
    Case(
        "TIP4P/2005 water",
        cases.load_water_example(model="tip4p2005") + NVE,
        1000,
        warmup_steps=500,
    ),
)


def create_jobs(quick: bool) -> list[Job]:
    return [
        case.scale_for_mode(quick).create_job(style)
        for case in CASES + NVE_CASES
        for style in STYLES
    ]


def _report_nve_drift(page: Page) -> None:
    page.print_section(
        "Drift under NVE", "System", "Atoms", "ps", "Baseline", "`-sf rbe`", "Difference"
    )
    for case in (case.scale_for_mode(page.quick) for case in NVE_CASES):
        with page.skip_if_missing(f"drift under NVE: {case.name}"):
            baseline, rbe, difference = (
                case.estimate_drift(BASELINE),
                case.estimate_drift(SUFFIX),
                case.estimate_heating(),
            )
            min_magnitude = max(rbe.get_lower_bound(), -rbe.get_upper_bound())
            passed = bool(
                min_magnitude <= baseline.get_max_magnitude()
                and difference.get_max_magnitude() <= MARGIN
            )
            page.check_row(
                passed,
                case.name,
                f"{case.get_atom_count():,}",
                f"{case.get_duration():g}",
                baseline,
                rbe,
                difference,
            )


def write_report(page: Page) -> None:
    page.print_section(
        "Heating", "System", "Atoms", "ps or τ", "k-vectors sampled", "Baseline drift",
        "Added by `-sf rbe`", "Predicted", "Margin",
    )  # fmt: skip
    for case in (case.scale_for_mode(page.quick) for case in CASES):
        with page.skip_if_missing(f"heating: {case.name}"):
            heating = case.estimate_heating()
            page.check_row(
                heating.get_upper_bound() <= MARGIN,
                case.name,
                f"{case.get_atom_count():,}",
                f"{case.get_duration():g}",
                f"{case.get_sampled_fraction():.0%}",
                case.estimate_drift(BASELINE),
                heating,
                f"{case.get_predicted_heating():.2g}",
                MARGIN,
            )
    _report_nve_drift(page)
