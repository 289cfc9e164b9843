/* The direct evaluator: sums over all pairs of a site and a symmetry group, using per-axis phase
 * tables. */
#ifndef RBE_KSPACE_SIMD_DIRECT_H
#define RBE_KSPACE_SIMD_DIRECT_H

#include "kspace/simd/thread_pool.h"

#include "ewald/symmetry_group.h"
#include "kspace/formulas/phase.h"

enum { PHASE_TABLE, LANE_SUMS, THREAD_SUMS };

enum {
    TABLE_VECTOR_COUNT = 8,  /* site vectors per phase table */
    BLOCK_ENTRY_COUNT = 128, /* batch entries per set of per-lane sums */
    BLOCK_VECTOR_COUNT = 512 /* site vectors per reduction of the lanes to double */
};

typedef struct phase_row {
    vec phases[TABLE_VECTOR_COUNT][2];
} phase_row;

typedef struct direct_term {
    real potential[RBE_SUMS], wavenumber[3];
    int row[3];
} direct_term;

typedef struct direct_evaluator {
    thread_pool pool;
    rbe_buffer terms;
    int first_row[4]; /* in the phase table, per axis; [3] is the row count */
} direct_evaluator;

/* Tabulates the sites' phases for each m along each axis, by recurrence. With `includes_charge`,
 * the z phases are multiplied by q. */
static void tabulate_phases(const direct_evaluator *self, const site_vector *sites, int count,
                            bool includes_charge, phase_row *table) {
    for (int axis = 0; axis < 3; axis++) {
        vec step[TABLE_VECTOR_COUNT][2];
        phase_row *row = table + self->first_row[axis];
        for (int v = 0; v < count; v++) {
            rbe_compute_phase(sites[v].s[axis], step[v]);
            row->phases[v][0] = (vec){0} + 1;
            if (includes_charge && axis == 2) row->phases[v][0] = sites[v].q;
            row->phases[v][1] = (vec){0};
        }
        for (row++; row < table + self->first_row[axis + 1]; row++)
            for (int v = 0; v < count; v++)
                rbe_add_phases(row[-1].phases[v], step[v], row->phases[v]);
    }
}

static void sum_block(const direct_evaluator *self, worker_state *local_worker, rbe_batch entries,
                      int begin, int end, double *sums) {
    phase_row *table = local_worker->scratch[PHASE_TABLE].data;
    vec(*lane_sums)[RBE_SUMS] = local_worker->scratch[LANE_SUMS].data;
    memset(lane_sums, 0, (size_t)entries.count * sizeof *lane_sums);
    for (int first = begin; first < end; first += TABLE_VECTOR_COUNT) {
        const int count = min_int(TABLE_VECTOR_COUNT, end - first);
        tabulate_phases(self, local_worker->sites.vectors + first, count, true, table);
        for (int e = 0; e < entries.count; e++) {
            const uint16_t *m = entries.entries[e].m;
            const phase_row *x = table + m[0], *y = table + self->first_row[1] + m[1],
                            *z = table + self->first_row[2] + m[2];
            vec accumulators[RBE_SUMS];
            for (int i = 0; i < RBE_SUMS; i++) accumulators[i] = lane_sums[e][i];
            for (int v = 0; v < count; v++)
                rbe_add_symmetry_group_sums(x->phases[v], y->phases[v], z->phases[v], accumulators);
            for (int i = 0; i < RBE_SUMS; i++) lane_sums[e][i] = accumulators[i];
        }
    }
    for (int e = 0; e < entries.count; e++)
        for (int i = 0; i < RBE_SUMS; i++) sums[e * RBE_SUMS + i] += sum_lanes(lane_sums[e][i]);
}

static void sum_sites_direct_task(void *argument, int thread) {
    const direct_evaluator *self = argument;
    const rbe_batch batch = self->pool.batch;
    worker_state *local_worker = &self->pool.workers[thread];
    double *sums = thread ? local_worker->scratch[THREAD_SUMS].data : self->pool.partial_sums;
    memset(sums, 0, (size_t)batch.count * RBE_SUMS * sizeof(double));
    for (int v = 0; v < local_worker->sites.vector_count; v += BLOCK_VECTOR_COUNT)
        for (int e = 0; e < batch.count; e += BLOCK_ENTRY_COUNT)
            sum_block(self, local_worker,
                      (rbe_batch){batch.entries + e, min_int(BLOCK_ENTRY_COUNT, batch.count - e)},
                      v, min_int(v + BLOCK_VECTOR_COUNT, local_worker->sites.vector_count),
                      sums + (ptrdiff_t)e * RBE_SUMS);
}

static bool sum_sites_direct(void *evaluator, rbe_batch batch, void *sums) {
    direct_evaluator *self = evaluator;
    thread_pool *pool = &self->pool;
    pool->batch = batch;
    pool->partial_sums = sums;
    for (int axis = 0; axis < 3; axis++) {
        int max_m = 0;
        for (int e = 0; e < batch.count; e++)
            if (batch.entries[e].m[axis] > max_m) max_m = batch.entries[e].m[axis];
        self->first_row[axis + 1] = self->first_row[axis] + max_m + 1;
    }
    const size_t value_count = (size_t)batch.count * RBE_SUMS;
    if (!reserve_scratch(pool, PHASE_TABLE, (size_t)self->first_row[3] * sizeof(phase_row)) ||
        !reserve_scratch(pool, LANE_SUMS, sizeof(vec) * RBE_SUMS * BLOCK_ENTRY_COUNT) ||
        (pool->threads.count > 1 &&
         !reserve_scratch(pool, THREAD_SUMS, value_count * sizeof(double))) ||
        !rbe_reserve_buffer(&self->terms, (size_t)batch.count * sizeof(direct_term)))
        return false;
    run_on_threads(pool, sum_sites_direct_task, self);
    for (int t = 1; t < pool->threads.count; t++) {
        const double *thread_sums = pool->workers[t].scratch[THREAD_SUMS].data;
        for (size_t i = 0; i < value_count; i++) ((double *)sums)[i] += thread_sums[i];
    }
    return true;
}

static void apply_field_direct_task(void *argument, int thread) {
    const direct_evaluator *self = argument;
    worker_state *local_worker = &self->pool.workers[thread];
    phase_row *table = local_worker->scratch[PHASE_TABLE].data;
    const direct_term *terms = self->terms.data, *end = terms + self->pool.batch.count;
    const bool computes_forces = self->pool.field->quantity == RBE_FORCE;
    site_writer writer = make_site_writer(&local_worker->sites, self->pool.field, self->pool.atoms);
    for (int first = 0; first < local_worker->sites.vector_count; first += TABLE_VECTOR_COUNT) {
        const int count = min_int(TABLE_VECTOR_COUNT, local_worker->sites.vector_count - first);
        tabulate_phases(self, local_worker->sites.vectors + first, count, false, table);
        vec sums[TABLE_VECTOR_COUNT][3];
        for (int v = 0; v < count; v++) sums[v][0] = sums[v][1] = sums[v][2] = (vec){0};
        for (const direct_term *next = terms; next < end; next++) {
            const direct_term term = *next;
            const phase_row *x = table + term.row[0], *y = table + term.row[1],
                            *z = table + term.row[2];
            if (computes_forces)
                for (int v = 0; v < count; v++)
                    rbe_add_symmetry_group_gradient(term.potential, term.wavenumber, x->phases[v],
                                                    y->phases[v], z->phases[v], sums[v]);
            else
                for (int v = 0; v < count; v++)
                    sums[v][0] += rbe_evaluate_symmetry_group_potential(
                        term.potential, x->phases[v], y->phases[v], z->phases[v]);
        }
        write_results(&writer, first, count, sums, computes_forces);
    }
    store_net_force(&local_worker->sites, &writer);
}

static void apply_field_direct(void *evaluator, const rbe_field *field, const rbe_atoms *atoms,
                               rbe_batch batch, const void *sums) {
    direct_evaluator *self = evaluator;
    set_field_arguments(&self->pool, field, atoms, batch, sums);
    direct_term *terms = self->terms.data;
    for (ptrdiff_t e = 0; e < batch.count; e++) {
        double potential[RBE_SUMS];
        rbe_compute_potential_coefficients(field, &batch.entries[e],
                                           (const double *)sums + e * RBE_SUMS, potential);
        for (int i = 0; i < RBE_SUMS; i++)
            terms[e].potential[i] = (real)rbe_compute_diagonal_coefficient(potential, i);
        for (int axis = 0; axis < 3; axis++) {
            terms[e].wavenumber[axis] = (real)(2 * RBE_PI * batch.entries[e].m[axis]);
            terms[e].row[axis] = self->first_row[axis] + batch.entries[e].m[axis];
        }
    }
    run_on_threads(&self->pool, apply_field_direct_task, self);
}

static void destroy_direct_evaluator(void *evaluator) {
    direct_evaluator *self = evaluator;
    free_pool(&self->pool);
    rbe_release_buffer(&self->terms);
    free(self);
}

static void *create_direct_evaluator(const rbe_layout *layout, const rbe_remap_plan *remap_plan,
                                     const rbe_threads *threads) {
    (void)remap_plan;
    direct_evaluator *self = calloc(1, sizeof *self);
    if (self && init_pool(&self->pool, layout, threads)) return self;
    free(self);
    return nullptr;
}

static size_t get_direct_evaluator_bytes(const void *evaluator) {
    const direct_evaluator *self = evaluator;
    return get_pool_bytes(&self->pool) + self->terms.bytes;
}

#endif
