"""The force noise of a dynamics step, measured on snapshots, against the accuracy and the budget.

One step is run twice from the same state, with two different batches. The forces differ by the
noise of both, and by nothing else. This resolves a heating far below what a run's drift can."""

import re

from common import systems
from common.lammps_run import BOLTZMANN, MASS_UNIT, TWO_CHARGE_FORCE
from validation import cases, heating
from validation.estimate import Estimate
from validation.jobs import Job
from validation.page import Page
from validation.protocol import Case

ACCURACY = 1e-4  # of every case
SNAPSHOTS = 10
STEP_OFFSET = 1000003  # steps between the two batches, so that they are independent
STATE = {name: name for name in ("x", "y", "z", "vx", "vy", "vz")}
RAW = {f"raw{axis}": f"f_raw[{axis}]" for axis in (1, 2, 3)}
CONSTRAINED = {name: name for name in ("fx", "fy", "fz")}


def _list_cases(quick: bool) -> list[Case]:
    water = systems.make_water((1, 1, 1) if quick else (4, 4, 4))
    start = f"{water.setup}kspace_style pppm 1e-4\n{water.dynamics}{systems.RESET_VELOCITIES}"
    large = Case("water, large box", start, 0, warmup_steps=200)
    # The repeated step has a constant volume, so the NPT case would only repeat the NVT one.
    listed = [case for case in heating.CASES if case is not cases.WATER_NPT]
    return [case.scale_for_mode(quick) for case in (*listed, large)]


def _save_values(values: dict[str, str]) -> str:
    return "set group all " + " ".join(f"d_{name} v_now_{name}" for name in values)


def _format_variance(forces: dict[str, str]) -> str:
    return "(" + "+".join(f"(d_{name}-{now})^2" for name, now in forces.items()) + ")/2"


def _create_job(case: Case) -> Job:
    group = "ions" if "fix dynamics ions" in case.start else "all"
    boltzmann, mass, time_unit = (
        (1.0, 1.0, 1) if case.has_reduced_units() else (BOLTZMANN, MASS_UNIT, 1000)
    )
    start = case.start
    if systems.RAW_FORCES not in start:
        start = re.sub(r"(?m)^(?= *include )", systems.RAW_FORCES, start, count=1)
    saved = STATE | RAW | CONSTRAINED
    variables = "".join(
        f"variable now_{name} atom {now}\nvariable saved_{name} atom d_{name}\n"
        for name, now in saved.items()
    )
    variance = _format_variance(CONSTRAINED)
    # Berendsen's thermostat has no internal state, so a step can be repeated. An impulse F dt
    # gives an atom the energy (F dt)^2 / 2m.
    script = f"""
        variable steps index 0
        {start}
        compute moving {group} temp
        thermo_style custom step c_moving
        run {case.warmup_steps} post no
        variable target equal $(c_moving)
        unfix dynamics
        fix dynamics {group} nve
        fix bath {group} temp/berendsen ${{target}} ${{target}} $(100*dt)
        fix saved all property/atom {" ".join(f"d_{name}" for name in saved)}
        {variables}
        variable noise2 atom {_format_variance(RAW)}
        variable heating atom {variance}*dt/(2*mass*{mass}*{boltzmann}*v_target)
        compute noise2 all reduce ave v_noise2
        compute heating {group} reduce ave v_heating
        compute solver all rbe
    """
    script += SNAPSHOTS * f"""
        run 2 post no
        {_save_values(STATE)}
        run 1 post no
        {_save_values(RAW | CONSTRAINED)}
        set group all x v_saved_x y v_saved_y z v_saved_z
        velocity all set v_saved_vx v_saved_vy v_saved_vz units box
        reset_timestep $(step+{STEP_OFFSET})
        run 1 post no
        print "predicted $(c_solver[2])"
        print "noise $(sqrt(c_noise2))"
        print "heating $({time_unit}*c_heating)"
    """  # fmt: skip
    return Job(f"force noise, {case.name}", script, steps=case.warmup_steps)


def create_jobs(quick: bool) -> list[Job]:
    return [_create_job(case) for case in _list_cases(quick)]


def write_report(page: Page) -> None:
    page.print_section(
        "Force noise", "System", "Atoms", "Rms noise over `accuracy`", "Predicted",
        "Heating implied", "Budget",
    )  # fmt: skip
    for case in _list_cases(page.quick):
        with page.skip_if_missing(f"force noise: {case.name}"):
            log = _create_job(case).get_log()
            tolerance = ACCURACY * (1 if case.has_reduced_units() else TWO_CHARGE_FORCE)
            noise, predicted = (
                Estimate.from_blocks(log.get_printed(name)) * (1 / tolerance)
                for name in ("noise", "predicted")
            )
            implied, budget = (
                Estimate.from_blocks(log.get_printed("heating")),
                log.find_last(r"\(budget (\S+)\)"),
            )
            page.check_row(
                noise.get_upper_bound() <= 1 and implied.get_upper_bound() <= budget,
                case.name,
                f"{log.get_atom_count():,}",
                noise,
                f"{predicted.mean:.2g}",
                implied,
                budget,
                check_in_quick_mode=True,
            )
