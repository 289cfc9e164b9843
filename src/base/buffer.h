/* Aligned, grow-only scratch memory, so that steady-state steps do not allocate. */
#ifndef RBE_BASE_BUFFER_H
#define RBE_BASE_BUFFER_H

#include <stddef.h>

typedef struct rbe_buffer {
    void *data;
    size_t bytes;
} rbe_buffer;

/* Reallocation discards the contents and zeroes the memory. Returns false if allocation fails. */
bool rbe_reserve_buffer(rbe_buffer *buffer, size_t bytes);
void rbe_release_buffer(rbe_buffer *buffer);

bool rbe_reallocate_buffer(rbe_buffer *buffer, size_t bytes);

/* Preserves the contents, but guarantees only malloc's alignment. Returns false if allocation
 * fails. */
static inline bool rbe_grow_buffer(rbe_buffer *buffer, size_t bytes) {
    return bytes <= buffer->bytes || rbe_reallocate_buffer(buffer, bytes + bytes / 8);
}

/* Grows the buffer as rbe_grow_buffer does and copies `values`, which may be null if `bytes` is
 * 0. */
bool rbe_copy_to_buffer(rbe_buffer *buffer, const void *values, size_t bytes);

/* Returns the total size of a null-terminated array of buffers, and frees them if `release` is
 * set. */
size_t rbe_visit_buffers(rbe_buffer *const buffers[], bool release);

#endif
