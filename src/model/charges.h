/* Charge statistics, the input of the error models. */
#ifndef RBE_MODEL_CHARGES_H
#define RBE_MODEL_CHARGES_H

#include "base/box.h"

typedef struct rbe_charge_stats {
    double atom_count;       /* at least 1 */
    double charged_fraction; /* of the atoms */
    double q2, q4;           /* sums of powers of the charges */
    double volume;           /* of the box, before any slab stretching */
    double clustering;  /* density of q^2 around a charge, relative to the mean: 3 if two thirds of
                           the box are empty */
    double tail_excess; /* squared real-space error relative to that of uncorrelated charges at that
                           density; at least 1 */
    double close_q2;    /* sum of q^2 over a typical charge's neighbors within 1 / g */
    double tail_virial; /* |virial trace| / coulomb of the residual */
} rbe_charge_stats;

/* Collective. `box` is not stretched. Assumes uniform, uncorrelated charges. `error` may be null.
 */
rbe_status rbe_measure_charges(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                               rbe_charge_stats *charges, rbe_error *error);

#endif
