/* Cached structure factors of the last potential's sources. The following force evaluation has the
 * same charges and a few more, so it sums only the differences. */
#ifndef RBE_KSPACE_CACHED_SUMS_H
#define RBE_KSPACE_CACHED_SUMS_H

#include "exchange/message.h"

typedef struct rbe_cached_sums {
    bool is_valid;    /* same on all ranks; reset by a new grid or k-vector list */
    bool is_complete; /* on this rank */
    rbe_cell cell;
    int count;
    rbe_buffer positions, charges; /* of the sources */
    rbe_buffer sums;               /* doubles: full-batch totals over all ranks */
    rbe_buffer charge_deltas;      /* current minus cached charges */
} rbe_cached_sums;

/* Must be called on every rank, with `message` in host memory. */
void rbe_cache_sums(rbe_cached_sums *cache, const rbe_cell *cell, const rbe_atoms *sources,
                    const rbe_message *message);

/* Collective. Invalidates `cache` unless `cell` and the positions on all ranks are unchanged. If it
 * stays valid, returns `atoms` with each charge replaced by its difference from the cached one. */
rbe_atoms rbe_compute_charge_deltas(rbe_cached_sums *cache, const rbe_ranks *ranks,
                                    const rbe_cell *cell, const rbe_atoms *atoms);

/* See rbe_visit_buffers. */
size_t rbe_visit_cached_sums(rbe_cached_sums *cache, bool release);

#endif
