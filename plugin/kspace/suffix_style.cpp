#include "kspace/suffix_style.h"

#include "host/device_styles.h"
#include "host/parallel.h"
#include "host/style_names.h"
#include "host/sub_styles.h"

#include "atom.h"
#include "comm.h"
#include "force.h"
#include "input.h"
#include "modify.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// LAMMPS repeats its FFT benchmark until that has taken a second.
int skip_fft_benchmark(double &seconds) {
    seconds = 1;
    return 0;
}

} // namespace

KSpace *make_kokkos_base_style(LAMMPS *lmp, const std::string &base_name,
                               const std::string &reason) {
    if (lmp->comm->me == 0)
        utils::logmesg(lmp,
                       "RBE: kspace style " + base_name + " is not replaced: " + reason + "\n");
    int suffix_used = 0;
    return lmp->force->new_kspace(get_kokkos_style_name(lmp, "kspace", base_name), 0, suffix_used);
}

SuffixKSpace::SuffixKSpace(LAMMPS *lmp, const std::string &base_name, ChargeModel charge_model)
    : KSpaceRBE(lmp, {charge_model, false}) {
    this->base_name = style_status.name = base_name;
    base_style = make_base_style();
    pppmflag = base_style->pppmflag;
}

// Initializes a temporary instance, so that its grid is freed on return.
std::optional<double> SuffixKSpace::find_base_g_ewald() {
    const std::unique_ptr<KSpace> base = make_base_style();
    call_parser(*base, &KSpace::settings, arguments);
    copy_settings_to(*base);
    base->warn_nonneutral = 2; // LAMMPS's value for a warning already issued
    base->init();
    return base->g_ewald;
}

// The base style parses the arguments, so exactly the same ones are valid.
void SuffixKSpace::settings(int narg, char **arg) {
    base_style->settings(narg, arg);
    arguments.assign(arg, arg + narg);
    accuracy_relative = base_style->accuracy_relative;
    command.options.accuracy = std::min(accuracy_relative, max_relative_accuracy);
}

void SuffixKSpace::choose_kernels(rbe_options &resolved_options) {
    resolved_options.threads = make_openmp_threads(get_suffix_thread_count(*lmp));
}

// Detects results that only the base style reproduces, although rbe could run. An explicit mesh or
// kmax gives an error that differs from the accuracy, and is often smaller.
Result SuffixKSpace::check_equivalence() const {
    if (pppmflag && gridflag)
        return std::unexpected("cannot reproduce the accuracy of 'kspace_modify mesh " +
                               format_mesh() + "'");
    if (!pppmflag && kewaldflag)
        return std::unexpected("cannot reproduce the accuracy of 'kspace_modify kmax/ewald " +
                               format_kmax() + "'");
    if (input->command && std::string(input->command) == "pair_write")
        return std::unexpected("would change the g_ewald that pair_write tabulates");
    return {};
}

void SuffixKSpace::init() {
    adjust_style_names(lmp);
    is_fallback_active = false;
    group_group_enable = 1;
    if (comm->me == 0) utils::logmesg(lmp, describe_unreplaced_styles(force));
    const Result result = check_equivalence().and_then([this] { return start_solver(); });
    if (!result) return fall_back(result.error());
    if (comm->me != 0) return;
    utils::logmesg(lmp, "  rbe replaces kspace style " + base_name + "\n");
    if (fftbench) utils::logmesg(lmp, "  fftbench is ignored: rbe calls no FFT library\n");
}

void SuffixKSpace::fall_back(const std::string &reason) {
    if (comm->me == 0)
        utils::logmesg(lmp, "Kspace style " + base_name + " is not replaced: rbe " + reason + "\n");
    stop_solver();
    style_status.report("rbe " + reason);
    copy_settings_to(*base_style);
    base_style->init();
    is_fallback_active = true;
    scale = 1;
    execution_space = base_style->execution_space;
    datamask_read = base_style->datamask_read;
    datamask_modify = base_style->datamask_modify;
    // The rest of LAMMPS reads these from force->kspace, which is this object.
    for (int KSpace::*result : {&KSpace::nx_pppm, &KSpace::ny_pppm, &KSpace::nz_pppm,
                                &KSpace::group_group_enable, &KSpace::warn_nonneutral})
        this->*result = (*base_style).*result;
    for (double KSpace::*result :
         {&KSpace::g_ewald, &KSpace::accuracy, &KSpace::two_charge_force, &KSpace::slab_volfactor})
        this->*result = (*base_style).*result;
}

void SuffixKSpace::setup() {
    if (is_fallback_active) base_style->setup();
}

void SuffixKSpace::reset_grid() {
    if (is_fallback_active) base_style->reset_grid();
}

void SuffixKSpace::qsum_qsq(int warning_flag) {
    if (is_fallback_active)
        base_style->qsum_qsq(warning_flag);
    else
        KSpaceRBE::qsum_qsq(warning_flag);
}

void SuffixKSpace::compute(int eflag, int vflag) {
    if (!is_fallback_active) {
        fftbench = 0;
        return KSpaceRBE::compute(eflag, vflag);
    }
    *static_cast<double *>(base_style->extract("scale")) = scale;
    base_style->compute(eflag, vflag);
    ev_init(eflag, vflag);
    if (eflag_global) energy = base_style->energy;
    if (vflag_global) std::copy_n(base_style->virial, 6, virial);
    const size_t atom_count = atom->nlocal + (tip4pflag ? atom->nghost : 0);
    if (eflag_atom && atom_count) std::copy_n(base_style->eatom, atom_count, eatom);
    if (vflag_atom && atom_count) std::copy_n(base_style->vatom[0], 6 * atom_count, vatom[0]);
}

void SuffixKSpace::compute_group_group(int first_group, int second_group,
                                       int is_intersection_only) {
    if (!is_fallback_active)
        return KSpaceRBE::compute_group_group(first_group, second_group, is_intersection_only);
    base_style->compute_group_group(first_group, second_group, is_intersection_only);
    e2group = base_style->e2group;
    std::copy_n(base_style->f2group, 3, f2group);
}

int SuffixKSpace::timing_1d(int repeat_count, double &seconds) {
    return is_fallback_active ? base_style->timing_1d(repeat_count, seconds)
                              : skip_fft_benchmark(seconds);
}

int SuffixKSpace::timing_3d(int repeat_count, double &seconds) {
    return is_fallback_active ? base_style->timing_3d(repeat_count, seconds)
                              : skip_fft_benchmark(seconds);
}

double SuffixKSpace::memory_usage() {
    return KSpaceRBE::memory_usage() + (is_fallback_active ? base_style->memory_usage() : 0);
}

} // namespace rbe
