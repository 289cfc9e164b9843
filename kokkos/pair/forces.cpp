// Chooses and launches the instances of the force kernels.
#include "pair/bonded_forces.h"
#include "pair/list_forces.h"

namespace rbe::device::pair {
namespace {

template <int potential, int degree, Tallies tallies, class Real>
void launch_instance(const ForceJob<Real> &job, LaunchShape shape) {
    using Kernel = ListForces<Real, potential, degree, tallies>;
    const PairData<Real> &data = job.data;
    const int list_count =
        (data.site_count > data.local_site_count ? 2 : 1) * (data.local_site_count / cluster_size);
    Kokkos::parallel_for("rbe::pair_forces",
                         make_group_policy<typename Kernel::Policy>(list_count, shape),
                         Kernel{job, shape.lane_count});
}

template <int potential>
void launch_unrolled(const ForceJob<float> &job, LaunchShape shape) {
    if (job.interaction.coulomb_cutoff_2 == 0)
        launch_instance<potential, no_coulomb, Tallies::none>(job, shape);
    else if (job.interaction.degree <= low_degree)
        launch_instance<potential, low_degree, Tallies::none>(job, shape);
    else if (job.interaction.degree <= medium_degree)
        launch_instance<potential, medium_degree, Tallies::none>(job, shape);
    else
        launch_instance<potential, high_degree, Tallies::none>(job, shape);
}

} // namespace

template <class Real>
void launch_list_forces(const ForceJob<Real> &job, LaunchShape shape) {
    if constexpr (is_single<Real>) {
        if (job.tallies == Tallies::none && job.interaction.potential == RBE_TABULATED)
            return launch_instance<RBE_TABULATED, any_degree, Tallies::none>(job, shape);
        if (job.tallies == Tallies::none && job.interaction.degree <= high_degree) {
            // Without a potential all van der Waals cutoffs are 0, so any formula will do.
            const int potential = std::max<int>(job.interaction.potential, RBE_POTENTIAL_lj);
#define LAUNCH_POTENTIAL(name)                                                                     \
    if (potential == RBE_POTENTIAL_##name) launch_unrolled<RBE_POTENTIAL_##name>(job, shape);
            RBE_FOR_EACH_POTENTIAL(LAUNCH_POTENTIAL)
#undef LAUNCH_POTENTIAL
            return;
        }
    }
    if (job.tallies == Tallies::per_atom)
        launch_instance<any_potential, any_degree, Tallies::per_atom>(job, shape);
    else
        launch_instance<any_potential, any_degree, Tallies::energy>(job, shape);
}

template <class Real>
void launch_bonded_forces(const ForceJob<Real> &job, const BondedFractions &fractions) {
    const int thread_count =
        std::min(job.data.local_site_count, BondedForces<Real>::max_thread_count);
    Kokkos::parallel_for("rbe::bonded_pairs", Range(0, thread_count),
                         BondedForces<Real>{job, fractions});
}

template void launch_list_forces(const ForceJob<float> &, LaunchShape);
template void launch_list_forces(const ForceJob<double> &, LaunchShape);
template void launch_bonded_forces(const ForceJob<float> &, const BondedFractions &);
template void launch_bonded_forces(const ForceJob<double> &, const BondedFractions &);

} // namespace rbe::device::pair
