/* The force error of the erfc approximations in LAMMPS's coul/long pair styles: a polynomial at
 * short range, and an interpolation table beyond it. */
#ifndef RBE_MODEL_ERFC_ERROR_H
#define RBE_MODEL_ERFC_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/* The rms force error on an atom, divided by the Coulomb constant and the mean squared charge.
 * table_bits is the value of `pair_modify table`, and is 0 without a table. angstrom is one
 * angstrom in the units of cutoff, and number_density is the number of atoms per volume. */
double rbe_estimate_erfc_error(int table_bits, double cutoff, double angstrom,
                               double number_density);

#ifdef __cplusplus
}
#endif
#endif
