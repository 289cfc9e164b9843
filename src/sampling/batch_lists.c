#include "sampling/batch_lists.h"

/* Long lists are drawn fewer steps in advance, so that a message stays within MAX_MESSAGE_ENTRIES.
 */
enum { MAX_PREFETCH_STEPS = 16, MAX_MESSAGE_ENTRIES = 1 << 18 };

static int get_prefetch_step_count(const rbe_sampler *sampler) {
    const int step_count = MAX_MESSAGE_ENTRIES / sampler->capacity;
    return step_count < 1 ? 1 : step_count < MAX_PREFETCH_STEPS ? step_count : MAX_PREFETCH_STEPS;
}

static size_t get_message_bytes(const rbe_sampler *sampler) {
    return (size_t)get_prefetch_step_count(sampler) * (size_t)sampler->capacity * sizeof(rbe_entry);
}

double rbe_compute_list_variance(const rbe_sampler *sampler, const rbe_noise *noise,
                                 rbe_weighting weighting) {
    const rbe_list_variance_job job = {noise->model, weighting};
    rbe_list_variance_totals totals = {0};
    RBE_RUN_LOOP(sampler->plane->device, list_variance, &job, job.model.kvector_list.count,
                 &totals);
    rbe_reduce_totals(sampler->plane, &totals, sizeof totals);
    return totals.variance;
}

bool rbe_reserve_lists(rbe_sampler *sampler) {
    return rbe_reserve_dual_buffer(&sampler->entries, sampler->plane->device,
                                   get_message_bytes(sampler));
}

rbe_batch rbe_get_list_batch(rbe_sampler *sampler, int64_t step,
                             rbe_draw_list_function *draw_list) {
    const rbe_ranks *ranks = sampler->plane->ranks;
    const ptrdiff_t capacity = sampler->capacity;
    rbe_entry *const lists = sampler->entries.on_host.data;
    if (!sampler->has_lists || step < sampler->first_step ||
        step - sampler->first_step >= get_prefetch_step_count(sampler)) {
        sampler->has_lists = true;
        sampler->first_step = step;
        for (int offset = 0; ranks->rank == 0 && offset < get_prefetch_step_count(sampler);
             offset++)
            draw_list(sampler, step + offset, lists + offset * capacity);
        rbe_broadcast(ranks, lists, get_message_bytes(sampler));
        rbe_copy_to_device(&sampler->entries, 0, get_message_bytes(sampler));
    }
    const ptrdiff_t first = (ptrdiff_t)(step - sampler->first_step) * capacity;
    const int count = rbe_find_lower_bound(lists + first, sampler->capacity,
                                           rbe_get_sort_key(rbe_make_padding_entry().m));
    return (rbe_batch){(const rbe_entry *)rbe_get_device_pointer(&sampler->entries) + first, count};
}
