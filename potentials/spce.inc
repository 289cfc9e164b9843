# Rigid SPC/E water: Berendsen, Grigera and Straatsma, J. Phys. Chem. 91, 6269 (1987).
# Units real, atom_style full. Types: 1 = O, 2 = H. Include it once the atoms exist.
# With `variable coulomb_cutoff index 7.0` before it, only the Coulomb cutoff changes.
variable        coulomb_cutoff index 10.0

mass            1 15.9994
mass            2 1.008
set             type 1 charge -0.8476
set             type 2 charge 0.4238

pair_style      lj/cut/coul/long 10.0 ${coulomb_cutoff}
pair_modify     tail yes
pair_coeff      1 1 0.15535 3.166
pair_coeff      1*2 2 0.0 1.0 ${coulomb_cutoff}   # no Lennard-Jones term, so the Coulomb cutoff suffices
bond_style      zero
bond_coeff      1 1.0
angle_style     zero
angle_coeff     1 109.47

fix             constraints all shake 1e-6 100 0 b 1 a 1
