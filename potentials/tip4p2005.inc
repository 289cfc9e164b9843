# Rigid TIP4P/2005 water: Abascal and Vega, J. Chem. Phys. 123, 234505 (2005).
# Units real, atom_style full. Types: 1 = O, 2 = H. Include it once the atoms exist.
# It needs kspace_style rbe/tip4p or pppm/tip4p.
variable        coulomb_cutoff index 10.0

mass            1 15.9994
mass            2 1.008
set             type 1 charge -1.1128
set             type 2 charge 0.5564

pair_style      lj/cut/tip4p/long 1 2 1 1 0.1546 10.0 ${coulomb_cutoff}
pair_modify     tail yes
pair_coeff      1 1 0.1852 3.1589
pair_coeff      1*2 2 0.0 1.0
bond_style      zero
bond_coeff      1 0.9572
angle_style     zero
angle_coeff     1 104.52

fix             constraints all shake 1e-6 100 0 b 1 a 1
