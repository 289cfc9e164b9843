/* Boundary corrections to the sum over k-vectors.
 *
 * The sum omits k = 0, which corresponds to a uniform neutralizing background. A slab is summed in
 * an extended periodic box of height L, and the interaction with its images along z is removed:
 *
 * - for k-vectors parallel to z, by the Yeh-Berkowitz term, with Ballenegger's term for a net
 *   charge;
 * - for all other k-vectors, by truncating the Coulomb kernel at |z| = L / 2, unless the vacuum gap
 *   is so wide that their image interaction is negligible. */
#ifndef RBE_EWALD_BOUNDARY_H
#define RBE_EWALD_BOUNDARY_H

#include "ewald/batch.h"
#include "ewald/parameters.h"

#include <math.h>

/* Effect of the kernel truncation on one k-vector. */
typedef struct rbe_truncation {
    double factor; /* multiplies u(k) */
    /* -d ln(factor) / d strain_ij = slope (k_i k_j - k^2 z_i z_j), where z is the unit vector along
     * z. */
    double slope;
} rbe_truncation;

/* `planar_k2` is kx^2 + ky^2, and `c` is the k-vector's index along z. */
RBE_INLINE rbe_truncation rbe_compute_truncation(const rbe_field *field, double planar_k2, int c) {
    rbe_truncation truncation = {1, 0};
    if (!(planar_k2 < field->truncated_k2) || planar_k2 == 0) return truncation;
    const double planar_k = sqrt(planar_k2), half_height = fabs(field->box.vectors[2][2]) / 2;
    const double image = (c & 1 ? -1 : 1) * exp(-planar_k * half_height);
    truncation.factor = 1 - image;
    truncation.slope = image * half_height / (planar_k * truncation.factor);
    return truncation;
}

/* The value of rbe_field.truncated_k2. */
double rbe_compute_truncated_k2(const rbe_ewald *ewald);

static inline bool rbe_is_corrected_slab(rbe_boundary boundary) {
    return boundary == RBE_SLAB || boundary == RBE_SLAB_AUTO;
}

/* Coefficients of a quadratic in a charge's fractional height, indexed by power. */
typedef struct rbe_height_terms {
    double power[3];
} rbe_height_terms;

/* Sum of q times the quadratic over the charges with the given `moments`. */
double rbe_sum_over_charges(rbe_height_terms terms, const double *moments);

/* The next four functions apply to a unit charge in a system with the given `moments`. */

double rbe_compute_background_energy(const rbe_ewald *ewald, const double *moments);

/* Background and slab contribution to `quantity`: RBE_ENERGY or a virial component. */
rbe_height_terms rbe_compute_boundary_terms(const rbe_ewald *ewald, const double *moments,
                                            int quantity);

/* The energy contribution minus the background energy at the caller's slab factor. */
rbe_height_terms rbe_compute_terms_without_background(const rbe_ewald *ewald,
                                                      const double *moments);

/* The z component of the force. */
rbe_height_terms rbe_compute_boundary_force(const rbe_ewald *ewald, const double *moments);

/* LAMMPS's ELECTRODE package includes only 4 pi z z' / V of the boundary potential between two unit
 * charges, where V is the volume at the caller's slab factor. That equals the full potential plus
 * constant + per_z2 z^2 for each of the two charges. */
typedef struct rbe_omitted_terms {
    double constant, per_z2;
} rbe_omitted_terms;

rbe_omitted_terms rbe_compute_omitted_terms(const rbe_ewald *ewald);

static inline double rbe_evaluate_omitted_terms(rbe_omitted_terms terms, double z) {
    return terms.constant + terms.per_z2 * z * z;
}

/* Boundary potential of the charges with the given `moments`: in full, or in the ELECTRODE
 * package's convention if `omits_net_charge` is set. */
rbe_height_terms rbe_compute_boundary_potential(const rbe_ewald *ewald, const double *moments,
                                                bool omits_net_charge);

#endif
