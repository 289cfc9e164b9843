#include "exchange/message.h"

#include <string.h>

/* Bytes reserved before the sums for a copy of the header, so that both are sent in one buffer. It
 * is a multiple of the cache line size. */
enum { HEADER_CAPACITY = (sizeof(rbe_message_header) + 63) / 64 * 64 };

bool rbe_reserve_message(rbe_message *message, const rbe_process_plane *plane, int entry_count) {
    const size_t bytes = HEADER_CAPACITY + (size_t)entry_count * RBE_SUMS * sizeof(double);
    if (!(plane->ranks->sum ? rbe_reserve_dual_buffer
                            : rbe_reserve_device_buffer)(&message->memory, plane->device, bytes))
        return false;
    message->sums = (char *)rbe_get_device_pointer(&message->memory) + HEADER_CAPACITY;
    return true;
}

/* Both conversions are in place, and use memcpy to avoid strict-aliasing violations. */
static void convert_to_doubles(char *bytes, ptrdiff_t count) {
    for (ptrdiff_t i = count - 1; i >= 0; i--) {
        float single;
        memcpy(&single, bytes + i * (ptrdiff_t)sizeof single, sizeof single);
        const double wide = single;
        memcpy(bytes + i * (ptrdiff_t)sizeof wide, &wide, sizeof wide);
    }
}

static void convert_to_floats(char *bytes, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count; i++) {
        double wide;
        memcpy(&wide, bytes + i * (ptrdiff_t)sizeof wide, sizeof wide);
        const float rounded = (float)wide;
        memcpy(bytes + i * (ptrdiff_t)sizeof rounded, &rounded, sizeof rounded);
    }
}

static void sum_over_planes(const rbe_process_plane *plane, bool floats, void *values, int count) {
    const rbe_ranks *ranks = plane->ranks;
    if (rbe_is_distributed(plane))
        ranks->bricks.reduce(ranks->context, 1U << plane->cell_axis[2],
                             floats ? RBE_ADD_FLOATS : RBE_ADD_DOUBLES, values, count);
    else if (floats)
        ranks->sum_floats(ranks->context, values, count);
    else
        ranks->sum(ranks->context, values, count);
}

void rbe_allreduce_message(const rbe_process_plane *plane, rbe_message *message, bool may_round) {
    const rbe_ranks *ranks = plane->ranks;
    if (!ranks->sum) return;
    const bool floats =
        may_round && message->float_sums && (ranks->sum_floats || rbe_is_distributed(plane));
    const bool widened = message->float_sums && !floats;
    const int count = message->entry_count * RBE_SUMS;
    const size_t sum_bytes = (size_t)count * (message->float_sums ? sizeof(float) : sizeof(double));
    const size_t header_bytes = RBE_HEADER_VALUES * (floats ? sizeof(float) : sizeof(double));
    const size_t start = HEADER_CAPACITY - header_bytes;
    const rbe_dual_buffer *memory = &message->memory;
    char *const host = memory->on_host.data;

    rbe_message_header header = message->header;
    if (floats) convert_to_floats((char *)&header, RBE_HEADER_VALUES);
    memcpy(host + start, &header, header_bytes);
    if (ranks->take_device_memory && !widened) {
        rbe_copy_to_device(memory, start, header_bytes);
        rbe_wait_for_device(plane->device);
        sum_over_planes(plane, floats, (char *)rbe_get_device_pointer(memory) + start,
                        RBE_HEADER_VALUES + count);
        rbe_copy_to_host(memory, start, header_bytes);
    } else {
        rbe_copy_to_host(memory, HEADER_CAPACITY, sum_bytes);
        if (widened) convert_to_doubles(host + HEADER_CAPACITY, count);
        sum_over_planes(plane, floats, host + start, RBE_HEADER_VALUES + count);
        if (widened) convert_to_floats(host + HEADER_CAPACITY, count);
        rbe_copy_to_device(memory, HEADER_CAPACITY, sum_bytes);
    }
    memcpy(&message->header, host + start, header_bytes);
    if (floats) convert_to_doubles((char *)&message->header, RBE_HEADER_VALUES);
}
