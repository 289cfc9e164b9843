#include "kspace/arguments.h"

#include "host/number_format.h"

#include "error.h"
#include "lammps.h"
#include "utils.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

const char *const usage_text =
    ". The forms are 'kspace_style rbe accuracy [P] keyword value ...', with an accuracy of at "
    "most 0.01, and 'kspace_style rbe alpha P ranks', where alpha is gewald squared";

[[noreturn]] void raise_command_error(LAMMPS *lmp, const std::string &reason) {
    lmp->error->all(FLERR, "Illegal kspace_style rbe command: " + reason);
}

template <class Value>
Value parse_choice(LAMMPS *lmp, const std::string &keyword, const std::string &argument,
                   std::initializer_list<std::pair<const char *, Value>> values) {
    std::string names;
    for (const auto &[name, value] : values) {
        if (argument == name) return value;
        names += (names.empty() ? "" : ", ") + std::string(name);
    }
    raise_command_error(lmp, keyword + " must be one of " + names + ", not '" + argument + "'");
}

double parse_positive_number(LAMMPS *lmp, const std::string &parameter,
                             const std::string &argument) {
    const double value =
        utils::is_double(argument) ? utils::numeric(FLERR, argument, false, lmp) : 0;
    if (!(value > 0))
        raise_command_error(lmp,
                            parameter + " must be a number greater than 0, not '" + argument + "'");
    return value;
}

// Equal-style variables print large integers as 1e+06, so any integer-valued number is accepted.
int64_t parse_positive_integer(LAMMPS *lmp, const std::string &parameter,
                               const std::string &argument, int64_t max_value) {
    const double value =
        utils::is_double(argument) ? utils::numeric(FLERR, argument, false, lmp) : 0;
    if (value < 1 || value > static_cast<double>(max_value) || value != std::floor(value))
        raise_command_error(lmp, parameter + " must be an integer from 1 to " +
                                     std::to_string(max_value) + ", not '" + argument + "'");
    return static_cast<int64_t>(value);
}

int parse_batch_size(LAMMPS *lmp, const std::string &argument) {
    if (argument == "auto") return RBE_BATCH_AUTO;
    if (argument == "all") return RBE_BATCH_ALL;
    return static_cast<int>(
        parse_positive_integer(lmp, "batch, if not auto or all,", argument, RBE_BATCH_LIMIT));
}

void apply_keyword(LAMMPS *lmp, const std::string &keyword, const char *value, Command &command) {
    enum Keyword { batch, heating, sampler, seed, evaluator, share, kernels };
    const auto parsed_keyword = parse_choice<Keyword>(lmp, "a keyword", keyword,
                                                      {{"batch", batch},
                                                       {"heating", heating},
                                                       {"sampler", sampler},
                                                       {"seed", seed},
                                                       {"evaluator", evaluator},
                                                       {"share", share},
                                                       {"kernels", kernels}});
    if (!value) raise_command_error(lmp, "the keyword " + keyword + " needs a value");
    rbe_options &options = command.options;
    switch (parsed_keyword) {
    case batch:
        options.batch = parse_batch_size(lmp, value);
        break;
    case heating:
        options.heating = parse_positive_number(lmp, keyword, value);
        break;
    case sampler:
        options.sampler = parse_choice<rbe_sampler_kind>(
            lmp, keyword, value, {{"stratified", RBE_STRATIFIED}, {"metropolis", RBE_METROPOLIS}});
        break;
    case seed:
        options.seed = static_cast<uint64_t>(
            parse_positive_integer(lmp, keyword, value, (int64_t{1} << 53) - 1));
        break;
    case evaluator:
        options.evaluator = parse_choice<rbe_evaluator_kind>(
            lmp, keyword, value,
            {{"auto", RBE_CHEAPER}, {"direct", RBE_DIRECT}, {"grid", RBE_GRID}});
        break;
    case share:
        options.sharing = std::string_view(value) == "auto"          ? RBE_SHARE_IF_FASTER
                          : utils::logical(FLERR, value, false, lmp) ? RBE_SHARE_ALWAYS
                                                                     : RBE_SHARE_NEVER;
        break;
    case kernels:
        options.isa = parse_choice<rbe_isa>(lmp, keyword, value,
                                            {{"auto", RBE_ISA_BEST},
                                             {"baseline", RBE_ISA_BASELINE},
                                             {"avx2", RBE_ISA_AVX2},
                                             {"avx512", RBE_ISA_AVX512},
                                             {"kokkos", RBE_ISA_BEST}});
        command.kokkos_kernels = std::string(value) == "kokkos";
        break;
    }
}

} // namespace

Command parse_command(LAMMPS *lmp, ChargeModel charge_model, int narg, char **arg) {
    int number_count = 0;
    const int max_number_count = charge_model == ChargeModel::cg ? 2 : 3;
    while (number_count < narg && number_count < max_number_count &&
           utils::is_double(arg[number_count]))
        number_count++;
    if (number_count == 0)
        raise_command_error(
            lmp, (narg ? "the accuracy must be a number, not '" + std::string(arg[0]) + "'"
                       : "the accuracy is missing") +
                     usage_text);

    Command command;
    if (number_count == 3) {
        command.alpha = parse_positive_number(lmp, "alpha", arg[0]);
        command.options.accuracy = 0;
        command.options.g_ewald = std::sqrt(command.alpha);
        parse_positive_integer(lmp, "the sampling rank count", arg[2], INT32_MAX);
    } else {
        // pppm also ignores the signs. The second number of pppm/cg is its charge threshold, and a
        // batch size of 1 is never intended.
        const auto parse_magnitude = [=](int i) {
            return std::fabs(utils::numeric(FLERR, arg[i], false, lmp));
        };
        command.has_charge_threshold =
            number_count == 2 && (charge_model == ChargeModel::cg || parse_magnitude(1) <= 1);
        // If a batch size follows, a large first number is an alpha whose rank count is missing.
        const double max_value =
            number_count == 2 && !command.has_charge_threshold ? max_relative_accuracy : 1;
        if (parse_magnitude(0) == 0 || parse_magnitude(0) > max_value)
            raise_command_error(lmp, "the accuracy " + std::string(arg[0]) + " is out of range" +
                                         usage_text);
        command.options.accuracy = std::min(parse_magnitude(0), max_relative_accuracy);
    }
    if (number_count > 1 && !command.has_charge_threshold)
        command.options.batch = parse_batch_size(lmp, arg[1]);
    for (int i = number_count; i < narg; i += 2)
        apply_keyword(lmp, arg[i], i + 1 < narg ? arg[i + 1] : nullptr, command);
    return command;
}

// The real-space sum omits the fraction erfc(g cutoff) of a pair's energy at the cutoff. That is 3%
// at g cutoff = 1.5, and below double precision at 6.
void check_alpha(LAMMPS *lmp, double alpha, double cutoff) {
    const double g_cutoff = std::sqrt(alpha) * cutoff;
    if (g_cutoff >= 1.5 && g_cutoff <= 6) return;
    raise_command_error(lmp, "alpha = " + format_number(alpha) +
                                 " is out of range for a Coulomb cutoff of " +
                                 format_number(cutoff) + ": it must be between " +
                                 format_number(2.25 / (cutoff * cutoff)) + " and " +
                                 format_number(36 / (cutoff * cutoff)) + usage_text);
}

} // namespace rbe
