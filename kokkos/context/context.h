// The device context that Kspace, pair and constraint kernels share.
#pragma once

#include "context/device.h"
#include "context/launch_tuner.h"

#include <list>
#include <string>

namespace rbe::device {

// One in-order queue and its errors. The queue is Kokkos's default execution space instance, which
// LAMMPS uses too. Not thread-safe.
//
// `client` identifies the calling object, so that clear_error can discard its error when it is
// destroyed. An error with a null client lasts as long as the context.
class Context {
public:
    Context() = default;
    Context(const Context &) = delete;
    Context &operator=(const Context &) = delete;

    // Calls work(), which may enqueue kernels, in the profiling region `region`, and does not wait
    // for them. No exception may propagate through the C core, so this returns false on
    // std::bad_alloc, and records any other exception as an error.
    template <class Work>
    bool try_launch(const char *region, const Work &work, const void *client = nullptr) {
        bool had_memory = true;
        Kokkos::Profiling::pushRegion(region);
        has_queued_work = true;
        try {
            work();
        } catch (const std::bad_alloc &) {
            had_memory = false;
        } catch (const std::exception &error) {
            record_error(region, error.what(), client);
        }
        has_queued_work = true; // work() may have enqueued kernels after a wait().
        Kokkos::Profiling::popRegion();
        return had_memory;
    }

    // As try_launch, but records an allocation failure as an error too.
    template <class Work>
    void launch(const char *region, const Work &work, const void *client = nullptr) {
        if (!try_launch(region, work, client)) record_error(region, "out of memory", client);
    }

    // Blocks until all launched work is complete. No fence is issued if nothing was launched since
    // the last wait.
    void wait(const void *client = nullptr);

    // A client can take a marker after its launches, and later wait for just those. That issues no
    // fence if any client has waited in between.
    int64_t get_marker() const { return wait_count; }
    void wait_for_marker(int64_t marker, const void *client = nullptr) {
        if (marker == wait_count) wait(client);
    }

    LaunchTuner tuner;

    // The first error of any client, as "region: cause", or null. It is valid until it is cleared.
    const char *get_error() const;
    void clear_error(const void *client);

private:
    struct Error {
        const void *client;
        std::string message;
    };

    void record_error(const char *region, const char *cause, const void *client);

    bool has_queued_work = false;
    int64_t wait_count = 0;
    std::list<Error> errors; // the first of each client, oldest first
};

// The context behind a handle of the C API.
Context &get_context(rbe_kokkos_context *handle);

} // namespace rbe::device
