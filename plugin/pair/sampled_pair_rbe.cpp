#include "pair/sampled_pair_rbe.h"

#include "host/scoped_value.h"
#include "pair/force_comparison.h"

using namespace LAMMPS_NS;

namespace rbe {

SampledPairRBE::SampledPairRBE(LAMMPS *lmp, const BaseStyleInfo &base_info)
    : HostPairRBE(lmp, base_info), sampler(lmp, *base, driver, base_info.name) {
    // A soft core is finite at r = 0. For any other potential the verification fails.
    driver.allows_coincident_atoms = true;
    if (sampler.style_info.has_only_dipole_term()) driver.dipoles.emplace(lmp);
    if (!sampler.thole_model) return;
    thole_driver.emplace(lmp, this, [this] { return sampler.thole_model; }, base_info.name);
    thole_driver->allows_coincident_atoms = true;
    thole_driver->dipoles.emplace(lmp);
}

void SampledPairRBE::coeff(int narg, char **arg) {
    HostPairRBE::coeff(narg, arg);
    sampler.reset_verification();
}

// The base style may run at any time, so the kspace style must not choose a private cutoff.
void *SampledPairRBE::extract(const char *name, int &dimension) {
    if (std::strcmp(name, "rbe_pair_driver") == 0) return nullptr;
    return HostPairRBE::extract(name, dimension);
}

void SampledPairRBE::init_style() {
    HostPairRBE::init_style();
    if (!driver.is_active()) return;
    driver.type_map.reset(atom->ntypes, true);
    if (thole_driver) {
        thole_driver->init(0, 0, [] { return Result{}; });
        thole_driver->type_map.reset(atom->ntypes, true);
    }
    sampler.start_run();
}

double SampledPairRBE::init_one(int i, int j) {
    sampler.invalidate_model();
    const double cutoff = HostPairRBE::init_one(i, j);
    if (thole_driver && driver.is_active())
        thole_driver->register_type_pair(i, j, driver.is_assigned_type_pair(i, j));
    return cutoff;
}

void SampledPairRBE::run_kernels(int eflag, int vflag) {
    HostPairRBE::run_kernels(eflag, vflag);
    sampler.add_self_energies(*this);
    if (!thole_driver) return;
    const ScopedValue communicating_driver(active_driver, &*thole_driver);
    thole_driver->compute(get_step_workload(lmp, eflag, vflag));
}

// Leaves atom->f unchanged.
std::vector<double> SampledPairRBE::collect_forces(const std::function<void()> &evaluate) {
    const size_t row_count = static_cast<size_t>(atom->nlocal) + atom->nghost + 1;
    std::vector<double> forces(3 * row_count);
    std::vector<double *> rows(row_count);
    for (size_t i = 0; i < row_count; i++) rows[i] = &forces[3 * i];
    const ScopedValue saved_forces(atom->f, rows.data());
    evaluate();
    // The two evaluations assign a pair of a local atom and a ghost to different ranks.
    driver.ghost_comm.reverse_communicate(forces.data(), 3);
    return forces;
}

Result SampledPairRBE::prepare_step(bool may_fall_back) {
    return sampler.prepare_step(pairs_per_atom, may_fall_back, [this](double max_error) {
        return compare_with_base_style(
            lmp, *this, max_error,
            [this] { return collect_forces([this] { run_base_style(ENERGY_GLOBAL, 0); }); },
            [this] { return collect_forces([this] { run_kernels(ENERGY_GLOBAL, 0); }); });
    });
}

} // namespace rbe
