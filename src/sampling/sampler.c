#include "sampling/sampler.h"

#include "base/philox.h"
#include "sampling/batch_lists.h"

void rbe_init_sampler(rbe_sampler *sampler, const rbe_options *options) {
    const rbe_scheme *stratified = options->batch > 0 ? &rbe_systematic : &rbe_rotation;
    *sampler =
        (rbe_sampler){.scheme = options->sampler == RBE_METROPOLIS ? &rbe_metropolis : stratified,
                      .seed = options->seed,
                      .stream = options->stream,
                      .requested_size = options->batch};
}

void rbe_free_sampler(rbe_sampler *sampler) {
    rbe_release_buffer(&sampler->axis_factors);
    rbe_release_buffer(&sampler->host_tables);
    rbe_release_dual_buffer(&sampler->device_tables);
    rbe_release_dual_buffer(&sampler->entries);
}

size_t rbe_get_sampler_bytes(const rbe_sampler *sampler) {
    return sampler->axis_factors.bytes + sampler->host_tables.bytes +
           rbe_get_dual_buffer_bytes(&sampler->device_tables) +
           rbe_get_dual_buffer_bytes(&sampler->entries);
}

rbe_status rbe_start_sampler(rbe_sampler *sampler, const rbe_kvectors *kvectors,
                             const rbe_process_plane *plane, rbe_ewald ewald) {
    sampler->kvectors = kvectors;
    sampler->plane = plane;
    sampler->selects_all = true;
    sampler->has_lists = false;
    sampler->capacity = 0;
    if (sampler->requested_size == RBE_BATCH_ALL || kvectors->symmetry_group_count == 0)
        return RBE_OK;
    const size_t bytes = rbe_count_axis_rows(kvectors->kmax) * sizeof(rbe_axis_factor);
    if (rbe_check_allocation(plane->ranks, rbe_reserve_buffer(&sampler->axis_factors, bytes)) !=
        RBE_OK)
        return RBE_NO_MEMORY;
    rbe_tabulate_axes(&ewald, kvectors->kmax, sampler->axis_factors.data);
    sampler->field = rbe_make_coulomb_field(&ewald);
    return sampler->scheme->start_sampling(sampler);
}

bool rbe_reserve_sampler(rbe_sampler *sampler) {
    return !rbe_needs_lists(sampler) || rbe_reserve_lists(sampler);
}

void rbe_start_epoch(rbe_sampler *sampler, const rbe_step *step, bool is_equilibrated) {
    const rbe_epoch previous = sampler->epoch;
    const bool is_consecutive = step->purpose == RBE_DYNAMICS && previous.length > 0 &&
                                step->index == previous.start + previous.length;
    const int64_t initial_length =
        (int64_t)(is_equilibrated ? RBE_EPOCH_GROWTH : 1) * RBE_MIN_EPOCH_LENGTH;
    const int64_t length = is_consecutive ? RBE_EPOCH_GROWTH * previous.length : initial_length;
    sampler->epoch =
        (rbe_epoch){step->index, length < RBE_MAX_EPOCH_LENGTH ? length : RBE_MAX_EPOCH_LENGTH};
}

void rbe_fit_sampler(rbe_sampler *sampler, const rbe_noise *noise, rbe_noise_limits limits) {
    sampler->variance = 0;
    if (sampler->requested_size == RBE_BATCH_AUTO) {
        sampler->selects_all = true;
        sampler->has_lists = false;
        if (!(limits.force > 0 && limits.peak_force > 0 &&
              sampler->kvectors->symmetry_group_count > 0))
            return;
    } else if (sampler->selects_all) {
        return;
    }
    sampler->scheme->fit_batch(sampler, noise, limits);
}

void rbe_draw_random_words(const rbe_sampler *sampler, int64_t step, uint32_t index,
                           uint32_t words[4]) {
    words[0] = index;
    words[1] = (uint32_t)step;
    words[2] = (uint32_t)((uint64_t)step >> 32);
    words[3] = sampler->stream;
    rbe_apply_philox(sampler->seed, words);
}
