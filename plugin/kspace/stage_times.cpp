#include "kspace/stage_times.h"

#include "host/internal_fix.h"
#include "kspace/kspace_rbe.h"
#include "kspace/report.h"

#include "comm.h"
#include "fix.h"
#include "force.h"
#include "timer.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char stage_times_fix_style[] = "RBE_TIMES";

class FixStageTimes : public InternalFix {
public:
    using InternalFix::InternalFix;
    int setmask() override { return FixConst::POST_RUN; }
    void post_run() override;
};

void FixStageTimes::post_run() {
    auto *solver = dynamic_cast<KSpaceRBE *>(force->kspace);
    if (!solver || !solver->get_info()) return;
    StageSeconds local_seconds = solver->take_stage_seconds();
    StageSeconds min_seconds{}, mean_seconds{}, max_seconds{};
    for (const auto &[result, operation] :
         {std::pair(&min_seconds, MPI_MIN), std::pair(&mean_seconds, MPI_SUM),
          std::pair(&max_seconds, MPI_MAX)})
        MPI_Allreduce(local_seconds.data(), result->data(), RBE_STAGES, MPI_DOUBLE, operation,
                      world);
    for (double &seconds : mean_seconds) seconds /= comm->nprocs;
    if (comm->me == 0) utils::logmesg(lmp, describe_stages(min_seconds, mean_seconds, max_seconds));
}

} // namespace

void add_stage_times_fix(const Registry &registry) {
    registry.add_fix(stage_times_fix_style, make_fix<FixStageTimes>);
}

void update_stage_times_fix(LAMMPS *lmp) {
    set_internal_fix(lmp, stage_times_fix_style, lmp->timer->has_full());
}

} // namespace rbe
