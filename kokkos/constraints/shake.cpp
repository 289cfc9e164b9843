#include "constraints/solve_clusters.h"
#include "context/context.h"

#include <memory>

using namespace rbe::device;
using namespace rbe::device::constraints;

struct rbe_kokkos_shake {
    Context &context;
    Buffer<ErrorFlags, Pinned> flags;
    Buffer<Virial, Pinned> virial;
};

namespace {

template <class Real>
void launch_kernel(const rbe_kokkos_shake &shake, const rbe_kokkos_shake_step &step) {
    const SolveClusters<Real> solver{step, shake.flags.data()};
    const Range range(0, step.cluster_count);
    if (step.virial || step.virials.data)
        Kokkos::parallel_reduce(
            "rbe::shake::solve_with_virial", range, SolveClustersWithVirial<Real>{{}, solver},
            Kokkos::View<Virial, Pinned, Kokkos::MemoryUnmanaged>(shake.virial.data()));
    else
        Kokkos::parallel_for("rbe::shake::solve", range, solver);
}

// A kernel may set `flag` at any time, so only a flag that was seen set is cleared.
bool test_and_clear_flag(volatile int &flag) {
    if (!flag) return false;
    flag = 0;
    return true;
}

} // namespace

rbe_kokkos_shake *rbe_kokkos_shake_create(rbe_kokkos_context *context) try {
    std::unique_ptr<rbe_kokkos_shake> shake(new rbe_kokkos_shake{get_context(context), {}, {}});
    shake->flags.reserve(1);
    shake->virial.reserve(1);
    return shake.release();
} catch (const std::bad_alloc &) {
    return nullptr;
}

void rbe_kokkos_shake_destroy(rbe_kokkos_shake *shake) {
    if (!shake) return;
    shake->context.wait(shake);
    shake->context.clear_error(shake);
    delete shake;
}

void rbe_kokkos_shake_launch(rbe_kokkos_shake *shake, const rbe_kokkos_shake_step *step) {
    if (step->cluster_count == 0) return;
    const auto launch =
        step->positions.single_precision ? launch_kernel<float> : launch_kernel<double>;
    shake->context.launch("rbe::shake", [&] { launch(*shake, *step); }, shake);
    if (!step->virial) return;
    shake->context.wait(shake);
    for (int i = 0; i < 6; i++) step->virial[i] += shake->virial.data()->components[i];
}

rbe_kokkos_shake_status rbe_kokkos_shake_poll_status(rbe_kokkos_shake *shake) {
    ErrorFlags &flags = *shake->flags.data();
    return {test_and_clear_flag(flags.is_singular), test_and_clear_flag(flags.has_no_solution),
            shake->context.get_error()};
}
