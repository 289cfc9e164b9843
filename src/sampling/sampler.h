/* Random batches of k-vectors. Every rank plans; rank 0 draws and broadcasts either lists of
 * entries for several steps in advance, or a key from which each rank computes its partition of an
 * epoch's batches. */
#ifndef RBE_SAMPLING_SAMPLER_H
#define RBE_SAMPLING_SAMPLER_H

#include "ewald/terms.h"
#include "model/noise.h"

typedef struct rbe_sampler rbe_sampler;

/* A start far from equilibrium changes quickly, so epochs start short and grow. */
enum { RBE_MIN_EPOCH_LENGTH = 16, RBE_EPOCH_GROWTH = 8, RBE_MAX_EPOCH_LENGTH = 512 };

/* The steps from one replanning step up to the next. A length of 0 forces replanning at the next
 * step. */
typedef struct rbe_epoch {
    int64_t start, length;
} rbe_epoch;

/* Maximum variances that a batch may add, in the units of rbe_symmetry_group_noise's power and
 * energy_2. */
typedef struct rbe_noise_limits {
    double force, energy; /* averaged over the steps */
    double peak_force;    /* force variance of any single step; may be infinite */
} rbe_noise_limits;

/* A sampling scheme. All its functions are collective. */
typedef struct rbe_scheme {
    bool draws_lists; /* the lists are replicated on every rank */
    /* Called for each new k-vector list. With a fixed batch size, the plan is then final. */
    rbe_status (*start_sampling)(rbe_sampler *sampler);
    /* Sizes an automatic batch to `limits`, and sets the variance for any batch. */
    void (*fit_batch)(rbe_sampler *sampler, const rbe_noise *noise, rbe_noise_limits limits);
    rbe_batch (*get_batch)(rbe_sampler *sampler, int64_t step);
} rbe_scheme;

extern const rbe_scheme rbe_rotation, rbe_systematic, rbe_metropolis;

struct rbe_sampler {
    const rbe_scheme *scheme;
    uint64_t seed;
    uint32_t stream;
    int requested_size; /* positive, RBE_BATCH_AUTO or RBE_BATCH_ALL */

    /* The k-vector list, and the Ewald parameters that it was built for. */
    const rbe_kvectors *kvectors;
    const rbe_process_plane *plane;
    rbe_field field;
    rbe_buffer axis_factors;

    /* The plan. */
    bool selects_all;
    double mean_kvector_count, mean_entry_count; /* over all partitions */
    int capacity;           /* maximum entries per list; 0 if the scheme draws no lists */
    double variance;        /* of the force, averaged over the steps: see model/noise.h */
    rbe_buffer host_tables; /* private to the scheme, like device_tables */
    rbe_dual_buffer device_tables;
    rbe_epoch epoch;

    /* The current batches. Lists cover the steps from first_step on. */
    rbe_dual_buffer entries;
    bool has_lists;
    int64_t first_step;
};

void rbe_init_sampler(rbe_sampler *sampler, const rbe_options *options);
void rbe_free_sampler(rbe_sampler *sampler);
size_t rbe_get_sampler_bytes(const rbe_sampler *sampler);

/* Collective; call for each new k-vector list. An automatic batch selects all k-vectors until
 * rbe_fit_sampler is called. */
rbe_status rbe_start_sampler(rbe_sampler *sampler, const rbe_kvectors *kvectors,
                             const rbe_process_plane *plane, rbe_ewald ewald);

/* Call after rbe_start_sampler, and after rbe_fit_sampler has changed the capacity. Returns false
 * if allocation fails. */
bool rbe_reserve_sampler(rbe_sampler *sampler);

static inline bool rbe_needs_lists(const rbe_sampler *sampler) {
    return !sampler->selects_all && sampler->scheme->draws_lists;
}

/* Whether the dynamics step `step` lies outside the epoch, and so requires replanning. */
static inline bool rbe_is_epoch_over(const rbe_sampler *sampler, int64_t step) {
    return step <= sampler->epoch.start || step - sampler->epoch.start >= sampler->epoch.length;
}

/* Call at a replanning step. The epoch is longer than the previous one if `step` directly follows
 * it. With `is_equilibrated`, the first, short epoch is skipped. */
void rbe_start_epoch(rbe_sampler *sampler, const rbe_step *step, bool is_equilibrated);

/* Collective. Sizes an automatic batch for the epoch, and sets the variance. limits.force = 0
 * selects all k-vectors. */
void rbe_fit_sampler(rbe_sampler *sampler, const rbe_noise *noise, rbe_noise_limits limits);

/* Collective; requires !sampler->selects_all. The batch is valid until the next call. */
static inline rbe_batch rbe_get_sampler_batch(rbe_sampler *sampler, int64_t step) {
    return sampler->scheme->get_batch(sampler, step);
}

/* For the schemes: four random words, a pure function of the seed, the stream, `step` and `index`.
 */
void rbe_draw_random_words(const rbe_sampler *sampler, int64_t step, uint32_t index,
                           uint32_t words[4]);

/* Uniform in (0, 1). */
static inline double rbe_convert_to_uniform(uint32_t word) { return (word + 0.5) / 4294967296.0; }

#endif
