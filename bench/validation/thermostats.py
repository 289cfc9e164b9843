"""The temperature offset from unmodified LAMMPS, in water. It is measured under fast thermostats.
Slow ones would need nanoseconds, so their offset is inferred from the heating."""

from validation import cases
from validation.estimate import Estimate
from validation.jobs import Job
from validation.page import Page
from validation.protocol import BASELINE, STYLES, SUFFIX, Case

MARGIN = 0.3  # percent
SLOW_DAMPING = 10  # ps. The offset grows with the damping time, which is rarely longer.
FIXES = {
    "Nosé-Hoover": "fix dynamics all nvt temp 300 300 {}",
    "Berendsen": "fix dynamics all nve\nfix bath all temp/berendsen 300 300 {}",
    "CSVR": "fix dynamics all nve\nfix bath all temp/csvr 300 300 {} 2718",
}
# SHAKE must include the thermostat's forces, so it is defined last.
REPLACE_THERMOSTAT = (
    "unfix dynamics\nunfix constraints\n{}\nfix constraints all shake 1e-6 100 0 b 1 a 1\n"
)


def _make_start_script(thermostat: str, damping: float) -> str:
    return cases.load_water_example(settle=800) + REPLACE_THERMOSTAT.format(
        FIXES[thermostat].format(1000 * damping)
    )


FAST_CASES = (cases.WATER_STIFF, cases.WATER_CSVR)
SLOW_CASES = [
    Case(
        f"{name}, {SLOW_DAMPING} ps", _make_start_script(name, SLOW_DAMPING), 2500, warmup_steps=200
    )
    for name in FIXES
]
# Positive control with excessive noise: the check must detect it, and the inferred offset must
# match the measured one.
CONTROL = Case("Berendsen, 1.5 ps", _make_start_script("Berendsen", 1.5), 600, warmup_steps=2500)
CONTROL_STYLE = "rbe 1e-4 heating 0.3"


def create_jobs(quick: bool) -> list[Job]:
    return [
        *(case.scale_for_mode(quick).create_job(style) for case in FAST_CASES for style in STYLES),
        *(case.scale_for_mode(quick).create_job(SUFFIX) for case in SLOW_CASES),
        *(CONTROL.scale_for_mode(quick).create_job(style) for style in (BASELINE, CONTROL_STYLE)),
        cases.WATER_NVT.scale_for_mode(quick).create_job(BASELINE),
    ]


def _measure_offset(case: Case, style: str) -> Estimate:
    return case.estimate_difference("temperature", style) * (100 / 300)


def _infer_offset(case: Case, style: str, damping: float, quick: bool) -> Estimate:
    """Rigid water has kT of kinetic energy per atom, whose excess decays in the damping time. That
    is exact for Berendsen and CSVR, and about twice Nosé-Hoover's offset. The long run gives the
    most precise baseline drift."""
    return (
        case.estimate_drift(style) - cases.WATER_NVT.scale_for_mode(quick).estimate_drift(BASELINE)
    ) * (100 * damping)


def _check_offset(page: Page, case: Case, offset: Estimate, source: str) -> None:
    passed = bool(offset.get_max_magnitude() <= MARGIN) and case.get_sampled_fraction() < 1
    page.check_row(
        passed, case.name, f"{case.get_duration():g}", case.get_heating_budget(), offset, source
    )


def write_report(page: Page) -> None:
    page.print_section(
        "Thermostats", "Thermostat and damping", "ps", "Budget", "Offset (%)", "From"
    )
    for case in (case.scale_for_mode(page.quick) for case in FAST_CASES):
        with page.skip_if_missing(f"thermostat: {case.name}"):
            _check_offset(page, case, _measure_offset(case, SUFFIX), "the temperature")
    for case in (case.scale_for_mode(page.quick) for case in SLOW_CASES):
        with page.skip_if_missing(f"thermostat: {case.name}"):
            _check_offset(
                page, case, _infer_offset(case, SUFFIX, SLOW_DAMPING, page.quick), "the heating"
            )
    with page.skip_if_missing("thermostat: the control"):
        _check_control(page)


def _check_control(page: Page) -> None:
    control = CONTROL.scale_for_mode(page.quick)
    measured = _measure_offset(control, CONTROL_STYLE)
    inferred = _infer_offset(control, CONTROL_STYLE, 1.5, page.quick)
    page.check_row(
        bool(
            measured.mean > MARGIN and (measured - inferred).get_max_magnitude() < measured.mean / 2
        ),
        f"Positive control: {control.name}",
        f"{control.get_duration(CONTROL_STYLE):g}",
        CONTROL_STYLE.split()[-1],
        f"{measured} and {inferred}",
        "each",
    )
