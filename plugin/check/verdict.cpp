#include "check/verdict.h"

#include "host/number_format.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace rbe {
namespace {

// Single precision may change each style's forces by this fraction of their size.
constexpr double relative_force_tolerance = 1e-5;

// The rms force error of LAMMPS's erfc polynomial, which the converged sum includes, relative to
// the force unit.
constexpr double reference_error = 5e-7;

// Each limit is raised to the base styles' own error, so a script passes if the plugin is no worse.
StyleErrors compute_limits(const CheckResults &results) {
    const double force = std::max({results.accuracy * results.force_unit, results.base.force,
                                   relative_force_tolerance * results.rms_force}) +
                         reference_error * results.force_unit;
    return {force, std::max(0.1 * force * results.angstrom, 2 * std::fabs(results.base.energy)),
            std::max(0.5 * force / std::pow(results.spacing, 2) * results.pressure_unit,
                     2 * std::fabs(results.base.pressure))};
}

std::string format_row(const char *label, const std::string &base, const std::string &rbe,
                       const std::string &limit) {
    char line[160];
    (void)std::snprintf(line, sizeof line, "  %-22s %12s %12s %12s", label, base.c_str(),
                        rbe.c_str(), limit.c_str());
    return line + std::string("\n");
}

} // namespace

std::string describe_check(const CheckResults &results) {
    const StyleErrors &base = results.base, &rbe = results.rbe;
    const StyleErrors limits = compute_limits(results);
    std::string failures;
    const auto check_row = [&](const char *label, double StyleErrors::*error, double unit,
                               bool is_judged) {
        if (is_judged && !(std::fabs(rbe.*error) <= limits.*error))
            failures += (failures.empty() ? "" : ", ") + std::string(label);
        return format_row(label, format_number(base.*error / unit),
                          format_number(rbe.*error / unit),
                          is_judged ? format_number(limits.*error / unit) : "none");
    };
    std::string text =
        "RBE check of " + std::to_string(results.step_count) +
        " steps, against a converged sum ...\n  replaced: " + results.replaced_styles + "\n" +
        format_row("", "base styles", "rbe", "limit");
    text += check_row("relative force error", &StyleErrors::force, results.force_unit,
                      !results.is_noise_allowed && !results.has_inexact_reference);
    text += check_row("energy error per atom", &StyleErrors::energy, 1, !results.is_noise_allowed);
    text += check_row("pressure error", &StyleErrors::pressure, 1,
                      !results.is_noise_allowed && !results.has_other_virial);
    text += format_row("ms per step", format_number(1000 * base.step_seconds),
                       format_number(1000 * rbe.step_seconds), "");
    text += "  speed-up = " + format_number(base.step_seconds / rbe.step_seconds) +
            ", without the script's fixes and output\n";
    if (results.has_inexact_reference)
        text += "  the force error has no limit, since the reference's erfc is inaccurate over a "
                "Drude bond\n";
    if (results.has_other_virial)
        text +=
            "  the pressure includes the slab and net-charge terms, which the base styles omit\n";
    if (results.is_noise_allowed)
        return text + "  verdict = NONE: the kspace style allows noise beyond the accuracy\n";
    return text + (failures.empty()
                       ? "  verdict = PASS: the errors of rbe are within the limits\n"
                       : "  verdict = FAIL: rbe exceeds the limit of the " + failures + "\n");
}

} // namespace rbe
