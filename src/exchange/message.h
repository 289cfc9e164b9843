/* The message of a step's single Allreduce. */
#ifndef RBE_EXCHANGE_MESSAGE_H
#define RBE_EXCHANGE_MESSAGE_H

#include "exchange/ranks.h"

enum { RBE_OUTPUT_FORCES, RBE_OUTPUT_ENERGIES, RBE_OUTPUT_VIRIALS, RBE_OUTPUTS };

/* Values that are summed over ranks together with the structure factors. All are doubles. */
typedef struct rbe_message_header {
    double moments[RBE_MOMENTS];
    double atom_count;
    /* Ranks that have each output array. The other ranks may have to participate. */
    double requested[RBE_OUTPUTS];
    double invalid_atom_ranks, out_of_memory_ranks, device_error_ranks; /* failure counts */
    double out_of_grid_ranks; /* ranks with atoms outside their local grid */
    double out_of_slab_ranks; /* ranks with sites beyond rbe_vacuum.max_height */
    rbe_motion motion;        /* zero except in a replanning step */
} rbe_message_header;

enum { RBE_HEADER_VALUES = sizeof(rbe_message_header) / sizeof(double) };

typedef struct rbe_message {
    rbe_message_header header;
    void *sums; /* on the device: RBE_SUMS for each entry of the batch, aligned for vectors */
    int entry_count;
    bool float_sums; /* else they are doubles */
    rbe_dual_buffer memory;
} rbe_message;

/* Not collective. Allocates the sums of `entry_count` entries. Returns false if allocation
 * fails. */
bool rbe_reserve_message(rbe_message *message, const rbe_process_plane *plane, int entry_count);

/* One Allreduce among the ranks that hold this partition, one per process plane. The sums are then
 * final, but the header must still be summed over the plane. With `may_round`, a message whose sums
 * are floats is sent as floats, including the header; otherwise it is sent as doubles. */
void rbe_allreduce_message(const rbe_process_plane *plane, rbe_message *message, bool may_round);

static inline rbe_sums rbe_get_message_sums(const rbe_message *message) {
    const rbe_sums sums = {message->sums, message->float_sums};
    return sums;
}

#endif
