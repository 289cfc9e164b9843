"""Typical user input scripts, with pppm and no rbe commands."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass

from common import organic, systems
from common.lammps_run import load_example, prepare_work_directory

PPPM = "kspace_style pppm 1e-4\n"


@dataclass(frozen=True)
class Script:
    text: str  # without the run command
    steps: int  # enough for several neighbor list builds
    constraints: str = "constraints"  # the ID of its fix shake, if it has one
    is_minimization: bool = False


def _get_base_setup(system: systems.System) -> str:
    return system.setup.replace(systems.RAW_FORCES, "")


def _make_water_text(atoms: int = 36000, fixes: str = "", tip4p: bool = False) -> str:
    water = systems.make_water(systems.REPLICATION[atoms], tip4p)
    solver = f"kspace_style pppm{water.suffix} 1e-4\n"
    return _get_base_setup(water) + solver + systems.RESET_VELOCITIES + (fixes or water.dynamics)


def make_water_script(atoms: int) -> Script:
    return Script(_make_water_text(atoms), max(30, min(400, 3_000_000 // atoms)))


def _make_rhodo() -> Script:
    """LAMMPS's bench/in.rhodo without its run command, which has 100 steps."""
    text = (prepare_work_directory() / "lammps/bench/in.rhodo").read_text()
    text = re.sub(r"(?m)^run .*", "", text).replace("data.rhodo", "lammps/bench/data.rhodo")
    return Script(text, 100, "1")


def _make_charmm() -> Script:
    """The rhodo system, with the settings that CHARMM-GUI writes."""
    text = _make_rhodo().text.replace(
        "lj/charmm/coul/long 8.0 10.0", "lj/charmmfsw/coul/long 10 12"
    )
    text = re.sub(r"dihedral_style +charmm", "dihedral_style charmmfsw", text)
    return Script("newton off\n" + text.replace("pppm 1e-4", "pppm 1e-6"), 40, "1")


def _make_salt() -> Script:
    salt = systems.make_salt((2, 2, 2))
    text = re.sub(r"fix constraints .*", "", _get_base_setup(salt))
    reset_velocities = "velocity all create 1200 77 dist gaussian loop geom\n"
    return Script(text + PPPM + reset_velocities + salt.dynamics, 150, "")


def _make_polymer() -> Script:
    return Script(organic.make_polymer() + PPPM + systems.make_nvt_fix(450), 60, "")


def _make_ionic_liquid() -> Script:
    shake = "fix constraints all shake 1e-4 20 0 b 2\n"
    return Script(organic.make_ionic_liquid() + PPPM + shake + systems.make_nvt_fix(450), 60)


def _make_minimization() -> Script:
    """Uses flexible water, since a minimizer cannot enforce constraints."""
    text = _get_base_setup(systems.make_water(systems.REPLICATION[36000])).replace(
        "spce.inc", "spcfw.inc"
    )
    return Script(text + PPPM, 30, "", is_minimization=True)


def _make_small_box() -> Script:
    data = systems.equilibrate_once("small", load_example("water", cells=4))
    force_field = "include potentials/spce.inc\ntimestep 2\n"
    return Script(
        f"units real\natom_style full\n{data}{force_field}{PPPM}{systems.make_nvt_fix(300)}", 2000
    )


def _make_gas() -> Script:
    """1,000 molecules of steam in a box of 200 Å."""
    text = """
        units real
        atom_style full
        region box block 0 200 0 200 0 200
        create_box 2 box bond/types 1 angle/types 1 extra/bond/per/atom 2 &
            extra/angle/per/atom 1 extra/special/per/atom 2
        molecule water potentials/water.mol
        create_atoms 0 random 1000 311 NULL mol water 4093 overlap 3 maxtry 100
        include potentials/spce.inc
        timestep 2
        velocity all create 600 77 dist gaussian loop geom
    """
    return Script(text + PPPM + systems.make_nvt_fix(600), 2000)


def _make_feature_factory(fixes: str, steps: int = 50) -> Callable[[], Script]:
    return lambda: Script(_make_water_text(fixes=fixes), steps)


# Keyed by the names that `--rows` accepts. A system is built only when its row is run.
SYSTEMS: dict[str, Callable[[], Script]] = {
    **{f"water-{n}": functools.partial(make_water_script, n) for n in (4500, 36000, 1000000)},
    "rhodo": _make_rhodo,
    "salt": _make_salt,
    "tip4p": lambda: Script(_make_water_text(tip4p=True), 50),
    "polymer": _make_polymer,
    "ionic-liquid": _make_ionic_liquid,
    "charmm": _make_charmm,
}
FEATURES: dict[str, Callable[[], Script]] = {
    "npt": _make_feature_factory(systems.make_npt_fix("iso")),
    "thermo-10": _make_feature_factory(systems.make_nvt_fix(300) + "thermo 10\n"),
    "stress": _make_feature_factory(systems.make_nvt_fix(300) + systems.PER_ATOM_STRESS, 30),
    "minimisation": _make_minimization,
    "slab": _make_feature_factory(
        systems.OPEN_ALONG_Z + "kspace_modify slab 3.0\n" + systems.make_nvt_fix(300)
    ),
    "small": _make_small_box,
    "gas": _make_gas,
}
