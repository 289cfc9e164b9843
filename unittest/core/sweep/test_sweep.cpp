// With default settings, the total force error of every dynamics step (real space, k-space and
// noise) is within the accuracy, measured against the textbook sum.
//
// RBE_SWEEP_CASES sets the number of systems, RBE_SWEEP_FIRST the first seed, and RBE_SWEEP_STRIDE
// the increment of the seed: 10 selects a single kind. RBE_SWEEP_PPPM names the output directory
// for a LAMMPS input script that compares the pressure errors with those of pppm.
#include "../reference.h"
#include "pppm_script.h"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>

namespace {

unsigned read_environment_unsigned(const char *name, unsigned default_value) {
    const char *text = std::getenv(name);
    return text ? static_cast<unsigned>(std::stoul(text)) : default_value;
}

Result compute_exact_sum(const System &system, const rbe_options &options) {
    const auto compute_reference =
        options.boundary == RBE_SLAB ? compute_reference_slab : compute_reference_total;
    return compute_reference(system, 1e-3 * options.accuracy);
}

double compute_pressure(const Result &result, const System &system) {
    const double *virial = result.totals.virial;
    return (virial[0] + virial[1] + virial[2]) / (3 * compute_volume(system.cell));
}

// The error terms for a failure message, in units of the accuracy.
std::string format_error_breakdown(const rbe_info &plan, const rbe_options &options) {
    char text[200];
    std::snprintf(text, sizeof text,
                  "%s in %s precision; estimated error %.2f, of which real space %.2f; noise %.2f",
                  plan.evaluator, plan.single_precision ? "single" : "double",
                  plan.error / options.accuracy, plan.real_error / options.accuracy,
                  plan.noise / options.accuracy);
    return text;
}

struct CaseResult {
    double error = 0; // maximum over the steps, divided by the accuracy
    bool sampled = false;
};

// After the setup the atoms vibrate and drift, first without a replanning step and then across one.
CaseResult run_case(const Case &test_case, unsigned seed, std::optional<PppmScript> &pppm_script) {
    const rbe_options &options = test_case.options;
    Solver solver(options, test_case.system);
    solver.kt = test_case.kt;
    solver.timestep = seed % 3 ? 1e-6 : 10; // Negligible heating, or about 2 fs for an ion.
    solver.run_step(test_case.system, RBE_SETUP, 0, false);
    CaseResult case_result;
    System system = test_case.system;
    for (const int first_step : {13, 200}) {
        system = displace_atoms(system, 0.05, 0.3, 2 * seed + first_step % 2);
        System real_space_system = system;
        if (options.boundary == RBE_SLAB) real_space_system.cell.edge[2][2] *= options.slab_factor;
        const Result exact = compute_exact_sum(system, options);
        const Result pairs =
            options.splitting == RBE_PROLATE
                ? solver.run_pairs(system)
                : compute_reference_real_space(real_space_system, solver.get_info().g_ewald,
                                               options.cutoff);
        for (int step = first_step; step < first_step + 3; step++) {
            const rbe_info plan = solver.get_info();
            const Result total = solver.run_step(system, RBE_DYNAMICS, step, false) + pairs;
            const double error =
                compute_rms_difference(total.forces, exact.forces) / options.accuracy;
            case_result.sampled |= plan.noise > 0;
            // At an accuracy below 1e-5, the error of LAMMPS's erfc would be attributed to pppm.
            if (pppm_script && test_case.is_bulk && step == 201 && options.accuracy > 5e-6)
                pppm_script->add_case(test_case, system, compute_pressure(exact, system),
                                      compute_pressure(total, system));
            case_result.error = std::max(case_result.error, error);
            EXPECT_LE(error, 1) << "step " << step << ", " << format_error_breakdown(plan, options);
        }
    }
    return case_result;
}

void run_sweep(rbe_splitting_kind splitting) {
    struct Statistics {
        int case_count, sampled_count;
        double mean_error, max_error;
    };
    std::map<std::string, Statistics> statistics_by_kind;
    std::optional<PppmScript> pppm_script;
    if (const char *output_directory = std::getenv("RBE_SWEEP_PPPM"))
        pppm_script.emplace(output_directory);
    const unsigned first_seed = read_environment_unsigned("RBE_SWEEP_FIRST", 0),
                   case_count = read_environment_unsigned("RBE_SWEEP_CASES", 30);
    const unsigned stride = read_environment_unsigned("RBE_SWEEP_STRIDE", 1);
    for (unsigned seed = first_seed; seed < first_seed + case_count * stride; seed += stride) {
        Case test_case = make_case(seed);
        test_case.options.splitting = splitting;
        SCOPED_TRACE(test_case.description);
        const CaseResult case_result = run_case(test_case, seed, pppm_script);
        Statistics &statistics = statistics_by_kind[test_case.kind];
        statistics.case_count++;
        statistics.sampled_count += case_result.sampled;
        statistics.mean_error +=
            (case_result.error - statistics.mean_error) / statistics.case_count;
        statistics.max_error = std::max(statistics.max_error, case_result.error);
    }
    std::printf("| Kind | Systems | Sampled | Mean error | Worst error |\n|---|---|---|---|---|\n");
    for (const auto &[kind, statistics] : statistics_by_kind)
        std::printf("| %s | %d | %d | %.2f | %.2f |\n", kind.c_str(), statistics.case_count,
                    statistics.sampled_count, statistics.mean_error, statistics.max_error);
}

TEST(Sweep, GaussianStepsAreWithinAccuracy) { run_sweep(RBE_GAUSSIAN); }
TEST(Sweep, ProlateStepsAreWithinAccuracy) { run_sweep(RBE_PROLATE); }

} // namespace
