/* Loops of the stratified sampler with an automatic batch: see base/device.h. A symmetry group with
 * inclusion probability p is selected at step t of an epoch if frac(phase + t p) < p. Each step is
 * unbiased, and the noise is shifted to high frequencies, to which the atoms respond weakly. */
#ifndef RBE_SAMPLING_ROTATION_H
#define RBE_SAMPLING_ROTATION_H

#include "base/philox.h"
#include "model/symmetry_group_noise.h"

/* Probabilities are quantized, so that rounding in the measurements does not change the plan. A
 * symmetry group's quantization level is -log2 of its importance, in eighths of an octave. */
enum {
    RBE_LEVELS_PER_OCTAVE = 8,
    RBE_MAX_WEIGHT_LEVEL = 12 * RBE_LEVELS_PER_OCTAVE,
    RBE_LEVEL_COUNT = 96 * RBE_LEVELS_PER_OCTAVE,
    RBE_UNIT_IMPORTANCE_LEVEL = 24 * RBE_LEVELS_PER_OCTAVE
};

static constexpr uint32_t RBE_PHASE_PERIOD = 0x80000000u;

/* Fixed-point phase and inclusion probability of one symmetry group; RBE_PHASE_PERIOD represents 1.
 */
typedef struct rbe_schedule {
    uint32_t phase, probability;
    float weight; /* holds the level until the schedule is set */
} rbe_schedule;

/* Returns log2 of a symmetry group's weight, in levels: 0 if level <= threshold, where the group is
 * always selected. */
RBE_INLINE int rbe_get_weight_level(int level, int threshold) {
    return level <= threshold                         ? 0
           : level - threshold < RBE_MAX_WEIGHT_LEVEL ? level - threshold
                                                      : RBE_MAX_WEIGHT_LEVEL;
}

/* Loop over the k-vector list: sets each symmetry group's level, and accumulates sums per level. */
typedef struct rbe_weight_histogram_job {
    rbe_noise_model model;
    rbe_schedule *schedules;
} rbe_weight_histogram_job;

enum {
    RBE_LEVEL_SYMMETRY_GROUPS,
    RBE_LEVEL_KVECTORS,
    RBE_LEVEL_POWER,
    RBE_LEVEL_MEASURED,
    RBE_LEVEL_ENERGY_2,
    RBE_LEVEL_POWER_2, /* mean square of each group's power, which varies from step to step */
    RBE_LEVEL_SUM_COUNT
};

typedef struct rbe_weight_histogram_totals {
    double sums[RBE_LEVEL_COUNT][RBE_LEVEL_SUM_COUNT];
    double max_power[RBE_LEVEL_COUNT]; /* of a single symmetry group */
} rbe_weight_histogram_totals;

/* Stores and returns the level of symmetry group `index`, and writes its summands to `terms`. */
RBE_INLINE int rbe_assign_level(const rbe_weight_histogram_job *job, int index,
                                double terms[RBE_LEVEL_SUM_COUNT]) {
    const rbe_noise_model *model = &job->model;
    const uint16_t *m = model->kvector_list.entries[index].m;
    const rbe_symmetry_group_noise noise = rbe_estimate_symmetry_group_noise(model, index);
    const double unquantized =
        (double)RBE_UNIT_IMPORTANCE_LEVEL -
        (double)RBE_LEVELS_PER_OCTAVE *
            log2(model->kvector_list.symmetry_groups[index].importance * noise.boost);
    const int level = unquantized >= (double)RBE_LEVEL_COUNT ? RBE_LEVEL_COUNT - 1
                      : unquantized > 0                      ? (int)unquantized
                                                             : 0;
    job->schedules[index].weight = (float)level;
    terms[RBE_LEVEL_SYMMETRY_GROUPS] = 1;
    terms[RBE_LEVEL_KVECTORS] = rbe_get_multiplicity(m);
    terms[RBE_LEVEL_POWER] = noise.power;
    terms[RBE_LEVEL_MEASURED] = model->measured[index];
    terms[RBE_LEVEL_ENERGY_2] = noise.energy_2;
    terms[RBE_LEVEL_POWER_2] = rbe_get_mean_square_ratio(m) * noise.power * noise.power;
    return level;
}

/* Loop over the k-vector list: sets the schedules from the levels. A phase depends only on `key`
 * and m, so it is independent of how the k-vectors are distributed. */
typedef struct rbe_phases_job {
    const rbe_entry *entries;
    rbe_schedule *schedules;
    uint64_t key;
    int threshold;
    float weights[RBE_MAX_WEIGHT_LEVEL + 1]; /* indexed by rbe_get_weight_level */
} rbe_phases_job;
typedef rbe_no_totals rbe_phases_totals;

RBE_INLINE void rbe_run_phases_iteration(const rbe_phases_job *job, int index,
                                         rbe_phases_totals *unused) {
    (void)unused;
    const uint16_t *m = job->entries[index].m;
    const float weight =
        job->weights[rbe_get_weight_level((int)job->schedules[index].weight, job->threshold)];
    uint32_t words[4] = {m[0], m[1], m[2], 0};
    if (weight > 1) rbe_apply_philox(job->key, words);
    const rbe_schedule schedule = {words[0], (uint32_t)(RBE_PHASE_PERIOD / (double)weight), weight};
    job->schedules[index] = schedule;
}

/* Loop over the k-vector list: copies the selected symmetry groups to `batch`. If `totals` is null,
 * a device fills the rest of the batch with padding. */
typedef struct rbe_select_job {
    const rbe_entry *entries;
    const rbe_schedule *schedules;
    rbe_entry *batch;
    uint32_t elapsed_steps; /* since the start of the epoch */
} rbe_select_job;

typedef struct rbe_select_totals {
    double count;
} rbe_select_totals;

RBE_INLINE bool rbe_is_selected(const rbe_select_job *job, int index) {
    const rbe_schedule *schedule = &job->schedules[index];
    return (schedule->phase + job->elapsed_steps * schedule->probability) % RBE_PHASE_PERIOD <
           schedule->probability;
}

RBE_INLINE rbe_entry rbe_make_selected_entry(const rbe_select_job *job, int index) {
    rbe_entry entry = job->entries[index];
    entry.weight *= job->schedules[index].weight;
    return entry;
}

#endif
