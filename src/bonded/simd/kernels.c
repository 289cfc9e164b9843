/* Defines RBE_KERNELS for one instruction set and precision. */
#include "bonded/formulas/angles.h"
#include "bonded/formulas/bonds.h"
#include "bonded/formulas/impropers.h"
#include "bonded/formulas/torsions.h"
#include "bonded/simd/pairs_14.h"

#define NO_INLINE static __attribute__((noinline))

/* Stores a formula's results, with zeros for irregular terms. Returns the mask of those. */
ALWAYS_INLINE vec_bits store_results(const RBE_TERM *results, int term_size, RBE_TERM *term) {
    const vec_bits is_regular = (vec_bits)(results->is_regular != 0);
    term->is_regular = results->is_regular;
    term->energy = select_by_mask(is_regular, results->energy);
    RBE_UNROLL
    for (int i = 0; i < term_size - 1; i++)
        term->forces[i] = rbe_make_vector3(select_by_mask(is_regular, results->forces[i].x),
                                           select_by_mask(is_regular, results->forces[i].y),
                                           select_by_mask(is_regular, results->forces[i].z));
    return ~is_regular;
}

/* Each returns whether any term is irregular. */
#define DEFINE_FORMULA_STAGE(name, term_size, ...)                                                 \
    static bool evaluate_##name(term_batch *batches, int coefficient_count) {                      \
        vec_bits is_irregular = {0};                                                               \
        for (term_batch *batch = batches; batch < batches + BATCH_COUNT; batch++) {                \
            RBE_TERM term;                                                                         \
            term.is_regular = splat(1);                                                            \
            RBE_UNROLL                                                                             \
            for (int i = 0; i < (term_size) - 1; i++) {                                            \
                const RBE_VECTOR3 *position = &batch->term.positions[i];                           \
                term.positions[i] = rbe_make_vector3(position->x, position->y, position->z);       \
            }                                                                                      \
            rbe_evaluate_##name(&term, batch->coefficients, coefficient_count);                    \
            is_irregular |= store_results(&term, term_size, &batch->term);                         \
        }                                                                                          \
        return convert_mask_to_bits(is_irregular) != 0;                                            \
    }
RBE_FOR_EACH_BONDED_FORMULA(DEFINE_FORMULA_STAGE)

#define FORMULA_STAGE(name, ...) evaluate_##name,
static bool (*const formula_stages[])(term_batch *,
                                      int) = {RBE_FOR_EACH_BONDED_FORMULA(FORMULA_STAGE)};

ALWAYS_INLINE bool evaluate_block(const rbe_bonded_model *model, const rbe_bonded_job *job,
                                  const int *terms, const int *next_terms, int term_size,
                                  term_batch *batches, block_sums *restrict sums) {
    gather_positions(job, terms, term_size, batches);
    if (next_terms) prefetch_block(job, next_terms, term_size);
    gather_coefficients(model, terms, term_size, batches);
    const bool has_irregular = formula_stages[model->formula](batches, model->coefficient_count);
    if (job->needs_totals) tally_terms(job, terms, term_size, batches, sums);
    if (term_size == 4 && model->has_pairs_14) add_pairs_14(job, terms, batches, sums);
    scatter_forces(job, terms, term_size, batches);
    return has_irregular;
}

NO_INLINE void flush_sums(block_sums *sums, rbe_bonded_totals *totals) {
    totals->energy += sum_lanes(sums->energy);
    totals->vdw_energy_14 += sum_lanes(sums->vdw_energy_14);
    totals->coulomb_energy_14 += sum_lanes(sums->coulomb_energy_14);
    for (int i = 0; i < 6; i++) {
        totals->virial[i] += sum_lanes(sums->virial[i]);
        totals->virial_14[i] += sum_lanes(sums->virial_14[i]);
    }
    *sums = (block_sums){0};
}

/* A padding term has one atom in all its slots, so it is irregular and adds nothing. */
NO_INLINE const int *pad_terms(const int *terms, int term_count, int term_size, int *padded) {
    const int stride = term_size + 1;
    for (int i = 0; i < BLOCK_SIZE * stride; i++)
        padded[i] = terms[i < term_count * stride ? i : i % stride == term_size ? term_size : 0];
    return padded;
}

static int evaluate_terms(const rbe_bonded_model *model, const rbe_bonded_job *job, int begin,
                          int end, rbe_bonded_totals *totals, int *irregular_terms) {
    enum { BLOCKS_PER_FLUSH = 8 };
    term_batch batches[BATCH_COUNT];
    block_sums sums = {0};
    int padded[5 * BLOCK_SIZE] = {0}, irregular_count = 0;
    const int term_size = model->term_size;
    for (int first = begin, block_count = 1; first < end; first += BLOCK_SIZE, block_count++) {
        const int term_count = min_int(BLOCK_SIZE, end - first);
        const int *terms = job->terms + (ptrdiff_t)first * (term_size + 1);
        const int *next_terms = end - first >= 3 * BLOCK_SIZE
                                    ? terms + (ptrdiff_t)BLOCK_SIZE * (term_size + 1)
                                    : nullptr;
        if (term_count < BLOCK_SIZE) terms = pad_terms(terms, term_count, term_size, padded);
        const bool has_irregular =
            term_size == 2   ? evaluate_block(model, job, terms, next_terms, 2, batches, &sums)
            : term_size == 3 ? evaluate_block(model, job, terms, next_terms, 3, batches, &sums)
                             : evaluate_block(model, job, terms, next_terms, 4, batches, &sums);
        for (int i = 0; has_irregular && i < term_count; i++)
            if (batches[i % BATCH_COUNT].term.is_regular[i / BATCH_COUNT] == 0)
                irregular_terms[irregular_count++] = first + i;
        if (job->needs_totals && block_count % BLOCKS_PER_FLUSH == 0) flush_sums(&sums, totals);
    }
    if (job->needs_totals) flush_sums(&sums, totals);
    return irregular_count;
}

const rbe_bonded_kernels RBE_KERNELS = {evaluate_terms};
