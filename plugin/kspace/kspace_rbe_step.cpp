// The force evaluations of KSpaceRBE: a step, and the interaction of two groups.
#include "kspace/kspace_rbe.h"

#include "host/respa_levels.h"
#include "kspace/report.h"

#include "atom.h"
#include "comm.h"
#include "error.h"
#include "fix.h"
#include "force.h"
#include "modify.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {

rbe_atoms KSpaceRBE::begin_step(int eflag, int vflag) {
    ev_init(eflag, vflag);
    rbe_atoms atoms = get_host_atoms();
    if (atoms.count == 0) return atoms;
    atoms.forces = atom->f[0];
    if (eflag_atom) atoms.energies = eatom;
    if (vflag_atom) atoms.virials = vatom[0];
    return atoms;
}

void KSpaceRBE::measure_motion(rbe_motion &motion) {
    sync_host(HostData::all);
    for (int i = 0; i < atom->nlocal; i++) {
        if (!(atom->mask[i] & script.moving_groups)) continue;
        const double mass = atom->rmass ? atom->rmass[i] : atom->mass[atom->type[i]],
                     *v = atom->v[i];
        rbe_motion_add(&motion, atom->q[i], force->mvv2e * mass,
                       v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    }
}

void KSpaceRBE::count_constraints() {
    constrained_dof = 0;
    for (Fix *fix : modify->get_fix_list())
        if (fix->dof_flag) constrained_dof += static_cast<double>(fix->dof(0));
}

// A fix that requests the energy again within a step compares energies, even if analyze_script()
// does not know its style.
void KSpaceRBE::detect_repeated_step() {
    if (update->setupflag || update->ntimestep != last_timestep ||
        !script.exact_sum_reason.empty() || is_respa_run(lmp))
        return;
    script.exact_sum_reason = "a time step is computed more than once";
    if (comm->me == 0 && options.batch != RBE_BATCH_ALL)
        error->warning(FLERR, "Kspace style rbe uses all k-vectors for the rest of this run: " +
                                  script.exact_sum_reason);
}

// Inner r-RESPA levels call several times in a time step, and each call gets its own index.
rbe_step KSpaceRBE::make_next_step(const StepWorkload &workload) {
    const bool is_md_run = workload.kind != RBE_EXACT;
    if (is_md_run) detect_repeated_step();
    const bool compares_energies = !script.exact_sum_reason.empty();
    rbe_step step{};
    step.scale = scale;
    // A reused solver has already planned its batch.
    step.purpose = workload.resolve_kind(compares_energies, !is_reused);
    if (!is_md_run || compares_energies) return step;

    step.timestep = get_force_timestep(lmp);
    const int substep_count = static_cast<int>(std::lround(update->dt / step.timestep));
    substep = update->setupflag                    ? substep_count - 1
              : update->ntimestep == last_timestep ? (substep + 1) % substep_count
                                                   : 0;
    last_timestep = update->ntimestep;
    step.index = update->ntimestep * substep_count + substep;
    if (update->setupflag && options.batch != RBE_BATCH_ALL) count_constraints();
    step.context = this;
    step.measure_motion = [](void *context, rbe_motion *motion) {
        auto *self = static_cast<KSpaceRBE *>(context);
        self->measure_motion(*motion);
        if (self->comm->me == 0) motion->freedom -= self->constrained_dof;
    };
    return step;
}

rbe_solver *KSpaceRBE::get_solver() const {
    if (!solver)
        error->all(FLERR, "Kspace style rbe has not been set up: use 'run' with 'pre yes' first");
    return solver.get();
}

// A Monte Carlo fix may try charges that overflow, and then rejects the NaN energy. Fix atom/swap
// does so on a rank that has no atom of one of its types.
bool KSpaceRBE::has_overflowing_trial_charges() {
    if (script.exact_sum_reason.empty() || update->setupflag) return false;
    sync_host(HostData::charges);
    int has_overflow = std::any_of(atom->q, atom->q + atom->nlocal,
                                   [](double charge) { return std::isinf(charge * charge); });
    MPI_Allreduce(MPI_IN_PLACE, &has_overflow, 1, MPI_INT, MPI_MAX, world);
    return has_overflow;
}

void KSpaceRBE::compute(int eflag, int vflag) {
    const StyleStatus::Timer timer(style_status);
    get_solver();
    if (!private_cutoff) check_real_space();
    is_real_space_checked = false;
    const double start_time = post_step_callback ? MPI_Wtime() : 0;
    const StepWorkload workload = get_step_workload(lmp, eflag, vflag);
    const rbe_step step = make_next_step(workload);
    if (tip4p &&
        (step.purpose != RBE_DYNAMICS || workload.has_rebuilt_neighbor_lists || is_first_call))
        find_water_molecules();
    const rbe_cell box = get_box();
    const rbe_atoms atoms = begin_step(eflag, vflag);
    const bool needs_totals = workload.needs_global_energy || workload.needs_global_virial;
    rbe_totals totals{};
    const rbe_status status =
        rbe_compute(solver.get(), &box, &atoms, &step, needs_totals ? &totals : nullptr);
    if (status == RBE_BAD_ATOMS && has_overflowing_trial_charges())
        totals.energy = std::nan("");
    else
        check_status(status);
    end_step();
    if (workload.needs_global_energy) energy = totals.energy;
    if (workload.needs_global_virial) std::copy_n(totals.virial, 6, virial);
    log_plan();
    if (update->setupflag && is_first_call)
        take_stage_seconds(); // LAMMPS's timers also exclude the setup.
    is_first_call = false;
    if (!post_step_callback || !private_cutoff || !is_splitting_free()) return;
    const double pair_time_seconds = std::exchange(private_cutoff->pair_time_seconds, 0);
    // A fix that compares energies needs a constant cutoff, and may call at any point of a step.
    if (step.purpose == RBE_DYNAMICS)
        post_step_callback(pair_time_seconds + MPI_Wtime() - start_time);
}

// The batch and the grid are known only once the first call has measured the system.
void KSpaceRBE::log_plan() {
    if (comm->me != 0 || (is_plan_logged && (has_warned_of_heating || options.batch <= 0))) return;
    const rbe_info plan = rbe_describe(solver.get());
    const std::string time_unit = std::string(update->unit_style) == "lj" ? "tau" : "ps";
    const std::string reason =
        update->whichflag == 1 ? get_all_kvectors_reason() : "the command is not an MD run";
    if (!std::exchange(is_plan_logged, true))
        utils::logmesg(lmp, describe_plan(plan, options, comm->nprocs, reason, time_unit));

    if (has_warned_of_heating || options.batch <= 0 || plan.heating <= plan.budget) return;
    error->warning(FLERR, describe_excess_heating(plan, time_unit));
    has_warned_of_heating = true;
}

rbe_atoms KSpaceRBE::make_group_atoms(const std::vector<double> &charges, int /*group_index*/) {
    rbe_atoms atoms = get_host_atoms();
    atoms.charges = charges.data();
    return atoms;
}

void KSpaceRBE::compute_group_group(int first_group, int second_group, int is_intersection_only) {
    sync_host(HostData::all);
    const int groups[2] = {first_group, second_group};
    std::vector<double> charges[2];
    rbe_atoms group_atoms[2];
    for (int group_index = 0; group_index < 2; group_index++) {
        for (int i = 0; i < atom->nlocal; i++) {
            const int mask = atom->mask[i];
            const bool is_member = (mask & groups[group_index]) &&
                                   (!is_intersection_only || (mask & groups[1 - group_index]));
            charges[group_index].push_back(is_member ? atom->q[i] : 0);
        }
        group_atoms[group_index] = make_group_atoms(charges[group_index], group_index);
    }
    const rbe_cell box = get_box();
    check_status(rbe_compute_groups(solver.get(), &box, &group_atoms[0], &group_atoms[1], scale,
                                    &e2group, f2group));
}

} // namespace rbe
