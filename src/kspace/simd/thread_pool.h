/* State common to both evaluators: one worker per thread, each with its sites and scratch
 * buffers. */
#ifndef RBE_KSPACE_SIMD_THREAD_POOL_H
#define RBE_KSPACE_SIMD_THREAD_POOL_H

#include "kspace/evaluator.h"
#include "kspace/simd/sites.h"

#include <stdlib.h>

enum { SCRATCH_BUFFER_COUNT = 5 };

typedef struct worker_state {
    site_list sites;
    rbe_buffer scratch[SCRATCH_BUFFER_COUNT];
} worker_state;

typedef struct thread_pool {
    const rbe_layout *layout;
    rbe_threads threads;
    worker_state *workers;
    /* The arguments of the call in progress. */
    const rbe_box *box;
    const rbe_field *field;
    const rbe_atoms *atoms;
    rbe_batch batch;
    void *partial_sums;
    const void *total_sums;
} thread_pool;

static bool init_pool(thread_pool *pool, const rbe_layout *layout, const rbe_threads *threads) {
    *pool = (thread_pool){.layout = layout, .threads = *threads};
    pool->workers = calloc((size_t)threads->count, sizeof(worker_state));
    return pool->workers != nullptr;
}

static void free_pool(thread_pool *pool) {
    for (int t = 0; pool->workers && t < pool->threads.count; t++) {
        rbe_release_buffer(&pool->workers[t].sites.vector_memory);
        rbe_release_buffer(&pool->workers[t].sites.index_memory);
        for (int i = 0; i < SCRATCH_BUFFER_COUNT; i++)
            rbe_release_buffer(&pool->workers[t].scratch[i]);
    }
    free(pool->workers);
}

static size_t get_pool_bytes(const thread_pool *pool) {
    size_t bytes = 0;
    for (int t = 0; t < pool->threads.count; t++) {
        const worker_state *worker = &pool->workers[t];
        bytes += worker->sites.vector_memory.bytes + worker->sites.index_memory.bytes;
        for (int i = 0; i < SCRATCH_BUFFER_COUNT; i++) bytes += worker->scratch[i].bytes;
    }
    return bytes;
}

static bool reserve_scratch(thread_pool *pool, int buffer, size_t bytes) {
    for (int t = 0; t < pool->threads.count; t++)
        if (!rbe_reserve_buffer(&pool->workers[t].scratch[buffer], bytes)) return false;
    return true;
}

static void run_on_threads(const thread_pool *pool, void (*task)(void *, int), void *argument) {
    if (pool->threads.count == 1)
        task(argument, 0);
    else
        pool->threads.run(pool->threads.count, task, argument);
}

static void end_stage(const thread_pool *pool, rbe_stage stage) {
    rbe_record_stage_time(pool->layout->timers, stage);
}

/* Returns the first index of `thread`'s partition of `count` items. */
static int get_partition_start(const thread_pool *pool, int count, int thread) {
    return (int)((int64_t)count * thread / pool->threads.count);
}

static void load_sites_task(void *argument, int thread) {
    const thread_pool *pool = argument;
    site_list *sites = &pool->workers[thread].sites;
    const int count = pool->atoms->count;
    sites->status =
        load_sites(sites, pool->box, pool->atoms, get_partition_start(pool, count, thread),
                   get_partition_start(pool, count, thread + 1));
}

/* load_atoms and get_site_summary serve both evaluators, whose first member is their
 * thread_pool. */
static void load_atoms(void *evaluator, const rbe_box *box, const rbe_atoms *atoms) {
    thread_pool *pool = evaluator;
    pool->box = box;
    pool->atoms = atoms;
    run_on_threads(pool, load_sites_task, pool);
}

static rbe_site_summary get_site_summary(void *evaluator) {
    const thread_pool *pool = evaluator;
    rbe_site_summary summary = {RBE_OK, {0}, {{1, 1, 1}, {-1, -1, -1}}};
    for (int t = 0; t < pool->threads.count; t++) {
        const site_list *sites = &pool->workers[t].sites;
        if (sites->status != RBE_OK) summary.status = sites->status;
        for (int i = 0; i < RBE_MOMENTS; i++) summary.moments[i] += sites->moments[i];
        for (int axis = 0; axis < 3; axis++) {
            summary.bounds.low[axis] = fmin(summary.bounds.low[axis], sites->low[axis]);
            summary.bounds.high[axis] = fmax(summary.bounds.high[axis], sites->high[axis]);
        }
    }
    return summary;
}

/* Called first by every apply_field implementation. */
static void set_field_arguments(thread_pool *pool, const rbe_field *field, const rbe_atoms *atoms,
                                rbe_batch batch, const void *sums) {
    pool->field = field;
    pool->atoms = atoms;
    pool->batch = batch;
    pool->total_sums = sums;
}

#endif
