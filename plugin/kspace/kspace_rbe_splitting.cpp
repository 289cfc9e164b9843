// The part of the kspace style that chooses g_ewald and the Coulomb cutoff, and changes them during
// a run.
#include "kspace/kspace_rbe.h"

#include "host/number_format.h"
#include "kspace/ghost_cutoff.h"
#include "kspace/real_space.h"
#include "model/sampling_margin.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {

// Returns a line for the log.
std::string KSpaceRBE::apply_splitting_rule() {
    rule = find_splitting_rule(lmp);
    base_g_ewald.reset();
    const bool may_depend_on_g_ewald =
        rule.freedom == SplittingFreedom::none || rule.freedom == SplittingFreedom::while_unscaled;
    // The base solvers have no g_ewald without charges, nor for electrodes in a tilted box.
    const bool omits_background =
        options.accurate_potentials && options.potentials_omit_net_charge && !domain->triclinic;
    if ((may_depend_on_g_ewald || omits_background) && options.g_ewald == 0 && qsqsum > 0)
        base_g_ewald = find_base_g_ewald();
    if (!base_g_ewald || rule.freedom != SplittingFreedom::none) return "";
    options.g_ewald = *base_g_ewald;
    return "  the G vector is the base style's, since " + rule.reason + " may depend on it\n";
}

// An explicit batch size refers to one k-vector list, which g_ewald determines.
bool KSpaceRBE::is_g_ewald_adjustable() const {
    return options.g_ewald == 0 && command.options.batch <= 0;
}

// The published sampler draws from the Gaussian.
bool KSpaceRBE::is_splitting_free() const {
    return is_g_ewald_adjustable() && rule.freedom == SplittingFreedom::full &&
           options.sampler != RBE_METROPOLIS;
}

rbe_status KSpaceRBE::choose_cutoff(double max_cutoff, rbe_cutoff_choice &result) {
    const rbe_cell box = get_box();
    rbe_atoms atoms = get_host_atoms();
    atoms.waters = {};
    cutoff_request.max_cutoff = max_cutoff;
    choice_volume = domain->xprd * domain->yprd * domain->zprd;
    return rbe_choose_cutoff(&options, &box, &atoms, &cutoff_request, &result);
}

// Why the run cannot use a cutoff of rbe/tune; empty if it can.
std::string KSpaceRBE::find_tuning_obstacle() const {
    if (rule.freedom != SplittingFreedom::full)
        return rule.reason + " may depend on the Coulomb cutoff";
    if (!is_splitting_free())
        return "the input script sets gewald, alpha, the batch size or the sampler";
    const double cutoff = get_tuned_cutoff(force);
    const CutoffRange range = get_cutoff_range();
    if (cutoff == 0 || (cutoff >= range.min_cutoff && cutoff <= range.max_cutoff)) return "";
    return "split = " + format_number(cutoff) + " is outside this run's range, " +
           format_number(range.min_cutoff) + " to " + format_number(range.max_cutoff);
}

rbe_status KSpaceRBE::choose_initial_cutoff() {
    choice = {RBE_GAUSSIAN, options.cutoff, options.cutoff, options.g_ewald};
    if (!is_splitting_free()) return RBE_OK;
    cutoff_request = describe_vdw_terms(lmp);
    const rbe_status status = choose_cutoff(get_max_private_cutoff(lmp, options.cutoff), choice);
    if (get_tuned_cutoff(force) > 0 && find_tuning_obstacle().empty())
        choice.cutoff = get_tuned_cutoff(force);
    return status;
}

// The best cutoff follows the density, as when a loosely packed box is compressed. It cannot grow
// beyond the ghosts that exist in this step. Returns whether the solver was replaced.
bool KSpaceRBE::follow_volume_change() {
    constexpr double max_volume_ratio = 1.5;
    const double ratio = domain->xprd * domain->yprd * domain->zprd / choice_volume;
    if (!is_splitting_free() || post_step_callback || get_tuned_cutoff(force) > 0 ||
        std::max(ratio, 1 / ratio) < max_volume_ratio)
        return false;
    rbe_cutoff_choice updated{};
    if (choose_cutoff(private_cutoff->cutoff, updated) != RBE_OK ||
        updated.cutoff == private_cutoff->cutoff || !replan_for_cutoff(updated.cutoff))
        return false;
    if (comm->me == 0)
        utils::logmesg(lmp, "RBE: the volume has changed, so the private Coulomb cutoff is now " +
                                format_number(updated.cutoff, 15) + "\n");
    return true;
}

CutoffRange KSpaceRBE::get_cutoff_range() const {
    return {choice.cutoff, choice.min_cutoff, get_max_private_cutoff(lmp, options.cutoff)};
}

bool KSpaceRBE::replan_for_cutoff(double cutoff) {
    if (create_solver(cutoff) != RBE_OK) return false;
    private_cutoff->cutoff = cutoff;
    const rbe_info plan = rbe_describe(solver.get());
    private_cutoff->g_ewald = plan.g_ewald;
    private_cutoff->bandwidth = plan.bandwidth;
    private_cutoff->pair_time_seconds = 0;
    return true;
}

bool KSpaceRBE::change_cutoff(double cutoff) {
    if (!private_cutoff || !is_splitting_free() || !replan_for_cutoff(cutoff)) return false;
    set_tuned_cutoff(force, cutoff);
    return true;
}

void KSpaceRBE::init_private_cutoff() {
    monitor.start_run(may_change_charges(lmp));
    is_real_space_checked = false;
    if (private_cutoff) {
        private_cutoff->pre_pair_callback = [this] { prepare_pair_compute(); };
        for (const SubStyle &style : get_real_space_styles(force))
            get_cutoff_state(style)->active = private_cutoff;
    }
    if (private_cutoff) logged_g_ewald = private_cutoff->g_ewald;
    if (comm->me != 0) return;
    if (post_step_callback || get_tuned_cutoff(force) > 0)
        if (const std::string obstacle = find_tuning_obstacle(); !obstacle.empty())
            utils::logmesg(lmp, "  rbe/tune has no effect: " + obstacle + "\n");
    if (private_cutoff && is_splitting_free())
        utils::logmesg(lmp, "  private Coulomb cutoff = " + format_number(choice.cutoff, 15) +
                                ", with " + describe_splitting(rbe_describe(solver.get())) + "\n");
}

void KSpaceRBE::prepare_pair_compute() {
    if (std::exchange(is_real_space_checked, true)) return;
    if (rule.freedom == SplittingFreedom::while_unscaled && options.g_ewald == 0 &&
        is_coulomb_term_scaled(lmp)) {
        options.g_ewald = base_g_ewald.value_or(g_ewald);
        if (!replan_for_cutoff(options.cutoff)) check_status(RBE_NO_MEMORY);
        if (comm->me == 0)
            utils::logmesg(lmp, "RBE: fix adapt scales the Coulomb sum, so the G vector is now " +
                                    format_number(options.g_ewald, 8) + "\n");
    }
    check_real_space();
}

void KSpaceRBE::check_real_space() {
    const bool is_first_with_fixed_g = is_first_call && !is_reused && options.g_ewald > 0;
    if (monitor.reads_charges()) sync_host(HostData::charges);
    if (!monitor.is_check_due() && !is_first_with_fixed_g) return;
    sync_host(HostData::all);
    const rbe_cell box = get_box();
    rbe_atoms atoms = get_host_atoms();
    atoms.waters = {};
    rbe_real_space_check measured{};
    // The force evaluation reports invalid atoms.
    if (rbe_check_real_space(solver.get(), &box, &atoms, &measured) != RBE_OK) return;

    // Callers that compare energies need a constant g_ewald.
    const bool compares_energies = update->whichflag != 1 || !script.exact_sum_reason.empty();
    if (private_cutoff && is_g_ewald_adjustable() && !compares_energies) {
        if (follow_volume_change()) return;
        if (!measured.needs_higher_g || !replan_for_cutoff(private_cutoff->cutoff)) return;
        if (private_cutoff->g_ewald < 1.1 * logged_g_ewald) return;
        logged_g_ewald = private_cutoff->g_ewald;
        if (comm->me == 0)
            utils::logmesg(lmp, "RBE: the system has changed, so the solver now uses " +
                                    describe_splitting(rbe_describe(solver.get())) + "\n");
    } else if (measured.error > std::max(RBE_SAMPLING_MARGIN * accuracy, 2 * warned_real_error)) {
        warned_real_error = measured.error;
        if (comm->me == 0)
            error->warning(FLERR, describe_real_space_excess(measured.error / two_charge_force,
                                                             accuracy / two_charge_force, g_ewald));
    }
}

} // namespace rbe
