# NaCl in the Born-Mayer-Huggins form: Tosi and Fumi, J. Phys. Chem. Solids 25, 45 (1964).
# Units real, atom_style charge. Types: 1 = Na, 2 = Cl. Include it once the atoms exist.
variable        coulomb_cutoff index 10.0

mass            1 22.98977
mass            2 35.453
set             type 1 charge 1.0
set             type 2 charge -1.0

pair_style      born/coul/long 10.0 ${coulomb_cutoff}
pair_modify     shift yes
#                   A      rho   sigma C       D
pair_coeff      1 1 6.0811 0.317 2.340 24.1807 -11.5146
pair_coeff      1 2 4.8649 0.317 2.755 161.205 -200.066
pair_coeff      2 2 3.6487 0.317 3.170 1669.62 -3353.62
