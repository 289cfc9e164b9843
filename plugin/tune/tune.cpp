#include "tune/tune.h"

#include "host/number_format.h"
#include "host/step_count.h"
#include "host/sub_styles.h"
#include "kspace/kspace_rbe.h"
#include "kspace/real_space.h"
#include "tune/swap.h"
#include "tuning/cutoff_search.h"

#include "comm.h"
#include "command.h"
#include "domain.h"
#include "error.h"
#include "force.h"
#include "input.h"
#include "neighbor.h"

#include <cmath>
#include <cstring>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// LAMMPS's parser reads the result as exactly `argument`, and substitutes no variable in it. An
// argument that the parser has produced lacks at least one of these delimiters.
std::string quote_argument(const std::string &argument) {
    const std::string delimiter = !argument.contains('"')    ? "\""
                                  : !argument.contains('\'') ? "'"
                                                             : R"(""")";
    return delimiter + argument + delimiter;
}

class TuneCommand : public LAMMPS_NS::Command {
public:
    using Command::Command;
    void command(int narg, char **arg) override;

private:
    void parse_arguments(int narg, char **arg);
    KSpaceRBE *get_solver() const { return dynamic_cast<KSpaceRBE *>(force->kspace); }
    void run_steps() const { input->one(run_command); }
    void record_step(double seconds);
    void apply_search_cutoff(rbe_cutoff_search &active);
    void log_results() const;

    std::string step_count_text;
    std::string run_command;
    double requested_cutoff = 0;
    std::optional<rbe_cutoff_search> search;
};

void TuneCommand::parse_arguments(int narg, char **arg) {
    constexpr int64_t max_step_count = 1'000'000'000'000'000;
    step_count_text =
        std::to_string(parse_step_count(lmp, "rbe/tune", narg ? arg[0] : "", 0, max_step_count));
    int arg_index = 1;
    if (narg > 1 && std::strcmp(arg[1], "split") == 0) {
        if (narg > 2 && utils::is_double(arg[2]))
            requested_cutoff = utils::numeric(FLERR, arg[2], false, lmp);
        if (!(requested_cutoff > 0))
            error->all(FLERR,
                       "Illegal rbe/tune command: split must be a number greater than 0, not '" +
                           std::string(narg > 2 ? arg[2] : "") + "'");
        arg_index = 3;
    }
    run_command = "run " + step_count_text;
    for (int i = arg_index; i < narg; i++) run_command += " " + quote_argument(arg[i]);
    for (; arg_index + 1 < narg && std::strcmp(arg[arg_index], "every") != 0; arg_index++)
        if (std::strcmp(arg[arg_index], "pre") == 0 &&
            !utils::logical(FLERR, arg[arg_index + 1], false, lmp))
            error->all(FLERR,
                       "Illegal rbe/tune command: 'pre no' skips the setup that tuning requires");
}

// Only the pair and kspace styles are timed, since nothing else in a step depends on the cutoff.
void TuneCommand::record_step(double seconds) {
    if (!search) {
        const CutoffRange range = get_solver()->get_cutoff_range();
        search = rbe_start_search(range.current_cutoff, range.min_cutoff, range.max_cutoff);
    }
    if (search->done) return;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, world);
    const double previous_cutoff = search->cutoff;
    rbe_report_step(&*search, seconds, neighbor->ago == 0);
    if (search->cutoff != previous_cutoff) apply_search_cutoff(*search);
}

// The search ends at a cutoff that the solver cannot use, for example if it runs out of memory.
void TuneCommand::apply_search_cutoff(rbe_cutoff_search &active) {
    if (get_solver()->change_cutoff(active.cutoff)) return;
    rbe_end_search(&active);
    get_solver()->change_cutoff(active.cutoff);
}

void TuneCommand::log_results() const {
    std::string text = "RBE tuning ...\n";
    for (int trial = 0; search && trial < search->trial_count; trial++)
        text += "  split " + format_number(search->trials[trial].cutoff, 15) + ": " +
                format_number(1000 * rbe_get_trial_seconds(&*search, trial)) + " ms per step\n";
    if (!search || search->trial_count < 2) {
        text += "  no other Coulomb cutoff was tried, so the automatic one is used\n";
    } else {
        const std::string cutoff_text = format_number(search->cutoff, 15);
        text += "  split = " + cutoff_text + "\n  to repeat this choice: rbe/tune " +
                step_count_text + " split " + cutoff_text + "\n";
    }
    if (comm->me == 0) utils::logmesg(lmp, text);
}

void TuneCommand::command(int narg, char **arg) {
    parse_arguments(narg, arg);
    if (!get_solver() || !domain->box_exist) {
        if (comm->me == 0)
            utils::logmesg(lmp, "RBE: nothing is tuned, because the kspace style is not rbe\n");
        return run_steps();
    }
    const Result swap_result = substitute_rbe_pair_styles(lmp);
    if (comm->me == 0 && !swap_result && !find_unreplaced_styles(force).empty())
        utils::logmesg(lmp, "RBE: rbe/tune keeps the base pair styles, because " +
                                swap_result.error() + "\n");
    set_tuned_cutoff(force, requested_cutoff);
    if (requested_cutoff > 0) return run_steps();

    get_solver()->post_step_callback = [this](double seconds) { record_step(seconds); };
    // Runs also after an error, and if a command under `every` has replaced the solver.
    const std::shared_ptr<void> callback_guard(nullptr, [this](void *) {
        if (get_solver()) get_solver()->post_step_callback = nullptr;
    });
    run_steps();
    if (search && !search->done && get_solver()) {
        rbe_end_search(&*search);
        apply_search_cutoff(*search);
    }
    log_results();
}

} // namespace

void add_tune_command(const Registry &registry) {
    registry.add_command("rbe/tune", [](void *lmp) -> void * {
        return static_cast<LAMMPS_NS::Command *>(new TuneCommand(static_cast<LAMMPS *>(lmp)));
    });
}

} // namespace rbe
