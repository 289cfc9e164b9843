#include "host/script_analysis.h"

#include "host/known_styles.h"
#include "host/sub_styles.h"

#include "atom.h"
#include "compute.h"
#include "fix.h"
#include "force.h"
#include "input.h"
#include "lammps.h"
#include "modify.h"
#include "update.h"
#include "utils.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

std::string find_exact_sum_reason(LAMMPS *lmp, bool skips_fep) {
    const std::string reason = " compares energies";
    for (const Fix *fix : lmp->modify->get_fix_list())
        if (has_trait(StyleKind::fix, fix->style, Trait::compares_energies))
            return "fix " + std::string(fix->style) + reason;
    for (const Compute *compute : lmp->modify->get_compute_list())
        if (has_trait(StyleKind::compute, compute->style, Trait::compares_energies) &&
            !(skips_fep &&
              has_trait(StyleKind::compute, compute->style, Trait::holds_pair_pointers)))
            return "compute " + std::string(compute->style) + reason;
    const char *command = lmp->input->command;
    return command && has_trait(StyleKind::command, command, Trait::compares_energies)
               ? command + reason
               : "";
}

bool are_all_thermostatted(LAMMPS *lmp, int moving_groups, int thermostat_groups) {
    const int *mask = lmp->atom->mask;
    int has_unthermostatted = std::any_of(mask, mask + lmp->atom->nlocal, [=](int groups) {
        return (groups & moving_groups) && !(groups & thermostat_groups);
    });
    MPI_Allreduce(MPI_IN_PLACE, &has_unthermostatted, 1, MPI_INT, MPI_MAX, lmp->world);
    return !has_unthermostatted;
}

bool is_thermostat(Fix *fix) {
    const std::string style = fix->style;
    // A rigid fix always exposes t_target. It has a post_force() callback only with `langevin`.
    if (has_trait(StyleKind::fix, style, Trait::is_rigid_integrator))
        return has_trait(StyleKind::fix, style, Trait::is_rigid_thermostat) ||
               (fix->setmask() & FixConst::POST_FORCE);
    int dimension = 0;
    return has_trait(StyleKind::fix, style, Trait::is_unmarked_thermostat) ||
           fix->extract("t_target", dimension);
}

bool has_core_shell_model(LAMMPS *lmp) {
    return !find_computes(lmp, Trait::is_core_shell).empty() ||
           std::ranges::any_of(get_sub_styles(lmp->force), [](const SubStyle &style) {
               return has_trait(StyleKind::pair, style.name, Trait::is_core_shell);
           });
}

std::string find_heating_reason(LAMMPS *lmp, int moving_groups) {
    int thermostat_groups = 0;
    for (Fix *fix : lmp->modify->get_fix_list())
        if (is_thermostat(fix)) thermostat_groups |= fix->groupbit;
    if (!thermostat_groups) return "there is no thermostat";
    if (!are_all_thermostatted(lmp, moving_groups, thermostat_groups))
        return "some moving atoms have no thermostat";
    // The core-shell vibration is not thermostatted, and is too fast to transfer heat to other
    // degrees of freedom.
    if (has_core_shell_model(lmp)) return "the model has core-shell pairs";
    if (utils::strmatch(lmp->update->integrate_style, "^verlet/split"))
        return "verlet/split does not send velocities to the kspace partition";
    return "";
}

} // namespace

ScriptAnalysis analyze_script(LAMMPS *lmp) {
    ScriptAnalysis script;
    for (const Fix *fix : lmp->modify->get_fix_list())
        if (fix->time_integrate && !has_trait(StyleKind::fix, fix->style, Trait::prescribes_motion))
            script.moving_groups |= fix->groupbit;
    script.exact_sum_reason = find_exact_sum_reason(lmp, false);
    script.only_fep_compares_energies =
        !script.exact_sum_reason.empty() && find_exact_sum_reason(lmp, true).empty();
    for (const Fix *fix : find_fixes(lmp, Trait::is_electrode))
        script.potentials_reason = "fix " + std::string(fix->style) + " needs exact potentials";
    script.heating_reason = find_heating_reason(lmp, script.moving_groups);
    return script;
}

} // namespace rbe
