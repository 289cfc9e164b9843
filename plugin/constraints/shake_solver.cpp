#include "constraints/shake_solver.h"

#include "host/device_styles.h"
#include "host/known_styles.h"
#include "host/respa_levels.h"
#include "host/versions/members.h"

#include "atom.h"
#include "comm.h"
#include "error.h"
#include "force.h"
#include "modify.h"
#include "update.h"

#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr int replaced_stages = FixConst::PRE_NEIGHBOR | FixConst::POST_FORCE;

// Accesses protected members of Fix. It is never instantiated as an object.
struct FixAccess : Fix {
    static int get_instance_index(const Fix &fix) { return fix.*&FixAccess::instance_me; }

    // Zeroes the fix's tallies, and makes them the targets of `step`.
    static void begin_tallies(Fix &fix, int vflag, rbe_shake_step &step) {
        versions::init_fix_tallies(fix, &FixAccess::ev_init, fix.eatom ? ENERGY_ATOM : 0, vflag);
        if (fix.*&FixAccess::vflag_global) step.virial = fix.virial;
        if (fix.*&FixAccess::vflag_atom && step.local_count > 0) step.virials = fix.vatom[0];
    }
};

} // namespace

ShakeSolver::ShakeSolver(LAMMPS *lmp, int narg, char **arg)
    : Fix(lmp, narg, arg), base_id(id), is_on_device(needs_device_styles(lmp)) {
    comm_forward = 4;
    if (is_on_device) datamask_read = datamask_modify = 0;
}

ShakeSolver::~ShakeSolver() {
    if (Fix *shake = find_base()) versions::set_fix_mask(*modify, shake, shake->setmask());
}

void ShakeSolver::set_base(const Fix &shake) {
    base_instance_index = FixAccess::get_instance_index(shake);
}

// The script may have deleted the fix, and reused its ID.
Fix *ShakeSolver::find_base() const {
    Fix *shake = modify->get_fix_by_id(base_id);
    return shake && FixAccess::get_instance_index(*shake) == base_instance_index ? shake : nullptr;
}

int ShakeSolver::setmask() { return is_on_device ? 0 : replaced_stages; }

std::string ShakeSolver::find_fallback_reason() const {
    if (update->whichflag == 2) return "a minimization uses restraints instead";
    if (is_respa_run(lmp)) return "r-RESPA applies the constraints on each level";
    if (base->peratom_flag) return "it stores the constraint forces";
    for (const Fix *fix : find_fixes(lmp, Trait::calls_fix_shake))
        return "fix " + std::string(fix->style) + " calls its solver";
    return "";
}

void ShakeSolver::init() {
    base = find_base();
    if (!base) return;
    versions::set_fix_mask(*modify, base, modify->get_fix_mask(base) & ~replaced_stages);
    clusters.clear_lengths();
    status.fallback_reason = find_fallback_reason();
}

void ShakeSolver::setup(int /*vflag*/) { pre_neighbor(); }

void ShakeSolver::pre_neighbor() {
    if (!base) return;
    status.is_reported = true;
    if (!status.fallback_reason.empty()) return base->pre_neighbor();
    const StyleStatus::Timer timer(status);
    clusters.build(*base);
    sent_indices.clear();
    is_base_list_stale = true;
}

// Only the members of split clusters are sent, each as its index in `list` and its displacement,
// which needs no periodic shift. A negative index ends a message with fewer than `count` atoms.
int ShakeSolver::pack_forward_comm(int count, int *list, double *buffer, int /*pbc_flag*/,
                                   int * /*pbc*/) {
    if (message_index == sent_indices.size()) {
        std::vector<int> &indices = sent_indices.emplace_back();
        for (int k = 0; k < count; k++)
            if (clusters.is_communicated[list[k]]) indices.push_back(k);
    }
    int size = 0;
    for (const int k : sent_indices[message_index++]) {
        const size_t offset = 3 * static_cast<size_t>(list[k]);
        buffer[size++] = k;
        for (size_t i = offset; i < offset + 3; i++) buffer[size++] = predicted[i] - atom->x[0][i];
    }
    if (size < comm_forward * count) buffer[size++] = -1;
    return size;
}

void ShakeSolver::unpack_forward_comm(int count, int first, double *buffer) {
    for (; count > 0 && buffer[0] >= 0; count--, buffer += comm_forward) {
        const size_t i = first + static_cast<size_t>(static_cast<int>(buffer[0]));
        clusters.is_communicated[i] = true; // A later swap may pass it on.
        for (int axis = 0; axis < 3; axis++)
            predicted[3 * i + axis] = atom->x[0][3 * i + axis] + buffer[1 + axis];
    }
}

void ShakeSolver::predict_positions(rbe_shake_step &step) {
    predicted.resize(3 * (static_cast<size_t>(atom->nlocal) + atom->nghost));
    clusters.is_communicated.resize(predicted.size() / 3);
    step.predicted = predicted.data();
    if (atom->nlocal > 0) rbe_predict_positions(&step, atom->v[0], update->dt, predicted.data());
    message_index = 0;
    comm->forward_comm(this);
}

void ShakeSolver::post_force(int vflag) {
    if (!base) return;
    status.is_reported = true;
    const bool logs_statistics =
        statistics_interval > 0 && update->ntimestep % statistics_interval == 0;
    if (!status.fallback_reason.empty() || logs_statistics || (vflag & VIRIAL_CENTROID)) {
        if (std::exchange(is_base_list_stale, false)) base->pre_neighbor();
        return base->post_force(vflag);
    }

    const StyleStatus::Timer timer(status);
    bool has_no_solution = false;
    rbe_shake_step step{};
    step.local_count = atom->nlocal;
    step.positions = atom->nlocal > 0 ? atom->x[0] : nullptr;
    step.forces = atom->nlocal > 0 ? atom->f[0] : nullptr;
    step.masses = atom->rmass ? atom->rmass : atom->mass;
    step.types = atom->rmass ? nullptr : atom->type;
    step.timestep_squared = update->dt * update->dt * force->ftm2v;
    step.tolerance = tolerance;
    step.max_iterations = max_iterations;
    step.has_no_solution = &has_no_solution;
    predict_positions(step);
    FixAccess::begin_tallies(*base, vflag, step);
    for (int shape = 0; shape < RBE_SHAPE_COUNT; shape++)
        if (!rbe_solve_shake(RBE_ISA_BEST, static_cast<rbe_shake_shape>(shape),
                             clusters.groups[shape].data(),
                             static_cast<int>(clusters.groups[shape].size()), &step))
            error->one(FLERR, "Shake determinant = 0.0");
    if (has_no_solution) error->warning(FLERR, "Shake determinant < 0.0");
}

double ShakeSolver::memory_usage() {
    return static_cast<double>(clusters.count_bytes() + predicted.capacity() * sizeof(double));
}

} // namespace rbe
