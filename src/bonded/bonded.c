#include "bonded/bonded.h"

#include "base/buffer.h"
#include "base/isa.h"
#include "base/status.h"
#include "bonded/kernels.h"

#include <stdlib.h>
#include <string.h>

RBE_DECLARE_KERNELS(rbe_bonded_kernels, bonded, float);
RBE_DECLARE_KERNELS(rbe_bonded_kernels, bonded, double);

enum { MIN_TERMS_PER_THREAD = 1024, PAGE_ATOMS = 32, CACHE_LINE_BYTES = 64 };

struct rbe_bonded {
    const rbe_bonded_style *style;
    rbe_bonded_model model;
    rbe_buffer double_rows, float_rows, padded_positions, irregular_terms, partitions;
    /* Each thread but the first adds to private forces, and flags the pages of PAGE_ATOMS atoms
     * that it touches. Both are zero between evaluations. */
    rbe_buffer private_forces, page_flags;
};

/* One thread's results. */
typedef struct partition {
    rbe_bonded_totals totals;
    int irregular_count;
} partition;

typedef struct evaluation {
    rbe_bonded *bonded;
    rbe_bonded_job job;
    int thread_count;
    size_t page_count; /* per thread */
} evaluation;

rbe_bonded *rbe_create_bonded(const rbe_bonded_style *style) {
    rbe_bonded *bonded = calloc(1, sizeof *bonded);
    if (bonded) bonded->style = style;
    return bonded;
}

static size_t visit_buffers(rbe_bonded *bonded, bool release) {
    return rbe_visit_buffers(
        (rbe_buffer *const[]){&bonded->double_rows, &bonded->float_rows, &bonded->padded_positions,
                              &bonded->irregular_terms, &bonded->partitions,
                              &bonded->private_forces, &bonded->page_flags, nullptr},
        release);
}

void rbe_destroy_bonded(rbe_bonded *bonded) {
    if (bonded) visit_buffers(bonded, true);
    free(bonded);
}

size_t rbe_get_bonded_bytes(rbe_bonded *bonded) { return visit_buffers(bonded, false); }

rbe_bonded_model rbe_get_bonded_model(const rbe_bonded *bonded) { return bonded->model; }

rbe_status rbe_set_bonded_coefficients(rbe_bonded *bonded, const rbe_bonded_record *record,
                                       rbe_error *error) {
#define MODEL(name, atom_count, min_count)                                                         \
    {.formula = RBE_BONDED_##name, .term_size = (atom_count), .coefficient_count = (min_count)},
    static const rbe_bonded_model models[] = {RBE_FOR_EACH_BONDED_FORMULA(MODEL)};
    const size_t value_count = ((size_t)record->type_count + 1) * RBE_MAX_BONDED_COEFFICIENTS;
    if (!rbe_reserve_buffer(&bonded->double_rows, value_count * sizeof(double)) ||
        !rbe_reserve_buffer(&bonded->float_rows, value_count * sizeof(float)))
        return rbe_report_error(error, RBE_NO_MEMORY,
                                "the coefficients of %d types need more memory",
                                record->type_count);
    double *values = memset(bonded->double_rows.data, 0, value_count * sizeof(double));
    const rbe_status status = rbe_convert_bonded_record(bonded->style, record, values, error);
    if (status != RBE_OK) return status;

    rbe_bonded_model *model = &bonded->model;
    *model = models[bonded->style->formula];
    model->type_count = record->type_count;
    model->rows = values;
    for (size_t i = 0; i < value_count; i++) {
        const int column = (int)(i % RBE_MAX_BONDED_COEFFICIENTS);
        ((float *)bonded->float_rows.data)[i] = (float)values[i];
        if (values[i] == 0) continue;
        if (column >= model->coefficient_count) model->coefficient_count = column + 1;
        if (column == RBE_WEIGHT_14_INDEX && bonded->style->pairs_14 != RBE_NO_PAIRS_14)
            model->has_pairs_14 = true;
    }
    return RBE_OK;
}

static int get_first_term(const evaluation *state, int thread) {
    return (int)((int64_t)state->job.term_count * thread / state->thread_count);
}

static double *get_private_forces(const evaluation *state, int thread) {
    return (double *)state->bonded->private_forces.data +
           (size_t)(thread - 1) * state->page_count * 3 * PAGE_ATOMS;
}

static bool *get_page_flags(const evaluation *state, int thread) {
    return (bool *)state->bonded->page_flags.data + (size_t)(thread - 1) * state->page_count;
}

static void evaluate_partition(void *argument, int thread) {
    const evaluation *state = argument;
    const rbe_bonded *bonded = state->bonded;
    const int begin = get_first_term(state, thread), end = get_first_term(state, thread + 1);
    rbe_bonded_job job = state->job;
    rbe_bonded_model model = bonded->model;
    if (thread > 0) {
        job.forces = get_private_forces(state, thread);
        bool *flags = get_page_flags(state, thread);
        for (ptrdiff_t term = begin; term < end; term++)
            for (int i = 0; i < model.term_size; i++)
                flags[(unsigned)job.terms[term * (model.term_size + 1) + i] / PAGE_ATOMS] = true;
    }
    if (job.uses_single_precision) model.rows = bonded->float_rows.data;
    const rbe_bonded_kernels *kernels = job.uses_single_precision
                                            ? RBE_SELECT_KERNELS(job.isa, bonded, float)
                                            : RBE_SELECT_KERNELS(job.isa, bonded, double);
    partition results = {0};
    results.irregular_count = kernels->evaluate(&model, &job, begin, end, &results.totals,
                                                (int *)bonded->irregular_terms.data + begin);
    ((partition *)bonded->partitions.data)[thread] = results;
}

/* Adds a range of pages from all private forces, in a fixed order. */
static void reduce_forces(void *argument, int thread) {
    const evaluation *state = argument;
    const size_t value_count = 3 * (size_t)state->job.updated_count, page_size = 3 * PAGE_ATOMS;
    const size_t page_count = ((size_t)state->job.atom_count + PAGE_ATOMS - 1) / PAGE_ATOMS;
    const size_t begin = page_count * (size_t)thread / (size_t)state->thread_count;
    const size_t end = page_count * (size_t)(thread + 1) / (size_t)state->thread_count;
    for (int source = 1; source < state->thread_count; source++) {
        double *forces = get_private_forces(state, source);
        bool *flags = get_page_flags(state, source);
        for (size_t page = begin; page < end; page++) {
            if (!flags[page]) continue;
            flags[page] = false;
            const size_t page_end = (page + 1) * page_size;
            const size_t last = page_end < value_count ? page_end : value_count;
            for (size_t i = page * page_size; i < last; i++) {
                state->job.forces[i] += forces[i];
                forces[i] = 0;
            }
        }
    }
}

static bool reserve_buffers(evaluation *state) {
    rbe_bonded *bonded = state->bonded;
    rbe_bonded_job *job = &state->job;
    if (!job->has_padded_positions) {
        const size_t bytes = 3 * (size_t)job->atom_count * sizeof(double);
        if (!rbe_reserve_buffer(&bonded->padded_positions, bytes + sizeof(double))) return false;
        job->positions = memcpy(bonded->padded_positions.data, job->positions, bytes);
    }
    const size_t flag_count = (size_t)(state->thread_count - 1) * state->page_count;
    return rbe_reserve_buffer(&bonded->irregular_terms, (size_t)job->term_count * sizeof(int)) &&
           rbe_reserve_buffer(&bonded->partitions,
                              (size_t)state->thread_count * sizeof(partition)) &&
           rbe_reserve_buffer(&bonded->page_flags, flag_count) &&
           rbe_reserve_buffer(&bonded->private_forces,
                              flag_count * 3 * PAGE_ATOMS * sizeof(double));
}

static void add_totals(rbe_bonded_totals *sum, const rbe_bonded_totals *totals) {
    sum->energy += totals->energy;
    sum->vdw_energy_14 += totals->vdw_energy_14;
    sum->coulomb_energy_14 += totals->coulomb_energy_14;
    for (int i = 0; i < 6; i++) {
        sum->virial[i] += totals->virial[i];
        sum->virial_14[i] += totals->virial_14[i];
    }
}

bool rbe_evaluate_bonded(rbe_bonded *bonded, const rbe_bonded_job *job, rbe_bonded_result *result) {
    *result = (rbe_bonded_result){0};
    if (job->term_count == 0) return true;
    evaluation state = {bonded, *job, job->term_count / MIN_TERMS_PER_THREAD,
                        ((size_t)job->atom_count / PAGE_ATOMS / CACHE_LINE_BYTES + 1) *
                            CACHE_LINE_BYTES};
    if (state.thread_count > job->threads.count) state.thread_count = job->threads.count;
    if (state.thread_count < 1) state.thread_count = 1;
    if (!reserve_buffers(&state)) return false;
    if (state.thread_count == 1) {
        evaluate_partition(&state, 0);
    } else {
        job->threads.run(state.thread_count, evaluate_partition, &state);
        job->threads.run(state.thread_count, reduce_forces, &state);
    }

    int *irregular_terms = bonded->irregular_terms.data;
    for (int thread = 0; thread < state.thread_count; thread++) {
        const partition *results = (partition *)bonded->partitions.data + thread;
        add_totals(&result->totals, &results->totals);
        memmove(irregular_terms + result->irregular_count,
                irregular_terms + get_first_term(&state, thread),
                (size_t)results->irregular_count * sizeof(int));
        result->irregular_count += results->irregular_count;
    }
    result->irregular_terms = irregular_terms;
    return true;
}
