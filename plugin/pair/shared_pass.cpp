#include "pair/shared_pass.h"

#include "host/known_styles.h"
#include "host/respa_levels.h"
#include "host/sub_styles.h"

#include "atom.h"
#include "force.h"
#include "lammps.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace rbe {

void SharedPass::add_member(LAMMPS *instance, PairDriver &driver) {
    // The merged model has an entry for each pair of types.
    constexpr int max_type_count = 256;
    lmp = instance;
    remove_member(driver);
    members.push_back(&driver);
    is_enabled = get_sub_styles(lmp->force).size() > 1 && lmp->atom->ntypes <= max_type_count &&
                 !has_trait(StyleKind::pair, lmp->force->pair_style, Trait::scales_sub_styles) &&
                 !is_respa_run(lmp) && find_computes(lmp, Trait::reads_sub_style_energy).empty();
    // These change coefficients during a run, which would repeat the fit each time.
    may_fit = find_fixes(lmp, Trait::finds_pair_by_suffix).empty() &&
              find_computes(lmp, Trait::holds_pair_pointers).empty();
    if (is_enabled) driver.type_map.reset(lmp->atom->ntypes, true);
}

// An error may have ended the last force evaluation between two turns.
void SharedPass::remove_member(const PairDriver &driver) {
    std::erase(members, &driver);
    turn_count = 0;
    deferred.clear();
    merged_revisions.clear();
}

SharedPass::SpecialFactors SharedPass::get_special_factors() const {
    SpecialFactors factors{};
    std::copy_n(lmp->force->special_lj, 4, factors.begin());
    std::copy_n(lmp->force->special_coul, 4, factors.begin() + 4);
    return factors;
}

void SharedPass::set_special_factors(const SpecialFactors &factors) const {
    std::copy_n(factors.begin(), 4, lmp->force->special_lj);
    std::copy_n(factors.begin() + 4, 4, lmp->force->special_coul);
}

bool SharedPass::try_to_defer(PairDriver &driver) {
    if (!is_enabled || members.size() < 2 || driver.has_own_charges()) return false;
    if (deferred.empty()) deferred_factors = get_special_factors();
    if (deferred_factors != get_special_factors()) return false;
    deferred.push_back(&driver);
    return true;
}

bool SharedPass::try_to_merge(Pass &pass, PairDriver &driver) const {
    const PairDriver &leader = *pass.parts.front();
    if (!leader.can_compute_coulomb_term_of(driver)) return false;
    std::vector<rbe_pair_model> models;
    models.reserve(pass.parts.size() + 1);
    for (PairDriver *part : pass.parts) models.push_back(part->get_core_model());
    models.push_back(driver.get_core_model());
    rbe_merged_model *merged = rbe_merge_pair_models(&leader.get_options(), models.data(),
                                                     static_cast<int>(models.size()), may_fit);
    // A pass communicates, so the ranks must agree even if one is out of memory.
    int is_merged = merged != nullptr;
    MPI_Allreduce(MPI_IN_PLACE, &is_merged, 1, MPI_INT, MPI_MIN, lmp->world);
    if (!is_merged) {
        rbe_destroy_merged_model(merged);
        return false;
    }
    pass.model.reset(merged);
    pass.parts.push_back(&driver);
    return true;
}

void SharedPass::update_passes() {
    // Only a driver with a Coulomb term has the kernels and the charge sites for one.
    std::ranges::stable_sort(deferred, std::greater{}, &PairDriver::get_coulomb_priority);
    std::vector<std::pair<PairDriver *, int64_t>> revisions;
    revisions.reserve(deferred.size());
    for (PairDriver *driver : deferred)
        revisions.emplace_back(driver, driver->get_model_revision());
    if (revisions == merged_revisions) return;
    merged_revisions = revisions;
    revision++;
    passes.clear();
    for (PairDriver *driver : deferred)
        if (!std::ranges::any_of(passes, [&](Pass &pass) { return try_to_merge(pass, *driver); }))
            passes.emplace_back().parts = {driver};
}

void SharedPass::end_turn(Pair &style, int eflag, int vflag) {
    const auto is_computed = [](const PairDriver *member) { return member->is_computed(); };
    if (++turn_count < static_cast<size_t>(std::ranges::count_if(members, is_computed))) return;
    turn_count = 0;
    if (deferred.empty()) return;
    update_passes();
    deferred.clear();

    const SpecialFactors own_factors = get_special_factors();
    set_special_factors(deferred_factors);
    for (const Pass &pass : passes) {
        const SharedJob job{&style, pass.model ? rbe_get_merged_model(pass.model.get()) : nullptr,
                            revision, pass.parts};
        pass.parts.front()->compute(get_step_workload(lmp, eflag, vflag), &job);
        for (PairDriver *part : pass.parts) part->log_status(pass.parts.front());
    }
    set_special_factors(own_factors);
}

} // namespace rbe
