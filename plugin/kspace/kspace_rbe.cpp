#include "kspace/kspace_rbe.h"

#include "host/core_error.h"
#include "host/number_format.h"
#include "host/respa_levels.h"
#include "host/style_names.h"
#include "host/versions/members.h"
#include "kspace/ghost_cutoff.h"
#include "kspace/real_space.h"
#include "kspace/report.h"
#include "kspace/stage_times.h"
#include "kspace/support.h"

#include "atom.h"
#include "citeme.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "force.h"
#include "universe.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

const char *const citation =
    "kspace_style rbe: doi:10.1137/20M1371385\n\n"
    "@Article{Jin21,\n"
    " author = {S. Jin and L. Li and Z. Xu and Y. Zhao},\n"
    " title = {A Random Batch {E}wald Method for Particle Systems with {C}oulomb Interactions},\n"
    " journal = {SIAM J.\\ Sci.\\ Comput.},\n"
    " year = 2021,\n"
    " volume = 43,\n"
    " pages = {B937--B960}\n"
    "}\n\n";

// The maximum ratio of the pair style's error to the accuracy for which the total error stays
// within the accuracy. The solver's systematic error is also up to 0.7 of it, and the two add in
// quadrature.
constexpr double max_pair_error_fraction = 0.7;

const char *get_default_base_name(ChargeModel charge_model) {
    if (charge_model == ChargeModel::tip4p) return "pppm/tip4p";
    return charge_model == ChargeModel::electrode ? "pppm/electrode" : "pppm";
}

} // namespace

KSpaceRBE::KSpaceRBE(LAMMPS *lmp, Variant variant)
    : KSpace(lmp), base_name(get_default_base_name(variant.charge_model)),
      style_status(lmp, Section::kspace, "kspace style", base_name), variant(variant),
      monitor(lmp) {
    ewaldflag = 1;
    tip4pflag = variant.charge_model == ChargeModel::tip4p;
    pppmflag = variant.charge_model == ChargeModel::electrode; // lets `kspace_modify amat` pass
    group_group_enable = 1;
    if (lmp->citeme) lmp->citeme->add(citation);
}

void KSpaceRBE::settings(int narg, char **arg) {
    command = parse_command(lmp, variant.charge_model, narg, arg);
    accuracy_relative = command.options.accuracy;
    setup_cache.clear();
}

void KSpaceRBE::check_status(rbe_status status) const {
    if (status == RBE_OK) return;
    error->all(FLERR, "Kspace style rbe: " + get_error_message(status, core_error, world));
}

void KSpaceRBE::choose_kernels(rbe_options &resolved_options) {
    if (command.kokkos_kernels)
        error->all(FLERR, "The keyword 'kernels kokkos' needs kspace style rbe/kk");
    if (variant.openmp) resolved_options.threads = make_openmp_threads(comm->nthreads);
}

std::string KSpaceRBE::get_all_kvectors_reason() const {
    if (!script.exact_sum_reason.empty()) return script.exact_sum_reason;
    return command.options.batch == RBE_BATCH_AUTO ? script.heating_reason : "";
}

std::string KSpaceRBE::describe_ignored_settings() const {
    constexpr int default_order = 5;
    std::string lines;
    for (const auto &[is_set, keyword] : {std::pair{order != default_order, "order"},
                                          {differentiation_flag != 0, "diff"},
                                          {gridflag != 0, "mesh"},
                                          {kewaldflag != 0, "kmax/ewald"},
                                          {!conp_one_step, "amat"}})
        if (is_set)
            lines += std::string("  kspace_modify ") + keyword +
                     " is ignored: rbe chooses its own method for the accuracy\n";
    const double requested =
        accuracy_absolute >= 0 ? accuracy_absolute / two_charge_force : accuracy_relative;
    if (requested > max_relative_accuracy)
        lines += "  accuracy " + format_number(requested) + " is tightened to " +
                 format_number(max_relative_accuracy) + "\n";
    return lines;
}

void KSpaceRBE::resolve_options() {
    options = command.options;
    options.force_unit = two_charge_force;
    options.coulomb = qqrd2e;
    options.cutoff = get_coulomb_cutoff(force).value_or(0);
    options.pair_error = estimate_pair_style_error(
        lmp, options.cutoff, qsqsum / std::max(1.0, static_cast<double>(atom->natoms)));
    options.time_unit = std::string(update->unit_style) == "lj" ? 1 : 1000 * force->femtosecond;
    if (command.alpha > 0) check_alpha(lmp, command.alpha, options.cutoff);
    if (gewaldflag) options.g_ewald = g_ewald;
    if (accuracy_absolute >= 0)
        options.accuracy = std::min(accuracy_absolute / two_charge_force, max_relative_accuracy);
    if (!get_all_kvectors_reason().empty()) options.batch = RBE_BATCH_ALL;
    if (slabflag == 1)
        options.boundary = versions::has_automatic_slab(*this) ? RBE_SLAB_AUTO : RBE_SLAB;
    if (slabflag == 2) options.boundary = RBE_SLAB_NO_Z_FORCE;
    if (slabflag == ew2d) options.boundary = RBE_SLAB;
    options.accurate_potentials = !script.potentials_reason.empty();
    options.potentials_omit_net_charge = slabflag != ew2d;
    options.slab_factor = slab_volfactor;
    options.stream = static_cast<uint32_t>(universe->iworld);
    options.ranks = ranks.get_ranks(*lmp);
    options.error = &core_error;
    choose_kernels(options);
}

// Replaces the solver only if the new one can be created.
rbe_status KSpaceRBE::create_solver(double cutoff) {
    rbe_options solver_options = options;
    solver_options.cutoff = cutoff;
    solver_options.splitting = choice.splitting;
    rbe_solver *new_solver = nullptr;
    const rbe_cell box = get_box();
    rbe_atoms atoms = get_host_atoms();
    atoms.waters = {}; // The indices may predate the last reneighboring.
    const rbe_status status = rbe_create(&solver_options, &box, &atoms, &new_solver);
    if (status != RBE_OK) return status;
    // Carry the old solver's times over into the run's totals.
    for (size_t stage = 0; solver && stage < reported_seconds.size(); stage++)
        reported_seconds[stage] -= rbe_describe(solver.get()).seconds[stage];
    solver.reset(new_solver);
    is_first_call = true;
    is_reused = false;
    setup_cache.clear();
    return RBE_OK;
}

rbe_status KSpaceRBE::start_or_reuse_solver() {
    const bool is_cacheable = update->whichflag == 1 && update->nsteps == 0 &&
                              !post_step_callback && get_tuned_cutoff(force) == 0;
    options.splitting = is_splitting_free() ? RBE_PROLATE : RBE_GAUSSIAN;
    is_reused = is_cacheable &&
                setup_cache.is_reusable(options, get_box(), get_host_atoms(), world) &&
                choice.cutoff <= get_max_private_cutoff(lmp, options.cutoff);
    if (!is_reused) {
        stop_solver();
        rbe_status status = choose_initial_cutoff();
        if (status == RBE_OK) status = create_solver(choice.cutoff);
        if (status != RBE_OK) return status;
    }
    const rbe_info plan = rbe_describe(solver.get());
    if (is_cacheable && !is_reused) setup_cache.store(options, get_box(), get_host_atoms(), plan);
    if (is_g_ewald_adjustable() && rule.freedom >= SplittingFreedom::while_unscaled)
        private_cutoff =
            std::make_shared<PrivateCutoff>(choice.cutoff, plan.g_ewald, plan.bandwidth);
    // LAMMPS's value is the Gaussian's, for the script's cutoff.
    g_ewald = is_splitting_free() ? choice.g_ewald : plan.g_ewald;
    return RBE_OK;
}

void KSpaceRBE::stop_solver() {
    solver.reset();
    private_cutoff.reset();
    setup_cache.clear();
}

// The threshold is that of LAMMPS's warning.
bool KSpaceRBE::has_net_charge() const { return std::fabs(qsum) > 1e-5 * force->qelectron; }

bool KSpaceRBE::has_boundary_virial() const {
    return has_net_charge() || options.boundary == RBE_SLAB || options.boundary == RBE_SLAB_AUTO;
}

Result KSpaceRBE::start_solver() {
    style_status.request_summary();
    private_cutoff.reset();
    Result support_result =
        check_support(lmp, *this, variant.charge_model, gewaldflag || command.alpha > 0);
    if (!support_result) return support_result;
    if (tip4pflag) tip4p.emplace(lmp);
    sync_host(HostData::all);
    two_charge();
    scale = 1;
    qqrd2e = force->qqrd2e;
    qsum_qsq();
    script = analyze_script(lmp);
    // The forces then reuse the structure factors of the potentials, so a batch would save nothing.
    if (script.exact_sum_reason.empty()) script.exact_sum_reason = script.potentials_reason;
    resolve_options();
    const std::string g_ewald_source = apply_splitting_rule();

    const rbe_status status = start_or_reuse_solver();
    if (status != RBE_OK)
        return std::unexpected("cannot be set up: " + get_error_message(status, core_error, world));
    is_plan_logged = false;
    is_first_call = true;
    if (!is_reused) reported_seconds = {};

    const rbe_info plan = rbe_describe(solver.get());
    accuracy = plan.accuracy * two_charge_force;
    if (slabflag) slab_volfactor = plan.slab_factor;
    style_status.report();
    if (comm->me == 0)
        utils::logmesg(lmp, describe_start(g_ewald, plan, options, command) + g_ewald_source +
                                describe_ignored_settings());
    if (comm->me == 0 && options.pair_error > max_pair_error_fraction * accuracy)
        error->warning(FLERR, describe_pair_style_error(options.pair_error / two_charge_force));
    if (has_boundary_virial() &&
        !std::exchange(style_status.record->has_warned_of_pressure, true) && comm->me == 0)
        error->warning(FLERR, "The pressure differs from pppm's and ewald's on purpose: rbe's "
                              "virial includes the slab and net-charge terms, which they omit");
    update_stage_times_fix(lmp);
    update_respa_level_fix(lmp);
    init_private_cutoff();
    set_ghost_cutoff_fix(lmp, private_cutoff && (post_step_callback || get_extended_cutoff() > 0));
    return {};
}

void KSpaceRBE::init() {
    adjust_style_names(lmp);
    if (const Result result = start_solver(); !result) {
        stop_solver();
        error->all(FLERR,
                   "Kspace style " + std::string(force->kspace_style) + " " + result.error());
    }
}

rbe_cell KSpaceRBE::get_box() const {
    const double *origin = domain->boxlo, *h = domain->h;
    const double tilt = domain->triclinic ? 1 : 0;
    return {{origin[0], origin[1], origin[2]},
            {{domain->xprd, 0, 0},
             {tilt * h[5], domain->yprd, 0},
             {tilt * h[4], tilt * h[3], domain->zprd}}};
}

rbe_atoms KSpaceRBE::get_host_atoms() const {
    rbe_atoms atoms{};
    atoms.count = atom->nlocal;
    atoms.positions = atoms.count ? atom->x[0] : nullptr;
    atoms.charges = atom->q;
    if (tip4p) atoms.waters = tip4p->get_waters();
    return atoms;
}

std::optional<rbe_info> KSpaceRBE::get_info() const {
    if (!solver) return std::nullopt;
    return rbe_describe(solver.get());
}

StageSeconds KSpaceRBE::take_stage_seconds() {
    const rbe_info info = rbe_describe(solver.get());
    StageSeconds elapsed{};
    for (size_t stage = 0; stage < elapsed.size(); stage++)
        elapsed[stage] =
            info.seconds[stage] - std::exchange(reported_seconds[stage], info.seconds[stage]);
    return elapsed;
}

double KSpaceRBE::memory_usage() {
    const double tally_bytes = (maxeatom + 6.0 * maxvatom) * sizeof(double);
    return tally_bytes + (solver ? static_cast<double>(rbe_describe(solver.get()).bytes) : 0);
}

} // namespace rbe
