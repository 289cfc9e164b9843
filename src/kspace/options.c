#include "kspace/options.h"

#include "kspace/errors.h"
#include "kspace/simd/backends.h"
#include "model/neighbor_stats.h"
#include "model/noise.h"
#include "model/splitting_choice.h"

#include <float.h>
#include <math.h>

static constexpr double MIN_ACCURACY = 1e-14;
static constexpr double MAX_ACCURACY = 0.01;

rbe_options rbe_default_options(void) {
    return (rbe_options){.accuracy = 1e-4,
                         .force_unit = 1,
                         .coulomb = 1,
                         .time_unit = 1,
                         .seed = 20210937,
                         .slab_factor = 3,
                         .threads = {.count = 1}};
}

static constexpr double MIN_MAGNITUDE = 1e-30;
static constexpr double MAX_MAGNITUDE = 1e30;

static rbe_status check_subdomains(const rbe_ranks *ranks, rbe_error *error) {
    const rbe_bricks *bricks = &ranks->bricks;
    if (!bricks->reduce && !bricks->all_to_all) return RBE_OK;
    if (!ranks->sum || !bricks->reduce || !bricks->all_to_all)
        return rbe_report_error(error, RBE_BAD_OPTION,
                                "ranks.%s is null, but a domain decomposition requires sum, "
                                "bricks.reduce and bricks.all_to_all",
                                !ranks->sum       ? "sum"
                                : !bricks->reduce ? "bricks.reduce"
                                                  : "bricks.all_to_all");
    const int *count = bricks->count;
    for (int axis = 0; axis < 3; axis++)
        if (bricks->place[axis] < 0 || bricks->place[axis] >= count[axis])
            return rbe_report_error(error, RBE_BAD_OPTION,
                                    "ranks.bricks.place[%d] = %d must be at least 0 and less than "
                                    "ranks.bricks.count[%d] = %d",
                                    axis, bricks->place[axis], axis, count[axis]);
    if ((double)count[0] * count[1] * count[2] <= INT32_MAX) return RBE_OK;
    return rbe_report_error(error, RBE_BAD_OPTION,
                            "ranks.bricks.count = (%d, %d, %d) exceeds the limit of %d ranks",
                            count[0], count[1], count[2], INT32_MAX);
}

static rbe_status check_ranges(const rbe_options *options) {
    const bool is_accuracy_implied = options->accuracy == 0 && options->g_ewald > 0;
    const struct {
        const char *name;
        double value, min, max;
        rbe_status status;
        bool is_unset;
    } ranges[] = {
        {"cutoff", options->cutoff, MIN_MAGNITUDE, MAX_MAGNITUDE, RBE_BAD_SPLITTING, false},
        {"g_ewald", options->g_ewald, MIN_MAGNITUDE, MAX_MAGNITUDE, RBE_BAD_SPLITTING,
         options->g_ewald == 0},
        {"accuracy", options->accuracy, MIN_ACCURACY, MAX_ACCURACY, RBE_BAD_ACCURACY,
         is_accuracy_implied},
        {"batch", options->batch, RBE_BATCH_ALL, RBE_BATCH_LIMIT, RBE_BAD_BATCH, false},
        {"force_unit", options->force_unit, MIN_MAGNITUDE, MAX_MAGNITUDE, RBE_BAD_OPTION, false},
        {"coulomb", options->coulomb, MIN_MAGNITUDE, MAX_MAGNITUDE, RBE_BAD_OPTION, false},
        {"time_unit", options->time_unit, MIN_MAGNITUDE, MAX_MAGNITUDE, RBE_BAD_OPTION, false},
        {"sampler", (int)options->sampler, 0, RBE_METROPOLIS, RBE_BAD_OPTION, false},
        {"splitting", (int)options->splitting, 0, RBE_PROLATE, RBE_BAD_OPTION, false},
        {"evaluator", (int)options->evaluator, 0, RBE_GRID, RBE_BAD_OPTION, false},
        {"sharing", (int)options->sharing, 0, RBE_SHARE_NEVER, RBE_BAD_OPTION, false},
        {"boundary", (int)options->boundary, 0, RBE_SLAB_NO_Z_FORCE, RBE_BAD_OPTION, false},
        {"threads.count", options->threads.count, 1, INT32_MAX, RBE_BAD_OPTION, false},
        {"heating", options->heating, 0, DBL_MAX, RBE_BAD_OPTION, false},
        {"damping_time", options->damping_time, 0, INFINITY, RBE_BAD_OPTION, false},
        {"pair_error", options->pair_error, 0, DBL_MAX, RBE_BAD_OPTION, false},
        {"slab_factor", options->slab_factor, 1, DBL_MAX, RBE_BAD_OPTION, false}};
    rbe_status status = RBE_OK;
    for (size_t i = 0; status == RBE_OK && i < sizeof ranges / sizeof ranges[0]; i++)
        if (!ranges[i].is_unset)
            status = rbe_check_range(options->error, ranges[i].status, ranges[i].name,
                                     ranges[i].value, ranges[i].min, ranges[i].max);
    return status;
}

const char *rbe_find_prolate_conflict(const rbe_options *options) {
    return options->g_ewald != 0                ? "a nonzero g_ewald"
           : options->sampler == RBE_METROPOLIS ? "sampler = RBE_METROPOLIS"
           : options->accurate_potentials       ? "accurate_potentials"
                                                : nullptr;
}

static rbe_status check_splitting(const rbe_options *options) {
    const char *conflict = rbe_find_prolate_conflict(options);
    if (options->splitting != RBE_PROLATE || !conflict) return RBE_OK;
    return rbe_report_error(options->error, RBE_BAD_SPLITTING,
                            "splitting = RBE_PROLATE cannot be used with %s", conflict);
}

rbe_status rbe_check_options(const rbe_options *options) {
    rbe_status status = check_ranges(options);
    if (status == RBE_OK) status = check_splitting(options);
    if (status == RBE_OK) status = check_subdomains(&options->ranks, options->error);
    if (status != RBE_OK) return status;
    if (options->threads.count > 1 && !options->threads.run)
        return rbe_report_error(options->error, RBE_BAD_OPTION,
                                "threads.count = %d requires threads.run, which is null",
                                options->threads.count);
    if (options->backend || rbe_isa_available(options->isa)) return RBE_OK;
    return rbe_report_error(options->error, RBE_NO_SUCH_ISA,
                            "isa = %d: the requested instruction set is not supported by this "
                            "processor or build",
                            (int)options->isa);
}

/* The initial splitting assumes uniform, uncorrelated charges. It is narrowed only if the neighbor
 * statistics, measured with it, give an error well above the real-space tolerance. Thus it does not
 * follow a liquid's fluctuations, and the k-space tolerance absorbs any small remaining excess. */
static void resolve_splitting(const rbe_options *options, const rbe_cell *cell,
                              const rbe_atoms *atoms, rbe_problem *problem) {
    enum { MAX_ITERATIONS = 3 };
    rbe_box box;
    (void)rbe_init_box(cell, options->boundary, RBE_PROBE_STRETCH, &box, nullptr);
    rbe_probes probes;
    rbe_select_probes(&options->ranks, &box, atoms, &problem->charges, &probes);
    problem->splitting = options->g_ewald > 0 ? rbe_make_gaussian_splitting(options->g_ewald)
                                              : rbe_choose_splitting(problem, options->splitting);
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        const double clustering = problem->charges.clustering;
        rbe_measure_neighbor_stats(&options->ranks, &box, atoms, &probes, &problem->splitting,
                                   problem->cutoff, &problem->charges);
        if (options->g_ewald > 0) return;
        const bool is_force_accurate = problem->charges.clustering == clustering &&
                                       rbe_estimate_real_error(problem) <=
                                           1.2 * RBE_REAL_ERROR_FRACTION * problem->force_tolerance;
        rbe_splitting splitting = rbe_narrow_splitting_for_pressure(problem);
        if (!is_force_accurate) {
            const rbe_splitting for_force = rbe_choose_splitting(problem, options->splitting);
            if (for_force.g > splitting.g) splitting = for_force;
        }
        if (splitting.g == problem->splitting.g) return;
        problem->splitting = splitting;
    }
}

static rbe_status resolve_problem(const rbe_options *options, const rbe_cell *cell,
                                  const rbe_box *unstretched, const rbe_atoms *atoms,
                                  rbe_problem *problem) {
    *problem = (rbe_problem){.coulomb = options->coulomb,
                             .cutoff = options->cutoff,
                             .accuracy = options->accuracy,
                             .force_tolerance = options->accuracy * options->force_unit,
                             .pair_error = options->pair_error};
    if (options->accurate_potentials)
        problem->potential_weight = options->force_unit / options->coulomb;
    const rbe_charge_stats *charges = &problem->charges;
    const rbe_status status =
        rbe_measure_charges(&options->ranks, unstretched, atoms, &problem->charges, options->error);
    if (status != RBE_OK) return status;
    if (options->g_ewald == 0 && charges->q2 == 0 && !options->accurate_potentials)
        return rbe_report_error(options->error, RBE_NO_CHARGES,
                                "the system has no charges (g_ewald = 0), so gewald must be given");
    resolve_splitting(options, cell, atoms, problem);
    if (problem->splitting.prolate.bandwidth == RBE_MAX_BANDWIDTH)
        return rbe_report_error(
            options->error, RBE_BAD_ACCURACY,
            "accuracy = %g needs a prolate bandwidth above the limit of %g: use "
            "RBE_GAUSSIAN",
            options->accuracy, RBE_MAX_BANDWIDTH);
    if (problem->accuracy == 0) {
        const double implied_accuracy =
            rbe_estimate_real_error(problem) / RBE_REAL_ERROR_FRACTION / options->force_unit;
        problem->accuracy = fmin(fmax(implied_accuracy, 1e-10), MAX_ACCURACY);
        problem->force_tolerance = problem->accuracy * options->force_unit;
    }
    /* Double precision cannot resolve 1e-20 of the force between two charges at the cutoff. */
    const double pair_force =
        problem->coulomb * charges->q2 / charges->atom_count / pow(problem->cutoff, 2);
    if (problem->force_tolerance < 1e-20 * pair_force)
        return rbe_report_error(options->error, RBE_BAD_OPTION,
                                "accuracy * force_unit = %g is below the limit of %g, which is "
                                "1e-20 of the force between two charges at the cutoff",
                                problem->force_tolerance, 1e-20 * pair_force);
    return RBE_OK;
}

rbe_status rbe_resolve_options(const rbe_options *options, const rbe_cell *cell,
                               const rbe_atoms *atoms, rbe_problem *problem,
                               rbe_settings *settings) {
    rbe_box unstretched;
    rbe_status status = rbe_init_box(cell, options->boundary, 1, &unstretched, options->error);
    if (status == RBE_OK) status = resolve_problem(options, cell, &unstretched, atoms, problem);
    if (status != RBE_OK) return status;
    *settings = (rbe_settings){
        .ranks = options->ranks,
        .threads = options->threads,
        .backend = options->backend ? *options->backend : rbe_get_simd_backend(options->isa),
        .evaluator = options->evaluator,
        .sharing = options->sharing,
        .boundary = options->boundary,
        .slab_factor = options->boundary == RBE_PERIODIC ? 1 : options->slab_factor,
        .heating = options->heating,
        .time_unit = options->time_unit,
        .error = options->error,
        .potentials_omit_net_charge = options->potentials_omit_net_charge,
        .noise_within_accuracy = options->heating == 0 && options->batch <= RBE_BATCH_AUTO &&
                                 options->sampler == RBE_STRATIFIED};
    settings->costs = *settings->backend.costs;
    rbe_broadcast(&settings->ranks, &settings->costs, sizeof settings->costs);
    problem->costs = &settings->costs;
    if (options->heating == 0)
        settings->heating =
            rbe_compute_default_budget(problem->accuracy, settings->noise_within_accuracy,
                                       options->damping_time / options->time_unit);
    return RBE_OK;
}
