/* Four-site water: moves each oxygen's charge to its M site, and distributes the site's results to
 * the atoms. */
#ifndef RBE_BASE_WATERS_H
#define RBE_BASE_WATERS_H

#include "base/buffer.h"
#include "rbe.h"

/* The position-independent energy of a charge: q (background + q self). */
typedef struct rbe_constant_energy {
    double background, self;
} rbe_constant_energy;

RBE_INLINE double rbe_compute_constant_energy(rbe_constant_energy coefficients, double q) {
    return q * (coefficients.background + q * coefficients.self);
}

/* One coordinate of the M site. */
RBE_INLINE double rbe_compute_m_site(double alpha, double oxygen, double hydrogen1,
                                     double hydrogen2) {
    return oxygen + alpha * ((hydrogen1 + hydrogen2) / 2 - oxygen);
}

/* Checks the counts and array pointers, including those of `waters`. Reads no per-atom data.
 * `error` may be null. */
rbe_status rbe_validate_atoms(const rbe_atoms *atoms, rbe_error *error);

static inline bool rbe_atoms_are_valid(const rbe_atoms *atoms) {
    return rbe_validate_atoms(atoms, nullptr) == RBE_OK;
}

/* Builds the evaluator's input `sites`. With waters, their positions and zeroed output arrays are
 * stored in `scratch`. Returns false if allocation fails. */
bool rbe_build_sites(const rbe_atoms *atoms, rbe_buffer *scratch, rbe_atoms *sites);

/* Adds the outputs of `sites` to those of `atoms`, distributing each M site's over its three atoms.
 * The position-independent energy is assigned to the oxygen, as in LAMMPS. */
void rbe_distribute_site_outputs(const rbe_atoms *sites, const rbe_atoms *atoms,
                                 rbe_constant_energy coefficients);

#endif
