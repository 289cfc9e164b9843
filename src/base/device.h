/* Memory and loop execution of a back end, on a device or on the host. Device operations are queued
 * and run asynchronously. */
#ifndef RBE_BASE_DEVICE_H
#define RBE_BASE_DEVICE_H

#include "base/buffer.h"

/* The loops over k-vectors. Each NAME has a trivially copyable struct rbe_NAME_job, a struct of
 * doubles rbe_NAME_totals, and an inline loop body rbe_run_NAME_iteration(job, index, totals) that
 * accumulates into `totals`. */
// clang-format off
#define RBE_LOOPS(X)                                                                               \
    X(step) X(groups) X(spectrum) X(reset_power) X(record_power) X(shells) X(phases)               \
    X(list_variance) X(omitted_power) X(sum_squares)
// clang-format on

#define RBE_LOOP_ENUMERATOR(name) RBE_LOOP_##name,
/* The last two are not simple sum reductions: see sampling/rotation.h. */
typedef enum rbe_loop {
    RBE_LOOPS(RBE_LOOP_ENUMERATOR) RBE_LOOP_weight_histogram,
    RBE_LOOP_select
} rbe_loop;

/* The totals type of a loop without a reduction. */
typedef struct rbe_no_totals {
    double unused;
} rbe_no_totals;

typedef struct rbe_device_calls {
    void *(*open)(void *context); /* returns the state, or null if allocation fails */
    void (*close)(void *state);
    /* Allocates zeroed device memory or pinned host memory. Returns null on failure. */
    void *(*allocate)(void *state, size_t bytes, bool pinned);
    void (*release)(void *state, void *data, bool pinned);
    /* Both copies are asynchronous. */
    void (*upload)(void *state, void *destination, const void *pinned, size_t bytes);
    void (*download)(void *state, void *pinned, const void *source, size_t bytes);
    /* Blocks until the queue is empty. Returns immediately if it is known to be empty. */
    void (*wait)(void *state);
    /* Blocks, and writes `totals` on the host. Asynchronous if `totals` is null. */
    void (*run_loop)(void *state, rbe_loop loop, const void *job, int count, void *totals);
    /* Returns the error message of the first failure on the state's device context, or null. */
    const char *(*get_error)(const void *state);
    void *context; /* argument of open: the shared device context, or null for a private one */
} rbe_device_calls;

typedef struct rbe_device {
    const rbe_device_calls *calls; /* null for the host */
    void *state;
} rbe_device;

/* Runs a loop on the device, or on the host if there is none. `totals` must be zero-initialized. */
#define RBE_RUN_LOOP(device, name, job, count, totals)                                             \
    do {                                                                                           \
        const int loop_count = (count);                                                            \
        if ((device)->calls)                                                                       \
            (device)->calls->run_loop((device)->state, RBE_LOOP_##name, job, loop_count, totals);  \
        else                                                                                       \
            for (int loop_index = 0; loop_index < loop_count; loop_index++)                        \
                rbe_run_##name##_iteration(job, loop_index, totals);                               \
    } while (0)

static inline void rbe_wait_for_device(const rbe_device *device) {
    if (device->calls) device->calls->wait(device->state);
}

static inline const char *rbe_get_device_error(const rbe_device *device) {
    return device->calls ? device->calls->get_error(device->state) : nullptr;
}

/* An array with a host copy and a device copy; without a device only the host copy exists. It only
 * grows. Reallocation discards the contents and zeroes the memory. */
typedef struct rbe_dual_buffer {
    const rbe_device *device;
    rbe_buffer on_host, on_device;
} rbe_dual_buffer;

/* Both return false if allocation fails. The second does not allocate the host copy. */
bool rbe_reserve_dual_buffer(rbe_dual_buffer *buffer, const rbe_device *device, size_t bytes);
bool rbe_reserve_device_buffer(rbe_dual_buffer *buffer, const rbe_device *device, size_t bytes);
void rbe_release_dual_buffer(rbe_dual_buffer *buffer);

static inline void *rbe_get_device_pointer(const rbe_dual_buffer *buffer) {
    return buffer->on_device.data ? buffer->on_device.data : buffer->on_host.data;
}

static inline size_t rbe_get_dual_buffer_bytes(const rbe_dual_buffer *buffer) {
    return buffer->on_host.bytes + buffer->on_device.bytes;
}

/* Asynchronous: the host copy must not be modified until the next rbe_wait_for_device. */
void rbe_copy_to_device(const rbe_dual_buffer *buffer, size_t offset, size_t bytes);

/* Blocks until the copy is complete. */
void rbe_copy_to_host(const rbe_dual_buffer *buffer, size_t offset, size_t bytes);

#endif
