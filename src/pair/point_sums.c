#include "pair/point_sums.h"

#include "base/isa.h"
#include "base/status.h"

#include <math.h>

RBE_DECLARE_KERNELS(rbe_point_kernel, point, double);

/* The accumulator of one point. */
typedef struct point_job {
    const rbe_point_kernel *kernel;
    const rbe_screening *screening;
    const rbe_source *sources;
    double sum;
} point_job;

static void add_source_list(void *context, const int *list, int count, const double position[3]) {
    point_job *job = context;
    job->sum += job->kernel->sum_potential(job->screening, job->sources, list, count, position);
}

/* Returns whether all positions and charges are finite. */
static bool pack_sources(const rbe_atoms *atoms, double inverse_cutoff, rbe_source *sources) {
    double zeros[4] = {0};
    for (ptrdiff_t i = 0; i < atoms->count; i++) {
        const double *r = atoms->positions + 3 * i;
        const double values[4] = {r[0] * inverse_cutoff, r[1] * inverse_cutoff,
                                  r[2] * inverse_cutoff, atoms->charges[i]};
        sources[i] = (rbe_source){{values[0], values[1], values[2]}, values[3]};
        for (int c = 0; c < 4; c++) zeros[c] += 0 * values[c];
    }
    return zeros[0] + zeros[1] + zeros[2] + zeros[3] == 0;
}

static rbe_status check_source_lists(const rbe_source_search *search, int point_count,
                                     int source_count, rbe_error *error) {
    const int *first = search->first;
    if (first[0] < 0)
        return rbe_report_error(error, RBE_BAD_ATOMS, "search.first[0] = %d is negative", first[0]);
    if (first[point_count] > 0 && !search->listed)
        return rbe_report_error(error, RBE_BAD_ATOMS,
                                "search.listed is null, but search.first[%d] = %d", point_count,
                                first[point_count]);
    for (int p = 0; p < point_count; p++)
        if (first[p] > first[p + 1])
            return rbe_report_error(error, RBE_BAD_ATOMS,
                                    "search.first[%d] = %d exceeds search.first[%d] = %d", p,
                                    first[p], p + 1, first[p + 1]);
    /* This loop has no early exit, so that it vectorizes. */
    unsigned has_invalid_index = 0;
    for (int i = first[0]; i < first[point_count]; i++)
        has_invalid_index |= (unsigned)search->listed[i] >= (unsigned)source_count;
    if (!has_invalid_index) return RBE_OK;
    int i = first[0];
    while ((unsigned)search->listed[i] < (unsigned)source_count) i++;
    return rbe_report_error(error, RBE_BAD_ATOMS,
                            "search.listed[%d] = %d is outside the range 0 to %d", i,
                            search->listed[i], source_count - 1);
}

rbe_status rbe_sum_at_points(rbe_point_sums *sums, const rbe_pair_options *options,
                             const rbe_screening *screening, const rbe_atoms *sources,
                             const rbe_points *points, const rbe_source_search *search) {
    const double inverse_cutoff = 1 / options->cutoff;
    if (!rbe_grow_buffer(&sums->sources, (size_t)sources->count * sizeof(rbe_source)))
        return RBE_NO_MEMORY;
    rbe_source *packed = sums->sources.data;
    if (!pack_sources(sources, inverse_cutoff, packed))
        return rbe_report_error(options->error, RBE_BAD_ATOMS,
                                "a source position overflows when divided by cutoff = %g",
                                options->cutoff);
    const rbe_status status =
        search->first ? check_source_lists(search, points->count, sources->count, options->error)
                      : rbe_bin_sources(&sums->bins, search, inverse_cutoff, packed, sources->count,
                                        options->error);
    if (status != RBE_OK) return status;

    point_job job = {RBE_SELECT_KERNELS(options->isa, point, double), screening, packed, 0};
    for (ptrdiff_t p = 0; p < points->count; p++) {
        const int listed_count = search->first ? search->first[p + 1] - search->first[p] : 0;
        if (search->first && listed_count == 0) continue;
        const double *r = points->positions + 3 * p;
        const double position[3] = {r[0] * inverse_cutoff, r[1] * inverse_cutoff,
                                    r[2] * inverse_cutoff};
        if (!isfinite(position[0] + position[1] + position[2]))
            return rbe_report_error(options->error, RBE_BAD_ATOMS,
                                    "point %td has the non-numeric position (%g, %g, %g)", p, r[0],
                                    r[1], r[2]);
        job.sum = 0;
        if (search->first)
            add_source_list(&job, search->listed + search->first[p], listed_count, position);
        else
            rbe_visit_nearby_sources(&sums->bins, position, add_source_list, &job);
        points->potentials[p] += options->coulomb * inverse_cutoff * job.sum;
    }
    return RBE_OK;
}

size_t rbe_visit_point_sum_buffers(rbe_point_sums *sums, bool release) {
    return rbe_visit_buffers(
        (rbe_buffer *[]){&sums->sources, &sums->bins.first, &sums->bins.order, nullptr}, release);
}
