#include "summary/run_summary.h"

#include "host/device_styles.h"
#include "host/internal_fix.h"
#include "host/run_record.h"
#include "host/shared_instance.h"
#include "host/versions/style_tables.h"
#include "summary/step_parts.h"

#include "comm.h"
#include "command.h"
#include "domain.h"
#include "timer.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// A shorter run repeats no summary, unless other styles were replaced in it.
constexpr double min_repeated_summary_seconds = 10;

class FixRunSummary : public InternalFix {
public:
    using InternalFix::InternalFix;
    int setmask() override { return FixConst::POST_RUN; }
    void init() override { clear_statuses(); }
    void post_run() override;

private:
    void clear_statuses() const {
        for (StyleStatus *status : record->styles) {
            status->seconds = 0;
            status->is_reported &= status->section == Section::kspace; // It reports in its init().
        }
    }

    std::shared_ptr<RunRecord> record = get_shared_instance<RunRecord>(lmp);
    std::string logged_styles; // empty before the first summary
};

void FixRunSummary::post_run() {
    if (update->nsteps == 0) return;
    const std::string replaced = describe_replaced_styles(lmp, *record);
    const std::vector<StepPart> parts = find_unreplaced_parts(lmp, *record);
    clear_statuses();
    const double seconds = timer->get_wall(Timer::TOTAL);
    if (comm->me != 0 || (replaced == logged_styles && seconds < min_repeated_summary_seconds))
        return;
    logged_styles = replaced;

    std::string text = "RBE summary ...\n  replaced: " + replaced + "\n";
    if (timer->has_normal() && seconds > 0) {
        const StepPart &slowest = std::ranges::max(parts, {}, &StepPart::seconds);
        text += "  slowest part that is not replaced: " + slowest.description + ", with " +
                std::to_string(std::lround(100 * slowest.seconds / seconds)) +
                "% of the step\n  reason: " + slowest.reason + "\n";
    }
    utils::logmesg(lmp, text);
}

template <const char *base_name>
class CommandWithSummary : public LAMMPS_NS::Command {
public:
    using Command::Command;

    void command(int narg, char **arg) override {
        if (domain->box_exist) set_internal_fix(lmp, summary_fix_style, true);
        if (std::exchange(get_shared_instance<RunRecord>(lmp)->needs_setup, false))
            update->first_update = 0; // LAMMPS then ignores `pre no`.
        const std::unique_ptr<LAMMPS_NS::Command> base(versions::make_command(lmp, base_name));
        base->command(narg, arg);
    }

    static void *make(void *lmp) {
        return static_cast<LAMMPS_NS::Command *>(
            new CommandWithSummary(static_cast<LAMMPS *>(lmp)));
    }
};

constexpr char run_name[] = "run", minimize_name[] = "minimize";

} // namespace

void add_run_summary(const Registry &registry) {
    registry.add_fix(summary_fix_style, make_fix<FixRunSummary>);
    if (!versions::has_factory_access) return;
    registry.add_command("run/rbe", CommandWithSummary<run_name>::make);
    registry.add_command("minimize/rbe", CommandWithSummary<minimize_name>::make);
}

} // namespace rbe
