# Na+ and Cl- for SPC/E water: Joung and Cheatham, J. Phys. Chem. B 112, 9020 (2008).
# Units real, atom_style full. Types: 1 = O, 2 = H, 3 = Na, 4 = Cl. Include it after spce.inc.
mass            3 22.98977
mass            4 35.453
set             type 3 charge 1.0
set             type 4 charge -1.0

pair_modify     mix arithmetic
pair_coeff      3 3 0.3526418 2.159538
pair_coeff      4 4 0.0127850 4.830453
pair_coeff      2 3*4 0.0 1.0 ${coulomb_cutoff}
