// The solver's lines in the log.
#pragma once

#include "kspace/arguments.h"
#include "rbe.h"

#include <array>
#include <string>

namespace rbe {

std::string describe_start(double g_ewald, const rbe_info &info, const rbe_options &options,
                           const Command &command);

// The splitting function and its parameter, as the object of a sentence.
std::string describe_splitting(const rbe_info &info);

// all_kvectors_reason is empty if the solver was allowed to sample.
std::string describe_plan(const rbe_info &info, const rbe_options &options, int rank_count,
                          const std::string &all_kvectors_reason, const std::string &time_unit);

using StageSeconds = std::array<double, RBE_STAGES>;

// A table like LAMMPS's timing breakdown, with the minimum, mean and maximum over the ranks.
std::string describe_stages(const StageSeconds &min_seconds, const StageSeconds &mean_seconds,
                            const StageSeconds &max_seconds);

// `error` is relative, like the accuracy.
std::string describe_pair_style_error(double error);

// `error` and `accuracy` are relative.
std::string describe_real_space_excess(double error, double accuracy, double g_ewald);
std::string describe_excess_heating(const rbe_info &info, const std::string &time_unit);

} // namespace rbe
