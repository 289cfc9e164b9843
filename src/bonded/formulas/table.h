/* The formulas. Each is a function
 *
 *     rbe_evaluate_NAME(term, c, coefficient_count)
 *
 * that sets the term's energy and forces from its positions and the coefficients `c` of its type.
 * A series has as many coefficients as its highest order needs. */
#ifndef RBE_BONDED_FORMULAS_TABLE_H
#define RBE_BONDED_FORMULAS_TABLE_H

/* X(name, atom count, minimum coefficient count) */
#define RBE_FOR_EACH_BONDED_FORMULA(X)                                                             \
    X(bond_polynomial, 2, 4)                                                                       \
    X(bond_morse, 2, 3)                                                                            \
    X(bond_fene, 2, 4)                                                                             \
    X(angle_harmonic, 3, 2)                                                                        \
    X(angle_charmm, 3, 4)                                                                          \
    X(angle_class2, 3, 11)                                                                         \
    X(angle_series, 3, 1)                                                                          \
    X(torsion_series, 4, 2)                                                                        \
    X(torsion_class2, 4, 33)                                                                       \
    X(improper_harmonic, 4, 2)                                                                     \
    X(improper_fourier, 4, 4)                                                                      \
    X(improper_class2, 4, 8)

#define RBE_BONDED_ENUMERATOR(name, ...) RBE_BONDED_##name,
typedef enum rbe_bonded_formula {
    RBE_FOR_EACH_BONDED_FORMULA(RBE_BONDED_ENUMERATOR)
} rbe_bonded_formula;

enum {
    RBE_MAX_BONDED_COEFFICIENTS = 36,
    RBE_MAX_MULTIPLICITY = RBE_MAX_BONDED_COEFFICIENTS / 2 - 1,
    RBE_WEIGHT_14_INDEX = 1 /* among the coefficients of torsion_series */
};

/* The parameters of every formula. */
#define RBE_FORMULA_PARAMETERS                                                                     \
    RBE_TERM *term, const rbe_number *c, [[maybe_unused]] int coefficient_count

#endif
