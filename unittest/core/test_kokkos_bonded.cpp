// The device kernels of the bonded terms against the SIMD kernels, which the plugin's tests compare
// with LAMMPS.
#include "bonded/terms.h"
#include "bonded_system.h"
#include "context/device.h"

namespace {

using namespace rbe::device;

class TermSystem : BondedSystem {
public:
    TermSystem(const rbe_bonded_style &style, rbe_kokkos_context *context)
        : BondedSystem(style), terms(rbe_kokkos_create_terms(context), rbe_kokkos_destroy_terms),
          row_size(model.term_size + 1) {
        rbe_kokkos_set_term_model(terms.get(), &model);
        rbe_kokkos_set_pairs_14(terms.get(), &pairs, 2);
    }

    // The list is column-major, as a GPU's may be.
    rbe_kokkos_term_job make_device_job(bool needs_totals, bool uses_single_precision) {
        std::vector<int> columns(list.size());
        for (size_t i = 0; i < list.size(); i++)
            columns[i % row_size * term_count + i / row_size] = list[i];
        clear_array(device_forces.reserve(positions.size()), positions.size());
        return {terms.get(),
                copy_to_device(device_list, columns.data(), columns.size()),
                1,
                term_count,
                term_count,
                updated_count,
                {copy_to_device(device_positions, positions.data(), positions.size()), 3, 1, false},
                {device_forces.data(), 3, 1, false},
                {copy_to_device(device_charges, charges.data(), charges.size()), 1, 0, false},
                copy_to_device(device_types, atom_types.data(), atom_types.size()),
                needs_totals,
                uses_single_precision};
    }

    void expect_host_results(bool needs_totals, double tolerance) {
        const BondedResults expected = evaluate(RBE_ISA_BEST, false);
        const rbe_kokkos_term_result result = rbe_kokkos_finish_terms(terms.get());
        ASSERT_EQ(result.error, nullptr);
        std::vector<double> forces(positions.size());
        copy_to_host(forces.data(), device_forces.data(), forces.size());
        expect_near_in_norm(forces.data(), expected.forces.data(), forces.size(), tolerance);
        if (needs_totals) expect_near_totals(result.totals, expected.totals, tolerance);

        ASSERT_EQ(static_cast<size_t>(result.irregular_count), expected.irregular_terms.size());
        for (const int term : expected.irregular_terms) {
            const int *row = &list[term * row_size];
            const int *end = result.irregular_rows + result.irregular_count * row_size;
            EXPECT_NE(std::search(result.irregular_rows, end, row, row + row_size), end);
        }
    }

private:
    std::unique_ptr<rbe_kokkos_terms, void (*)(rbe_kokkos_terms *)> terms;
    size_t row_size;
    Buffer<double> device_positions, device_forces, device_charges;
    Buffer<int> device_list, device_types;
};

TEST(KokkosBonded, AllStylesMatchTheSimdKernels) {
    const std::unique_ptr<rbe_kokkos_context, void (*)(rbe_kokkos_context *)> context(
        rbe_kokkos_context_create(), rbe_kokkos_context_destroy);
    std::vector<std::unique_ptr<TermSystem>> systems;
    for (int index = 0; const rbe_bonded_style *style = rbe_get_bonded_style(index); index++)
        systems.push_back(std::make_unique<TermSystem>(*style, context.get()));
    for (const bool is_single : {true, false})
        for (const bool needs_totals : {false, true}) {
            std::vector<rbe_kokkos_term_job> jobs;
            jobs.reserve(systems.size());
            for (const auto &system : systems)
                jobs.push_back(system->make_device_job(needs_totals, is_single));
            rbe_kokkos_launch_terms(jobs.data(), static_cast<int>(jobs.size()));
            for (size_t index = 0; index < systems.size(); index++) {
                SCOPED_TRACE("style " + std::to_string(index) + (is_single ? ", single" : ""));
                systems[index]->expect_host_results(needs_totals, is_single ? 1e-5 : 1e-12);
            }
        }
}

} // namespace
