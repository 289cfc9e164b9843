#include "pair/precision.h"

#include "base/isa.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>

/* Pair rounding errors may use 0.1 of the accuracy. The check uses a lower fraction, as a margin
 * for the configurations until the next check. */
static constexpr double ERROR_FRACTION_AT_CHECK = 0.07;

/* Growth of the squared forces by this factor, as in a collision, triggers a check immediately. */
static constexpr double MAX_SQUARED_FORCE_GROWTH = 9;

/* A check costs about five steps. */
enum { CHECK_INTERVAL_AFTER_PASS = 1000, CHECK_INTERVAL_AFTER_FAILURE = 200, MAX_FIT_ATTEMPTS = 3 };

/* Expansion points of the polynomials, as fractions of the squared cutoff. Most pairs are near the
 * cutoff, and the rounding error is lowest near the expansion point. A high degree is stable only
 * about 0.5. */
static constexpr double SINGLE_CENTER = 0.7;
static constexpr double DOUBLE_CENTER = 0.5;

RBE_DECLARE_KERNELS(rbe_pair_kernels, pair, double);
RBE_DECLARE_KERNELS(rbe_pair_kernels, pair, float);

static bool fit_single_screening(rbe_pair_runner *runner, double tolerance) {
    rbe_screening fit;
    const rbe_pair_options *options = runner->options;
    if (!rbe_fit_screening(options->g_ewald * options->cutoff, options->bandwidth, tolerance,
                           SINGLE_CENTER, &fit))
        return false;
    runner->screening[RBE_SINGLE_PRECISION] = fit;
    runner->single_tolerance = tolerance;
    return true;
}

/* The initial single-precision tolerance suits a liquid of unit charges. Double precision is not
 * checked, so its tolerance is 1e-3 of that, and at most 1e-3 of the force truncated at the cutoff.
 */
rbe_status rbe_init_runner(rbe_pair_runner *runner, const rbe_pair_options *options) {
    *runner = (rbe_pair_runner){.options = options,
                                .kernels = {RBE_SELECT_KERNELS(options->isa, pair, double),
                                            RBE_SELECT_KERNELS(options->isa, pair, float)}};
    if (options->backend) {
        runner->kernels[RBE_DOUBLE_PRECISION] = options->backend->double_precision;
        runner->kernels[RBE_SINGLE_PRECISION] = options->backend->single_precision;
    }
    const double x = options->g_ewald * options->cutoff, accuracy = options->accuracy;
    const double truncated_force = fmax(erfc(x) + x * exp(-x * x), 1e-2 * accuracy);
    if (!rbe_fit_screening(x, options->bandwidth, 1e-3 * fmin(accuracy, truncated_force),
                           DOUBLE_CENTER, &runner->screening[RBE_DOUBLE_PRECISION]))
        return rbe_report_error(options->error, RBE_TOO_SHARP,
                                "g_ewald times the cutoff (%g * %g = %g) exceeds the limit of "
                                "about 8 for the pair kernel's polynomials",
                                options->g_ewald, options->cutoff, x);
    if (!fit_single_screening(runner, accuracy)) runner->single_tolerance = 0;
    return RBE_OK;
}

void rbe_free_runner(rbe_pair_runner *runner) {
    if (runner->evaluator) runner->kernels[runner->precision]->destroy(runner->evaluator);
    runner->evaluator = nullptr;
}

size_t rbe_get_runner_bytes(const rbe_pair_runner *runner) {
    return runner->evaluator ? runner->kernels[runner->precision]->get_bytes(runner->evaluator) : 0;
}

static rbe_status run_in_precision(rbe_pair_runner *runner, rbe_precision precision,
                                   rbe_pair_job *job, bool *is_representable) {
    if (precision != runner->precision) rbe_free_runner(runner);
    runner->precision = precision;
    const rbe_pair_kernels *kernels = runner->kernels[precision];
    if (!runner->evaluator) runner->evaluator = kernels->create(runner->options);
    if (!runner->evaluator) return RBE_NO_MEMORY;
    job->screening = &runner->screening[precision];
    job->error = runner->options->error;
    rbe_pair_run_info run_info = {0};
    const rbe_status status = kernels->run(runner->evaluator, job, &run_info);
    runner->list_build_count += run_info.is_rebuilt;
    *is_representable = run_info.is_representable;
    if (precision == RBE_SINGLE_PRECISION) runner->squared_forces = run_info.squared_forces;
    return status;
}

static void add_results(const rbe_pair_runner *runner, const rbe_pair_job *job,
                        rbe_pair_totals *totals) {
    runner->kernels[runner->precision]->add_results(runner->evaluator, job, totals);
}

/* The evaluator must hold the double-precision results. `exact` and `rounded` are zeroed force
 * arrays of `value_count` elements. */
static rbe_status compare_precisions(rbe_pair_runner *runner, const rbe_pair_job *full_job,
                                     double *exact, double *rounded, size_t value_count) {
    rbe_pair_atoms atoms = *full_job->atoms;
    atoms.atoms.energies = atoms.atoms.virials = nullptr;
    atoms.atoms.forces = exact;
    rbe_pair_job job = {.tables = full_job->tables,
                        .atoms = &atoms,
                        .properties_revision = full_job->properties_revision,
                        .has_host_forces = true};
    rbe_pair_totals unused = {0};
    add_results(runner, &job, &unused);

    atoms.atoms.forces = rounded;
    atoms.renumbered = false;
    const double max_error =
        ERROR_FRACTION_AT_CHECK * runner->options->accuracy * runner->options->force_unit;
    const double initial_tolerance = runner->single_tolerance;
    for (int attempt = 0; attempt < MAX_FIT_ATTEMPTS; attempt++) {
        bool is_representable;
        const rbe_status status =
            run_in_precision(runner, RBE_SINGLE_PRECISION, &job, &is_representable);
        if (status != RBE_OK) return status;
        if (!is_representable) break;
        add_results(runner, &job, &unused);
        double squared_error_sum = 0;
        for (size_t i = 0; i < value_count; i++) {
            squared_error_sum += (rounded[i] - exact[i]) * (rounded[i] - exact[i]);
            rounded[i] = 0;
        }
        const double error = sqrt(squared_error_sum / atoms.atoms.count);
        runner->rounding_error = error;
        runner->allows_single = error <= max_error;
        if (runner->allows_single) return RBE_OK;
        /* The fit may dominate the error, and each additional degree reduces it about 5-fold. */
        if (!fit_single_screening(runner,
                                  runner->single_tolerance * fmax(0.25 * max_error / error, 0.01)))
            break;
    }
    fit_single_screening(runner, initial_tolerance);
    return RBE_OK;
}

static rbe_status check_single_precision(rbe_pair_runner *runner, const rbe_pair_job *job) {
    const size_t value_count = 3 * ((size_t)job->atoms->atoms.count + (size_t)job->atoms->ghosts);
    double *forces = calloc(2 * value_count, sizeof *forces);
    if (!forces) return RBE_NO_MEMORY;
    runner->allows_single = false;
    const rbe_status status =
        compare_precisions(runner, job, forces, forces + value_count, value_count);
    free(forces);
    runner->checked_squared_forces = runner->squared_forces;
    runner->steps_until_check =
        runner->allows_single ? CHECK_INTERVAL_AFTER_PASS : CHECK_INTERVAL_AFTER_FAILURE;
    return status;
}

void rbe_launch_pairs(rbe_pair_runner *runner, rbe_pair_job job, rbe_purpose purpose) {
    const rbe_precision precision =
        runner->allows_single ? RBE_SINGLE_PRECISION : RBE_DOUBLE_PRECISION;
    const bool needs_check = runner->single_tolerance > 0 && runner->steps_until_check <= 0;
    if (purpose != RBE_DYNAMICS || needs_check || !runner->evaluator ||
        runner->precision != precision)
        return;
    job.screening = &runner->screening[precision];
    runner->kernels[precision]->launch(runner->evaluator, &job);
}

rbe_status rbe_run_pairs(rbe_pair_runner *runner, rbe_pair_job job, rbe_purpose purpose,
                         rbe_pair_totals *totals) {
    const bool is_dynamics = purpose == RBE_DYNAMICS;
    bool needs_check = runner->single_tolerance > 0 &&
                       (is_dynamics ? runner->steps_until_check-- <= 0 : purpose == RBE_SETUP);
    bool is_representable = false;
    rbe_status status = RBE_OK;
    if (is_dynamics && !needs_check && runner->allows_single) {
        status = run_in_precision(runner, RBE_SINGLE_PRECISION, &job, &is_representable);
        if (status == RBE_OK && !is_representable) {
            runner->allows_single = false;
            runner->steps_until_check = CHECK_INTERVAL_AFTER_FAILURE;
        }
        needs_check =
            is_representable &&
            runner->squared_forces > MAX_SQUARED_FORCE_GROWTH * runner->checked_squared_forces;
    }
    if (status == RBE_OK && (needs_check || !is_representable))
        status = run_in_precision(runner, RBE_DOUBLE_PRECISION, &job, &is_representable);
    if (status != RBE_OK) return status;
    if (!is_representable)
        return rbe_report_error(
            runner->options->error, RBE_BAD_ATOMS,
            "a pair force or energy among %d local atoms is not finite: atoms overlap, or a type "
            "pair with undefined coefficients is within its cutoff",
            job.atoms->atoms.count);
    add_results(runner, &job, totals);
    return needs_check ? check_single_precision(runner, &job) : RBE_OK;
}
