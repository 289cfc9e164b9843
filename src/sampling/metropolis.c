#include "sampling/metropolis.h"

#include "sampling/batch_lists.h"

#include <stdlib.h>

typedef struct axis_row {
    double tail;  /* the target's mass at this |m| and beyond */
    double ratio; /* target / proposal */
} axis_row;

typedef struct chain_tables {
    double width[3]; /* s */
    int first_row[4];
    double first_nonzero[3]; /* the target's mass by its first axis with m != 0 */
    double mass;             /* the paper's S */
    double inflation;        /* variance factor due to repeated k-vectors */
    axis_row rows[];
} chain_tables;

static const axis_row *get_axis_rows(const chain_tables *tables, int axis) {
    return tables->rows + tables->first_row[axis];
}

/* Draws one component of m from the target distribution of `axis`, restricted to |m| >= min_m. */
static int draw_component(const chain_tables *tables, int axis, int min_m, uint32_t word) {
    const axis_row *rows = get_axis_rows(tables, axis);
    const double variate = rbe_convert_to_uniform(word) * rows[min_m].tail;
    int m = min_m;
    while (rows[m + 1].tail >= variate) m++;
    return word & 1 ? m : -m;
}

rbe_chain rbe_start_chain(const rbe_sampler *sampler, int64_t step) {
    const chain_tables *tables = sampler->host_tables.data;
    rbe_chain chain = {.step = step, .draw_count = 1};
    uint32_t words[4];
    rbe_draw_random_words(sampler, step, 0, words);
    const double variate = rbe_convert_to_uniform(words[3]) * tables->mass;
    const double *masses = tables->first_nonzero;
    const int first = variate < masses[0] ? 0 : variate < masses[0] + masses[1] ? 1 : 2;
    for (int axis = first; axis < 3; axis++)
        chain.m[axis] = draw_component(tables, axis, axis == first, words[axis]);
    return chain;
}

bool rbe_advance_chain(const rbe_sampler *sampler, rbe_chain *chain) {
    const chain_tables *tables = sampler->host_tables.data;
    uint32_t words[8];
    rbe_draw_random_words(sampler, chain->step, chain->draw_count++, words);
    rbe_draw_random_words(sampler, chain->step, chain->draw_count++, words + 4);
    int proposal[3];
    double acceptance_ratio = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double radius = tables->width[axis] * sqrt(-log(rbe_convert_to_uniform(words[axis])));
        proposal[axis] =
            (int)lround(radius * cos(2 * RBE_PI * rbe_convert_to_uniform(words[3 + axis])));
        const axis_row *rows = get_axis_rows(tables, axis);
        acceptance_ratio *= rows[abs(proposal[axis])].ratio / rows[abs(chain->m[axis])].ratio;
    }
    /* k = 0 has no mass in the target, so proposing it is an ordinary rejection. */
    if (!(proposal[0] || proposal[1] || proposal[2]) ||
        rbe_convert_to_uniform(words[6]) >= acceptance_ratio)
        return false;
    for (int axis = 0; axis < 3; axis++) chain->m[axis] = proposal[axis];
    return true;
}

static bool build_tables(rbe_sampler *sampler) {
    const rbe_field *field = &sampler->field;
    chain_tables header = {0};
    for (int axis = 0; axis < 3; axis++) {
        header.width[axis] =
            field->splitting.g * rbe_compute_norm(field->box.vectors[axis]) / RBE_PI;
        /* Covers every proposal and every k-vector of the sum. The last row is a zero sentinel. */
        header.first_row[axis + 1] = header.first_row[axis] + (int)(11 * header.width[axis]) + 3;
    }
    if (!rbe_reserve_buffer(&sampler->host_tables,
                            sizeof header + (size_t)header.first_row[3] * sizeof(axis_row)))
        return false;
    chain_tables *tables = sampler->host_tables.data;
    *tables = header;
    double later_axes_mass = 1;
    for (int axis = 2; axis >= 0; axis--) {
        axis_row *rows = tables->rows + header.first_row[axis];
        const int last = header.first_row[axis + 1] - header.first_row[axis] - 1;
        const double s = header.width[axis];
        rows[last] = (axis_row){0};
        for (int m = last - 1; m >= 0; m--) {
            const double target = exp(-(m / s) * (m / s));
            const double proposal = (erfc((m - 0.5) / s) - erfc((m + 0.5) / s)) / 2;
            rows[m] = (axis_row){rows[m + 1].tail + (m ? 2 : 1) * target,
                                 target > 0 ? target / proposal : 0};
        }
        tables->mass += tables->first_nonzero[axis] = rows[1].tail * later_axes_mass;
        later_axes_mass *= rows[0].tail;
    }
    return true;
}

/* A rejection repeats a k-vector. With acceptance rate a, that multiplies the variance by (2 - a) /
 * a, up to the length of the chain. */
static double estimate_variance_inflation(const rbe_sampler *sampler) {
    enum { TRIAL_COUNT = 1024 };
    double accepted_count = 1;
    for (int trial = 1; trial < TRIAL_COUNT; trial++) {
        rbe_chain chain = rbe_start_chain(sampler, -trial);
        accepted_count += rbe_advance_chain(sampler, &chain);
    }
    return 2 * TRIAL_COUNT / accepted_count - 1;
}

static rbe_weighting get_weighting(const rbe_sampler *sampler) {
    const chain_tables *tables = sampler->host_tables.data;
    return (rbe_weighting){
        true, tables->mass / 2, {tables->width[0], tables->width[1], tables->width[2]}};
}

static void set_size(rbe_sampler *sampler, int size) {
    sampler->selects_all = false;
    sampler->mean_kvector_count = sampler->mean_entry_count = sampler->capacity = size;
}

/* An automatic batch is never larger than the k-vector list, since it would cost more than the full
 * sum. */
static double get_max_size(const rbe_sampler *sampler) {
    return sampler->requested_size > 0
               ? sampler->requested_size
               : fmin((double)sampler->kvectors->symmetry_group_count, RBE_BATCH_LIMIT);
}

static rbe_status start_sampling(rbe_sampler *sampler) {
    if (rbe_check_allocation(sampler->plane->ranks, build_tables(sampler)) != RBE_OK)
        return RBE_NO_MEMORY;
    ((chain_tables *)sampler->host_tables.data)->inflation =
        fmin(estimate_variance_inflation(sampler), get_max_size(sampler));
    if (sampler->requested_size > 0) set_size(sampler, sampler->requested_size);
    return RBE_OK;
}

/* As in the published method, the energy variance limit is ignored. */
static void fit_batch(rbe_sampler *sampler, const rbe_noise *noise, rbe_noise_limits limits) {
    const chain_tables *tables = sampler->host_tables.data;
    const double single_draw_variance =
        tables->inflation * rbe_compute_list_variance(sampler, noise, get_weighting(sampler));
    if (sampler->requested_size == RBE_BATCH_AUTO) {
        /* Quantized to eighths of an octave, so that rounding in the measurements does not change
         * the plan. */
        const double size =
            ceil(exp2(ceil(8 * log2(fmax(single_draw_variance / limits.force, 1))) / 8));
        if (!(size < get_max_size(sampler))) return;
        set_size(sampler, (int)size);
    }
    sampler->variance = single_draw_variance / sampler->capacity;
}

/* A k-vector outside the list contributes nothing to the sum that the batch estimates. */
static rbe_entry make_entry(const rbe_sampler *sampler, const rbe_weighting *weighting,
                            const int m[3]) {
    const rbe_kvectors *kvectors = sampler->kvectors;
    for (int axis = 0; axis < 3; axis++)
        if (abs(m[axis]) > kvectors->kmax[axis]) return rbe_make_padding_entry();
    rbe_entry entry = rbe_make_kvector_entry(m);
    if (rbe_compute_min_k2(&sampler->field, entry.m) > kvectors->k_cutoff * kvectors->k_cutoff)
        return rbe_make_padding_entry();
    entry.weight = (float)(rbe_compute_list_weight(weighting, entry.m, 0) / sampler->capacity);
    return entry;
}

static void draw_list(const rbe_sampler *sampler, int64_t step, rbe_entry *entries) {
    const rbe_weighting weighting = get_weighting(sampler);
    rbe_chain chain = rbe_start_chain(sampler, step);
    for (int i = 0; i < sampler->capacity; i++) {
        rbe_advance_chain(sampler, &chain);
        entries[i] = make_entry(sampler, &weighting, chain.m);
    }
    qsort(entries, (size_t)sampler->capacity, sizeof *entries, rbe_compare_entries);
}

static rbe_batch get_batch(rbe_sampler *sampler, int64_t step) {
    return rbe_get_list_batch(sampler, step, draw_list);
}

const rbe_scheme rbe_metropolis = {true, start_sampling, fit_batch, get_batch};
