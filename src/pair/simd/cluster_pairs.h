/* The pair kernel. It iterates over one flat list of the cluster pairs of an i-cluster, so there is
 * no loop exit per i-atom. Each stage processes a whole block before the next stage starts, which
 * fills the processor's pipelines. */
#ifndef RBE_PAIR_SIMD_CLUSTER_PAIRS_H
#define RBE_PAIR_SIMD_CLUSTER_PAIRS_H

#include "pair/simd/curves.h"

/* Added to each r^2, far below its rounding error, so that padding lanes at r = 0 stay finite. */
#define MIN_R_2 (RBE_SINGLE ? 0x1p-40 : 0x1p-120)
/* Beyond every cutoff, since no cutoff exceeds the length unit. */
static constexpr int EXCLUDED_R_2 = 2;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `b` is declared here */
#define FOR_EACH_IN_BLOCK(b) RBE_UNROLL for (size_t b = 0; b < BLOCK_SIZE; b++)

typedef struct cluster_pair_list {
    const uint32_t *clusters; /* one per segment */
    const uint8_t *lanes;     /* of the i-atoms */
    const lane_masks *masks;  /* null if no cluster pair is masked */
    size_t count;             /* a multiple of BLOCK_SIZE */
} cluster_pair_list;

/* An atom of the current i-cluster. Its sums have one lane per j-atom, and are reduced at the end
 * of the list. */
typedef struct i_atom {
    vec_xyz force_sum; /* the force that it exerts on the j-atoms */
    coordinate x[3];
    real q;            /* times the Coulomb constant */
    const real *table; /* the coefficients of its type */
} i_atom;

/* One thread's constants and sums. The polynomials are in t = r^2 - center. */
typedef struct kernel_context {
    i_atom i_atoms[LANES + 1]; /* by lane, and then PADDING_LANE */
    atom_tallies i_tallies[LANES + 1];
    vec coulomb_energy, vdw_energy; /* of the current i-cluster list */

    vec coulomb_cutoff_2, special_cutoff_2, vdw_cutoff_2, center;
    vec smooth_force[RBE_MAX_SCREENING_TERMS], smooth_energy[RBE_MAX_SCREENING_TERMS + 1];
    vec special_coul[RBE_BOND_LEVELS], special_lj[RBE_BOND_LEVELS];
    struct rbe_switching switching;
    curve_lookup curves;
    const cluster *clusters;
    const vec_bits *types;
    vec_xyz *forces;
    atom_tallies *tallies;  /* null unless per-atom terms are requested */
    ptrdiff_t column_count; /* of the coefficients */
    real coulomb;           /* includes INVERSE_CUBE_SCALE, by which the polynomials are divided */
    int table_vector_count, degree;
    int terms; /* of the current i-cluster list */
    bool cutoffs_vary, coulomb_scales_vary;
    bool has_far_bonds; /* a bonded pair may lie between the cutoff and the bonded cutoff */
} kernel_context;

/* The parameters of one kernel specialization. Most are compile-time constants after inlining. */
typedef struct kernel_variant {
    int terms;
    int potential;
    int table_vector_count;
    bool is_general; /* there may be masks, or cutoffs and Coulomb scales that vary by type */
    bool has_energies;
    bool has_coulomb_curves;
} kernel_variant;

typedef struct cluster_pair_block {
    i_atom *i_atoms[BLOCK_SIZE];
    size_t j_clusters[BLOCK_SIZE];
    bool has_masks;
    const lane_masks *masks[BLOCK_SIZE];
    vec d[BLOCK_SIZE][3]; /* r_j - r_i, in units of COORDINATE_RESOLUTION */
    vec r_2[BLOCK_SIZE];
    pair_term coulomb[BLOCK_SIZE], vdw[BLOCK_SIZE];
} cluster_pair_block;

/* The special_lj or special_coul factor of each lane; 1 if the pair is not bonded. */
ALWAYS_INLINE vec get_special_factor(const lane_masks *masks, const vec factors[RBE_BOND_LEVELS]) {
    const uint32_t low_bit = masks->bond_separation[0];
    return blend_by_bits(masks->bond_separation[1], blend_by_bits(low_bit, factors[2], factors[1]),
                         blend_by_bits(low_bit, factors[0], splat(1)));
}

ALWAYS_INLINE void compute_separations(const cluster *clusters, cluster_pair_block *block) {
    FOR_EACH_IN_BLOCK(b) {
        vec squared = splat((real)(MIN_R_2 / (COORDINATE_RESOLUTION * COORDINATE_RESOLUTION)));
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const vec d = block->d[b][axis] =
                compute_separation(clusters[block->j_clusters[b]].x[axis],
                                   block->i_atoms[b]->x[axis] - (coordinates){0});
            squared = multiply_add(d, d, squared);
        }
        block->r_2[b] = convert_to_length_units(squared);
    }
    if (!block->has_masks) return;
    FOR_EACH_IN_BLOCK(b)
    block->r_2[b] =
        blend_by_bits(block->masks[b]->interaction_mask, block->r_2[b], splat(EXCLUDED_R_2));
}

ALWAYS_INLINE pair_lanes get_pair_lanes(const kernel_context *context,
                                        const cluster_pair_block *block, size_t b,
                                        kernel_variant variant) {
    return (pair_lanes){block->r_2[b],
                        1 / block->r_2[b],
                        block->i_atoms[b]->table,
                        context->column_count,
                        &context->types[block->j_clusters[b]],
                        min_int(variant.table_vector_count, MAX_TABLE_VECTORS)};
}

SPECIALISED void compute_vdw_terms(const kernel_context *context, cluster_pair_block *block,
                                   kernel_variant variant) {
    FOR_EACH_IN_BLOCK(b) {
        const pair_lanes pair = get_pair_lanes(context, block, b, variant);
        vec cutoff_2 = context->vdw_cutoff_2;
        if (variant.is_general && context->cutoffs_vary)
            cutoff_2 = load_coefficient(&pair, RBE_COEFF_CUTOFF_2);
        pair_term term = compute_vdw_term(variant.potential, &pair, &context->switching);
        vec_bits is_included = (vec_bits)(pair.r_2 < cutoff_2);
        if (block->has_masks) {
            /* The term of a close bonded pair may be infinite, so a factor of 0 is applied as a
             * mask. */
            const vec factor = get_special_factor(block->masks[b], context->special_lj);
            is_included &= (vec_bits)(factor != 0);
            term = (pair_term){factor * term.force, factor * term.energy};
        }
        block->vdw[b] = (pair_term){select_by_mask(is_included, term.force),
                                    select_by_mask(is_included, term.energy)};
    }
}

ALWAYS_INLINE void evaluate_polynomials(const vec *coefficients, ptrdiff_t degree,
                                        const vec t[BLOCK_SIZE], vec values[BLOCK_SIZE]) {
    FOR_EACH_IN_BLOCK(b)
    values[b] = multiply_add(coefficients[degree], t[b], coefficients[degree - 1]);
    const vec *next = coefficients + degree - 1;
    do {
        next--;
        OPAQUE(next);
        FOR_EACH_IN_BLOCK(b) values[b] = multiply_add(values[b], t[b], *next);
    } while (next != coefficients);
}

/* Subtracts the excluded fraction of the bare Coulomb term for bonded pairs beyond the cutoff. */
ALWAYS_INLINE void add_far_bonds(const kernel_context *context, cluster_pair_block *block,
                                 const vec charges[BLOCK_SIZE]) {
    FOR_EACH_IN_BLOCK(b) {
        const vec r_2 = block->r_2[b];
        const vec factor_minus_one = get_special_factor(block->masks[b], context->special_coul) - 1;
        const inverse_cube bare = compute_inverse_cube(r_2);
        const vec force =
            select_by_mask((vec_bits)(r_2 >= context->coulomb_cutoff_2) &
                               (vec_bits)(r_2 < context->special_cutoff_2),
                           charges[b] * factor_minus_one * bare.estimate * bare.correction);
        block->coulomb[b].force += force;
        block->coulomb[b].energy += force * r_2;
    }
}

SPECIALISED void compute_coulomb_terms(const kernel_context *context, const cluster *clusters,
                                       cluster_pair_block *block, kernel_variant variant) {
    vec t[BLOCK_SIZE], smooth_force[BLOCK_SIZE], smooth_energy[BLOCK_SIZE] = {{0}},
                                                 charges[BLOCK_SIZE];
    FOR_EACH_IN_BLOCK(b) t[b] = block->r_2[b] - context->center;
    evaluate_polynomials(context->smooth_force, context->degree, t, smooth_force);
    if (variant.has_energies)
        evaluate_polynomials(context->smooth_energy, context->degree + 1, t, smooth_energy);
    FOR_EACH_IN_BLOCK(b) {
        inverse_cube bare = compute_inverse_cube(block->r_2[b]);
        if (block->has_masks) {
            const vec factor_minus_one =
                get_special_factor(block->masks[b], context->special_coul) - 1;
            bare.estimate *=
                1 + select_by_mask((vec_bits)(block->r_2[b] < context->special_cutoff_2),
                                   factor_minus_one);
        }
        charges[b] = block->i_atoms[b]->q * clusters[block->j_clusters[b]].q;
        if (variant.is_general && __builtin_expect(context->coulomb_scales_vary, 0)) {
            const pair_lanes pair = get_pair_lanes(context, block, b, variant);
            charges[b] *= load_coefficient(&pair, RBE_COEFF_COULOMB_SCALE);
        }
        /* Far beyond the cutoff the polynomials overflow, so the mask is applied last. */
        const vec_bits is_within_cutoff = (vec_bits)(block->r_2[b] < context->coulomb_cutoff_2);
        const vec inverse_r = bare.estimate * bare.correction * block->r_2[b];
        block->coulomb[b] = (pair_term){
            select_by_mask(is_within_cutoff,
                           charges[b] * subtract_from_inverse_cube(bare, smooth_force[b])),
            select_by_mask(is_within_cutoff, charges[b] * (inverse_r - smooth_energy[b]))};
    }
    if (block->has_masks && __builtin_expect(context->has_far_bonds, 0))
        add_far_bonds(context, block, charges);
}

/* Adds one kind of curve, times `weights`, to `terms`. Lanes of weight 0 are not evaluated if
 * `skips_zero_weights` is set. */
ALWAYS_INLINE void add_curve_terms(const kernel_context *context, const cluster_pair_block *block,
                                   kernel_variant variant, rbe_curve_kind kind,
                                   const vec weights[BLOCK_SIZE], bool skips_zero_weights,
                                   pair_term terms[BLOCK_SIZE]) {
    vec_bits rows[BLOCK_SIZE];
    vec t[BLOCK_SIZE], force_sum = {0};
    pair_term values[BLOCK_SIZE];
    FOR_EACH_IN_BLOCK(b) {
        const pair_lanes pair = get_pair_lanes(context, block, b, variant);
        rows[b] =
            find_curve_rows(&context->curves, &pair, kind, !variant.has_coulomb_curves, &t[b]);
        if (skips_zero_weights) rows[b] &= (vec_bits)(weights[b] != 0);
    }
    FOR_EACH_IN_BLOCK(b) {
        values[b].force = evaluate_cubics(context->curves.force_rows, &rows[b], t[b]);
        values[b].energy = splat(0);
        if (variant.has_energies)
            values[b].energy = evaluate_cubics(context->curves.energy_rows, &rows[b], t[b]);
        force_sum += values[b].force;
    }
    if (__builtin_expect(convert_mask_to_bits((vec_bits)(force_sum != force_sum)) != 0, 0)) {
        FOR_EACH_IN_BLOCK(b) {
            pair_term resolved = values[b];
            resolve_lanes(&context->curves, &rows[b], block->r_2[b], &resolved);
            values[b] = resolved;
        }
    }
    FOR_EACH_IN_BLOCK(b) {
        terms[b].force += weights[b] * values[b].force;
        terms[b].energy += weights[b] * values[b].energy;
    }
}

SPECIALISED void compute_vdw_curve_terms(const kernel_context *context, cluster_pair_block *block,
                                         kernel_variant variant) {
    vec weights[BLOCK_SIZE];
    FOR_EACH_IN_BLOCK(b)
    weights[b] =
        block->has_masks ? get_special_factor(block->masks[b], context->special_lj) : splat(1);
    add_curve_terms(context, block, variant, RBE_VDW_CURVE, weights, variant.is_general,
                    block->vdw);
}

/* A bonded pair is interpolated between the curves of special_coul = 1 and 0, so that no two large
 * terms cancel for a close core-shell pair. */
SPECIALISED void compute_coulomb_curve_terms(const kernel_context *context, const cluster *clusters,
                                             cluster_pair_block *block, kernel_variant variant) {
    const rbe_curve_kind last_kind =
        block->has_masks ? RBE_EXCLUDED_COULOMB_CURVE : RBE_COULOMB_CURVE;
    for (rbe_curve_kind kind = RBE_COULOMB_CURVE; kind <= last_kind; kind++) {
        vec weights[BLOCK_SIZE];
        FOR_EACH_IN_BLOCK(b) {
            weights[b] = block->i_atoms[b]->q * clusters[block->j_clusters[b]].q;
            if (!block->has_masks) continue;
            vec factor = get_special_factor(block->masks[b], context->special_coul);
            if (kind == RBE_EXCLUDED_COULOMB_CURVE) factor = 1 - factor;
            weights[b] *= factor;
        }
        add_curve_terms(context, block, variant, kind, weights, variant.is_general, block->coulomb);
    }
}

ALWAYS_INLINE pair_term sum_terms(const cluster_pair_block *block, size_t b) {
    return (pair_term){block->coulomb[b].force + block->vdw[b].force,
                       block->coulomb[b].energy + block->vdw[b].energy};
}

ALWAYS_INLINE void add_forces(vec_xyz *forces, const cluster_pair_block *block) {
    RBE_UNROLL
    for (size_t first = 0; first < BLOCK_SIZE; first += SEGMENT_SIZE) {
        vec_xyz *j_force = &forces[block->j_clusters[first]];
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            vec j_sum = j_force->component[axis];
            RBE_UNROLL
            for (size_t b = first; b < first + SEGMENT_SIZE; b++) {
                const vec force_over_r = sum_terms(block, b).force, d = block->d[b][axis];
                vec *i_sum = &block->i_atoms[b]->force_sum.component[axis];
                j_sum = multiply_add(force_over_r, d, j_sum);
                *i_sum = multiply_add(force_over_r, d, *i_sum);
            }
            j_force->component[axis] = j_sum;
        }
    }
}

static void tally_pair(atom_tallies *i_tallies, atom_tallies *j_tallies, const vec d[3],
                       const pair_term *term) {
    static const int rows[6] = {0, 1, 2, 0, 0, 1}, columns[6] = {0, 1, 2, 1, 2, 2};
    const vec force_over_r = term->force * (real)(COORDINATE_RESOLUTION * COORDINATE_RESOLUTION);
    vec terms[ATOM_TALLY_COUNT] = {term->energy};
    RBE_UNROLL
    for (int i = 0; i < 6; i++) terms[1 + i] = force_over_r * d[rows[i]] * d[columns[i]];
    RBE_UNROLL
    for (int i = 0; i < ATOM_TALLY_COUNT; i++) {
        i_tallies->component[i] += terms[i];
        j_tallies->component[i] += terms[i];
    }
}

ALWAYS_INLINE void add_energies(kernel_context *context, const cluster_pair_block *block) {
    FOR_EACH_IN_BLOCK(b) {
        context->coulomb_energy += block->coulomb[b].energy;
        context->vdw_energy += block->vdw[b].energy;
    }
    if (!context->tallies) return;
    FOR_EACH_IN_BLOCK(b) {
        const vec d[3] = {block->d[b][0], block->d[b][1], block->d[b][2]};
        const pair_term term = sum_terms(block, b);
        tally_pair(&context->i_tallies[block->i_atoms[b] - context->i_atoms],
                   &context->tallies[block->j_clusters[b]], d, &term);
    }
}

SPECIALISED void compute_cluster_pairs(kernel_context *context, cluster_pair_list list,
                                       kernel_variant variant) {
    const cluster *const clusters = context->clusters;
    vec_xyz *const forces = context->forces;
    for (size_t block_count = list.count / BLOCK_SIZE, index = 0; index < block_count; index++) {
        cluster_pair_block block;
        block.has_masks = variant.is_general && list.masks;
        FOR_EACH_IN_BLOCK(b) {
            /* Adjacent entries have the same j-cluster. With SEGMENT_SIZE = 1 their force updates
             * would form a dependency chain, so the block is strided. */
            const size_t pair_index =
                SEGMENT_SIZE == 1 ? index + b * block_count : index * BLOCK_SIZE + b;
            block.i_atoms[b] = &context->i_atoms[list.lanes[pair_index]];
            OPAQUE(block.i_atoms[b]); /* or each use recomputes the address */
            block.j_clusters[b] =
                list.clusters[SEGMENT_SIZE == 1
                                  ? pair_index
                                  : index * (BLOCK_SIZE / SEGMENT_SIZE) + b / SEGMENT_SIZE];
            block.masks[b] = block.has_masks ? &list.masks[pair_index] : nullptr;
            /* x + -0 is x, so compilers remove the addition. */
            block.coulomb[b] = block.vdw[b] = (pair_term){-(vec){0}, -(vec){0}};
        }
        compute_separations(clusters, &block);
        if (variant.terms & RBE_VDW_TERM && variant.potential == RBE_TABULATED)
            compute_vdw_curve_terms(context, &block, variant);
        else if (variant.terms & RBE_VDW_TERM)
            compute_vdw_terms(context, &block, variant);
        if (variant.terms & RBE_COULOMB_TERM && variant.has_coulomb_curves)
            compute_coulomb_curve_terms(context, clusters, &block, variant);
        else if (variant.terms & RBE_COULOMB_TERM)
            compute_coulomb_terms(context, clusters, &block, variant);
        add_forces(forces, &block);
        if (variant.has_energies) add_energies(context, &block);
    }
}

#endif
