"""The systems that the studies run. They are the examples, in small boxes."""

from dataclasses import replace

from common.lammps_run import BOLTZMANN, MASS_UNIT, load_example
from validation.protocol import Case

# For both solvers. It halves the cost, and moves more of the force to the long-range solver.
CUTOFF = 7
MOLECULE_COUNT = 7 * 7 * 11
RDF_BINS, SLAB_BINS, WALL_BINS, SCREENING_BINS = 100, 20, 21, 24


def load_water_example(**variables: object) -> str:
    return load_example("water", **{"cells": 7, "coulomb_cutoff": CUTOFF, **variables})


def _format_column(fix: str, column: int, rows: int) -> list[str]:
    return [f"f_{fix}[{row}][{column}]" for row in range(1, rows + 1)]


def _make_rdf_commands(bins: int, pairs: str) -> str:
    return (
        f"compute rdf all rdf {bins} {pairs}\nfix rdf all ave/time {{every}} c_rdf[*] mode vector\n"
    )


def _make_profile_commands(name: str, group: str, bins: int, density: str) -> str:
    return (
        f"compute {name} {group} chunk/atom bin/1d z lower $(1/{bins}+1e-9) units reduced\n"
        f"fix {name} {group} ave/chunk {{every}} {name} density/{density}\n"
    )


# The translational temperature comes from the molecules' center-of-mass velocities; the remainder
# is rotational. A temp/chunk compute would count as a biased temperature and disable sampling.
_TRANSLATIONAL_TEMP = f"sum(v_speed2)*18.0154*{MASS_UNIT}/{BOLTZMANN}/{3 * MOLECULE_COUNT - 3}"

WATER_NPT = Case(
    "water, NPT",
    load_water_example(ensemble="npt"),
    steps=12500,
    blocks=12,
    warmup_steps=5000,
    averages={"density": "density", "energy": f"pe/{MOLECULE_COUNT}"},
)
WATER_NVT = Case(
    "water, NVT",
    load_water_example(),
    steps=5000,
    blocks=20,
    warmup_steps=5000,
    diagnostics=_make_rdf_commands(RDF_BINS, "1 1")
    + """
        group oxygen type 1
        compute msd oxygen msd
        compute molecules all chunk/atom molecule
        compute vcm all vcm/chunk molecules
        variable speed2 vector c_vcm[1]^2+c_vcm[2]^2+c_vcm[3]^2
    """,
    block_prologue="uncompute msd\ncompute msd oxygen msd\nvariable began equal $(step)",
    averages={
        "energy": f"pe/{MOLECULE_COUNT}",
        "pressure": "press",
        "split": f"(temp-{_TRANSLATIONAL_TEMP})*{6 * MOLECULE_COUNT - 3}/{3 * MOLECULE_COUNT}",
    },
    outputs={
        "diffusion": ["1e4*c_msd[4]/(6*(step-v_began)*dt)"],  # 1e-9 m^2/s
        "r": _format_column("rdf", 1, RDF_BINS),
        "g_OO": _format_column("rdf", 2, RDF_BINS),
    },
)
WATER_STIFF = Case(
    "Nosé-Hoover, 0.05 ps",
    load_water_example() + "fix dynamics all nvt temp 300 300 50\n",
    steps=5000,
    blocks=12,
    warmup_steps=2500,
    averages={"pressure": "press"},
)
WATER_CSVR = Case(
    "CSVR, 0.05 ps",
    load_water_example()
    + "unfix dynamics\nfix dynamics all nve\nfix bath all temp/csvr 300 300 50 2718\n",
    steps=5000,
    warmup_steps=2500,
    averages={"pressure": "press"},
)
SALT = Case(
    "molten salt",
    load_example("molten_salt", cells=5),
    steps=4000,
    warmup_steps=2000,
    diagnostics=_make_rdf_commands(RDF_BINS // 2, "1 2 1 1"),
    averages={"energy": "2*pe/atoms"},
    outputs={
        "r": _format_column("rdf", 1, RDF_BINS // 2),
        "g_NaCl": _format_column("rdf", 2, RDF_BINS // 2),
        "g_NaNa": _format_column("rdf", 4, RDF_BINS // 2),
    },
)
SLAB = Case(
    "water slab",
    load_example("slab", cells=8, coulomb_cutoff=CUTOFF),
    steps=3000,
    warmup_steps=2500,
    diagnostics=_make_profile_commands("mass", "all", SLAB_BINS, "mass"),
    outputs={
        "r": _format_column("mass", 1, SLAB_BINS),
        "profile": _format_column("mass", 3, SLAB_BINS),
    },
)
WALLS = Case(
    "charged walls",
    load_example("walls"),
    steps=15000,
    diagnostics="group cations type 1\ngroup anions type 2\n"
    + _make_profile_commands("cations", "cations", WALL_BINS, "number")
    + _make_profile_commands("anions", "anions", WALL_BINS, "number"),
    outputs={
        "r": _format_column("cations", 1, WALL_BINS),
        "cations": _format_column("cations", 3, WALL_BINS),
        "anions": _format_column("anions", 3, WALL_BINS),
    },
)
ELECTROLYTE = Case(
    "electrolyte",
    # This damping minimizes the correlation time of long-wavelength charge fluctuations.
    load_example("electrolyte") + "fix bath all langevin 1.0 1.0 3.0 2718 zero yes\n",
    steps=15000,
    diagnostics=_make_rdf_commands(SCREENING_BINS, "1 1 1 2 2 2"),
    averages={"energy": "pe"},
    outputs={
        "r": _format_column("rdf", 1, SCREENING_BINS),
        # The charge within r of an ion, relative to the ion's charge. Averaging over both ion types
        # cancels the slow fluctuations of their total density.
        "charge": [
            f"1+(f_rdf[{row}][3]+f_rdf[{row}][7])/2-f_rdf[{row}][5]"
            for row in range(1, SCREENING_BINS + 1)
        ],
    },
)


def _reseed_case(case: Case, old_seed: str, new_seeds: tuple[str, ...]) -> tuple[Case, ...]:
    return tuple(
        replace(case, name=f"{case.name}, seed {seed}", start=case.start.replace(old_seed, seed))
        for seed in new_seeds
    )


WATER_NPT_RESEEDED = _reseed_case(WATER_NPT, "8713", ("3141", "1618"))
ELECTROLYTE_RESEEDED = _reseed_case(
    replace(ELECTROLYTE, blocks=8), "2718", ("3141", "1618", "1414")
)
