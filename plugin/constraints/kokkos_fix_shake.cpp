// The device compiler builds this file, so it is C++20.
#include "constraints/kokkos_fix_shake.h"

#include "constraints/cluster_shape.h"
#include "constraints/device_shake.h"
#include "context/device.h"
#include "host/device_array.h"
#include "host/device_context.h"
#include "host/registry.h"

#include "atom_kokkos.h"
#include "atom_masks.h"
#include "comm.h"
#include "error.h"
#include "fix_shake_kokkos.h"
#include "force.h"
#include "memory_kokkos.h"
#include "update.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Converts FixShakeKokkos's list, which has an entry for each image of a cluster that contains a
// local atom.
struct PackClusters {
    DAT::t_int_1d list, flags;
    DAT::t_int_2d closest_atoms, types;
    DAT::t_tagint_2d atom_ids;
    DAT::t_kkfloat_1d bond_lengths, angle_lengths;
    int map_style;
    DAT::tdual_int_1d map_array;
    dual_hash_type map_hash;
    int local_count;
    bool is_single_rank;
    rbe_kokkos_shake_cluster *clusters;

    KOKKOS_INLINE_FUNCTION void operator()(int index) const {
        const int row = list(index);
        rbe_kokkos_shake_cluster cluster{};
        cluster.shape = get_cluster_shape(flags(row));
        for (int c = 0; c < rbe_count_constraints(cluster.shape); c++)
            cluster.group.lengths[c] = is_angle_constraint(cluster.shape, c)
                                           ? angle_lengths(types(row, c))
                                           : bond_lengths(types(row, c));
        for (int i = 0; i < rbe_count_group_atoms(cluster.shape); i++) {
            cluster.group.atoms[i] = closest_atoms(index, i);
            cluster.owners[i] = find_owner(index, i);
        }
        clusters[index] = cluster;
    }

    // On one rank, the image whose first atom is local updates all atoms of the cluster.
    KOKKOS_INLINE_FUNCTION int find_owner(int index, int member) const {
        const int atom = closest_atoms(index, member);
        if (!is_single_rank) return atom < local_count ? atom : -1;
        if (closest_atoms(index, 0) >= local_count) return -1;
        if (atom < local_count) return atom;
        return AtomKokkos::map_kokkos<LMPDeviceType>(atom_ids(list(index), member), map_style,
                                                     map_array, map_hash);
    }
};

// Only the steps of a run differ. Setup and minimization run FixShakeKokkos's code. The style keeps
// the name shake/rbe, since constrained bonds leave the bond list only if it starts with "shake".
class FixShakeDevice : public FixShakeKokkos<LMPDeviceType> {
public:
    FixShakeDevice(LAMMPS *lmp, int narg, char **arg)
        : FixShakeKokkos(lmp, narg, arg), context(get_device_context(lmp)),
          solver(rbe_kokkos_shake_create(context->get()), rbe_kokkos_shake_destroy) {
        if (!solver) error->one(FLERR, "Fix shake/rbe cannot allocate its device solver");
        if (comm->me == 0) utils::logmesg(lmp, "  rbe replaces fix shake/kk\n");
    }

    void pre_neighbor() override;
    void post_force(int vflag) override;
    void post_run() override;
    double memory_usage() override {
        return FixShakeKokkos::memory_usage() + static_cast<double>(clusters.count_bytes());
    }

private:
    void prepare_tallies(int vflag);
    void communicate_predicted_positions();
    rbe_kokkos_shake_step make_step();
    void report_status();

    std::shared_ptr<DeviceContext> context; // outlives `solver`
    std::unique_ptr<rbe_kokkos_shake, void (*)(rbe_kokkos_shake *)> solver;
    device::Buffer<rbe_kokkos_shake_cluster> clusters;
};

void FixShakeDevice::pre_neighbor() {
    FixShakeKokkos::pre_neighbor();
    if (nlist == 0) return;
    k_shake_type.sync<LMPDeviceType>();
    Kokkos::parallel_for("rbe::shake::pack_clusters", device::Range(0, nlist),
                         PackClusters{d_list, d_shake_flag, d_closest_list, d_shake_type,
                                      d_shake_atom, d_bond_distance, d_angle_distance, map_style,
                                      k_map_array, k_map_hash, atom->nlocal, comm->nprocs == 1,
                                      clusters.reserve(nlist)});
}

// The per-atom arrays are dual views, which v_init() must not reallocate.
void FixShakeDevice::prepare_tallies(int vflag) {
    v_init(vflag & ~VIRIAL_ATOM);
    vflag_post_force = vflag;
    vflag_atom = thermo_virial ? vflag & VIRIAL_ATOM : 0;
    if (vflag_atom) {
        maxvatom = atom->nmax;
        memoryKK->destroy_kokkos(k_vatom, vatom);
        memoryKK->create_kokkos(k_vatom, vatom, maxvatom, "shake:vatom");
    }
    // Only the restraints of a minimization have an energy.
    ebond = 0;
    if (eatom) memoryKK->destroy_kokkos(k_eatom, eatom);
    maxeatom = 0;
}

void FixShakeDevice::communicate_predicted_positions() {
    unconstrained_update();
    // The pack and unpack kernels copy the fix, and not every LAMMPS version sets copymode there.
    copymode = 1;
    comm->forward_comm(this);
    copymode = 0;
    k_xshake.sync<LMPDeviceType>();
}

rbe_kokkos_shake_step FixShakeDevice::make_step() {
    rbe_kokkos_shake_step step{};
    step.clusters = clusters.data();
    step.cluster_count = nlist;
    step.positions = get_device_array(atomKK->k_x);
    step.velocities = get_device_array(atomKK->k_v);
    step.forces = get_device_array(atomKK->k_f);
    if (comm->nprocs > 1) step.predicted = get_device_array(k_xshake);
    if (atom->rmass_flag) {
        step.masses = get_device_array(atomKK->k_rmass);
    } else {
        atomKK->k_mass.sync<LMPDeviceType>();
        step.masses = get_device_array(atomKK->k_mass);
        step.types = atomKK->k_type.view<LMPDeviceType>().data();
    }
    step.timestep = dtv;
    step.timestep_squared = dtfsq;
    step.tolerance = tolerance;
    step.max_iterations = max_iter;
    if (vflag_global) step.virial = virial;
    if (vflag_atom) step.virials = get_device_array(k_vatom);
    return step;
}

void FixShakeDevice::post_force(int vflag) {
    // reset_dt() does not update these copies.
    dtv_kk = static_cast<KK_FLOAT>(dtv);
    dtfsq_kk = static_cast<KK_FLOAT>(dtfsq);
    if (vflag & VIRIAL_CENTROID) return FixShakeKokkos::post_force(vflag);
    if (update->ntimestep == next_output) stats();

    nlocal = atom->nlocal;
    atomKK->sync(execution_space,
                 X_MASK | V_MASK | F_MASK | (atom->rmass_flag ? RMASS_MASK : TYPE_MASK));
    if (comm->nprocs > 1) communicate_predicted_positions();
    prepare_tallies(vflag);
    const rbe_kokkos_shake_step step = make_step();
    rbe_kokkos_shake_launch(solver.get(), &step);
    atomKK->modified(execution_space, F_MASK);
    if (vflag_atom) {
        k_vatom.modify<LMPDeviceType>();
        k_vatom.sync_host();
    }
    report_status();
}

void FixShakeDevice::post_run() {
    FixShakeKokkos::post_run();
    rbe_kokkos_context_wait(context->get());
    report_status();
}

void FixShakeDevice::report_status() {
    const rbe_kokkos_shake_status status = rbe_kokkos_shake_poll_status(solver.get());
    const std::string location = status.device_error || status.is_singular || status.has_no_solution
                                     ? " in fix " + std::string(id) + " at or before step " +
                                           std::to_string(update->ntimestep)
                                     : "";
    if (status.device_error) error->one(FLERR, status.device_error + location);
    if (status.is_singular) error->one(FLERR, "Shake determinant = 0.0" + location);
    if (status.has_no_solution) error->warning(FLERR, "Shake determinant < 0.0" + location);
}

} // namespace

void *make_device_shake_fix(void *lmp, int narg, char **arg) {
    return make_fix<FixShakeDevice>(lmp, narg, arg);
}

} // namespace rbe
