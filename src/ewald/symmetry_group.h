/* Converts a symmetry group's eight sums to its members' structure factors, and those to the
 * coefficients of the potential. */
#ifndef RBE_EWALD_SYMMETRY_GROUP_H
#define RBE_EWALD_SYMMETRY_GROUP_H

#include "ewald/boundary.h"

/* Indices of the eight sums: C for cosine or S for sine, along x, y and z. */
enum { RBE_CCC, RBE_CCS, RBE_CSC, RBE_CSS, RBE_SCC, RBE_SCS, RBE_SSC, RBE_SSS };

RBE_INLINE void rbe_read_sums(rbe_sums batch_sums, ptrdiff_t entry, double sums[RBE_SUMS]) {
    if (batch_sums.floats)
        for (int i = 0; i < RBE_SUMS; i++)
            sums[i] = ((const float *)batch_sums.values)[entry * RBE_SUMS + i];
    else
        for (int i = 0; i < RBE_SUMS; i++)
            sums[i] = ((const double *)batch_sums.values)[entry * RBE_SUMS + i];
}

typedef struct rbe_kvector {
    double k[3], k2;
    double u;       /* without the entry's weight */
    double damping; /* of the filter */
    double truncation_slope;
} rbe_kvector;

typedef struct rbe_complex {
    double re, im;
} rbe_complex;

/* The signs of the indices b and c in a member. */
RBE_INLINE double rbe_get_sign_y(int member) { return member & 2 ? -1.0 : 1.0; }
RBE_INLINE double rbe_get_sign_z(int member) { return member & 1 ? -1.0 : 1.0; }

/* Sets one member's k, and returns k^2. */
RBE_INLINE double rbe_compute_cartesian_k(const rbe_box *box, const uint16_t m[3], int member,
                                          double k[3]) {
    const double b = rbe_get_sign_y(member) * m[1], c = rbe_get_sign_z(member) * m[2];
    for (int i = 0; i < 3; i++)
        k[i] =
            2 * RBE_PI *
            (m[0] * box->reciprocal[0][i] + b * box->reciprocal[1][i] + c * box->reciprocal[2][i]);
    return k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
}

/* These two functions require field->axes, which is set only for an orthogonal box. */
RBE_INLINE double rbe_lookup_k2(const rbe_field *field, const uint16_t m[3]) {
    return field->axes[0][m[0]].k2 + field->axes[1][m[1]].k2 + field->axes[2][m[2]].k2;
}

RBE_INLINE double rbe_lookup_gaussian(const rbe_field *field, const uint16_t m[3]) {
    return field->axes[0][m[0]].gauss * (field->axes[1][m[1]].gauss * field->axes[2][m[2]].gauss);
}

/* The filter of the indices m, whose k-vector has the squared length k2. */
RBE_INLINE rbe_filter rbe_get_filter(const rbe_field *field, const uint16_t m[3], double k2) {
    if (!field->axes[0] || rbe_is_prolate(&field->splitting))
        return rbe_compute_filter(&field->splitting, k2);
    const rbe_filter filter = {rbe_lookup_gaussian(field, m),
                               rbe_get_gaussian_damping(&field->splitting)};
    return filter;
}

/* Requires field->axes. */
RBE_INLINE double rbe_lookup_u(const rbe_field *field, const uint16_t m[3]) {
    const double planar_k2 = field->axes[0][m[0]].k2 + field->axes[1][m[1]].k2;
    const double k2 = rbe_lookup_k2(field, m);
    return field->prefactor * rbe_get_filter(field, m, k2).value / k2 *
           rbe_compute_truncation(field, planar_k2, m[2]).factor;
}

RBE_INLINE rbe_kvector rbe_compute_member_kvector(const rbe_field *field, const uint16_t m[3],
                                                  int member) {
    rbe_kvector kvector;
    kvector.k2 = rbe_compute_cartesian_k(&field->box, m, member, kvector.k);
    const rbe_truncation truncation = rbe_compute_truncation(
        field, kvector.k[0] * kvector.k[0] + kvector.k[1] * kvector.k[1], m[2]);
    const rbe_filter filter = rbe_get_filter(field, m, kvector.k2);
    kvector.u = truncation.factor * field->prefactor * filter.value / kvector.k2;
    kvector.damping = filter.damping;
    kvector.truncation_slope = truncation.slope;
    return kvector;
}

/* In an orthogonal box the members are mirror images, and need only one filter value. */
RBE_INLINE void rbe_compute_member_kvectors(const rbe_field *field, const uint16_t m[3],
                                            rbe_kvector members[RBE_MEMBERS]) {
    members[0] = rbe_compute_member_kvector(field, m, 0);
    RBE_UNROLL
    for (int member = 1; member < RBE_MEMBERS; member++) {
        members[member] =
            field->box.triclinic ? rbe_compute_member_kvector(field, m, member) : members[0];
        if (field->box.triclinic) continue;
        members[member].k[1] *=
            field->box.swapped ? rbe_get_sign_z(member) : rbe_get_sign_y(member);
        members[member].k[2] *=
            field->box.swapped ? rbe_get_sign_y(member) : rbe_get_sign_z(member);
    }
}

RBE_INLINE double rbe_get_member_weight(const rbe_entry *entry, int member) {
    return (entry->members >> member) & 1 ? (double)entry->weight : 0.0;
}

/* rho(k), the sum over atoms of q exp(i k . r), for one member. */
RBE_INLINE rbe_complex rbe_compute_structure_factor(const double sums[RBE_SUMS], int member) {
    const double y = rbe_get_sign_y(member), z = rbe_get_sign_z(member);
    rbe_complex rho;
    rho.re = sums[RBE_CCC] - y * z * sums[RBE_CSS] - z * sums[RBE_SCS] - y * sums[RBE_SSC];
    rho.im = sums[RBE_SCC] + y * sums[RBE_CSC] + z * sums[RBE_CCS] - y * z * sums[RBE_SSS];
    return rho;
}

/* Whether the members' cross terms cancel. Their |rho|^2 then add up to four times the sum of the
 * squared sums, and the potential is proportional to the sums. */
RBE_INLINE bool rbe_is_mirrored(const rbe_field *field, const rbe_entry *entry) {
    return !field->box.triclinic && entry->members == RBE_ALL_MEMBERS && field->quantity < 0;
}

/* Weighted sums over an entry's members. Twice `potential` and twice `field` are its contributions
 * to the mean square potential and field. */
typedef struct rbe_power {
    double potential; /* u^2 |rho|^2 */
    double field;     /* u^2 k^2 |rho|^2 */
    double energy;    /* u |rho|^2 */
} rbe_power;

RBE_INLINE rbe_power rbe_compute_entry_power(const rbe_field *field, const rbe_entry *entry,
                                             rbe_sums batch_sums, ptrdiff_t index) {
    double sums[RBE_SUMS];
    rbe_read_sums(batch_sums, index, sums);
    if (field->axes[0] && rbe_is_mirrored(field, entry)) {
        double squares = 0;
        for (int i = 0; i < RBE_SUMS / 2; i++)
            squares += sums[i] * sums[i] + sums[i + 4] * sums[i + 4];
        const double u = rbe_lookup_u(field, entry->m),
                     energy = (double)RBE_MEMBERS * (double)entry->weight * u * squares;
        const rbe_power mirrored = {energy * u, energy * u * rbe_lookup_k2(field, entry->m),
                                    energy};
        return mirrored;
    }
    rbe_kvector members[RBE_MEMBERS];
    rbe_compute_member_kvectors(field, entry->m, members);
    rbe_power power = {0, 0, 0};
    RBE_UNROLL
    for (int member = 0; member < RBE_MEMBERS; member++) {
        const rbe_complex rho = rbe_compute_structure_factor(sums, member);
        const double energy = rbe_get_member_weight(entry, member) * members[member].u *
                              (rho.re * rho.re + rho.im * rho.im);
        const double square = energy * members[member].u;
        power.energy += energy;
        power.potential += square;
        power.field += square * members[member].k2;
    }
    return power;
}

/* The power with |rho|^2 = 1, for an entry that selects all its members. */
RBE_INLINE rbe_power rbe_compute_uncorrelated_power(const rbe_field *field,
                                                    const rbe_entry *entry) {
    const double unit_charge_at_center[RBE_SUMS] = {1};
    const rbe_sums sums = {unit_charge_at_center, false};
    return rbe_compute_entry_power(field, entry, sums, 0);
}

/* Ratio of a k-vector's virial component to its energy: delta_ij - 2 k_i k_j (1 / k^2 + damping),
 * plus the kernel truncation term. */
RBE_INLINE double rbe_compute_virial_factor(const rbe_kvector *kvector, int component) {
    /* Conditionals avoid dynamic indexing, so that a GPU keeps k in registers. */
    const double *k = kvector->k;
    const double row = component == 2 ? k[2] : component == 1 || component == 5 ? k[1] : k[0];
    const double column = component == 0 ? k[0] : component == 1 || component == 3 ? k[1] : k[2];
    const double diagonal =
        component == 2 ? 1 - kvector->truncation_slope * kvector->k2 : component < 2;
    return diagonal +
           row * column * (kvector->truncation_slope - 2 * (1 / kvector->k2 + kvector->damping));
}

/* Ratio of a mirrored entry's potential coefficient to its sum s: d(4 weight u s^2)/ds divided by
 * s. */
RBE_INLINE double rbe_compute_mirrored_factor(const rbe_entry *entry, double u) {
    return 8 * (double)entry->weight * u;
}

/* Derivatives of the symmetry group's energy, or of a virial component, with respect to its sums.
 * These are the potential's coefficients for the same eight products of cosines and sines. */
RBE_INLINE void rbe_compute_potential_coefficients(const rbe_field *field, const rbe_entry *entry,
                                                   const double sums[RBE_SUMS],
                                                   double potential[RBE_SUMS]) {
    if (rbe_is_mirrored(field, entry)) {
        const double factor =
            rbe_compute_mirrored_factor(entry, rbe_compute_member_kvector(field, entry->m, 0).u);
        for (int i = 0; i < RBE_SUMS; i++) potential[i] = factor * sums[i];
        return;
    }
    rbe_kvector members[RBE_MEMBERS];
    rbe_compute_member_kvectors(field, entry->m, members);
    for (int i = 0; i < RBE_SUMS; i++) potential[i] = 0;
    RBE_UNROLL
    for (int member = 0; member < RBE_MEMBERS; member++) {
        const double y = rbe_get_sign_y(member), z = rbe_get_sign_z(member);
        const rbe_complex rho = rbe_compute_structure_factor(sums, member);
        double factor = 2 * rbe_get_member_weight(entry, member) * members[member].u;
        if (field->quantity >= 0)
            factor *= rbe_compute_virial_factor(&members[member], field->quantity);
        const double re = factor * rho.re, im = factor * rho.im;
        potential[RBE_CCC] += re;
        potential[RBE_CSS] -= y * z * re;
        potential[RBE_SCS] -= z * re;
        potential[RBE_SSC] -= y * re;
        potential[RBE_SCC] += im;
        potential[RBE_CSC] += y * im;
        potential[RBE_CCS] += z * im;
        potential[RBE_SSS] -= y * z * im;
    }
}

#endif
