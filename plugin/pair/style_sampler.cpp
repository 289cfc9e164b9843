#include "pair/style_sampler.h"

#include "host/pair_options.h"
#include "host/source_classes.h"
#include "pair/drude_dipoles.h"

#include "atom.h"
#include "comm.h"
#include "neighbor.h"
#include "update.h"

#include <algorithm>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Fits may use the time that the kernels save: one sample for this many pair evaluations.
constexpr double pairs_per_sample = 20;
// About 0.2 s.
constexpr bigint initial_sample_budget = 3'000'000;
// The budget of this many steps is available at the start of a run.
constexpr bigint max_advanced_steps = 200;
// The comparison with the base style costs about three of its steps.
constexpr bigint min_steps_for_verification = 100;

} // namespace

StyleSampler::StyleSampler(LAMMPS *lmp, Pair &base, const PairDriver &driver, const char *name)
    : Pointers(lmp), style_info(*find_sampled_style(name)), base(base), driver(driver),
      probe(lmp, base, style_info), sample_budget(initial_sample_budget) {
    model = std::make_shared<SampledModel>(lmp, base, probe,
                                           style_info.form == SampledStyleInfo::vdw_table,
                                           style_info.has_ewald_term());
    if (style_info.form == SampledStyleInfo::vdw_ewald_thole)
        thole_model = std::make_shared<SampledModel>(lmp, base, probe, false, false);
}

void StyleSampler::reset_verification() {
    verification_result = {};
    if (style_info.form == SampledStyleInfo::vdw_table) model->clear_cache();
}

Result StyleSampler::check_model() const {
    const bool is_table = style_info.form == SampledStyleInfo::vdw_table;
    if ((is_table || style_info.needs_fix_drude()) && !get_source_classes())
        return std::unexpected(std::string(is_table ? "its tables" : "fix drude") +
                               " cannot be read " + without_source_clause);
    if (is_table && base.tip4pflag) return std::unexpected("it has the keyword tip4p");
    for (int i = 1; is_table && base.allocated && i <= atom->ntypes; i++)
        for (int j = i; j <= atom->ntypes; j++)
            if (base.setflag[i][j] && !get_source_classes()->get_table_grid(base, i, j))
                return std::unexpected("its tables are bitmapped");
    return verification_result;
}

void StyleSampler::start_run() {
    if (style_info.needs_fix_drude()) probe.drude_roles = get_drude_arrays(lmp).roles;
    advanced_step_count = std::min<bigint>(update->nsteps, max_advanced_steps);
    needs_verification |= update->nsteps >= min_steps_for_verification;
    is_model_stale = true;
}

bool StyleSampler::is_used_type_pair(int i, int j) const {
    return driver.is_assigned_type_pair(i, j) && !(neighbor->nex_type && neighbor->ex_type[i][j]);
}

// The Tang-Toennies term of two polarizable atoms has other charges, which the verification
// detects.
bool StyleSampler::has_dipole_term(int i, int j) const {
    const int first = probe.drude_roles[i], second = probe.drude_roles[j];
    if (style_info.form == SampledStyleInfo::tang_toennies)
        return first != second || first == DrudeArrays::core;
    return first != DrudeArrays::unpolarizable && second != DrudeArrays::unpolarizable;
}

Result StyleSampler::update_models(bool may_abort) {
    is_model_stale = false;
    // It depends only on the style's global settings, and applies to each type that it lists.
    probe.self_energy = probe.compute_self_energy(1);
    self_energies.assign(probe.self_energy != 0 ? atom->ntypes + 1 : 0, 0);
    for (int i = 1; !self_energies.empty() && i <= atom->ntypes; i++)
        for (int j = i; j <= atom->ntypes; j++)
            if (driver.is_assigned_type_pair(i, j))
                self_energies[i] = self_energies[j] = probe.self_energy;

    const auto is_needed = [this](int i, int j, rbe_curve_kind kind) {
        return is_used_type_pair(i, j) &&
               (kind != RBE_EXCLUDED_COULOMB_CURVE || atom->molecular != Atom::ATOMIC);
    };
    const auto has_dipole_curve = [&](int i, int j, rbe_curve_kind kind) {
        return is_needed(i, j, kind) && kind != RBE_VDW_CURVE && has_dipole_term(i, j);
    };
    const auto has_curve = [&](int i, int j, rbe_curve_kind kind) {
        if (style_info.has_only_dipole_term()) return has_dipole_curve(i, j, kind);
        return is_needed(i, j, kind) &&
               (kind == RBE_VDW_CURVE || style_info.form == SampledStyleInfo::vdw_coulomb);
    };
    const Result result = model->update(has_curve, sample_budget, may_abort);
    if (!thole_model || (!result && may_abort)) return result;
    const Result thole_result = thole_model->update(has_dipole_curve, sample_budget, may_abort);
    return result ? thole_result : result;
}

void StyleSampler::add_self_energies(Pair &style) const {
    for (int i = 0; style.eflag_either && !self_energies.empty() && i < atom->nlocal; i++) {
        const double energy = self_energies[atom->type[i]] * atom->q[i] * atom->q[i];
        if (style.eflag_global) style.eng_coul += energy;
        if (style.eflag_atom) style.eatom[i] += energy;
    }
}

Result StyleSampler::prepare_step(double pairs_per_atom, bool may_fall_back,
                                  const std::function<Result(double)> &compare_forces) {
    const double pair_count = pairs_per_atom * static_cast<double>(atom->natoms) / comm->nprocs;
    sample_budget += (1 + std::exchange(advanced_step_count, 0)) *
                     static_cast<bigint>(pair_count / pairs_per_sample);
    if (is_model_stale) model_result = update_models(may_fall_back);
    if (!may_fall_back || !model_result || !needs_verification) return model_result;
    // The base style's erfc has a relative force error of about this size.
    constexpr double erfc_error = 5e-6;
    const rbe_pair_options options = make_pair_options(*force);
    const double max_error =
        options.force_unit * (0.1 * options.accuracy + style_info.has_ewald_term() * erfc_error);
    model_result = verification_result = compare_forces(max_error);
    needs_verification = !verification_result;
    return model_result;
}

} // namespace rbe
