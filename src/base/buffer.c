#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

bool rbe_reserve_buffer(rbe_buffer *buffer, size_t bytes) {
    if (buffer->data && bytes <= buffer->bytes) return true;
    rbe_release_buffer(buffer);
    /* A large grid is accessed out of order, and with small pages each row would miss the TLB. Huge
     * pages also need far fewer page faults, which are much of a short run's cost. */
    const size_t alignment = bytes >= HUGE_PAGE / 2 ? HUGE_PAGE : CACHE_LINE;
    const size_t capacity = (bytes + bytes / 16) / alignment * alignment + alignment;
    buffer->data = aligned_alloc(alignment, capacity);
    if (!buffer->data) return false;
#ifdef MADV_HUGEPAGE
    if (alignment == HUGE_PAGE) (void)madvise(buffer->data, capacity, MADV_HUGEPAGE);
#endif
    memset(buffer->data, 0, capacity);
    buffer->bytes = capacity;
    return true;
}

void rbe_release_buffer(rbe_buffer *buffer) {
    free(buffer->data);
    *buffer = (rbe_buffer){0};
}

bool rbe_reallocate_buffer(rbe_buffer *buffer, size_t bytes) {
    void *new_data = realloc(buffer->data, bytes);
    if (new_data) *buffer = (rbe_buffer){new_data, bytes};
    return new_data != nullptr;
}

bool rbe_copy_to_buffer(rbe_buffer *buffer, const void *values, size_t bytes) {
    if (!rbe_grow_buffer(buffer, bytes)) return false;
    if (bytes) memcpy(buffer->data, values, bytes);
    return true;
}

size_t rbe_visit_buffers(rbe_buffer *const buffers[], bool release) {
    size_t bytes = 0;
    for (; *buffers; buffers++) {
        bytes += (*buffers)->bytes;
        if (release) rbe_release_buffer(*buffers);
    }
    return bytes;
}
