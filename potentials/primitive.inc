# The primitive model of a 1:1 electrolyte: soft spheres in a uniform dielectric. The repulsion is
# that of Weeks, Chandler and Andersen, J. Chem. Phys. 54, 5237 (1971).
# Units lj, atom_style charge. Types: 1 = cation, 2 = anion. Include it once the atoms exist.
variable        coulomb_cutoff index 10.0
variable        bjerrum_length index 1.0        # in ion diameters, at a temperature of 1

mass            * 1.0
set             type 1 charge 1.0
set             type 2 charge -1.0
dielectric      $(1.0/v_bjerrum_length)

pair_style      lj/cut/coul/long 1.122462 ${coulomb_cutoff}
pair_modify     shift yes
pair_coeff      * * 1.0 1.0
