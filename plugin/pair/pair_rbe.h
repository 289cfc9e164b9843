// An /rbe pair style: the base style, with its forces computed by a PairDriver.
#pragma once

#include "host/device_styles.h"
#include "host/shared_instance.h"
#include "host/step_workload.h"
#include "host/style_names.h"
#include "pair/base_list.h"
#include "pair/base_model.h"
#include "pair/coefficient_check.h"
#include "pair/pair_driver.h"
#include "pair/shared_pass.h"
#include "pair/wrapped_style.h"

#include "atom.h"
#include "error.h"
#include "force.h"
#include "kspace.h"
#include "neigh_list.h"
#include "neighbor.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace rbe {

template <class Driver>
class PairRBE : public WrappedStyle {
public:
    PairRBE(LAMMPS_NS::LAMMPS *lmp, const BaseStyleInfo &info, const std::string &wrapped_name)
        : WrappedStyle(lmp, wrapped_name),
          driver(lmp, this, [this] { return read_model(); }, info.name), info(info) {
        driver.cutoff_state.find_vdw_cutoffs = [this](const std::vector<int> &types) {
            return find_vdw_cutoffs(types);
        };
    }
    ~PairRBE() override { shared_pass->remove_member(driver); }

    // LAMMPS keeps this object for a repeated `pair_style`, which names it without the suffix.
    void settings(int narg, char **arg) override {
        driver.is_requested = force->pair != this || has_first_suffix(lmp, "rbe") ||
                              std::string_view(force->pair_style).ends_with("/rbe");
        WrappedStyle::settings(narg, arg);
    }

    void init_style() override {
        has_stale_type_pairs = false;
        const int base_list_flags = init_base_style();
        int dimension = 0;
        const auto *cutoff = static_cast<double *>(base->extract("cut_coul", dimension));
        driver.init(info.has_coulomb ? std::fabs(*cutoff) : 0,
                    info.has_coulomb ? force->kspace->g_ewald : 0,
                    [this] { return check_model(); });
        if (!driver.cutoff_state.active.expired() && !driver.check_support()) reinit_kspace();
        shared_pass->add_member(lmp, driver);
        // A hybrid would trim the list to this style's cutoff, and LAMMPS adds no skin to that for
        // an occasional list. A fallback during the run would then miss pairs.
        trim_flag = base->trim_flag && !driver.is_active();
        request_list(base_list_flags);
        adjust_style_names(lmp);
    }

    double init_one(int i, int j) override {
        driver.register_type_pair(i, j, !is_reinitializing);
        // Tail corrections are summed over ranks, so all ranks must then initialize the same type
        // pairs.
        if (!is_reinitializing || !driver.is_active() || tail_flag || driver.uses_type_pair(i, j))
            return WrappedStyle::init_one(i, j);
        has_stale_type_pairs = true;
        return std::sqrt(cutsq[i][j]);
    }

    // Fix adapt also calls this on a hybrid's sub-style, which then receives init_one() for all
    // type pairs.
    void reinit() override {
        is_reinitializing = true;
        WrappedStyle::reinit();
        is_reinitializing = false;
    }

    void compute(int eflag, int vflag) final {
        is_deferred = false;
        compute_style(eflag, vflag);
        if (!is_deferred) driver.log_status();
        shared_pass->end_turn(*this, eflag, vflag);
    }

    void compute_outer(int eflag, int vflag) override {
        WrappedStyle::compute_outer(eflag, vflag);
        driver.log_status();
    }

    double single(int i, int j, int itype, int jtype, double rsq, double factor_coul,
                  double factor_lj, double &fforce) override {
        refresh_type_pair(std::min(itype, jtype), std::max(itype, jtype));
        return WrappedStyle::single(i, j, itype, jtype, rsq, factor_coul, factor_lj, fforce);
    }

    // The kspace style queries "rbe_pair_driver" before init_style(), to determine whether the base
    // style and its Coulomb tables will run.
    void *extract(const char *name, int &dimension) override {
        if (std::strcmp(name, "rbe_variant") == 0) return &driver.cutoff_state;
        if (std::strcmp(name, "rbe_pair_driver") == 0)
            return driver.check_support() ? &driver : nullptr;
        return WrappedStyle::extract(name, dimension);
    }

    double memory_usage() override { return WrappedStyle::memory_usage() + driver.get_bytes(); }

protected:
    // `base_list_flags` are those of the list that the base style needs.
    virtual void request_list(int base_list_flags) = 0;

    // The error is a fallback reason. Collective, after the base style's init_style().
    virtual Result check_model() {
        return check_coefficients(lmp, *base, info, offset_flag, force->pair != this);
    }

    virtual std::shared_ptr<const PairModel> read_model() {
        for (const int i : driver.type_map.get_types())
            for (const int j : driver.type_map.get_types())
                if (i <= j) refresh_type_pair(i, j);
        auto model =
            BaseModel::read_record(*base, info, atom->ntypes, driver.type_map, offset_flag);
        if (!model)
            error->all(FLERR, "Pair style " + std::string(info.name) +
                                  "/rbe cannot read the base style's coefficients, because " +
                                  model.error());
        return std::make_shared<BaseModel>(*std::move(model));
    }

    virtual void compute_style(int eflag, int vflag) {
        if (driver.is_active())
            run_or_defer_kernels(eflag, vflag);
        else
            WrappedStyle::compute(eflag, vflag);
    }

    void run_or_defer_kernels(int eflag, int vflag) {
        is_deferred = shared_pass->try_to_defer(driver);
        run_kernels(eflag, vflag);
    }

    virtual void run_kernels(int eflag, int vflag) {
        ev_init(eflag, vflag);
        if (!is_deferred) driver.compute(get_step_workload(lmp, eflag, vflag));
        if (list && list->occasional && is_list_read_before_next_step(lmp))
            neighbor->build_one(list);
    }

    Driver driver;

private:
    // The kspace style is initialized before the coefficients can be checked, and has chosen a
    // private cutoff that the base style cannot use. Its second init() sees the failed check.
    void reinit_kspace() {
        const double previous_g_ewald = force->kspace->g_ewald;
        force->kspace->init();
        if (force->kspace->g_ewald == previous_g_ewald) return;
        // Earlier sub-styles of a hybrid style have already copied g_ewald.
        if (force->pair != this)
            error->all(FLERR, "Pair style " + std::string(info.name) +
                                  "/rbe cannot be used, because " + driver.check_support().error() +
                                  ": use the base style");
        init_base_style();
    }

    // The coefficients are not mixed yet, so only the type pairs that pair_coeff has set count. A
    // sampled style publishes one cutoff for both of its terms.
    std::vector<double> find_vdw_cutoffs(const std::vector<int> &types) {
        std::vector<double> cutoffs(types.size());
        if (!base->allocated || info.potential == RBE_NO_POTENTIAL) return cutoffs;
        std::optional<BaseModel> model;
        if (info.potential != RBE_TABULATED) {
            TypeMap type_map;
            type_map.reset(atom->ntypes);
            type_map.update(types);
            if (auto record = BaseModel::read_record(*base, info, atom->ntypes, type_map, false))
                model = *std::move(record);
        }
        if (!model) init_base_style(); // init_one() reads members that init_style() sets.
        for (size_t row = 0; row < types.size(); row++)
            for (size_t column = row; column < types.size(); column++) {
                const int i = types[row], j = types[column];
                if (!base->setflag[i][j]) continue;
                const double cutoff = model ? model->get_vdw_cutoff(i, j) : base->init_one(i, j);
                for (const size_t index : {row, column})
                    cutoffs[index] = std::max(cutoffs[index], cutoff);
            }
        return cutoffs;
    }

    // reinit() has skipped the type pairs that had no atoms.
    void refresh_type_pair(int i, int j) {
        if (has_stale_type_pairs && driver.is_assigned_type_pair(i, j)) base->init_one(i, j);
    }

    const BaseStyleInfo &info;
    std::shared_ptr<SharedPass> shared_pass = get_shared_instance<SharedPass>(lmp);
    bool is_deferred = false; // in this force evaluation
    bool is_reinitializing = false, has_stale_type_pairs = false;
};

} // namespace rbe
