#include "check/check_command.h"

#include "check/trial_run.h"
#include "check/verdict.h"
#include "host/device_styles.h"
#include "host/known_styles.h"
#include "host/pair_options.h"
#include "host/run_record.h"
#include "host/scoped_value.h"
#include "host/shared_instance.h"
#include "host/step_count.h"
#include "host/sub_styles.h"
#include "kspace/kspace_rbe.h"
#include "summary/step_parts.h"

#include "atom.h"
#include "comm.h"
#include "command.h"
#include "domain.h"
#include "error.h"
#include "fix.h"
#include "modify.h"
#include "pair.h"
#include "update.h"

#include <cmath>
#include <optional>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr int default_step_count = 20, max_step_count = 1'000'000;

// The converged sum is this many times more accurate than the script's.
constexpr double convergence_factor = 30;

// Makes the pair styles compute erfc instead of interpolating it, until the end of the scope.
class ScopedExactErfc {
public:
    explicit ScopedExactErfc(Force *force) {
        for (const SubStyle &style : get_sub_styles(force)) {
            if (!has_trait(StyleKind::pair, style.name, Trait::independent_of_splitting)) continue;
            table_bits.emplace_back(style.pair, style.pair->ncoultablebits);
            set_table_bits(*style.pair, 0);
        }
    }
    ScopedExactErfc(const ScopedExactErfc &) = delete;
    ScopedExactErfc &operator=(const ScopedExactErfc &) = delete;
    ~ScopedExactErfc() {
        for (const auto &[pair, bit_count] : table_bits) set_table_bits(*pair, bit_count);
    }

private:
    static void set_table_bits(Pair &pair, int bit_count) {
        std::string keyword = "table", value = std::to_string(bit_count);
        char *arguments[] = {keyword.data(), value.data()};
        pair.modify_params(2, arguments);
    }

    std::vector<std::pair<Pair *, int>> table_bits;
};

class CheckCommand : public LAMMPS_NS::Command {
public:
    using Command::Command;
    void command(int narg, char **arg) override;

private:
    double compute_rms(const std::vector<double> &values,
                       const std::vector<double> &subtrahends) const;
    Measurement measure_base_styles(TrialRun &trial, ComparisonStyle *kspace, double *step_seconds);
    void add_step_errors(const Measurement &measured, int step_count, StyleErrors &errors) const;

    std::shared_ptr<RunRecord> record = get_shared_instance<RunRecord>(lmp);
    CheckResults results;
    Measurement converged;
};

// Over all atoms. `subtrahends` may be empty.
double CheckCommand::compute_rms(const std::vector<double> &values,
                                 const std::vector<double> &subtrahends) const {
    double sum = !subtrahends.empty() && values.size() != subtrahends.size() ? std::nan("") : 0;
    for (size_t i = 0; i < values.size(); i++)
        sum += std::pow(values[i] - (i < subtrahends.size() ? subtrahends[i] : 0), 2);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, world);
    return std::sqrt(sum / static_cast<double>(atom->natoms));
}

// `kspace` replaces an rbe kspace style. The step is timed unless `step_seconds` is null.
Measurement CheckCommand::measure_base_styles(TrialRun &trial, ComparisonStyle *kspace,
                                              double *step_seconds) {
    const ScopedValue forces_base_styles(record->forces_base_styles, true);
    const ScopedValue style(force->kspace, kspace ? kspace->style.get() : force->kspace);
    const ScopedValue name(force->kspace_style, kspace ? kspace->name.data() : force->kspace_style);
    trial.set_up_styles();
    const Measurement measured = trial.measure_step();
    if (step_seconds) *step_seconds = trial.time_steps(results.step_count);
    return measured;
}

// For one of `step_count` steps.
void CheckCommand::add_step_errors(const Measurement &measured, int step_count,
                                   StyleErrors &errors) const {
    const double force_error = compute_rms(measured.forces, converged.forces);
    if (!(force_error <= errors.force) && !std::isnan(errors.force)) errors.force = force_error;
    errors.energy +=
        (measured.energy - converged.energy) / static_cast<double>(atom->natoms) / step_count;
    errors.pressure += (measured.pressure - converged.pressure) / step_count;
}

void CheckCommand::command(int narg, char **arg) {
    if (narg > 1)
        error->all(FLERR, "Illegal rbe/check command: expected at most the step count, got " +
                              std::to_string(narg) + " arguments");
    results.step_count =
        narg ? static_cast<int>(parse_step_count(lmp, "rbe/check", arg[0], 1, max_step_count))
             : default_step_count;
    if (!domain->box_exist || atom->natoms == 0)
        error->all(FLERR, "rbe/check needs a box with atoms");
    if (update->whichflag != 0) error->all(FLERR, "rbe/check cannot be used during a run");
    if (strip_suffixes(update->integrate_style) != "verlet")
        error->all(FLERR,
                   "rbe/check needs run_style verlet, not " + std::string(update->integrate_style));

    for (const SubStyle &style : get_sub_styles(force))
        if (has_trait(StyleKind::pair, style.name, Trait::has_hidden_state))
            error->all(FLERR,
                       "rbe/check would change the random numbers or the history of pair style " +
                           style.name);
    for (const Fix *fix : find_fixes(lmp, Trait::has_hidden_state))
        error->all(FLERR, "rbe/check would change the history that fix " + std::string(fix->id) +
                              " stores");

    const int first_update = update->first_update;
    {
        TrialRun trial(lmp, 2 * results.step_count + 3);
        trial.set_up_styles();
        const rbe_pair_options pair_options = make_pair_options(*force);
        results.accuracy = pair_options.accuracy;
        results.force_unit = pair_options.force_unit;

        std::optional<ComparisonStyle> base_kspace, converged_kspace;
        auto *solver = dynamic_cast<KSpaceRBE *>(force->kspace);
        if (const std::optional<rbe_info> plan = solver ? solver->get_info() : std::nullopt) {
            results.accuracy = plan->accuracy;
            results.is_noise_allowed = !plan->noise_within_accuracy;
            results.has_other_virial = solver->has_boundary_virial();
            base_kspace = solver->make_comparison_style(1);
            converged_kspace = solver->make_comparison_style(convergence_factor);
            solver->stop_solver();
        }
        {
            const ScopedExactErfc exact_erfc(force);
            converged = measure_base_styles(trial, converged_kspace ? &*converged_kspace : nullptr,
                                            nullptr);
            converged_kspace.reset();
        }
        add_step_errors(measure_base_styles(trial, base_kspace ? &*base_kspace : nullptr,
                                            &results.base.step_seconds),
                        1, results.base);
        base_kspace.reset();

        trial.set_up_styles();
        for (int step = 0; step < results.step_count; step++)
            add_step_errors(trial.measure_step(), results.step_count, results.rbe);
        results.rbe.step_seconds = trial.time_steps(results.step_count);
        results.replaced_styles = describe_replaced_styles(lmp, *record);
        trial.finish();
    }

    // The fixes have missed a list build, so the next run must be set up, also under `pre no`.
    record->needs_setup = true;
    update->first_update =
        has_first_suffix(lmp, "rbe") && has_style(lmp, "command", "run/rbe") ? first_update : 0;

    const double volume = domain->xprd * domain->yprd * domain->zprd;
    results.rms_force = compute_rms(converged.forces, {});
    results.has_inexact_reference = force->kspace && !modify->get_fix_by_style("^drude$").empty();
    results.angstrom = force->angstrom;
    results.spacing = std::cbrt(volume / static_cast<double>(atom->natoms));
    results.pressure_unit = force->nktv2p;
    if (comm->me == 0) utils::logmesg(lmp, describe_check(results));
}

} // namespace

void add_check_command(const Registry &registry) {
    add_trial_run_fix(registry);
    registry.add_command("rbe/check", [](void *lmp) -> void * {
        return static_cast<LAMMPS_NS::Command *>(new CheckCommand(static_cast<LAMMPS *>(lmp)));
    });
}

} // namespace rbe
