/* Code common to the two schemes that draw explicit lists of entries. Rank 0 draws them without the
 * k-vector list. */
#ifndef RBE_SAMPLING_BATCH_LISTS_H
#define RBE_SAMPLING_BATCH_LISTS_H

#include "sampling/sampler.h"

/* Defines a symmetry group's weight: the inverse of the expected count of each of its k-vectors in
 * a systematic batch, or in one Metropolis draw. */
typedef struct rbe_weighting {
    bool metropolis;
    double scale;    /* probability / importance; for Metropolis, half the target's mass */
    double width[3]; /* of the Metropolis target distribution */
} rbe_weighting;

RBE_INLINE double rbe_compute_list_weight(const rbe_weighting *weighting, const uint16_t m[3],
                                          double importance) {
    double weight = 0;
    if (weighting->metropolis) {
        double exponent = 0;
        for (int axis = 0; axis < 3; axis++)
            exponent += m[axis] / weighting->width[axis] * (m[axis] / weighting->width[axis]);
        weight = weighting->scale * exp(exponent);
    } else {
        weight = weighting->scale * importance >= 1 ? 1 : 1 / (weighting->scale * importance);
    }
    /* Rounded to float, as rbe_entry stores it. */
    return (float)(weight < 1e30 ? weight : 1e30);
}

/* Loop over the k-vector list: sums the variance that `weighting` gives. */
typedef struct rbe_list_variance_job {
    rbe_noise_model model;
    rbe_weighting weighting;
} rbe_list_variance_job;

typedef struct rbe_list_variance_totals {
    double variance;
} rbe_list_variance_totals;

RBE_INLINE void rbe_run_list_variance_iteration(const rbe_list_variance_job *job, int index,
                                                rbe_list_variance_totals *totals) {
    const rbe_kvector_list *list = &job->model.kvector_list;
    const double weight = rbe_compute_list_weight(&job->weighting, list->entries[index].m,
                                                  list->symmetry_groups[index].importance);
    totals->variance += (weight - 1) * rbe_estimate_symmetry_group_noise(&job->model, index).power;
}

/* Collective. */
double rbe_compute_list_variance(const rbe_sampler *sampler, const rbe_noise *noise,
                                 rbe_weighting weighting);

/* Allocates for sampler->capacity. Returns false if allocation fails. */
bool rbe_reserve_lists(rbe_sampler *sampler);

/* Writes one step's sampler->capacity sorted entries; trailing entries may be padding. */
typedef void rbe_draw_list_function(const rbe_sampler *sampler, int64_t step, rbe_entry *entries);

/* Collective. Rank 0 draws the lists of several steps in advance, and broadcasts them in one
 * message. */
rbe_batch rbe_get_list_batch(rbe_sampler *sampler, int64_t step, rbe_draw_list_function *draw_list);

#endif
