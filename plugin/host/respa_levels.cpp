#include "host/respa_levels.h"

#include "host/internal_fix.h"
#include "host/neighbor_requests.h"

#include "force.h"
#include "library.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

#include <memory>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char respa_levels_fix_style[] = "RBE_LEVEL";

// LAMMPS reports the current r-RESPA level only to fixes.
class FixRespaLevel : public InternalFix {
public:
    using InternalFix::InternalFix;
    int setmask() override { return FixConst::PRE_FORCE_RESPA; }
    void setup_pre_force_respa(int /*vflag*/, int next_level) override { level = next_level; }
    void pre_force_respa(int /*vflag*/, int next_level, int /*loop*/) override {
        level = next_level;
    }

    int level = 0;
};

} // namespace

bool is_respa_run(const LAMMPS *lmp) {
    return utils::strmatch(lmp->update->integrate_style, "^respa");
}

// A base pair style requests the inner level's neighbor list in exactly that case.
bool has_respa_pair_levels(LAMMPS *lmp) {
    if (!is_respa_run(lmp)) return false;
    int suffix_used = 0;
    const std::unique_ptr<Pair> probe(lmp->force->new_pair("lj/cut", 0, suffix_used));
    char cutoff[] = "10", *arguments = cutoff;
    probe->settings(1, &arguments);
    return init_style_without_list(lmp, *probe) != NeighConst::REQ_DEFAULT;
}

void update_respa_level_fix(LAMMPS *lmp) {
    set_internal_fix(lmp, respa_levels_fix_style, is_respa_run(lmp));
}

double get_force_timestep(LAMMPS *lmp) {
    const auto *fix =
        dynamic_cast<const FixRespaLevel *>(lmp->modify->get_fix_by_id(respa_levels_fix_style));
    if (!fix || !is_respa_run(lmp)) return lmp->update->dt;
    return static_cast<const double *>(lammps_extract_global(lmp, "respa_dt"))[fix->level];
}

void add_respa_level_fix(const Registry &registry) {
    registry.add_fix(respa_levels_fix_style, make_fix<FixRespaLevel>);
}

} // namespace rbe
