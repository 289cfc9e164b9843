"""Times GROMACS on the same systems and cutoffs. Needs `gmx` in PATH, or its path in GMX."""

import functools
import math
import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from common import errors, systems
from common.lammps_run import WORK, prepare_work_directory, run_lammps
from common.tables import Selection, print_header, print_row
from speed import scripts, suffix
from speed.gromacs_topology import KJ_PER_KCAL, NM_PER_ANGSTROM, CharmmTopology

FS_PER_PS = 1000

# potentials/spce.inc in GROMACS's units. SETTLE's H-H distance is that of 1 Å and 109.47 degrees.
WATER_TOPOLOGY = f"""
[ defaults ]
1 2
[ atomtypes ]
OW 8 15.9994 0 A 0.3166 {0.15535 * KJ_PER_KCAL}
HW 1 1.008 0 A 0 0
[ moleculetype ]
SOL 2
[ atoms ]
1 OW 1 SOL OW 1 -0.8476
2 HW 1 SOL HW1 1 0.4238
3 HW 1 SOL HW2 1 0.4238
[ settles ]
1 1 0.1 {0.2 * math.sin(math.radians(109.47 / 2))}
[ exclusions ]
1 2 3
2 1 3
3 1 2
[ system ]
water
[ molecules ]
"""
# The pair list tolerance and the coupling intervals are the defaults.
COMMON_SETTINGS = """
dt = 0.002
continuation = yes
rcoulomb = 1.0
rvdw = 1.0
coulombtype = PME
tcoupl = nose-hoover
tc-grps = System
tau-t = 0.5
ref-t = 300
nstenergy = 0
nstlog = 0
"""
# ewald-rtol and fourierspacing are the coarsest that keep the force error, shown in the table,
# within 1e-4. GROMACS's defaults are finer and slower.
WATER_SETTINGS = """
ewald-rtol = 2e-4
fourierspacing = 0.18
DispCorr = EnerPres
nstcalcenergy = 1000
"""
# GROMACS's switching polynomial differs from CHARMM's, which the force error includes. As in
# in.rhodo, only the box's z length changes, and energies are computed every 50 steps.
RHODO_SETTINGS = """
ewald-rtol = 4e-4
fourierspacing = 0.215
vdw-modifier = potential-switch
rvdw-switch = 0.8
pcoupl = C-rescale
pcoupltype = semiisotropic
compressibility = 0 4.5e-5
ref-p = 0 0
tau-p = 1
nstcalcenergy = 50
"""
# LAMMPS's thermo keywords, and the names in GROMACS's log, which has six digits.
BONDED_ENERGIES = {
    "ebond": "Bond",
    "eangle": "U-B",
    "edihed": "Proper Dih.",
    "eimp": "Improper Dih.",
}
ENERGY_TOLERANCE = 1e-4


@dataclass(frozen=True)
class System:
    script: scripts.Script
    topology: str
    settings: str
    atom_ids: Sequence[int]  # LAMMPS's, in GROMACS's order
    atom_names: Sequence[str]
    zeroing_commands: str = ""  # for constrained terms, if the system also has others


def _make_water(nominal_count: int) -> System:
    """The smallest system is the unit of replication."""
    atom_count = min(systems.REPLICATION) * math.prod(systems.REPLICATION[nominal_count])
    return System(
        scripts.make_water_script(nominal_count),
        f"{WATER_TOPOLOGY}SOL {atom_count // 3}\n",
        WATER_SETTINGS,
        range(1, atom_count + 1),
        ("OW", "HW1", "HW2") * (atom_count // 3),
    )


def _make_rhodo() -> System:
    data_path = prepare_work_directory() / "lammps/bench/data.rhodo"
    converted = CharmmTopology(data_path, water_angle_type=232)
    return System(
        scripts.SYSTEMS["rhodo"](),
        converted.format_topology(),
        RHODO_SETTINGS,
        converted.atom_ids,
        converted.atom_names,
        converted.format_zeroing_commands(),
    )


SYSTEMS: dict[str, Callable[[], System]] = {
    **{f"water-{n}": functools.partial(_make_water, n) for n in (4500, 36000, 1000000)},
    "rhodo": _make_rhodo,
}


def _run_gmx(*arguments: object) -> str:
    program = shutil.which(os.environ.get("GMX", "gmx"))
    if not program:
        raise SystemExit("The table gromacs needs GROMACS: add gmx to PATH, or set GMX")
    result = subprocess.run(
        [program, "-quiet", "-nobackup", *map(str, arguments)],
        cwd=WORK,
        env={name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        raise SystemExit(f"GROMACS failed:\n{result.stderr[-2000:]}")
    return result.stdout


def _export_configuration(system: System) -> None:
    """Writes the initial configuration for both programs."""
    log = run_lammps(
        f"{system.script.text}\n{suffix.dump_frame()}"
        f"write_dump all custom start.atoms xu yu zu vx vy vz {suffix.FULL_PRECISION} header no\n"
        + "".join(f'print "length $(l{x})"\n' for x in "xyz"),
        plugin=False,
    )
    lines = (WORK / "start.atoms").read_text().splitlines()
    atoms = [[NM_PER_ANGSTROM * float(token) for token in line.split()] for line in lines]
    names = [f"{1:5} SOL   {name:5}{1:7}" for name in system.atom_names]
    if len(atoms) != len(names):
        raise SystemExit(f"LAMMPS has {len(atoms)} atoms, expected {len(names)}")
    atoms = [atoms[atom_id - 1] for atom_id in system.atom_ids]

    def format_block(title: str, vectors: list[list[float]], labels: Sequence[str] = ("",)) -> str:
        rows = (
            label + "".join(f"{value:15.9f}" for value in vector)
            for label, vector in zip(labels, vectors, strict=True)
        )
        return "\n".join((title, *rows, "END\n"))

    (WORK / "system.g96").write_text(
        "TITLE\nsystem\nEND\n"
        + format_block("POSITION", [atom[:3] for atom in atoms], names)
        + format_block("VELOCITY", [[FS_PER_PS * v for v in atom[3:]] for atom in atoms], names)
        + format_block("BOX", [[NM_PER_ANGSTROM * length for length in log.get_printed("length")]])
    )
    (WORK / "system.top").write_text(system.topology)


def _run_grompp(settings: str) -> None:
    (WORK / "system.mdp").write_text(COMMON_SETTINGS + settings)
    _run_gmx("grompp", "-f", "system.mdp", "-c", "system.g96", "-p", "system.top")


def _run_mdrun(ranks: int, *options: str) -> str:
    _run_gmx(
        "mdrun", "-ntmpi", ranks, "-ntomp", 1, "-nb", "cpu", "-notunepme", "-noconfout", *options
    )
    return (WORK / "md.log").read_text()


def _parse_energies(log: str) -> dict[str, float]:
    """Returns the first step's energies in kcal/mol. Rows of names and of values alternate."""
    lines = log.split("Energies (kJ/mol)\n")[1].split("\n\n")[0].splitlines()
    names, values = (re.findall(".{15}", "".join(lines[first::2])) for first in (0, 1))
    return {name.strip(): float(value) / KJ_PER_KCAL for name, value in zip(names, values)}


def _check_bonded_energies(script: scripts.Script, gromacs_log: str) -> None:
    log = run_lammps(
        f"{script.text}unfix {script.constraints}\nrun 0 post no\n"
        + "".join(f'print "{keyword} $({keyword})"\n' for keyword in BONDED_ENERGIES),
        plugin=False,
    )
    energies = _parse_energies(gromacs_log)
    for keyword, name in BONDED_ENERGIES.items():
        expected = log.get_printed(keyword)[0]
        if not math.isclose(energies[name], expected, rel_tol=ENERGY_TOLERANCE):
            raise SystemExit(
                f"GROMACS's {name} energy is {energies[name]} kcal/mol, expected {expected}"
            )


def _measure_force_error(system: System) -> float:
    """Also checks the bonded energies, if the system has any."""
    _run_grompp(system.settings + "nsteps = 0\nnstfout = 1\n")
    log = _run_mdrun(1)
    reference = replace(system.script, text=f"{system.script.text}\n{system.zeroing_commands}")
    if system.zeroing_commands:
        _check_bonded_energies(reference, log)
    forces = re.findall(r"f\[ *\d+\]=\{(.*)\}", _run_gmx("dump", "-f", "traj.trr"))
    values = (
        float(component) * NM_PER_ANGSTROM / KJ_PER_KCAL
        for _, force in sorted(zip(system.atom_ids, forces, strict=True))
        for component in force.split(",")
    )
    (WORK / "gromacs.forces").write_text(" ".join(map(str, values)))
    suffix.save_reference_forces(reference, 2)
    return errors.compute_rms_difference("gromacs")


def _time_gromacs(system: System, steps: int, ranks: int) -> float:
    """Returns ns per atom and step. The run has twice `steps`, and its second half is timed."""
    log = _run_mdrun(ranks, "-resethway")
    return (
        1e9 * float(re.findall(r"Time: +\S+ +(\S+)", log)[0]) / (steps + 1) / len(system.atom_ids)
    )


def main(selection: Selection) -> None:
    version = dict(re.findall(r"(?m)^([\w ]+): +(.*)", _run_gmx("--version")))
    print(f"\nGROMACS {version['GROMACS version']}, {version['SIMD instructions']}")
    print_header(
        "Script",
        "Ranks",
        "`-sf rbe` (ns)",
        "GROMACS (ns)",
        "Ratio of the fastest runs",
        "Ratio by pair: median (range)",
        "GROMACS's error",
    )
    for name in selection.select_rows(SYSTEMS):
        system = SYSTEMS[name]()
        steps = selection.steps or 5 * system.script.steps
        pair_count = 9 if len(system.atom_ids) < 100_000 else 1
        _export_configuration(system)
        error = _measure_force_error(system)
        _run_grompp(f"{system.settings}nsteps = {2 * steps}\n")
        for ranks in selection.ranks:
            # The programs alternate, so that transient load affects both.
            times = [
                (
                    _time_gromacs(system, steps, ranks),
                    suffix.measure_script(system.script, steps, ranks, "rbe", error=False).step,
                )
                for _ in range(pair_count)
            ]
            gromacs, rbe = map(min, zip(*times, strict=True))
            ratios = [gromacs_time / rbe_time for gromacs_time, rbe_time in times]
            print_row(
                name,
                ranks,
                f"{rbe:,.0f}",
                f"{gromacs:,.0f}",
                f"**{gromacs / rbe:.2f}**",
                f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
                f"{error:.1e}",
            )
