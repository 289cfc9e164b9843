#include "pair/pair_driver.h"

#include "host/core_error.h"
#include "host/known_styles.h"
#include "host/number_format.h"
#include "host/pair_options.h"
#include "host/respa_levels.h"
#include "host/scoped_value.h"
#include "host/script_analysis.h"
#include "host/source_classes.h"
#include "host/sub_styles.h"
#include "pair/curves.h"
#include "pair/omp_bonded_styles.h"

#include "atom.h"
#include "bond.h"
#include "comm.h"
#include "compute.h"
#include "error.h"
#include "force.h"
#include "kspace.h"
#include "modify.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

bool contains_text(const char *text, const char *part) {
    return text && std::string(text).find(part) != std::string::npos;
}

} // namespace

PairDriver::PairDriver(LAMMPS *lmp, Pair *style, ModelReader read_model, std::string base_name)
    : Pointers(lmp), style(style), topology(lmp), read_model(std::move(read_model)),
      base_name(std::move(base_name)) {
    // LAMMPS's F dot r virial uses absolute positions, which amplifies single-precision force
    // errors in a box far from the origin. Only hybrid/scaled needs it, for per-atom scale factors.
    if (!is_scaled()) style->no_virial_fdotr_compute = 1;
}

bool PairDriver::is_scaled() const {
    return force->pair_style &&
           has_trait(StyleKind::pair, force->pair_style, Trait::scales_sub_styles);
}

Result PairDriver::check_support() const {
    if (style_status.record->forces_base_styles) return std::unexpected(base_styles_reason);
    if (!is_requested) return std::unexpected("the rbe suffix is off");
    // BPM's fix that modifies the list is added only after the pair style's init().
    if (force->bond && force->bond->partial_flag && !contains_text(force->bond_style, "quartic"))
        return std::unexpected("bond style " + std::string(force->bond_style) +
                               " modifies LAMMPS's neighbor list when bonds break");
    if (has_respa_pair_levels(lmp))
        return std::unexpected("r-RESPA splits the pair forces into inner and outer levels");
    for (const Compute *compute : modify->get_compute_list())
        if (contains_text(compute->style, "/tally"))
            return std::unexpected("compute " + std::string(compute->style) +
                                   " needs a callback for each pair");
    if (contains_text(force->pair_style, "hybrid/molecular"))
        return std::unexpected("pair style hybrid/molecular partitions LAMMPS's neighbor list");
    if (neighbor->style == Neighbor::MULTI && comm->mode != Comm::SINGLE)
        return std::unexpected("with neighbor multi and comm_modify mode multi, only one of two "
                               "ranks may have both atoms of a pair");
    if (atom->molecular == Atom::TEMPLATE && !get_source_classes())
        return std::unexpected(std::string("molecule templates cannot be read ") +
                               without_source_clause);
    if (atom->ntypes >= RBE_PAIR_TYPE_LIMIT)
        return std::unexpected("ntypes = " + std::to_string(atom->ntypes) +
                               " exceeds the limit of " + std::to_string(RBE_PAIR_TYPE_LIMIT - 1));
    return model_check_result;
}

// Recreates the kernels if the kspace style has changed the Coulomb cutoff or g_ewald.
rbe_status PairDriver::update_coulomb_cutoff() {
    const std::shared_ptr<PrivateCutoff> private_cutoff = cutoff_state.active.lock();
    const double cutoff = private_cutoff ? private_cutoff->cutoff : script_cutoff;
    const double g_ewald = private_cutoff ? private_cutoff->g_ewald : script_g_ewald;
    const double bandwidth = private_cutoff ? private_cutoff->bandwidth : 0;
    if (kernels && cutoff == options.cutoff && g_ewald == options.g_ewald &&
        bandwidth == options.bandwidth)
        return RBE_OK;
    options.bandwidth = bandwidth;
    options.cutoff = cutoff;
    options.g_ewald = g_ewald;
    rbe_pair *new_kernels = nullptr;
    const rbe_status status = rbe_pair_create(&options, &new_kernels);
    kernels.reset(new_kernels);
    applied_revisions = {};
    return status;
}

void PairDriver::init(double coulomb_cutoff, double g_ewald,
                      const std::function<Result()> &check_model) {
    const rbe_pair_options previous = std::exchange(options, make_pair_options(*force));
    options.bonded_cutoff = script_cutoff = coulomb_cutoff;
    script_g_ewald = g_ewald;
    options.skin = neighbor->skin;
    options.error = &core_error;
    choose_kernels(options);
    style_status.request_summary();

    is_reported = false;
    model_check_result = {};
    evaluated_parts.assign(1, this);

    if (comm->me == 0) log_unreplaced_styles();
    Result support = check_support();
    // Repeated `run 0` reuses the kernels, since the polynomial fit costs more than a small
    // system's forces.
    const auto get_fixed_settings = [](const rbe_pair_options &values) {
        return std::tuple(values.accuracy, values.force_unit, values.coulomb, values.skin,
                          values.bonded_cutoff, values.threads.count);
    };
    if (!support || update->nsteps > 0 ||
        get_fixed_settings(previous) != get_fixed_settings(options))
        kernels.reset();
    options.cutoff = previous.cutoff;
    options.g_ewald = previous.g_ewald;
    options.bandwidth = previous.bandwidth;
    if (support) {
        const rbe_status status = update_coulomb_cutoff();
        if (status == RBE_NO_MEMORY) check_status(status);
        if (status != RBE_OK)
            support = model_check_result = std::unexpected(get_error_message(status, core_error));
    }
    if (support) {
        support = model_check_result = check_model();
        model_revision++;
    }
    if (!support) return fall_back(support.error());
    if (style->tip4pflag) tip4p.emplace(lmp);
    type_map.reset(atom->ntypes, is_on_device());
    const ScriptAnalysis script = analyze_script(lmp);
    compares_energies = !script.exact_sum_reason.empty();
    only_fep_compares_energies = script.only_fep_compares_energies;
    energy_interval = 0;
    last_energy_step = update->ntimestep;
    assigned_type_pairs.assign(static_cast<size_t>(atom->ntypes + 1) * (atom->ntypes + 1), false);
    is_first_call = true;
}

void PairDriver::fall_back(std::string reason) {
    kernels.reset();
    fallback_reason = std::move(reason);
    is_reported = false;
}

bool PairDriver::is_assigned_type_pair(int i, int j) const {
    return assigned_type_pairs[i * (atom->ntypes + 1) + j];
}

void PairDriver::register_type_pair(int i, int j, bool is_assigned) {
    if (kernels && is_assigned) assigned_type_pairs[i * (atom->ntypes + 1) + j] = true;
    model_revision++;
}

std::string PairDriver::format_error(rbe_status status) const {
    return "Pair style " + base_name + "/rbe: " + get_error_message(status, core_error);
}

void PairDriver::check_status(rbe_status status) {
    if (status == RBE_OK) return;
    for (const PairDriver *part : evaluated_parts)
        if (part->model) part->model->raise_pending_error();
    // The rbe kspace style detects the same invalid atom, and stops all ranks together. Otherwise
    // these NaN forces make it do so in the next step. A Monte Carlo fix rejects the NaN energy.
    if (status == RBE_BAD_ATOMS &&
        (compares_energies ||
         (contains_text(force->kspace_style, "rbe") && force->kspace->compute_flag))) {
        fill_forces_with_nan();
        if (style->eflag_global) style->eng_vdwl = std::nan("");
        return;
    }
    error->one(FLERR, format_error(status));
}

const rbe_pair_model &PairDriver::get_core_model() {
    if (read_revision == model_revision) return core_model;
    model = read_model();
    const std::vector<int> &model_types = type_map.get_types();
    const int type_count = static_cast<int>(model_types.size());
    type_pairs.assign(static_cast<size_t>(type_count) * type_count, {});
    for (int row = 0; row < type_count; row++)
        for (int column = row; column < type_count; column++) {
            const auto [i, j] = std::minmax(model_types[row], model_types[column]);
            if (uses_type_pair(i, j) && !topology.are_types_excluded(i, j))
                type_pairs[row * type_count + column] = model->get_type_pair(i, j);
        }
    core_model = model->get_settings();
    core_model.types = type_count;
    core_model.pairs = type_pairs.data();
    read_revision = model_revision;
    return core_model;
}

void PairDriver::apply_model(const rbe_pair_model &applied) {
    const rbe_status status = rbe_pair_set_model(kernels.get(), &applied);
    // A mapped model differs between ranks.
    if (status == RBE_BAD_MODEL && type_map.has_all_types())
        error->all(FLERR, format_error(status));
    check_status(status);
}

int PairDriver::get_coulomb_priority() {
    return script_cutoff > 0 ? 2 : rbe_get_max_coulomb_curve_cutoff(&get_core_model()) > 0;
}

// Each TIP4P style has its own charge sites.
bool PairDriver::can_compute_coulomb_term_of(PairDriver &other) const {
    return other.get_coulomb_priority() == 0 ||
           (script_cutoff == other.script_cutoff && !style->tip4pflag && !other.style->tip4pflag);
}

bool PairDriver::is_singular_type_pair(int i, int j) const {
    return std::ranges::any_of(evaluated_parts, [=](const PairDriver *part) {
        return !part->allows_coincident_atoms && part->is_assigned_type_pair(i, j);
    });
}

rbe_pair_totals PairDriver::compute_pairs(const rbe_pair_atoms &atoms, const rbe_pair_step &step) {
    rbe_pair_totals totals{};
    check_status(rbe_pair_compute(kernels.get(), &atoms, &step, &totals));
    return totals;
}

void PairDriver::add_totals(const rbe_pair_totals &totals) const {
    if (style->eflag_global) {
        style->eng_coul += totals.coulomb_energy;
        style->eng_vdwl += totals.vdw_energy;
    }
    if (style->vflag_global)
        for (int i = 0; i < 6; i++) style->virial[i] += totals.virial[i];
}

// Compute fep needs double precision only in the evaluations that give energies. Each change of
// precision rebuilds the lists, so this pays only if they are rare.
bool PairDriver::needs_exact_step() {
    constexpr bigint min_energy_interval = 10;
    if (!only_fep_compares_energies) return compares_energies;
    const bigint elapsed_steps = update->ntimestep - last_energy_step;
    if (!style->eflag_either) return std::max(energy_interval, elapsed_steps) < min_energy_interval;
    if (elapsed_steps != 0) energy_interval = elapsed_steps;
    last_energy_step = update->ntimestep;
    return true;
}

void PairDriver::compute(const StepWorkload &workload, const SharedJob *job) {
    const StyleStatus::Timer timer(style_status);
    const ScopedValue tally_style(style, job ? job->tally_style : style);
    evaluated_parts.assign(1, this);
    if (job) evaluated_parts.assign_range(job->parts);
    if (style->eflag_atom || style->vflag_atom)
        if (const Result bonded_check = check_bonded_styles(force); !bonded_check)
            error->all(FLERR,
                       "Per-atom energy and stress with pair style " + base_name +
                           "/rbe cannot be used with " + bonded_check.error() +
                           ": name the base style, and start LAMMPS with '-sf hybrid rbe omp'");
    if (const auto private_cutoff = cutoff_state.active.lock()) private_cutoff->pre_pair_callback();
    const double start_time = MPI_Wtime();
    check_status(update_coulomb_cutoff());
    model_revision +=
        type_map.update({atom->type, static_cast<size_t>(atom->nlocal + atom->nghost)});
    const bool is_merged = job && job->model;
    if (const std::pair revisions(model_revision, is_merged ? job->revision : 0);
        revisions != applied_revisions) {
        apply_model(is_merged ? *job->model : get_core_model());
        applied_revisions = revisions;
    }
    const bool is_renumbered = is_first_call || workload.has_rebuilt_neighbor_lists ||
                               neighbor->ncalls != last_build_count;
    if (is_renumbered) topology.read_exclusions();
    last_build_count = neighbor->ncalls;
    rbe_pair_step step{};
    step.purpose = workload.resolve_kind(needs_exact_step(), is_first_call && update->nsteps > 0);
    step.energy = style->eflag_global;
    step.virial = style->vflag_global;
    evaluate(step, is_renumbered);
    is_first_call = false;
    if (const auto private_cutoff = cutoff_state.active.lock())
        private_cutoff->pair_time_seconds += MPI_Wtime() - start_time;
}

// The kspace suffix styles, such as pppm/rbe, log this themselves. Otherwise the first /rbe pair
// style does.
void PairDriver::log_unreplaced_styles() const {
    const std::vector<SubStyle> styles = get_sub_styles(force);
    const auto first = std::find_if(styles.begin(), styles.end(), is_rbe_variant);
    if (contains_text(force->kspace_style, "/rbe") || first == styles.end() || first->pair != style)
        return;
    utils::logmesg(lmp, describe_unreplaced_styles(force));
    if (force->kspace && !contains_text(force->kspace_style, "rbe"))
        utils::logmesg(lmp, "RBE: kspace style " + std::string(force->kspace_style) +
                                " is not replaced\n");
}

void PairDriver::log_status(const PairDriver *leader) {
    style_status.report(kernels ? std::string_view() : fallback_reason);
    if (std::exchange(is_reported, true) || comm->me != 0) return;
    if (!kernels)
        return utils::logmesg(lmp, "RBE: pair style " + base_name +
                                       " falls back to the base style, because " + fallback_reason +
                                       "\n");
    if (leader && leader != this)
        return utils::logmesg(lmp, "RBE: pair style " + base_name +
                                       " is replaced, in one pass with " + leader->base_name +
                                       "\n");
    const rbe_pair_info info = rbe_pair_describe(kernels.get());
    std::string line = "RBE: pair style " + base_name + " is replaced, with " + info.kernels +
                       " kernels in " + (info.single_precision ? "single" : "double") +
                       " precision";
    if (const int threads = options.threads.count; threads > 1)
        line += " on " + std::to_string(threads) + " threads";
    if (info.single_precision)
        line += "\n  measured relative force error of the pairs = " +
                format_number(info.rounding_error / options.force_unit);
    constexpr int default_table_bits = 12;
    if (style->ncoultablebits != default_table_bits && style->ncoultablebits != 0)
        line += "\n  pair_modify table is ignored: the kernel uses no table";
    utils::logmesg(lmp, line + "\n");
}

double PairDriver::get_bytes() const {
    return kernels
               ? static_cast<double>(rbe_pair_describe(kernels.get()).bytes + topology.get_bytes())
               : 0;
}

} // namespace rbe
