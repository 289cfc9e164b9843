#include "bonded/terms.h"

#include "bonded/term_kernels.h"
#include "context/context.h"

#include <cstring>
#include <utility>

using namespace rbe::device;
using namespace rbe::device::bonded;

struct rbe_kokkos_terms {
    explicit rbe_kokkos_terms(Context &context) : context(context) {}

    template <class Real>
    TermTask<Real> make_task(const rbe_kokkos_term_job &job) {
        TermTask<Real> task{job,
                            model,
                            pair_table.data(),
                            pair_row_size,
                            pairs_14.coulomb_constant,
                            pairs_14.shift_12,
                            pairs_14.shift_6,
                            pairs_14.inverse_cutoff,
                            irregular_count.reserve(1),
                            irregular_rows.reserve(size_t(job.term_count) * (model.term_size + 1)),
                            has_irregular.reserve(1)};
        task.model.rows = double_rows.data();
        if (sizeof(Real) == sizeof(float)) task.model.rows = float_rows.data();
        return task;
    }

    template <class Real>
    void launch_with_totals(const rbe_kokkos_term_job &job) {
        Kokkos::parallel_reduce(
            "rbe::tally_terms", Range(0, job.term_count),
            TallyTerms<Real>{total_count, make_task<Real>(job)},
            UnmanagedView<double, Pinned>(totals.reserve(total_count), total_count));
        has_totals = job.needs_totals;
    }

    Context &context;
    rbe_bonded_model model{};
    rbe_pairs_14 pairs_14{};
    int pair_row_size = 0;
    Buffer<double> double_rows, pair_table;
    Buffer<float> float_rows;

    int64_t marker = -1;
    bool has_totals = false;
    Buffer<double, Pinned> totals;
    Buffer<int, Pinned> has_irregular;
    Buffer<int> irregular_count, irregular_rows;
    std::vector<int> host_rows;
};

rbe_kokkos_terms *rbe_kokkos_create_terms(rbe_kokkos_context *context) {
    return new (std::nothrow) rbe_kokkos_terms(get_context(context));
}

void rbe_kokkos_destroy_terms(rbe_kokkos_terms *terms) {
    if (!terms) return;
    terms->context.wait_for_marker(terms->marker, terms);
    terms->context.clear_error(terms);
    delete terms;
}

void rbe_kokkos_set_term_model(rbe_kokkos_terms *terms, const rbe_bonded_model *model) {
    const auto upload = [&] {
        terms->model = *model;
        const auto *values = static_cast<const double *>(model->rows);
        const size_t count = (size_t(model->type_count) + 1) * RBE_MAX_BONDED_COEFFICIENTS;
        copy_to_device(terms->double_rows, values, count);
        copy_to_device(terms->float_rows, std::vector<float>(values, values + count).data(), count);
    };
    terms->context.launch("rbe::set_term_model", upload, terms);
}

void rbe_kokkos_set_pairs_14(rbe_kokkos_terms *terms, const rbe_pairs_14 *pairs,
                             int atom_type_count) {
    const auto upload = [&] {
        terms->pairs_14 = *pairs;
        const size_t size = terms->pair_row_size = atom_type_count + 1;
        std::vector<double> table(2 * size * size);
        for (size_t i = 1; i < size; i++)
            for (size_t j = 1; j < size; j++) {
                table[2 * (i * size + j)] = pairs->repulsions[i][j];
                table[2 * (i * size + j) + 1] = pairs->dispersions[i][j];
            }
        copy_to_device(terms->pair_table, table.data(), table.size());
    };
    terms->context.launch("rbe::set_pairs_14", upload, terms);
}

// Double precision has only the kernel with totals, which halves its compile time.
void rbe_kokkos_launch_terms(const rbe_kokkos_term_job *jobs, int job_count) {
    if (job_count == 0) return;
    Context &context = jobs->terms->context;
    ComputeTermForces<float> kernel{};
    const auto flush_kernel = [&] {
        if (kernel.task_count > 0)
            Kokkos::parallel_for("rbe::term_forces", Range(0, kernel.starts[kernel.task_count]),
                                 kernel);
        kernel.task_count = 0;
    };
    const auto launch = [&] {
        for (const rbe_kokkos_term_job *job = jobs; job < jobs + job_count; job++) {
            rbe_kokkos_terms &terms = *job->terms;
            terms.marker = context.get_marker();
            terms.has_totals = false;
            if (job->term_count == 0 || context.get_error()) continue;
            if (!job->uses_single_precision)
                terms.launch_with_totals<double>(*job);
            else if (job->needs_totals)
                terms.launch_with_totals<float>(*job);
            else
                kernel.add_task(terms.make_task<float>(*job));
            if (kernel.task_count == kernel.max_task_count) flush_kernel();
        }
        flush_kernel();
    };
    context.launch("rbe::launch_terms", launch, jobs->terms);
}

rbe_kokkos_term_result rbe_kokkos_finish_terms(rbe_kokkos_terms *terms) {
    rbe_kokkos_term_result result{};
    terms->context.wait_for_marker(terms->marker, terms);
    if (terms->has_totals) std::memcpy(&result.totals, terms->totals.data(), sizeof result.totals);
    const auto download_irregular = [&] {
        copy_to_host(&result.irregular_count, terms->irregular_count.data(), 1);
        terms->host_rows.resize(size_t(result.irregular_count) * (terms->model.term_size + 1));
        copy_to_host(terms->host_rows.data(), terms->irregular_rows.data(),
                     terms->host_rows.size());
        clear_array(terms->irregular_count.data(), 1);
        result.irregular_rows = terms->host_rows.data();
    };
    if (terms->has_irregular.data() && std::exchange(*terms->has_irregular.data(), 0))
        terms->context.launch("rbe::download_irregular_terms", download_irregular, terms);
    result.error = terms->context.get_error();
    return result;
}
