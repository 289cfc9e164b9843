"""A polymer melt and an ionic liquid. Styles, cutoffs, densities and bonded term counts match
production scripts, so the cost is realistic. The force field parameters are only typical values."""

from collections.abc import Mapping

from common.lammps_run import prepare_work_directory
from common.molecules import Atom, Bond, format_molecule_file
from common.systems import equilibrate_once

START = "units real\natom_style full\n"
TO_HEAVY_ATOM, TO_HYDROGEN, TO_FLUORINE = Bond(1, 1.5), Bond(2, 1.1), Bond(3, 1.39)

CLASS2 = """
    special_bonds lj/coul 0 0 1
    bond_style class2
    bond_coeff 1 1.5 300 -500 680
    bond_coeff 2 1.1 345 -690 845
    angle_style class2
    angle_coeff 1 109.5 42 -10 -5
    angle_coeff 1 bb 0 1.5 1.5
    angle_coeff 1 ba 0 0 1.5 1.5
    dihedral_style class2
    dihedral_coeff 1 0 0 0.05 0 -0.15 0
    dihedral_coeff 1 mbt 0 0 0 1.5
    dihedral_coeff 1 ebt 0 0 0 0 0 0 1.5 1.5
    dihedral_coeff 1 at 0.3 0 0 0.3 0 0 109.5 109.5
    dihedral_coeff 1 aat -10 109.5 109.5
    dihedral_coeff 1 bb13 0 1.5 1.5
    improper_style class2
    improper_coeff 1 0 0
    improper_coeff 1 aa 0.3 0.3 0.3 109.5 109.5 109.5
"""
CLASS2_PAIRS = """
    pair_style lj/class2/coul/long 9.5
    pair_modify mix sixthpower tail yes
    pair_coeff 1 1 0.054 4.01
    pair_coeff 2 2 0.020 3.0
    pair_coeff 3 3 0.24 3.54
"""
OPLS = """
    special_bonds lj/coul 0 0 0.5
    bond_style harmonic
    bond_coeff 1 300 1.5
    bond_coeff 2 340 1.1
    bond_coeff 3 390 1.39
    angle_style harmonic
    angle_coeff 1 45 109.5
    dihedral_style opls
    dihedral_coeff 1 0 0 0.3 0
"""
OPLS_ATOMS = ((0.066, 3.5), (0.03, 2.5), (0.17, 3.25), (0.095, 3.58), (0.061, 3.12))  # C H N B F
# The format that fftool writes: pair_style hybrid with one sub-style and all type pairs listed.
OPLS_PAIRS = "pair_style hybrid lj/cut/coul/long 12 12\npair_modify tail yes\n" + "".join(
    f"pair_coeff {i} {j} lj/cut/coul/long {(a[0] * b[0]) ** 0.5:.5f} {(a[1] * b[1]) ** 0.5:.5f}\n"
    for i, a in enumerate(OPLS_ATOMS, 1)
    for j, b in enumerate(OPLS_ATOMS[i - 1 :], i)
)


def _make_carbon_group(charge: float, *heavy_atoms: Atom, hydrogens: int) -> Atom:
    """Returns a CH2 or CH3 group with total charge `charge`."""
    hydrogen_branches = [(TO_HYDROGEN, Atom(2, 0.055))] * hydrogens
    return Atom(
        1,
        charge - 0.055 * hydrogens,
        [*((TO_HEAVY_ATOM, atom) for atom in heavy_atoms), *hydrogen_branches],
    )


def _make_liquid(
    name: str,
    molecules: Mapping[str, int],
    box_length: float,
    masses: tuple[float, ...],
    bonded: str,
    pairs: str,
) -> str:
    """Inserts `molecules` at random in a cube, removes overlaps with a soft potential, and
    equilibrates. The returned script replicates the cube 12 times, and has no kspace style or
    fix."""
    script = f"""{START}
        region box block 0 {box_length} 0 {box_length} 0 {box_length}
        create_box {len(masses)} box bond/types {bonded.count("bond_coeff")} angle/types 1 &
            dihedral/types 1 improper/types {int("improper" in bonded)} extra/bond/per/atom 4 &
            extra/angle/per/atom 6 extra/dihedral/per/atom 36 extra/improper/per/atom 4 &
            extra/special/per/atom 30
        {bonded}
    """
    script += "".join(f"mass {atom_type} {mass}\n" for atom_type, mass in enumerate(masses, 1))
    for seed, (text, count) in enumerate(molecules.items(), 1):
        (prepare_work_directory() / f"{name}{seed}.mol").write_text(text)
        script += f"molecule m{seed} {name}{seed}.mol\n"
        script += f"create_atoms 0 random {count} {seed}71 NULL mol m{seed} {seed}93\n"
    script += f"""
        pair_style soft 2.8
        pair_coeff * * 0
        comm_modify cutoff 7
        variable prefactor equal ramp(0,30)
        fix grow all adapt 1 pair soft a * * v_prefactor
        fix move all nve/limit 0.05
        fix bath all langevin 450 450 30 2718 zero yes
        run 1200 post no
        unfix grow
        {pairs}
        kspace_style pppm 1e-3
        run 400 post no
    """
    return f"{START}{equilibrate_once(name, script)}replicate 2 2 3\n{bonded}{pairs}timestep 1\n"


def make_polymer() -> str:
    """28,440 atoms of poly(ethylene oxide) with ten monomers a chain, at 1.05 g/cm^3."""
    chain = Atom(3, -0.26, [(TO_HEAVY_ATOM, _make_carbon_group(0.13, hydrogens=3))])
    for _ in range(10):
        ethylene = _make_carbon_group(
            0.13, _make_carbon_group(0.13, chain, hydrogens=2), hydrogens=2
        )
        chain = Atom(3, -0.26, [(TO_HEAVY_ATOM, ethylene)])
    text = format_molecule_file(_make_carbon_group(0.13, chain, hydrogens=3), impropers=True)
    return _make_liquid("polymer", {text: 30}, 28.5, (12.011, 1.008, 15.999), CLASS2, CLASS2_PAIRS)


def make_ionic_liquid() -> str:
    """29,760 atoms of butyltrimethylammonium tetrafluoroborate, at 1.1 g/cm^3."""
    butyl = _make_carbon_group(0, hydrogens=3)
    for charge in (0, 0, 0.2):
        butyl = _make_carbon_group(charge, butyl, hydrogens=2)
    cation = Atom(
        3,
        0.2,
        [(TO_HEAVY_ATOM, butyl), *[(TO_HEAVY_ATOM, _make_carbon_group(0.2, hydrogens=3))] * 3],
    )
    anion = Atom(4, 0.96, [(TO_FLUORINE, Atom(5, -0.49))] * 4)
    molecules = {format_molecule_file(ion): 80 for ion in (cation, anion)}
    masses = (12.011, 1.008, 14.007, 10.811, 18.998)
    return _make_liquid("ionic_liquid", molecules, 29.05, masses, OPLS, OPLS_PAIRS)
