#include "check/trial_run.h"

#include "host/internal_fix.h"
#include "host/known_styles.h"
#include "host/scoped_value.h"
#include "host/versions/integrator.h"
#include "host/versions/members.h"

#include "angle.h"
#include "atom.h"
#include "bond.h"
#include "comm.h"
#include "compute.h"
#include "dihedral.h"
#include "domain.h"
#include "error.h"
#include "force.h"
#include "improper.h"
#include "kspace.h"
#include "modify.h"
#include "neighbor.h"
#include "output.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <numeric>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char trial_run_fix_style[] = "RBE_CHECK";

// As in a liquid with the default skin.
constexpr int steps_per_list_build = 10;

// LAMMPS ends the setup of a dynamics run by calling setup() of every fix, whatever its mask. A
// thermostat would draw random numbers there, so this fix first hides that the run is one.
class FixTrialRun : public InternalFix {
public:
    using InternalFix::InternalFix;
    int setmask() override { return FixConst::PRE_REVERSE; }
    void setup_pre_reverse(int /*eflag*/, int /*vflag*/) override { update->whichflag = 0; }
};

#ifdef RBE_WITH_INTEGRATOR
void set_up_integrator(LAMMPS *lmp) { lmp->update->integrate->setup_minimal(1); }
void run_integrator(LAMMPS *lmp, int step_count) { lmp->update->integrate->run(step_count); }
#else
void set_up_integrator(LAMMPS *lmp) {
    lmp->error->all(FLERR, "rbe/check needs a plugin that was built from this LAMMPS's source");
}
void run_integrator(LAMMPS * /*lmp*/, int /*step_count*/) {}
#endif

} // namespace

void add_trial_run_fix(const Registry &registry) {
    registry.add_fix(trial_run_fix_style, make_fix<FixTrialRun>);
}

TrialRun::TrialRun(LAMMPS *lmp, int step_count)
    : Pointers(lmp), initial_timestep(update->ntimestep), initial_step_count(update->nsteps) {
    set_internal_fix(lmp, trial_run_fix_style, true);
    for (const Compute *compute : modify->get_compute_list())
        scheduled_steps[compute->id].assign(compute->tlist, compute->tlist + compute->ntime);
    update->nsteps = step_count;
    update->beginstep = update->firststep = initial_timestep;
    update->endstep = update->laststep = initial_timestep + step_count;
}

TrialRun::~TrialRun() {
    resume_fixes();
    set_internal_fix(lmp, trial_run_fix_style, false);
    // A compute drops the steps that have passed, for which a fix may need it later.
    for (Compute *compute : modify->get_compute_list())
        for (const bigint timestep : scheduled_steps[compute->id]) compute->addstep(timestep);
    update->ntimestep = initial_timestep;
    update->whichflag = update->setupflag = 0;
    update->nsteps = initial_step_count;
    update->beginstep = update->firststep = update->endstep = update->laststep = 0;
}

// LAMMPS reads the masks when it is initialized.
void TrialRun::suspend_fixes() {
    for (Fix *fix : modify->get_fix_list()) {
        if (has_trait(StyleKind::fix, fix->style, Trait::supports_force_styles)) continue;
        suspended_masks.emplace(fix->id, modify->get_fix_mask(fix));
        versions::set_fix_mask(*modify, fix, 0);
    }
}

void TrialRun::resume_fixes() {
    for (const auto &[id, mask] : std::exchange(suspended_masks, {}))
        if (Fix *fix = modify->get_fix_by_id(id)) versions::set_fix_mask(*modify, fix, mask);
}

void TrialRun::set_up_styles() {
    update->ntimestep = initial_timestep;
    update->whichflag = 1;
    suspend_fixes();
    lmp->init();
    request_totals(initial_timestep);
    force->setup();
    set_up_integrator(lmp);
    update->whichflag = 1;
    for (Fix *fix : find_fixes(lmp, Trait::supports_force_styles)) fix->setup(0);
}

void TrialRun::request_totals(bigint timestep) const {
    for (const char *id : {"thermo_pe", "thermo_press"})
        if (Compute *compute = modify->get_compute_by_id(id)) compute->addstep(timestep);
}

// Sorting would change the order in which a thermostat assigns its random numbers to the atoms.
void TrialRun::run_steps(int step_count) {
    const ScopedValue<bigint> next_output(output->next, MAXBIGINT),
        next_sort(atom->nextsort, MAXBIGINT);
    const ScopedValue checks_distance(neighbor->dist_check, 0), delay(neighbor->delay, 0),
        interval(neighbor->every, steps_per_list_build);
    run_integrator(lmp, step_count);
}

Measurement TrialRun::measure_step() {
    request_totals(update->ntimestep + 1);
    run_steps(1);

    Measurement measured;
    std::vector<int> order(atom->nlocal);
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, {}, [this](int i) { return atom->tag[i]; });
    for (const int i : order)
        measured.forces.insert(measured.forces.end(), atom->f[i], atom->f[i] + 3);

    double sums[2] = {}; // the energy, and the trace of the virial
    const auto add_totals = [&](double energy, const double *virial) {
        sums[0] += energy;
        sums[1] += virial[0] + virial[1] + virial[2];
    };
    if (force->pair) add_totals(force->pair->eng_vdwl + force->pair->eng_coul, force->pair->virial);
    if (force->bond) add_totals(force->bond->energy, force->bond->virial);
    if (force->angle) add_totals(force->angle->energy, force->angle->virial);
    if (force->dihedral) add_totals(force->dihedral->energy, force->dihedral->virial);
    if (force->improper) add_totals(force->improper->energy, force->improper->virial);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, world);
    if (force->kspace) add_totals(force->kspace->energy, force->kspace->virial);
    const double volume = domain->xprd * domain->yprd * (domain->dimension == 3 ? domain->zprd : 1);
    measured.energy = sums[0];
    measured.pressure = force->nktv2p * sums[1] / (domain->dimension * volume);
    return measured;
}

// Each call of run() ends with a copy from the device, which the difference of two calls cancels.
double TrialRun::time_steps(int step_count) {
    const auto time_run = [this](int count) {
        MPI_Barrier(world);
        const double start_time = MPI_Wtime();
        run_steps(count);
        MPI_Barrier(world);
        return MPI_Wtime() - start_time;
    };
    time_run(1); // It allocates memory.
    const double single_seconds = time_run(1), seconds = time_run(step_count + 1);
    return seconds > 2 * single_seconds ? (seconds - single_seconds) / step_count
                                        : seconds / (step_count + 1);
}

void TrialRun::finish() {
    set_up_styles();
    for (Fix *fix : find_fixes(lmp, Trait::supports_force_styles)) fix->post_run();
}

} // namespace rbe
