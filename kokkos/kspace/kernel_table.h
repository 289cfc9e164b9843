// Adapts an evaluator class to the C core's function table, rbe_kernels.
#pragma once

#include "kspace/solver_state.h"

namespace rbe::device {

template <class Evaluator>
struct KernelTable {
    static Evaluator &get_evaluator(void *evaluator) {
        return *static_cast<Evaluator *>(evaluator);
    }

    static void *create(const rbe_layout *layout, const rbe_remap_plan *remap_plan,
                        const rbe_threads * /*threads*/) {
        Evaluator *evaluator = nullptr;
        get_solver_state(layout->device->state).try_launch("rbe::planning", [&] {
            evaluator = new Evaluator(*layout, *remap_plan);
        });
        return evaluator;
    }

    static void destroy(void *evaluator) {
        get_evaluator(evaluator).state.wait();
        delete &get_evaluator(evaluator);
    }

    static void load(void *evaluator, const rbe_box *box, const rbe_atoms *atoms) {
        Evaluator &self = get_evaluator(evaluator);
        self.sites.is_loaded = false;
        self.state.try_launch("rbe::reading_atoms", [&] { self.load_atoms(*box, *atoms); });
    }

    static rbe_site_summary get_summary(void *evaluator) {
        get_evaluator(evaluator).state.wait();
        return get_evaluator(evaluator).sites.get_summary();
    }

    static bool apply_remap_plan(void *evaluator) {
        Evaluator &self = get_evaluator(evaluator);
        return self.state.try_launch("rbe::planning", [&] { self.apply_remap_plan(); }) &&
               !self.state.get_error();
    }

    static bool sum_sites(void *evaluator, rbe_batch batch, void *sums) {
        return get_evaluator(evaluator).sum_sites(batch, static_cast<Evaluator::Sum *>(sums));
    }

    static void apply_field(void *evaluator, const rbe_field *field, const rbe_atoms *atoms,
                            rbe_batch batch, const void *sums) {
        get_evaluator(evaluator).apply_field(*field, *atoms, batch,
                                             static_cast<const Evaluator::Sum *>(sums));
    }

    static size_t get_memory_usage(const void *evaluator) {
        return static_cast<const Evaluator *>(evaluator)->count_bytes();
    }

    static rbe_kernels make_table() {
        return {create,      destroy,          load,
                get_summary, apply_remap_plan, sum_sites,
                apply_field, get_memory_usage, sizeof(typename Evaluator::Sum) == sizeof(float)};
    }
};

// Instantiated for float and double, in direct.cpp and grid.cpp.
template <class Real>
rbe_kernels make_direct_kernels();
template <class Real>
rbe_kernels make_grid_kernels();

} // namespace rbe::device
