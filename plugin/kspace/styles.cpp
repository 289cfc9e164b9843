#include "kspace/styles.h"

#include "host/device_styles.h"
#include "kspace/compute_rbe.h"
#include "kspace/ghost_cutoff.h"
#include "kspace/kspace_rbe.h"
#include "kspace/stage_times.h"
#include "kspace/suffix_style.h"
#ifdef RBE_WITH_KOKKOS
#include "kspace/kspace_rbe_kokkos.h"
#endif

#include <utility>

using LAMMPS_NS::KSpace;
using LAMMPS_NS::LAMMPS;

namespace rbe {
namespace {

template <ChargeModel charge_model, bool openmp = false>
void *make_rbe(void *lmp) {
    return static_cast<KSpace *>(new KSpaceRBE(static_cast<LAMMPS *>(lmp), {charge_model, openmp}));
}

#ifdef RBE_WITH_KOKKOS
template <ChargeModel charge_model, bool on_host = false>
void *make_kokkos(void *instance) {
    auto *lmp = static_cast<LAMMPS *>(instance);
    if (!lmp->kokkos)
        lmp->error->all(FLERR, "Kspace style rbe/kk needs the KOKKOS package enabled with '-k on'");
    return static_cast<KSpace *>(
        new WithKokkos<KSpaceRBE>(lmp, on_host, Variant{charge_model, false}));
}
#endif

constexpr char ewald[] = "ewald", pppm[] = "pppm", pppm_cg[] = "pppm/cg",
               pppm_stagger[] = "pppm/stagger", pppm_tip4p[] = "pppm/tip4p";

template <const char *base_name, ChargeModel charge_model = ChargeModel::points>
void *make_suffix_style(void *instance) {
    auto *lmp = static_cast<LAMMPS *>(instance);
#ifdef RBE_WITH_KOKKOS
    if (lmp->kokkos)
        return static_cast<KSpace *>(
            new WithKokkos<SuffixKSpace>(lmp, false, base_name, charge_model));
#else
    if (needs_device_styles(lmp))
        return make_kokkos_base_style(lmp, base_name, "the plugin was built without Kokkos");
#endif
    return static_cast<KSpace *>(new SuffixKSpace(lmp, base_name, charge_model));
}

constexpr std::pair<const char *, lammpsplugin_factory1 *> kspace_styles[] = {
    {"ewald/rbe", make_suffix_style<ewald>},
    {"pppm/rbe", make_suffix_style<pppm>},
    {"pppm/cg/rbe", make_suffix_style<pppm_cg>},
    {"pppm/stagger/rbe", make_suffix_style<pppm_stagger>},
    {"pppm/tip4p/rbe", make_suffix_style<pppm_tip4p, ChargeModel::tip4p>},
    {"rbe", make_rbe<ChargeModel::points>},
    {"rbe/omp", make_rbe<ChargeModel::points, true>},
    {"rbe/cg", make_rbe<ChargeModel::cg>},
    {"rbe/cg/omp", make_rbe<ChargeModel::cg, true>},
    {"rbe/stagger", make_rbe<ChargeModel::points>},
    {"rbe/stagger/omp", make_rbe<ChargeModel::points, true>},
    {"rbe/tip4p", make_rbe<ChargeModel::tip4p>},
    {"rbe/tip4p/omp", make_rbe<ChargeModel::tip4p, true>},
#ifdef RBE_WITH_KOKKOS
    {"rbe/kk", make_kokkos<ChargeModel::points>},
    {"rbe/kk/device", make_kokkos<ChargeModel::points>},
    {"rbe/kk/host", make_kokkos<ChargeModel::points, true>},
    {"rbe/cg/kk", make_kokkos<ChargeModel::cg>},
    {"rbe/stagger/kk", make_kokkos<ChargeModel::points>},
    {"rbe/tip4p/kk", make_kokkos<ChargeModel::tip4p>},
    {"rbe/tip4p/kk/device", make_kokkos<ChargeModel::tip4p>},
    {"rbe/tip4p/kk/host", make_kokkos<ChargeModel::tip4p, true>},
#endif
};

void *make_compute(void *lmp, int narg, char **arg) {
    return static_cast<LAMMPS_NS::Compute *>(new ComputeRBE(static_cast<LAMMPS *>(lmp), narg, arg));
}

} // namespace

void add_kspace_styles(const Registry &registry) {
    for (const auto &[name, factory] : kspace_styles) registry.add_kspace(name, factory);
    registry.add_compute("rbe", make_compute);
    add_ghost_cutoff_fix(registry);
    add_stage_times_fix(registry);
}

} // namespace rbe
