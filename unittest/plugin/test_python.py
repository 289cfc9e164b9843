"""The plugin under LAMMPS's Python module: the Madelung constant of rock salt."""

import sys

from lammps import lammps

SCRIPT = """
    atom_style charge
    lattice sc 1
    region box block 0 6 0 6 0 6
    create_box 1 box
    create_atoms 1 box
    variable charge atom cos(PI*(x+y+z))
    set type 1 charge v_charge
    mass 1 1
    pair_style coul/long 2.9
    pair_coeff * *
    kspace_style rbe 1e-7
    run 0
"""

# Both instances exist at the same time, and the second runs after the first is closed.
instances = [lammps(cmdargs=["-log", "none", "-nocite"]) for _ in range(2)]
for instance in instances:
    instance.command(f'plugin load "{sys.argv[1]}"')
for instance in instances:
    instance.commands_string(SCRIPT)
    madelung = -2 * instance.get_thermo("pe")
    instance.close()
    # The pair style's erfc approximation is accurate to about 1e-7.
    assert abs(madelung - 1.7475646) < 2e-6, madelung
