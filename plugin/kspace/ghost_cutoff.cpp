#include "kspace/ghost_cutoff.h"

#include "host/internal_fix.h"
#include "kspace/kspace_rbe.h"

#include "comm.h"
#include "domain.h"
#include "fix.h"
#include "force.h"
#include "modify.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <optional>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char ghost_cutoff_fix_style[] = "RBE_GHOSTS";

// The maximum ratio of the private cutoff to the script's. At 4, each atom has 64 times as many
// neighbors.
constexpr double max_cutoff_ratio = 4;

// The ghost cutoff minus the private cutoff. A TIP4P molecule's hydrogens must be available
// wherever its M site is.
double get_ghost_margin(LAMMPS *lmp) {
    return lmp->neighbor->skin + (lmp->force->pair->tip4pflag ? 2 * lmp->force->angstrom : 0);
}

class FixGhostCutoff : public InternalFix {
public:
    FixGhostCutoff(LAMMPS *lmp, int narg, char **arg) : InternalFix(lmp, narg, arg) {
        force_reneighbor = 1;
    }

    int setmask() override { return FixConst::PRE_EXCHANGE | FixConst::END_OF_STEP; }
    void init() override {
        restore_user_cutoff(); // after an error
        next_reneighbor = -1;
    }
    void setup_pre_exchange() override { extend_ghost_cutoff(); }
    void setup(int /*vflag*/) override { restore_user_cutoff(); }

    void pre_exchange() override {
        const double previous_cutoff = active_cutoff;
        extend_ghost_cutoff();
        if (previous_cutoff == 0 && active_cutoff == 0) return;
        comm->setup();
        if (neighbor->style != Neighbor::NSQ) neighbor->setup_bins();
    }

    // rbe/tune changes the cutoff during a run.
    void end_of_step() override {
        restore_user_cutoff();
        if (get_required_cutoff() > active_cutoff) next_reneighbor = update->ntimestep + 1;
    }

private:
    double get_required_cutoff() const {
        const auto *solver = dynamic_cast<const KSpaceRBE *>(force->kspace);
        const double cutoff = solver ? solver->get_extended_cutoff() : 0;
        return cutoff > 0 ? cutoff + get_ghost_margin(lmp) : 0;
    }

    void extend_ghost_cutoff() {
        restore_user_cutoff();
        user_cutoff = comm->cutghostuser;
        active_cutoff = get_required_cutoff();
        comm->cutghostuser = std::max(comm->cutghostuser, active_cutoff);
    }

    void restore_user_cutoff() {
        if (user_cutoff) comm->cutghostuser = *user_cutoff;
        user_cutoff.reset();
    }

    double active_cutoff = 0;
    std::optional<double> user_cutoff; // saved while cutghostuser is overridden
};

} // namespace

void add_ghost_cutoff_fix(const Registry &registry) {
    registry.add_fix(ghost_cutoff_fix_style, make_fix<FixGhostCutoff>);
}

void set_ghost_cutoff_fix(LAMMPS *lmp, bool is_enabled) {
    set_internal_fix(lmp, ghost_cutoff_fix_style, is_enabled);
}

double get_max_private_cutoff(LAMMPS *lmp, double script_cutoff) {
    // Some other commands acquire their ghost atoms without calling any fix.
    if (lmp->update->whichflag != 1 || lmp->comm->mode != Comm::SINGLE ||
        !has_style(lmp, "fix", ghost_cutoff_fix_style))
        return script_cutoff;
    const Domain *domain = lmp->domain;
    double max_cutoff = max_cutoff_ratio * script_cutoff;
    for (int axis = 0; axis < 3; axis++)
        if (domain->periodicity[axis])
            max_cutoff = std::min(max_cutoff, domain->prd_half[axis] - get_ghost_margin(lmp));
    return std::max(max_cutoff, script_cutoff);
}

} // namespace rbe
