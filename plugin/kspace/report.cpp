#include "kspace/report.h"

#include "host/number_format.h"

#include <cmath>
#include <cstdio>
#include <numeric>

using std::to_string;

namespace rbe {
namespace {

std::string format_heating(const rbe_info &info, const std::string &time_unit) {
    return "predicted heating = " + format_number(info.heating) + " kT per atom per " + time_unit +
           " (budget " + format_number(info.budget) + ")";
}

// Empty if dynamics steps are sampled.
std::string find_full_sum_reason(const rbe_info &info, const rbe_options &options,
                                 const std::string &script_reason) {
    if (!script_reason.empty()) return script_reason;
    if (info.batch != static_cast<double>(info.modes) || info.noise > 0) return "";
    if (options.batch != RBE_BATCH_AUTO) return "the requested batch size covers the whole list";
    return "until the temperature, the accuracy and the heating budget allow a smaller batch";
}

std::string format_batch_lines(const rbe_info &info, const rbe_options &options,
                               const std::string &script_reason, const std::string &time_unit) {
    const std::string reason = find_full_sum_reason(info, options, script_reason);
    const bool is_sampled = reason.empty();
    const int64_t batch = is_sampled ? std::llround(info.batch) : info.modes;
    const std::string sampler = options.sampler == RBE_METROPOLIS ? "metropolis" : "stratified";
    const std::string detail = is_sampled ? sampler + " sampler" : "all k-vectors: " + reason;
    const std::string heating = is_sampled && info.heating == 0
                                    ? "predicted heating = unknown until the atoms move"
                                    : format_heating(info, time_unit);
    return "  batch = " + to_string(batch) + " of " + to_string(info.modes) + " k-vectors (" +
           detail + ")\n  predicted relative force noise = " +
           format_number(info.noise / options.force_unit) +
           (!is_sampled                  ? ""
            : info.noise_within_accuracy ? " (included in the accuracy)"
                                         : " (in addition to the accuracy)") +
           "\n  " + heating + "\n";
}

std::string format_evaluator_line(const rbe_info &info, int thread_count) {
    std::string line = "  evaluator = " + std::string(info.evaluator);
    if (info.window)
        line += " " + to_string(info.grid[0]) + "x" + to_string(info.grid[1]) + "x" +
                to_string(info.grid[2]) + ", window " + to_string(info.window);
    line += info.single_precision ? ", single precision, " : ", double precision, ";
    return line + info.kernels + " kernels" +
           (thread_count > 1 ? ", " + to_string(thread_count) + " threads" : "") + "\n";
}

std::string format_slab_line(const rbe_info &info, rbe_boundary boundary) {
    if (boundary != RBE_SLAB && boundary != RBE_SLAB_AUTO) return "";
    return "  slab = no interaction with periodic images, with the box height scaled by " +
           format_number(info.stretch) + "\n";
}

std::string format_distribution_line(const rbe_info &info, int rank_count) {
    if (rank_count == 1) return "";
    if (info.shares == 1) return "  distributed k-vectors = no, replicated on each rank\n";
    return "  distributed k-vectors = among " + to_string(info.shares) +
           " ranks, and summed over " + to_string(rank_count / info.shares) + "\n";
}

} // namespace

std::string describe_start(double g_ewald, const rbe_info &info, const rbe_options &options,
                           const Command &command) {
    std::string lines =
        "RBE initialization ...\n  G vector (1/distance) = " + format_number(g_ewald, 8) + "\n";
    if (command.alpha > 0)
        lines += "  three numbers read as alpha, P and sampling ranks: the implied accuracy is " +
                 format_number(info.accuracy) + ", and rank 0 samples\n";
    if (command.has_charge_threshold)
        lines += "  the second number is read as pppm/cg's charge threshold, and ignored\n";
    if (options.boundary == RBE_SLAB_AUTO)
        lines += "  auto slab volfactor = " + format_number(info.slab_factor, 8) + "\n";

    return lines;
}

std::string describe_splitting(const rbe_info &info) {
    return info.bandwidth > 0
               ? "a prolate splitting of bandwidth " + format_number(info.bandwidth, 8)
               : "a G vector of " + format_number(info.g_ewald, 8);
}

std::string describe_plan(const rbe_info &info, const rbe_options &options, int rank_count,
                          const std::string &all_kvectors_reason, const std::string &time_unit) {
    const double error =
        info.noise_within_accuracy ? std::hypot(info.error, info.noise) : info.error;
    return "RBE plan ...\n  estimated absolute RMS force accuracy = " + format_number(error, 8) +
           "\n  estimated relative force accuracy = " +
           format_number(error / options.force_unit, 8) + "\n" +
           format_batch_lines(info, options, all_kvectors_reason, time_unit) +
           format_evaluator_line(info, options.threads.count) +
           format_slab_line(info, options.boundary) + format_distribution_line(info, rank_count) +
           "  memory on rank 0 = " + format_number(static_cast<double>(info.bytes) / (1 << 20)) +
           " Mbytes\n";
}

std::string describe_stages(const StageSeconds &min_seconds, const StageSeconds &mean_seconds,
                            const StageSeconds &max_seconds) {
    const double total = std::accumulate(mean_seconds.begin(), mean_seconds.end(), 0.0);
    if (total == 0) return "";
    std::string table = "\nRBE stage timing breakdown:\n"
                        "Stage              |  min time  |  avg time  |  max time  | %total\n"
                        "------------------------------------------------------------------\n";
    for (size_t stage = 0; stage < mean_seconds.size(); stage++) {
        char line[100];
        (void)std::snprintf(line, sizeof line, "%-18s | %-10.5g | %-10.5g | %-10.5g | %6.2f\n",
                            rbe_stage_name(static_cast<rbe_stage>(stage)), min_seconds[stage],
                            mean_seconds[stage], max_seconds[stage],
                            100 * mean_seconds[stage] / total);
        table += line;
    }
    return table + "\n";
}

std::string describe_pair_style_error(double error) {
    return "The pair style's approximation of erfc may have a relative force error of " +
           format_number(error, 2) +
           ", so no kspace style can meet the requested accuracy. Use a larger 'pair_modify "
           "table', which "
           "helps down to about 1e-7, or a /rbe pair style";
}

std::string describe_real_space_excess(double error, double accuracy, double g_ewald) {
    return "The measured relative force error of the Coulomb cutoff is " + format_number(error, 2) +
           ", above the accuracy of " + format_number(accuracy) +
           ", and g_ewald = " + format_number(g_ewald) +
           " is fixed for this run. Use a larger 'kspace_modify gewald' or a longer cutoff";
}

std::string describe_excess_heating(const rbe_info &info, const std::string &time_unit) {
    return "The rbe batch of " + to_string(std::llround(info.batch)) +
           " k-vectors exceeds its heating budget: " + format_heating(info, time_unit) +
           ". Use 'batch auto', or a larger batch";
}

} // namespace rbe
