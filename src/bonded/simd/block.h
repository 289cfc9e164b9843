/* A block of terms passes through the stages of the kernel in the L1 cache: gather, formula, tally
 * and scatter. Only the formula stage is compiled for each formula. */
#ifndef RBE_BONDED_SIMD_BLOCK_H
#define RBE_BONDED_SIMD_BLOCK_H

#include "bonded/geometry.h"
#include "bonded/kernels.h"
#include "bonded/simd/quads.h"

enum { BATCH_COUNT = 8, BLOCK_SIZE = BATCH_COUNT * LANES };

/* One term in each lane. */
typedef struct term_batch {
    RBE_TERM term;
    vec coefficients[RBE_MAX_BONDED_COEFFICIENTS];
} term_batch;

/* Consecutive terms share atoms, so they go to different batches: successive updates of the forces
 * then seldom wait for each other. */
ALWAYS_INLINE const int *get_term(const int *terms, int term_size, int batch, int lane) {
    return terms + (ptrdiff_t)batch * (term_size + 1) +
           (ptrdiff_t)lane * BATCH_COUNT * (term_size + 1);
}

/* The atom of a term that a vector of rbe_bonded_term belongs to. */
ALWAYS_INLINE int get_atom_slot(int vector) { return vector + (vector > 0); }

/* Positions are subtracted in double precision, so accuracy does not depend on the box. */
ALWAYS_INLINE void gather_positions(const rbe_bonded_job *job, const int *terms, int term_size,
                                    term_batch *batches) {
    const double *positions = job->positions;
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
        quad quads[3][LANES];
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            const int *atoms = get_term(terms, term_size, batch, lane);
            const double_quad origin = *(const double_quad *)(positions + 3 * (ptrdiff_t)atoms[1]);
            RBE_UNROLL
            for (int i = 0; i < term_size - 1; i++) {
                const double *position = positions + 3 * (ptrdiff_t)atoms[get_atom_slot(i)];
                quads[i][lane] =
                    __builtin_convertvector(*(const double_quad *)position - origin, quad);
            }
        }
        RBE_UNROLL
        for (int i = 0; i < term_size - 1; i++) {
            vec columns[4];
            convert_quads_to_columns(quads[i], columns);
            batches[batch].term.positions[i] = rbe_make_vector3(columns[0], columns[1], columns[2]);
        }
    }
}

/* Prefetches the atoms of the block at `terms`, and the terms of the block after it. Neighboring
 * terms share most atoms, so one outer atom of each is enough. */
ALWAYS_INLINE void prefetch_block(const rbe_bonded_job *job, const int *terms, int term_size) {
    const ptrdiff_t stride = term_size + 1;
    const double *positions = job->positions, *forces = job->forces;
    for (int first = 0; first < BLOCK_SIZE; first += 4, terms += 4 * stride) {
        __builtin_prefetch(terms + BLOCK_SIZE * stride);
        RBE_UNROLL
        for (ptrdiff_t i = 0; i < 4; i++) {
            const ptrdiff_t atom = terms[i * stride + i % 2 * (term_size - 1)];
            __builtin_prefetch(positions + 3 * atom);
            __builtin_prefetch(forces + 3 * atom);
        }
    }
}

ALWAYS_INLINE void gather_coefficients(const rbe_bonded_model *model, const int *terms,
                                       int term_size, term_batch *batches) {
    const real *table = model->rows;
    const int coefficient_count = model->coefficient_count;
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
        const real *rows[LANES];
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = table + (ptrdiff_t)RBE_MAX_BONDED_COEFFICIENTS *
                                     get_term(terms, term_size, batch, lane)[term_size];
        for (int first = 0; first < coefficient_count; first += 4) {
            quad quads[LANES];
            vec columns[4];
            RBE_UNROLL
            for (int lane = 0; lane < LANES; lane++)
                quads[lane] = *(const quad *)(rows[lane] + first);
            convert_quads_to_columns(quads, columns);
            RBE_UNROLL
            for (int i = 0; i < 4; i++) batches[batch].coefficients[first + i] = columns[i];
        }
    }
}

/* The fraction of each term that is tallied here, going by every `step`th of its atoms. */
static vec compute_tally_fractions(const rbe_bonded_job *job, const int *terms, int term_size,
                                   int step, int batch) {
    vec counts = splat(0);
    int atom_count = 0;
    for (int i = 0; i < term_size; i += step, atom_count++)
        counts += MAP_LANES(get_term(terms, term_size, batch, lane)[i] < job->updated_count);
    return counts / (real)atom_count;
}

/* Partial sums over a few blocks, in the kernel's precision. */
typedef struct block_sums {
    vec energy, virial[6];
    vec vdw_energy_14, coulomb_energy_14, virial_14[6];
} block_sums;

ALWAYS_INLINE void tally_terms(const rbe_bonded_job *job, const int *terms, int term_size,
                               const term_batch *batches, block_sums *sums) {
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
        const RBE_TERM *term = &batches[batch].term;
        vec fractions = splat(1);
        if (job->updated_count < job->atom_count)
            fractions = compute_tally_fractions(job, terms, term_size, 1, batch);
        sums->energy += fractions * term->energy;
        RBE_UNROLL
        for (int i = 0; i < term_size - 1; i++)
            rbe_add_outer_product(sums->virial, term->positions[i],
                                  rbe_scale_vector(fractions, term->forces[i]));
    }
}

ALWAYS_INLINE void scatter_forces(const rbe_bonded_job *job, const int *terms, int term_size,
                                  const term_batch *batches) {
    typedef UNALIGNED(double, 2 * sizeof(double)) double_pair;
    double *forces = job->forces;
    const int updated_count = job->updated_count;
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
        const RBE_TERM *term = &batches[batch].term;
        RBE_VECTOR3 origin_force = rbe_negate_vector(term->forces[0]);
        RBE_UNROLL
        for (int i = 1; i < term_size - 1; i++)
            origin_force = rbe_subtract_vectors(origin_force, term->forces[i]);
        RBE_UNROLL
        for (int slot = 0; slot < term_size; slot++) {
            const RBE_VECTOR3 force = slot == 1 ? origin_force : term->forces[slot - (slot > 0)];
            vec columns[4] = {force.x, force.y, force.z, force.z};
            convert_columns_to_quads(columns);
            const real *quads = (const real *)columns;
            OPAQUE(quads); /* Loads are cheaper than extractions from registers. */
            RBE_UNROLL
            for (int lane = 0; lane < LANES; lane++) {
                const int atom = get_term(terms, term_size, batch, lane)[slot];
                if (__builtin_expect(atom >= updated_count, 0)) continue;
                const double_quad value = __builtin_convertvector(
                    *(const quad *)(quads + get_quad_offset(lane)), double_quad);
                double *sum = forces + 3 * (ptrdiff_t)atom;
                *(double_pair *)sum += __builtin_shufflevector(value, value, 0, 1);
                sum[2] += value[2];
            }
        }
    }
}

#endif
