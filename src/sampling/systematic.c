/* The stratified sampler with a fixed batch size: systematic sampling. On the cumulative sum of the
 * symmetry groups' inclusion probabilities, each step selects the groups at r, r + 1, r + 2, ...
 * for a new random r in (0, 1). This depends on no measurement. It does not use the periodic
 * schedules of rotation.h, which can resonate with a crystal when the noise is far over the budget.
 *
 * The cumulative sum is stored only at the end of each column: the symmetry groups that differ only
 * in m[2]. */
#include "sampling/batch_lists.h"

#include <string.h>

typedef struct cumulative_table {
    rbe_weighting weighting;
    double column_ends[]; /* [m[0]][m[1]] */
} cumulative_table;

static ptrdiff_t count_columns(const rbe_kvectors *kvectors) {
    return (kvectors->kmax[0] + (ptrdiff_t)1) * (kvectors->kmax[1] + 1);
}

/* Returns the c for which the probabilities min(1, c importance) sum to the batch size. Each
 * iteration counts the symmetry groups with probability 1, and solves for the others. */
static double solve_probability_scale(const rbe_sampler *sampler) {
    enum { SATURATED, UNSATURATED, TOTAL_COUNT };
    const rbe_kvector_list list = sampler->kvectors->on_host;
    for (double scale = 0;;) {
        double totals[TOTAL_COUNT] = {0, 0};
        for (int index = 0; index < list.count; index++) {
            const double size = rbe_get_multiplicity(list.entries[index].m),
                         importance = list.symmetry_groups[index].importance;
            if (scale * importance >= 1)
                totals[SATURATED] += size;
            else
                totals[UNSATURATED] += size * importance;
        }
        rbe_reduce_over_plane(sampler->plane, RBE_ADD_DOUBLES, totals, TOTAL_COUNT);
        const double next = (sampler->requested_size - totals[SATURATED]) / totals[UNSATURATED];
        if (!(next > scale)) return scale;
        scale = next;
    }
}

static rbe_status start_sampling(rbe_sampler *sampler) {
    const rbe_kvectors *kvectors = sampler->kvectors;
    if (sampler->requested_size >= kvectors->kvector_count) return RBE_OK;
    const ptrdiff_t column_count = count_columns(kvectors);
    const size_t bytes = sizeof(cumulative_table) + (size_t)column_count * sizeof(double);
    if (rbe_check_allocation(sampler->plane->ranks,
                             column_count < INT32_MAX &&
                                 rbe_reserve_buffer(&sampler->host_tables, bytes)) != RBE_OK)
        return RBE_NO_MEMORY;
    cumulative_table *cumulative = memset(sampler->host_tables.data, 0, bytes);
    cumulative->weighting.scale = solve_probability_scale(sampler);
    const rbe_kvector_list list = kvectors->on_host;
    for (int index = 0; index < list.count; index++) {
        const uint16_t *m = list.entries[index].m;
        cumulative->column_ends[m[0] * (kvectors->kmax[1] + 1) + m[1]] +=
            1 / rbe_compute_list_weight(&cumulative->weighting, m,
                                        list.symmetry_groups[index].importance);
    }
    rbe_reduce_over_plane(sampler->plane, RBE_ADD_DOUBLES, cumulative->column_ends,
                          (int)column_count);
    for (ptrdiff_t i = 1; i < column_count; i++)
        cumulative->column_ends[i] += cumulative->column_ends[i - 1];
    sampler->selects_all = false;
    sampler->mean_kvector_count = sampler->requested_size;
    sampler->mean_entry_count = cumulative->column_ends[column_count - 1];
    sampler->capacity = (int)sampler->mean_entry_count + 1;
    return RBE_OK;
}

static void fit_batch(rbe_sampler *sampler, const rbe_noise *noise, rbe_noise_limits limits) {
    (void)limits;
    const cumulative_table *cumulative = sampler->host_tables.data;
    sampler->variance = rbe_compute_list_variance(sampler, noise, cumulative->weighting);
}

/* Returns the first column from `low` on whose end exceeds `point`. */
static int find_column(const double *ends, int low, int count, double point) {
    int stride = 1;
    for (; low + stride < count && ends[low + stride - 1] <= point; stride *= 2) low += stride;
    for (; stride > 0; stride /= 2)
        if (low + stride <= count && ends[low + stride - 1] <= point) low += stride;
    return low;
}

/* Iterator over the symmetry groups of one column. */
typedef struct column_iterator {
    int column, next;
    double end;      /* cumulative probability so far */
    rbe_entry entry; /* last symmetry group visited */
} column_iterator;

static void advance_iterator(const rbe_sampler *sampler, column_iterator *iterator, double point) {
    const rbe_kvectors *kvectors = sampler->kvectors;
    const cumulative_table *cumulative = sampler->host_tables.data;
    const int a = iterator->column / (kvectors->kmax[1] + 1),
              b = iterator->column % (kvectors->kmax[1] + 1);
    for (; iterator->end <= point && iterator->next <= kvectors->kmax[2]; iterator->next++) {
        const uint16_t m[3] = {(uint16_t)a, (uint16_t)b, (uint16_t)iterator->next};
        const double k2 = rbe_compute_min_k2(&sampler->field, m);
        if (k2 == 0 || k2 > kvectors->k_cutoff * kvectors->k_cutoff) continue;
        const double weight = rbe_compute_list_weight(
            &cumulative->weighting, m, rbe_compute_importance(&sampler->field, m, k2));
        iterator->end += 1 / weight;
        iterator->entry = (rbe_entry){
            {m[0], m[1], m[2]}, RBE_ALL_MEMBERS, (float)weight * rbe_get_full_sum_weight(m)};
    }
}

static void draw_list(const rbe_sampler *sampler, int64_t step, rbe_entry *entries) {
    const double *ends = ((const cumulative_table *)sampler->host_tables.data)->column_ends;
    const int column_count = (int)count_columns(sampler->kvectors);
    uint32_t words[4];
    rbe_draw_random_words(sampler, step, 0, words);
    column_iterator iterator = {.column = -1};
    for (int index = 0, column = 0; index < sampler->capacity; index++) {
        const double point = index + rbe_convert_to_uniform(words[0]);
        column = find_column(ends, column, column_count, point);
        if (column != iterator.column)
            iterator = (column_iterator){column, 0, column ? ends[column - 1] : 0,
                                         rbe_make_padding_entry()};
        if (column < column_count) advance_iterator(sampler, &iterator, point);
        entries[index] = iterator.entry;
    }
}

static rbe_batch get_batch(rbe_sampler *sampler, int64_t step) {
    return rbe_get_list_batch(sampler, step, draw_list);
}

const rbe_scheme rbe_systematic = {true, start_sampling, fit_batch, get_batch};
