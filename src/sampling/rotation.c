/* The stratified sampler with an automatic batch. For each epoch, rank 0 draws a key. */
#include "sampling/rotation.h"

#include "sampling/sampler.h"

static rbe_status start_sampling(rbe_sampler *sampler) {
    const rbe_device *device = sampler->plane->device;
    const size_t count = (size_t)sampler->kvectors->on_device.count;
    return rbe_check_allocation(
        sampler->plane->ranks,
        rbe_reserve_device_buffer(&sampler->device_tables, device, count * sizeof(rbe_schedule)) &&
            rbe_reserve_device_buffer(&sampler->entries, device, (count + 1) * sizeof(rbe_entry)));
}

static void sum_levels(const rbe_sampler *sampler, const rbe_noise *noise,
                       rbe_weight_histogram_totals *totals) {
    const rbe_process_plane *plane = sampler->plane;
    const rbe_device *device = plane->device;
    const rbe_weight_histogram_job job = {noise->model,
                                          rbe_get_device_pointer(&sampler->device_tables)};
    const int count = job.model.kvector_list.count;
    if (device->calls)
        device->calls->run_loop(device->state, RBE_LOOP_weight_histogram, &job, count, totals);
    for (int index = 0; !device->calls && index < count; index++) {
        double terms[RBE_LEVEL_SUM_COUNT];
        const int level = rbe_assign_level(&job, index, terms);
        for (int i = 0; i < RBE_LEVEL_SUM_COUNT; i++) totals->sums[level][i] += terms[i];
        if (terms[RBE_LEVEL_POWER] > totals->max_power[level])
            totals->max_power[level] = terms[RBE_LEVEL_POWER];
    }
    rbe_reduce_over_plane(plane, RBE_MAX_OF_DOUBLES, totals->max_power, RBE_LEVEL_COUNT);
    rbe_reduce_totals(plane, totals->sums, sizeof totals->sums);
}

/* A symmetry group of weight w and power p adds (w - 1)^2 p to a step's squared error if it is
 * selected, and p otherwise. The peak is estimated as the mean plus four standard deviations plus
 * twice the largest such term, which matters if a step has only a few of them. */
static bool is_within_limits(rbe_noise_limits limits, const rbe_weight_histogram_totals *levels,
                             const float weights[RBE_MAX_WEIGHT_LEVEL + 1], int threshold) {
    double force = 0, measured = 0, energy = 0, step_variance = 0, max_term = 0;
    for (int level = threshold + 1; level < RBE_LEVEL_COUNT; level++) {
        const double *sums = levels->sums[level];
        if (sums[RBE_LEVEL_POWER] == 0) continue;
        const double weight = weights[rbe_get_weight_level(level, threshold)], excess = weight - 1;
        force += excess * sums[RBE_LEVEL_POWER];
        measured += excess * sums[RBE_LEVEL_MEASURED];
        energy += excess * sums[RBE_LEVEL_ENERGY_2];
        step_variance += (excess * excess * excess + 1) * excess / weight * sums[RBE_LEVEL_POWER_2];
        max_term = fmax(max_term, fmax(excess * excess, 1) * levels->max_power[level]);
    }
    return force <= limits.force && energy <= limits.energy &&
           fmax(force, measured) + 4 * sqrt(step_variance) + 2 * max_term <= limits.peak_force;
}

static uint64_t draw_key(const rbe_sampler *sampler) {
    uint32_t words[4] = {0};
    if (sampler->plane->ranks->rank == 0)
        rbe_draw_random_words(sampler, sampler->epoch.start, 0, words);
    rbe_broadcast(sampler->plane->ranks, words, 2 * sizeof *words);
    return (uint64_t)words[0] << 32 | words[1];
}

/* Finds by bisection the lowest threshold whose noise is within the limits. */
static void fit_batch(rbe_sampler *sampler, const rbe_noise *noise, rbe_noise_limits limits) {
    rbe_weight_histogram_totals levels = {{{0}}, {0}};
    sum_levels(sampler, noise, &levels);
    rbe_phases_job job = {noise->model.kvector_list.entries,
                          rbe_get_device_pointer(&sampler->device_tables), draw_key(sampler),
                          .threshold = RBE_LEVEL_COUNT - 1};
    for (int i = 0; i <= RBE_MAX_WEIGHT_LEVEL; i++)
        job.weights[i] = (float)exp2((double)i / RBE_LEVELS_PER_OCTAVE);
    for (int rejected_threshold = -1; job.threshold - rejected_threshold > 1;) {
        const int middle = (rejected_threshold + job.threshold) / 2;
        *(is_within_limits(limits, &levels, job.weights, middle) ? &job.threshold
                                                                 : &rejected_threshold) = middle;
    }
    RBE_RUN_LOOP(sampler->plane->device, phases, &job, noise->model.kvector_list.count, nullptr);

    sampler->mean_kvector_count = sampler->mean_entry_count = 0;
    for (int level = 0; level < RBE_LEVEL_COUNT; level++) {
        const double *sums = levels.sums[level];
        const double weight = job.weights[rbe_get_weight_level(level, job.threshold)];
        sampler->selects_all &= weight == 1 || sums[RBE_LEVEL_SYMMETRY_GROUPS] == 0;
        sampler->mean_entry_count += sums[RBE_LEVEL_SYMMETRY_GROUPS] / weight;
        sampler->mean_kvector_count += sums[RBE_LEVEL_KVECTORS] / weight;
        sampler->variance += (weight - 1) * sums[RBE_LEVEL_POWER];
    }
}

/* The host needs the batch's entry count only for a reduction over ranks. */
static rbe_batch get_batch(rbe_sampler *sampler, int64_t step) {
    const rbe_device *device = sampler->plane->device;
    const rbe_kvector_list list = sampler->kvectors->on_device;
    const rbe_select_job job = {list.entries, rbe_get_device_pointer(&sampler->device_tables),
                                rbe_get_device_pointer(&sampler->entries),
                                (uint32_t)(step - sampler->epoch.start)};
    if (device->calls) {
        rbe_select_totals totals = {list.count};
        device->calls->run_loop(device->state, RBE_LOOP_select, &job, list.count,
                                sampler->plane->ranks->sum ? &totals : nullptr);
        return (rbe_batch){job.batch, (int)totals.count};
    }
    int count = 0;
    for (int index = 0; index < list.count; index++) {
        job.batch[count] = rbe_make_selected_entry(&job, index);
        count += rbe_is_selected(&job, index);
    }
    return (rbe_batch){job.batch, count};
}

const rbe_scheme rbe_rotation = {false, start_sampling, fit_batch, get_batch};
