// The C entry points of the back end.
#include "pair/backend.h"
#include "kspace/kernel_table.h"

#include <cstring>

namespace rbe::device {
namespace {

void *open_solver_state(void *handle);

void close_solver_state(void *state) { delete &get_solver_state(state); }

// The exception type of a failed allocation depends on the Kokkos version.
void *allocate_memory(void *state, size_t bytes, bool pinned) {
    void *data = nullptr;
    try {
        data = pinned ? Kokkos::kokkos_malloc<Pinned>("rbe", bytes)
                      : Kokkos::kokkos_malloc<Memory>("rbe", bytes);
    } catch (const std::exception &) {
        return nullptr;
    }
    if (pinned)
        std::memset(data, 0, bytes);
    else
        get_solver_state(state).launch("rbe::planning",
                                       [&] { clear_array(static_cast<char *>(data), bytes); });
    return data;
}

void release_memory(void *state, void *data, bool pinned) {
    get_solver_state(state).wait();
    get_solver_state(state).launch("rbe::planning", [&] {
        if (pinned)
            Kokkos::kokkos_free<Pinned>(data);
        else
            Kokkos::kokkos_free<Memory>(data);
    });
}

template <class TargetSpace, class SourceSpace>
void enqueue_copy(void *state, void *target, const void *source, size_t bytes) {
    if (bytes == 0) return;
    get_solver_state(state).launch("rbe::copying", [&] {
        Kokkos::deep_copy(
            Space(), UnmanagedView<char, TargetSpace>(static_cast<char *>(target), bytes),
            UnmanagedView<const char, SourceSpace>(static_cast<const char *>(source), bytes));
    });
}

void wait_for_queue(void *state) { get_solver_state(state).wait(); }

const char *get_error(const void *state) {
    return static_cast<const SolverState *>(state)->get_error();
}

// Estimates for an H100, where both evaluators take about 1.5 times the predicted time.
rbe_costs make_device_costs() {
    rbe_costs costs{};
    costs.site = 0.05;
    costs.direct_term = 0.006;
    costs.direct_entry = 200;
    costs.grid_start = 50000;
    for (const int width : {RBE_WIDTHS})
        costs.stencil[width] = (width <= 8 ? 0.002 : 0.01) * width * width * width;
    costs.grid_point = 0.06;
    costs.grid_entry = 0.3;
    costs.synchronization = 20000;
    costs.pair_start = 40000;
    costs.pair_site = 0.15;
    costs.coulomb_pair = costs.vdw_pair = 0.002;
    costs.joint_pair = 0.003;
    costs.cluster_radius = 1;
    return costs;
}

// With a null `handle`, each solver creates a private context.
rbe_device_calls make_device_calls(rbe_kokkos_context *handle) {
    return {.open = open_solver_state,
            .close = close_solver_state,
            .allocate = allocate_memory,
            .release = release_memory,
            .upload = enqueue_copy<Memory, Pinned>,
            .download = enqueue_copy<Pinned, Memory>,
            .wait = wait_for_queue,
            .run_loop = run_loop,
            .get_error = get_error,
            .context = handle};
}

rbe_backend make_backend(const rbe_device_calls *calls) {
    static const std::string name = std::string("Kokkos ") + Space::name();
    static const rbe_evaluators double_precision = {make_direct_kernels<double>(),
                                                    make_grid_kernels<double>()};
    static const rbe_evaluators single_precision = {make_direct_kernels<float>(),
                                                    make_grid_kernels<float>()};
    static const rbe_costs costs = make_device_costs();
    return {name.c_str(), &double_precision, &single_precision, &costs, calls};
}

struct HostTask {
    void (*task)(void *, int);
    void *argument;
    void operator()(int index) const { task(argument, index); }
};

void run_host_tasks(int task_count, void (*task)(void *, int), void *argument) {
    using Host = Kokkos::DefaultHostExecutionSpace;
    Kokkos::parallel_for("rbe::simd",
                         Kokkos::RangePolicy<Host>(0, task_count, Kokkos::ChunkSize(1)),
                         HostTask{task, argument});
    Host().fence();
}

} // namespace
} // namespace rbe::device

// Reference-counted, because each solver keeps pointers to `context` and `calls`.
struct rbe_kokkos_context {
    rbe::device::Context context;
    rbe_device_calls calls = rbe::device::make_device_calls(this);
    rbe_backend backend = rbe::device::make_backend(&calls);
    rbe_pair_backend pair_backend = rbe::device::pair::make_backend(backend.name, &context);
    std::shared_ptr<rbe_kokkos_context> caller_reference; // reset by rbe_kokkos_context_destroy
};

namespace rbe::device {
namespace {

void *open_solver_state(void *handle) try {
    auto *const shared = static_cast<rbe_kokkos_context *>(handle);
    return new SolverState(
        shared ? std::shared_ptr<Context>(shared->caller_reference, &shared->context)
               : std::make_shared<Context>());
} catch (const std::bad_alloc &) {
    return nullptr;
}

} // namespace

Context &get_context(rbe_kokkos_context *handle) { return handle->context; }

} // namespace rbe::device

const rbe_backend *rbe_kokkos_backend(void) {
    static const rbe_device_calls calls = rbe::device::make_device_calls(nullptr);
    static const rbe_backend backend = rbe::device::make_backend(&calls);
    return &backend;
}

rbe_kokkos_context *rbe_kokkos_context_create(void) try {
    const auto context = std::make_shared<rbe_kokkos_context>();
    context->caller_reference = context;
    return context.get();
} catch (const std::bad_alloc &) {
    return nullptr;
}

void rbe_kokkos_context_destroy(rbe_kokkos_context *context) {
    if (!context) return;
    context->context.wait();
    const auto reference = std::move(context->caller_reference);
}

void rbe_kokkos_context_wait(rbe_kokkos_context *context) { context->context.wait(); }

const rbe_backend *rbe_kokkos_context_backend(rbe_kokkos_context *context) {
    return &context->backend;
}

const rbe_pair_backend *rbe_kokkos_context_pair_backend(rbe_kokkos_context *context) {
    return &context->pair_backend;
}

rbe_threads rbe_kokkos_host_threads(void) {
    return {Kokkos::DefaultHostExecutionSpace().concurrency(), rbe::device::run_host_tasks};
}

// The core only tests the output pointers for null.
rbe_atoms rbe_kokkos_atoms(int atom_count, const rbe_kokkos_arrays *arrays) {
    rbe_atoms atoms{};
    atoms.count = atom_count;
    atoms.forces = static_cast<double *>(arrays->forces.data);
    atoms.energies = static_cast<double *>(arrays->energies.data);
    atoms.virials = static_cast<double *>(arrays->virials.data);
    atoms.device = arrays;
    return atoms;
}
