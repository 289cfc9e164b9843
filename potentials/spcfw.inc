# Flexible SPC/Fw water: Wu, Tepper and Voth, J. Chem. Phys. 124, 024503 (2006).
# Units real, atom_style full. Types: 1 = O, 2 = H. Include it once the atoms exist.
# Its bonds need a time step of about 0.5 fs.
variable        coulomb_cutoff index 10.0

mass            1 15.9994
mass            2 1.008
set             type 1 charge -0.82
set             type 2 charge 0.41

pair_style      lj/cut/coul/long 10.0 ${coulomb_cutoff}
pair_modify     tail yes
pair_coeff      1 1 0.1554253 3.165492
pair_coeff      1*2 2 0.0 1.0 ${coulomb_cutoff}   # no Lennard-Jones term, so the Coulomb cutoff suffices
# LAMMPS's constants are half the paper's.
bond_style      harmonic
bond_coeff      1 529.581 1.012
angle_style     harmonic
angle_coeff     1 37.95 113.24
