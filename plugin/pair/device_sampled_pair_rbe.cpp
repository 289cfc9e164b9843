#include "pair/device_sampled_pair_rbe.h"

#include "host/neighbor_requests.h"
#include "pair/force_comparison.h"

#include "atom_masks.h"
#include "comm.h"
#include "compute.h"
#include "fix.h"
#include "modify.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

Pair *make_host_style(LAMMPS *lmp, const char *name) {
    int suffix_used = 0;
    return lmp->force->new_pair(name, 0, suffix_used);
}

} // namespace

DeviceSampledPairRBE::DeviceSampledPairRBE(LAMMPS *lmp, const BaseStyleInfo &base_info)
    : DevicePairRBE(lmp, base_info),
      host_style(base->kokkosable ? make_host_style(lmp, base_info.name) : nullptr),
      sampler(lmp, host_style ? *host_style : *base, driver, base_info.name) {}

void DeviceSampledPairRBE::settings(int narg, char **arg) {
    DevicePairRBE::settings(narg, arg);
    if (host_style) host_style->settings(narg, arg);
}

void DeviceSampledPairRBE::coeff(int narg, char **arg) {
    DevicePairRBE::coeff(narg, arg);
    if (host_style) host_style->coeff(narg, arg);
    sampler.reset_verification();
}

void DeviceSampledPairRBE::modify_params(int narg, char **arg) {
    DevicePairRBE::modify_params(narg, arg);
    if (host_style) host_style->modify_params(narg, arg);
}

// Restores the position of `file`, which only rank 0 has open.
void DeviceSampledPairRBE::read_into_host_style(void (Pair::*read)(FILE *), FILE *file) {
    if (!host_style) return;
    const bigint position = comm->me == 0 ? platform::ftell(file) : 0;
    ((*host_style).*read)(file);
    if (comm->me == 0 && platform::fseek(file, position) != 0)
        error->one(FLERR,
                   "Cannot seek to offset " + std::to_string(position) + " of the restart file");
}

void DeviceSampledPairRBE::read_restart(FILE *file) {
    read_into_host_style(&Pair::read_restart, file);
    DevicePairRBE::read_restart(file);
}

void DeviceSampledPairRBE::read_restart_settings(FILE *file) {
    read_into_host_style(&Pair::read_restart_settings, file);
    DevicePairRBE::read_restart_settings(file);
}

// The base style may run at any time, so the kspace style must not choose a private cutoff.
void *DeviceSampledPairRBE::extract(const char *name, int &dimension) {
    if (std::strcmp(name, "rbe_pair_driver") == 0) return nullptr;
    return DevicePairRBE::extract(name, dimension);
}

Result DeviceSampledPairRBE::check_model() {
    if (sampler.style_info.needs_fix_drude())
        return std::unexpected(
            "the charges of its Drude dipoles are found on the host in each step");
    // These write through extract(), which reaches only the base style. The change may outlast
    // them.
    if (host_style && !(modify->get_fix_by_style("^adapt").empty() &&
                        modify->get_compute_by_style("^fep").empty()))
        host_style_status = std::unexpected("fix adapt or compute fep may change its coefficients, "
                                            "which would need a fit on the host in each step");
    return host_style_status ? sampler.check_model() : host_style_status;
}

void DeviceSampledPairRBE::request_list(int base_list_flags) {
    if (!driver.is_active()) return DevicePairRBE::request_list(base_list_flags);
    // `list` must be kept: LAMMPS calls init_list() only if the requests have changed.
    driver.declare_data_access();
    request_base_list(NeighConst::REQ_OCCASIONAL);
    if (host_style) init_style_without_list(lmp, *host_style);
    sampler.start_run();
}

double DeviceSampledPairRBE::init_one(int i, int j) {
    sampler.invalidate_model();
    const double cutoff = DevicePairRBE::init_one(i, j);
    if (host_style && driver.is_active()) {
        // A hybrid style clears the flags of the type pairs that it reassigns.
        host_style->setflag[i][j] = setflag[i][j];
        host_style->cutsq[i][j] = host_style->cutsq[j][i] = std::pow(host_style->init_one(i, j), 2);
    }
    return cutoff;
}

void DeviceSampledPairRBE::run_kernels(int eflag, int vflag) {
    DevicePairRBE::run_kernels(eflag, vflag);
    if (!eflag_either || !sampler.has_self_energies()) return;
    kokkos_atoms.sync(Host, Q_MASK | TYPE_MASK);
    sampler.add_self_energies(*this);
}

// LAMMPS treats this style as one that runs on the device, wherever the base style runs.
void DeviceSampledPairRBE::run_base_style(int eflag, int vflag) {
    const bool needs_list_build = neighbor->ago == 0;
    if (!base->kokkosable)
        kokkos_atoms.sync(Host, needs_list_build ? uint64_t{ALL_MASK} : datamask_read);
    if (needs_list_build) neighbor->build_one(list);
    WrappedStyle::compute(eflag, vflag); // NOLINT(bugprone-parent-virtual-call): skips the kernels
    kokkos_atoms.mark_modified(base->execution_space, F_MASK);
    kokkos_atoms.sync(execution_space, F_MASK);
}

// Restores the forces afterwards.
std::vector<double> DeviceSampledPairRBE::collect_forces(const std::function<void()> &evaluate) {
    std::vector<double> forces(3 * (static_cast<size_t>(atom->nlocal) + atom->nghost));
    const auto swap_forces = [&] {
        kokkos_atoms.sync(Host, F_MASK);
        if (!forces.empty()) std::ranges::swap_ranges(forces, std::span(atom->f[0], forces.size()));
        kokkos_atoms.mark_modified(Host, F_MASK);
        kokkos_atoms.sync(execution_space, F_MASK);
    };
    swap_forces();
    evaluate();
    if (force->newton_pair) comm->reverse_comm();
    swap_forces();
    return forces;
}

Result DeviceSampledPairRBE::compare_forces(double max_error) {
    return compare_with_base_style(
        lmp, *this, max_error,
        [this] { return collect_forces([this] { run_base_style(ENERGY_GLOBAL, 0); }); },
        [this] { return collect_forces([this] { run_kernels(ENERGY_GLOBAL, 0); }); });
}

void DeviceSampledPairRBE::compute_style(int eflag, int vflag) {
    // For the sample budget: a device step takes about as long as this many pairs on the host.
    constexpr double equivalent_pairs_per_atom = 5;
    if (driver.is_active()) {
        const bool may_fall_back = neighbor->ago == 0;
        const Result result =
            sampler.prepare_step(equivalent_pairs_per_atom, may_fall_back,
                                 [this](double max_error) { return compare_forces(max_error); });
        if (!result && may_fall_back) driver.fall_back(result.error());
    }
    if (driver.is_active() || !list->occasional) return DevicePairRBE::compute_style(eflag, vflag);
    run_base_style(eflag, vflag);
}

} // namespace rbe
