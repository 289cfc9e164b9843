/* The table of van der Waals potentials. The kernels, the model and the LAMMPS styles follow it. */
#ifndef RBE_PAIR_POTENTIALS_TABLE_H
#define RBE_PAIR_POTENTIALS_TABLE_H

#include "pair/potentials/born.h"
#include "pair/potentials/lj.h"
#include "pair/potentials/lj_9_6.h"
#include "pair/potentials/lj_force_switched.h"
#include "pair/potentials/lj_switched.h"
#include "pair/potentials/morse.h"

/* Row n is the rbe_potential of value n, counting from 1. New rows go last. */
#define RBE_FOR_EACH_POTENTIAL(X)                                                                  \
    X(lj)                                                                                          \
    X(lj_switched)                                                                                 \
    X(lj_force_switched)                                                                           \
    X(lj_9_6)                                                                                      \
    X(born)                                                                                        \
    X(morse)

#define RBE_DECLARE_POTENTIAL(name) RBE_POTENTIAL_##name,
enum { RBE_POTENTIAL_none, RBE_FOR_EACH_POTENTIAL(RBE_DECLARE_POTENTIAL) RBE_POTENTIAL_COUNT };
#undef RBE_DECLARE_POTENTIAL

/* A constant `potential` leaves only its own formula after inlining. */
RBE_FORMULA RBE_OF(rbe_pair_term)
    rbe_evaluate_potential(int potential, const RBE_OF(rbe_pair_input) * pair) {
#define RBE_CALL_POTENTIAL(name)                                                                   \
    if (potential == RBE_POTENTIAL_##name) return rbe_evaluate_##name(pair);
    RBE_FOR_EACH_POTENTIAL(RBE_CALL_POTENTIAL)
#undef RBE_CALL_POTENTIAL
    return rbe_make_pair_term(RBE_SPLAT(0), RBE_SPLAT(0));
}

#endif
