"""Input scripts whose pair styles are tabulated, hybrid, polarizable or soft-core."""

import math
import re
from collections.abc import Callable

from common.lammps_run import prepare_work_directory
from speed import scripts
from speed.scripts import PPPM, Script

# A, 1 / rho and C of van Beest, Kramer and van Santen, in metal units. Type 1 is Si, and 2 is O.
BKS = {"1 2": (18003.7572, 4.87318, 133.5381), "2 2": (1388.7730, 2.76, 175.0)}
# D, a, r0 and C of Pedone et al.
PEDONE = {"1 2": (0.340554, 2.0067, 2.1, 1.0), "2 2": (0.042395, 1.379316, 3.618701, 22.0)}
HEAT = "timestep 0.001\nvelocity all create {0} 77 loop geom\nfix heat all nvt temp {0} {0} 0.1\n"


def _make_silica(pair_commands: str) -> Script:
    """8,232 atoms of hot cristobalite."""
    corners = [(0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)]
    offsets = [(0, 0, 0), (2, 2, 2), (1, 1, 1), (1, 3, 3), (3, 1, 3), (3, 3, 1)]
    basis = [
        " ".join(str((c + o / 8) % 1) for c, o in zip(corner, offset, strict=True))
        for offset in offsets
        for corner in corners
    ]
    text = f"""
        units metal
        atom_style charge
        lattice custom 7.2 {" ".join(f"basis {site}" for site in basis)}
        region box block 0 7 0 7 0 7
        create_box 2 box
        create_atoms 2 box {" ".join(f"basis {k} 1" for k in range(1, 9))}
        mass 1 28.085
        mass 2 15.999
        set type 1 charge 2.4
        set type 2 charge -1.2
    """
    return Script(text + pair_commands + PPPM + HEAT.format(4000), 100, "")


def _make_overlay(style: str, coefficient_count: int) -> Script:
    commands = f"pair_style hybrid/overlay coul/long 10 {style} 5.5\npair_coeff * * coul/long\n"
    for types, values in PEDONE.items():
        commands += f"pair_coeff {types} {style} {' '.join(map(str, values[:coefficient_count]))}\n"
    return _make_silica(commands)


def _make_bks() -> Script:
    commands = "pair_style hybrid/overlay coul/long 8 table linear 4000\npair_coeff * * coul/long\n"
    lines = []
    for types, (a, b, c) in BKS.items():
        name = "BKS" + types.replace(" ", "")
        commands += f"pair_coeff {types} table bks.table {name} 8\n"
        lines += [name, "N 1500", ""]
        for k in range(1500):
            r = 0.505 + 0.005 * k
            repulsion = a * math.exp(-b * r)
            lines.append(f"{k + 1} {r:.3f} {repulsion - c / r**6} {b * repulsion - 6 * c / r**7}")
        lines.append("")
    (prepare_work_directory() / "bks.table").write_text("\n".join(lines))
    return _make_silica(commands)


def _make_dsf_melt() -> Script:
    text = """
        units metal
        atom_style charge
        lattice fcc 6.3
        region box block 0 10 0 10 0 10
        create_box 2 box
        create_atoms 1 box
        lattice fcc 6.3 origin 0.5 0 0
        create_atoms 2 box
        mass 1 22.99
        mass 2 35.45
        set type 1 charge 1
        set type 2 charge -1
        pair_style born/coul/dsf 0.2 10
        pair_coeff 1 1 0.2637 0.317 2.340 1.0486 -0.4993
        pair_coeff 1 2 0.2110 0.317 2.755 6.9906 -8.6758
        pair_coeff 2 2 0.1582 0.317 3.170 72.402 -145.43
    """
    return Script(text + HEAT.format(1500), 100, "")


def _make_example_factory(path: str, steps: int, constraints: str = "") -> Callable[[], Script]:
    """One of LAMMPS's examples up to its last run, without earlier runs and output files."""

    def make_script() -> Script:
        script = prepare_work_directory() / "lammps/examples" / path
        text = script.read_text().replace("&\n", " ")
        text = text[: list(re.finditer(r"(?m)^run\s", text))[-1].start()]
        text = re.sub(r"(?m)^(run|dump|dump_modify|write_data)\s.*", "", text)
        text = re.sub(r"(?m)^(read_data|include)\s+", rf"\1 {script.parent}/", text)
        # The sampling interval of compute fep is kept.
        text = re.sub(r"(ave/time\s+(\d+))\s+\d+\s+\d+", r"\1 1 \2", text)
        return Script(text, steps, constraints)

    return make_script


def _make_water_with_rdf() -> Script:
    water = scripts.make_water_script(36000)
    rdf = "compute rdf all rdf 200 1 1 1 2 2 2\nfix rdf all ave/time 10 1 10 c_rdf[*] mode vector\n"
    return Script(water.text + rdf, water.steps)


SYSTEMS: dict[str, Callable[[], Script]] = {
    "pedone": lambda: _make_overlay("pedone", 4),
    "bks-table": _make_bks,
    "morse": lambda: _make_overlay("morse", 3),
    "dsf": _make_dsf_melt,
    "coreshell": _make_example_factory("coreshell/in.coreshell", 200),
    "coreshell-dsf": _make_example_factory("coreshell/in.coreshell.dsf", 200),
    "fep-methane": _make_example_factory("PACKAGES/fep/CH4hyd/fep01/in.fep01.lmp", 400, "SHAKE"),
    "fep-ethanol": _make_example_factory("PACKAGES/fep/CC-CO/fep01/in.fep01.lmp", 400, "SHAKE"),
    "drude-ethanol": _make_example_factory("PACKAGES/drude/ethanol/in.ethanol.nh", 200, "fSHAKE"),
    "spica": _make_example_factory("PACKAGES/cgspica/sds-monolayer/in.sds-regular", 100),
    "water-rdf": _make_water_with_rdf,
}
