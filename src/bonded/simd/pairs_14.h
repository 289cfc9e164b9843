/* The stage that adds CHARMM's 1-4 pairs to a block of dihedrals. */
#ifndef RBE_BONDED_SIMD_PAIRS_14_H
#define RBE_BONDED_SIMD_PAIRS_14_H

#include "bonded/formulas/pair_14.h"
#include "bonded/simd/block.h"

/* Each quad holds the repulsion, the dispersion and the two charges. */
ALWAYS_INLINE void gather_pairs_14(const rbe_pairs_14 *pairs, const int *terms,
                                   quad quads[BATCH_COUNT][LANES]) {
    for (int lane = 0; lane < LANES; lane++) {
        RBE_UNROLL
        for (int batch = 0; batch < BATCH_COUNT; batch++) {
            const int *atoms = get_term(terms, 4, batch, lane);
            const int row = pairs->atom_types[atoms[0]], column = pairs->atom_types[atoms[3]];
            const double_quad values = {pairs->repulsions[row][column],
                                        pairs->dispersions[row][column], pairs->charges[atoms[0]],
                                        pairs->charges[atoms[3]]};
            quads[batch][lane] = __builtin_convertvector(values, quad);
        }
    }
}

/* The dihedrals must have been tallied, since LAMMPS counts these forces in the pair virial. */
ALWAYS_INLINE void add_pairs_14(const rbe_bonded_job *job, const int *terms, term_batch *batches,
                                block_sums *sums) {
    const rbe_pairs_14 pairs = job->pairs_14;
    quad gathered[BATCH_COUNT][LANES];
    gather_pairs_14(&pairs, terms, gathered);
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
        RBE_TERM *term = &batches[batch].term;
        vec columns[4];
        convert_quads_to_columns(gathered[batch], columns);
        const vec weight = batches[batch].coefficients[RBE_WEIGHT_14_INDEX] * term->is_regular;
        const vec_bits is_included = (vec_bits)(weight > 0);
        const struct rbe_pair_14 pair = {columns[0],
                                         columns[1],
                                         (real)pairs.coulomb_constant * columns[2] * columns[3],
                                         RBE_SPLAT(pairs.shift_12),
                                         RBE_SPLAT(pairs.shift_6),
                                         RBE_SPLAT(pairs.inverse_cutoff)};
        const RBE_VECTOR3 separation = rbe_subtract_vectors(term->positions[0], term->positions[2]);
        const struct rbe_pair_14_result result =
            rbe_evaluate_pair_14(&pair, rbe_compute_dot(separation, separation));
        const vec scale = select_by_mask(is_included, weight * result.force);
        rbe_add_scaled_vector(&term->forces[0], scale, separation);
        rbe_add_scaled_vector(&term->forces[2], -scale, separation);
        if (!job->needs_totals) continue;

        vec fractions = splat(1);
        if (job->updated_count < job->atom_count)
            fractions = compute_tally_fractions(job, terms, 4, 3, batch);
        sums->vdw_energy_14 += select_by_mask(is_included, fractions * weight * result.vdw_energy);
        sums->coulomb_energy_14 +=
            select_by_mask(is_included, fractions * weight * result.coulomb_energy);
        rbe_add_outer_product(sums->virial_14, separation,
                              rbe_scale_vector(fractions * scale, separation));
    }
}

#endif
