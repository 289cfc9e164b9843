#include "kspace/cached_sums.h"

#include "base/waters.h"

static bool are_values_equal(const double *first, const double *second, size_t count) {
    bool equal = true;
    for (size_t i = 0; i < count; i++) equal &= first[i] == second[i];
    return equal;
}

static bool are_cells_equal(const rbe_cell *first, const rbe_cell *second) {
    bool equal = are_values_equal(first->origin, second->origin, 3);
    for (int axis = 0; axis < 3; axis++)
        equal &= are_values_equal(first->edge[axis], second->edge[axis], 3);
    return equal;
}

/* Four-site water is not cached, since its M sites also depend on ghost atoms. */
void rbe_cache_sums(rbe_cached_sums *cache, const rbe_cell *cell, const rbe_atoms *sources,
                    const rbe_message *message) {
    const size_t bytes = (size_t)sources->count * sizeof(double);
    cache->is_valid = true;
    cache->cell = *cell;
    cache->count = sources->count;
    cache->is_complete =
        sources->waters.count == 0 &&
        rbe_copy_to_buffer(&cache->positions, sources->positions, 3 * bytes) &&
        rbe_copy_to_buffer(&cache->charges, sources->charges, bytes) &&
        rbe_grow_buffer(&cache->charge_deltas, bytes) &&
        rbe_copy_to_buffer(&cache->sums, message->sums,
                           (size_t)message->entry_count * RBE_SUMS * sizeof(double));
}

static bool is_cache_applicable(const rbe_cached_sums *cache, const rbe_cell *cell,
                                const rbe_atoms *atoms) {
    return cache->is_complete && rbe_atoms_are_valid(atoms) && !atoms->device &&
           atoms->count == cache->count && atoms->waters.count == 0 &&
           are_cells_equal(cell, &cache->cell) &&
           are_values_equal(atoms->positions, cache->positions.data, 3 * (size_t)atoms->count);
}

rbe_atoms rbe_compute_charge_deltas(rbe_cached_sums *cache, const rbe_ranks *ranks,
                                    const rbe_cell *cell, const rbe_atoms *atoms) {
    if (!cache->is_valid) return (rbe_atoms){0};
    double mismatch_count = !is_cache_applicable(cache, cell, atoms);
    rbe_sum_over_ranks(ranks, &mismatch_count, 1);
    cache->is_valid = mismatch_count == 0;
    if (!cache->is_valid) return (rbe_atoms){0};
    double *charge_deltas = cache->charge_deltas.data;
    const double *cached_charges = cache->charges.data;
    for (int i = 0; i < atoms->count; i++) charge_deltas[i] = atoms->charges[i] - cached_charges[i];
    return (rbe_atoms){
        .count = atoms->count, .positions = atoms->positions, .charges = charge_deltas};
}

size_t rbe_visit_cached_sums(rbe_cached_sums *cache, bool release) {
    return rbe_visit_buffers((rbe_buffer *[]){&cache->positions, &cache->charges, &cache->sums,
                                              &cache->charge_deltas, nullptr},
                             release);
}
