// The device state of one solver: its context, and the result buffers of its loops.
#pragma once

#include "context/context.h"

extern "C" {
#include "kspace/evaluator.h"
}

#include <memory>
#include <utility>

namespace rbe::device {

// rbe_device.state points to this. It calls the context with itself as the client.
class SolverState {
public:
    explicit SolverState(std::shared_ptr<Context> context) : context(std::move(context)) {}
    SolverState(const SolverState &) = delete;
    SolverState &operator=(const SolverState &) = delete;
    ~SolverState() {
        wait();
        context->clear_error(this);
    }

    template <class Work>
    bool try_launch(const char *region, const Work &work) {
        return context->try_launch(region, work, this);
    }
    template <class Work>
    void launch(const char *region, const Work &work) {
        context->launch(region, work, this);
    }
    void wait() { context->wait(this); }
    const char *get_error() const { return context->get_error(); }
    LaunchTuner &get_tuner() { return context->tuner; }

    Buffer<double, Pinned> totals;
    Buffer<double> histogram;

private:
    std::shared_ptr<Context> context;
};

inline SolverState &get_solver_state(void *state) { return *static_cast<SolverState *>(state); }

// Implements rbe_device_calls.run_loop, in loops.cpp.
void run_loop(void *state, rbe_loop loop, const void *job, int count, void *totals);

} // namespace rbe::device
