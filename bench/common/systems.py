"""The benchmark systems. Each is equilibrated once with pppm and cached in the work directory."""

from dataclasses import dataclass

from common.lammps_run import WORK, load_example, prepare_work_directory, run_lammps

# Forces before any constraint acts on them.
RAW_FORCES = "fix raw all store/force\n"
# New random velocities, which decorrelate the replicas of a water box.
RESET_VELOCITIES = "velocity all create 300 77 dist gaussian loop geom\n"
# For 36,000 atoms of water: deletes molecules that cross the z faces, and makes z non-periodic.
OPEN_ALONG_Z = """
    unfix constraints
    region inside block INF INF INF INF 2 91 side out units box
    delete_atoms region inside mol yes
    change_box all z final -3 96 boundary p p f units box
    set group all image NULL NULL 0
    fix constraints all shake 1e-6 100 0 b 1 a 1
"""
_EACH_STEP = """
    compute each all {}
    compute sum all reduce sum c_each{}
    thermo_style custom c_sum
    thermo 1
"""
PER_ATOM_ENERGY = _EACH_STEP.format("pe/atom", "")
PER_ATOM_STRESS = _EACH_STEP.format("stress/atom NULL", "[1]")
# Replication factors of the water box, by approximate atom count.
REPLICATION = {
    4500: (1, 1, 1),
    36000: (2, 2, 2),
    288000: (4, 4, 4),
    1000000: (7, 8, 4),
    3000000: (10, 11, 6),
}


@dataclass(frozen=True)
class System:
    name: str
    setup: str  # commands before kspace_style; defines the fix `constraints`
    pair_style: str  # arguments before the Coulomb cutoff
    dynamics: str  # defines the fix `dynamics`
    temperature: float = 300
    suffix: str = ""  # appended to the kspace style name


def equilibrate_once(name: str, script: str) -> str:
    """Runs `script` unless its final state is cached. Returns the command that reads it."""
    if not (WORK / f"{name}.data").exists():
        print(f"Equilibrating {name}, once ...", flush=True)
        run_lammps(f"{script}\nwrite_data {name}.data nocoeff\n", ranks=2, plugin=False)
    return f"read_data {name}.data\n"


def with_rbe_suffix(commands: str) -> str:
    """For timing Kspace alone, where the base pair style would dominate the run time."""
    return f"suffix rbe\n{commands}\nsuffix off\n"


def make_nvt_fix(temperature: float) -> str:
    return f"fix dynamics all nvt temp {temperature} {temperature} 100\n"


def make_npt_fix(coupling: str) -> str:
    return f"fix dynamics all npt temp 300 300 100 {coupling} 1 1 1000\n"


def make_water(replication: tuple[int, int, int] = (1, 1, 1), tip4p: bool = False) -> System:
    """4,500 atoms per replica."""
    model, suffix = ("tip4p2005", "/tip4p") if tip4p else ("spce", "")
    data = equilibrate_once(model, load_example("water", model=model, steps=1000))
    setup = (
        f"units real\natom_style full\n{data}replicate {' '.join(map(str, replication))}\n"
        f"{RAW_FORCES}include potentials/{model}.inc\ntimestep 2\n"
    )
    pair = "lj/cut/tip4p/long 1 2 1 1 0.1546 10" if tip4p else "lj/cut/coul/long 10"
    return System("water", setup, pair, make_nvt_fix(300), suffix=suffix)


def make_salt(replication: tuple[int, int, int] = (1, 1, 1)) -> System:
    """4,096 ions per replica, molten at 1,200 K."""
    start = "units real\natom_style charge\n"
    force_field = "include potentials/molten_nacl.inc\ntimestep 2\n"
    script = load_example("molten_salt", steps=1500)
    setup = (
        f"{start}{equilibrate_once('salt', script)}replicate {' '.join(map(str, replication))}\n"
        f"{RAW_FORCES}{force_field}fix constraints all setforce NULL NULL NULL\n"
    )
    return System("molten salt", setup, "born/coul/long 10", make_nvt_fix(1200), 1200)


def make_rhodo() -> System:
    """LAMMPS's bench/in.rhodo: 32,000 atoms of protein, lipid and water, under NPT."""
    setup_lines, dynamics = [], ""
    for line in (prepare_work_directory() / "lammps/bench/in.rhodo").read_text().splitlines():
        tokens = line.split() or [""]
        if tokens[0] == "fix" and tokens[3] == "npt":
            dynamics = " ".join(["fix dynamics", *tokens[2:]]).rstrip("&")
        elif tokens[0] == "fix":
            setup_lines.append(RAW_FORCES + " ".join(["fix constraints", *tokens[2:]]))
        elif tokens[0] == "z":
            dynamics += line + "\n"
        elif tokens[0] not in ("kspace_style", "run"):
            setup_lines.append(line.replace("data.rhodo", "lammps/bench/data.rhodo"))
    setup = "variable coulomb_cutoff index 10\n" + "\n".join(setup_lines)
    pair = "lj/charmm/coul/long 8 10"
    return System("rhodo", f"{setup}\npair_style {pair} ${{coulomb_cutoff}}\n", pair, dynamics)
