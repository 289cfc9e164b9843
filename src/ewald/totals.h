/* The loops that reduce a batch's structure factors to totals: see base/device.h. */
#ifndef RBE_EWALD_TOTALS_H
#define RBE_EWALD_TOTALS_H

#include "ewald/kvectors.h"

/* Adds one entry's energy and virial. Under a barostat every rank does this every step, so the
 * loops are unrolled. */
RBE_INLINE void rbe_add_entry_totals(const rbe_field *field, const rbe_entry *entry,
                                     const double *sums, rbe_totals *totals) {
    rbe_kvector members[RBE_MEMBERS];
    rbe_compute_member_kvectors(field, entry->m, members);
    double energies[RBE_MEMBERS];
    RBE_UNROLL
    for (int member = 0; member < RBE_MEMBERS; member++) {
        const rbe_complex rho = rbe_compute_structure_factor(sums, member);
        energies[member] = rbe_get_member_weight(entry, member) * members[member].u *
                           (rho.re * rho.re + rho.im * rho.im);
    }
    totals->energy += (energies[0] + energies[1]) + (energies[2] + energies[3]);
    RBE_UNROLL
    for (int i = 0; i < 6; i++) {
        double virial = 0;
        RBE_UNROLL
        for (int member = 0; member < RBE_MEMBERS; member++)
            virial += energies[member] * rbe_compute_virial_factor(&members[member], i);
        totals->virial[i] += virial;
    }
}

/* In an orthogonal box the members are mirror images, with equal u and equal diagonal virial
 * factors. Each off-diagonal component uses one signed cross term of |rho|^2. */
RBE_INLINE void rbe_add_mirrored_totals(const rbe_field *field, const rbe_entry *entry,
                                        const double *s, rbe_totals *totals) {
    const rbe_kvector kvector = rbe_compute_member_kvector(field, entry->m, 0);
    const double weight = (double)RBE_MEMBERS * (double)entry->weight * kvector.u;
    double squares = 0;
    for (int i = 0; i < RBE_SUMS / 2; i++) squares += s[i] * s[i] + s[i + 4] * s[i + 4];
    const double cross_b = s[RBE_SCC] * s[RBE_CSC] - s[RBE_CCC] * s[RBE_SSC] +
                           s[RBE_CSS] * s[RBE_SCS] - s[RBE_CCS] * s[RBE_SSS];
    const double cross_c = s[RBE_SCC] * s[RBE_CCS] - s[RBE_CCC] * s[RBE_SCS] +
                           s[RBE_CSS] * s[RBE_SSC] - s[RBE_CSC] * s[RBE_SSS];
    const double cross_bc = s[RBE_SCS] * s[RBE_SSC] - s[RBE_CCC] * s[RBE_CSS] +
                            s[RBE_CSC] * s[RBE_CCS] - s[RBE_SCC] * s[RBE_SSS];
    const bool swapped = field->box.swapped;
    const double parts[6] = {squares,
                             squares,
                             squares,
                             2 * (swapped ? cross_c : cross_b),
                             2 * (swapped ? cross_b : cross_c),
                             2 * cross_bc};
    totals->energy += weight * squares;
    RBE_UNROLL
    for (int i = 0; i < 6; i++)
        totals->virial[i] += weight * parts[i] * rbe_compute_virial_factor(&kvector, i);
}

typedef struct rbe_step_job {
    rbe_field field;
    const rbe_entry *entries;
    rbe_sums sums;
    bool needs_energy, needs_variance;
} rbe_step_job;

typedef struct rbe_step_totals {
    rbe_totals kvector_totals; /* without the self, background and slab terms */
    /* Variance estimate from a batch of complete symmetry groups, in the units of model/noise.h.
     * Each sampled symmetry group also accounts for the unsampled ones that it represents. */
    double variance;
} rbe_step_totals;

RBE_INLINE void rbe_run_step_iteration(const rbe_step_job *job, int index,
                                       rbe_step_totals *totals) {
    const rbe_entry *entry = &job->entries[index];
    if (!entry->members) return;
    const float full_sum_weight = rbe_get_full_sum_weight(entry->m);
    if (job->needs_variance && entry->weight > full_sum_weight)
        totals->variance += (entry->weight / full_sum_weight - 1) *
                            rbe_compute_entry_power(&job->field, entry, job->sums, index).field;
    if (!job->needs_energy) return;
    double sums[RBE_SUMS];
    rbe_read_sums(job->sums, index, sums);
    if (rbe_is_mirrored(&job->field, entry))
        rbe_add_mirrored_totals(&job->field, entry, sums, &totals->kvector_totals);
    else
        rbe_add_entry_totals(&job->field, entry, sums, &totals->kvector_totals);
}

typedef struct rbe_groups_job {
    rbe_field field;
    const rbe_entry *entries;
    rbe_sums first, second;
} rbe_groups_job;

/* The outputs of rbe_compute_groups. */
typedef struct rbe_groups_totals {
    double energy, force[3];
} rbe_groups_totals;

RBE_INLINE void rbe_run_groups_iteration(const rbe_groups_job *job, int index,
                                         rbe_groups_totals *totals) {
    rbe_kvector members[RBE_MEMBERS];
    rbe_compute_member_kvectors(&job->field, job->entries[index].m, members);
    double sums[2][RBE_SUMS];
    rbe_read_sums(job->first, index, sums[0]);
    rbe_read_sums(job->second, index, sums[1]);
    RBE_UNROLL
    for (int member = 0; member < RBE_MEMBERS; member++) {
        const rbe_complex a = rbe_compute_structure_factor(sums[0], member);
        const rbe_complex b = rbe_compute_structure_factor(sums[1], member);
        const double u = rbe_get_member_weight(&job->entries[index], member) * members[member].u;
        totals->energy += u * (a.re * b.re + a.im * b.im);
        for (int i = 0; i < 3; i++)
            totals->force[i] += 2 * u * members[member].k[i] * (a.im * b.re - a.re * b.im);
    }
}

#endif
