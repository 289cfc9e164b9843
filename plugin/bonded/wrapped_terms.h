// Bonded styles that own a base style and forward every call to it. Unlike subclasses, they need
// only the headers that every installed LAMMPS has.
#pragma once

#include "bonded/term_traits.h"
#include "host/style_names.h"
#include "host/versions/members.h"

#include <algorithm>
#include <memory>

namespace rbe {

template <class Style>
class WrappedTerms;

// For styles without their own communication. `setflag` and the per-atom results alias the base
// style's arrays.
template <class Style>
class WrappedCommon : public Style, public BaseTerms {
public:
    using Traits = TermTraits<Style>;

    WrappedCommon(LAMMPS_NS::LAMMPS *lmp, const std::string &base_name)
        : Style(lmp), base(Traits::make_style(lmp, base_name)) {
        this->writedata = base->writedata;
        this->born_matrix_enable = base->born_matrix_enable;
        this->kokkosable = base->kokkosable;
        this->execution_space = base->execution_space;
        this->datamask_read = base->datamask_read;
        this->datamask_modify = base->datamask_modify;
        versions::copy_reinit_flag(*base, *this);
        if constexpr (has_centroid_stress) this->centroidstressflag = base->centroidstressflag;
    }
    ~WrappedCommon() override {
        this->eatom = nullptr;
        this->vatom = nullptr;
        if constexpr (has_centroid_stress) this->cvatom = nullptr;
    }

    // LAMMPS has stored the style's name by now. Angle_write and dihedral_write pass it to a new
    // instance, which may not have the plugin.
    void settings(int narg, char **arg) override {
        adjust_bonded_style_names(this->lmp);
        base->settings(narg, arg);
    }
    void coeff(int narg, char **arg) override {
        base->coeff(narg, arg);
        alias_coefficients();
    }
    void init_style() override { base->init_style(); }
    void compute(int eflag, int vflag) override { compute_base(eflag, vflag); }

    void write_restart(FILE *file) override { base->write_restart(file); }
    void write_restart_settings(FILE *file) override { base->write_restart_settings(file); }
    void read_restart(FILE *file) override {
        adjust_bonded_style_names(this->lmp);
        base->read_restart(file);
        alias_coefficients();
    }
    void read_restart_settings(FILE *file) override { base->read_restart_settings(file); }
    void write_data(FILE *file) override { base->write_data(file); }
    double memory_usage() override { return base->memory_usage(); }

    // This overrides a function that dihedrals and impropers have only in recent LAMMPS versions.
    // NOLINTNEXTLINE(modernize-use-override)
    virtual void *extract(const char *name, int &dimension) {
        void *value = versions::extract_value(*base, name, dimension);
        if (value) has_exposed_coefficients = true;
        return value;
    }

    const char *get_category() const override { return Traits::category; }
    TermList get_list() const override { return Traits::get_list(this->lmp); }
    std::span<int> get_set_flags() const override {
        if (!base->allocated) return {};
        return {base->setflag, static_cast<size_t>(Traits::get_type_count(this->lmp)) + 1};
    }
    void set_base_coefficients(int narg, char **arg) override { base->coeff(narg, arg); }
    void write_base_record(FILE *file) override { base->write_restart(file); }
    double &get_energy() override { return this->energy; }
    double *get_virial() override { return this->virial; }

    std::unique_ptr<BaseTerms> make_host_copy(const char *name, FILE *record,
                                              bool needs_init) const override {
        auto copy = std::make_unique<WrappedTerms<Style>>(this->lmp, name);
        copy->read_restart(record);
        if (needs_init) copy->WrappedTerms<Style>::init_style();
        return copy;
    }

    void compute_base(int eflag, int vflag) override {
        using namespace LAMMPS_NS;
        base->compute(eflag, vflag);
        if (eflag & ENERGY_GLOBAL) this->energy = base->energy;
        if (vflag & (VIRIAL_PAIR | VIRIAL_FDOTR)) std::copy_n(base->virial, 6, this->virial);
        this->eatom = base->eatom;
        this->vatom = base->vatom;
        if constexpr (has_centroid_stress) this->cvatom = base->cvatom;
    }

protected:
    std::unique_ptr<Style> base;
    bool has_exposed_coefficients = false; // they may then change without notice

private:
    static constexpr bool has_centroid_stress = !std::is_same_v<Style, LAMMPS_NS::Bond>;

    void alias_coefficients() {
        this->allocated = base->allocated;
        this->setflag = base->setflag;
    }
};

// For dihedrals and impropers.
template <class Style>
class WrappedTerms : public WrappedCommon<Style> {
public:
    WrappedTerms(LAMMPS_NS::LAMMPS *lmp, const std::string &base_name)
        : WrappedCommon<Style>(lmp, base_name) {
        if constexpr (std::is_same_v<Style, LAMMPS_NS::Improper>)
            std::copy_n(this->base->symmatoms, 4, this->symmatoms);
    }
    void born_matrix(int type, int i, int j, int k, int l, double &du, double &du2) override {
        this->base->born_matrix(type, i, j, k, l, du, du2);
    }
};

template <>
class WrappedTerms<LAMMPS_NS::Bond> : public WrappedCommon<LAMMPS_NS::Bond> {
public:
    using WrappedCommon::WrappedCommon;
    double equilibrium_distance(int type) override { return base->equilibrium_distance(type); }
    double single(int type, double rsq, int i, int j, double &fforce) override {
        return base->single(type, rsq, i, j, fforce);
    }
    void born_matrix(int type, double rsq, int i, int j, double &du, double &du2) override {
        base->born_matrix(type, rsq, i, j, du, du2);
    }
};

template <>
class WrappedTerms<LAMMPS_NS::Angle> : public WrappedCommon<LAMMPS_NS::Angle> {
public:
    using WrappedCommon::WrappedCommon;
    double equilibrium_angle(int type) override { return base->equilibrium_angle(type); }
    double single(int type, int i, int j, int k) override { return base->single(type, i, j, k); }
    void born_matrix(int type, int i, int j, int k, double &du, double &du2) override {
        base->born_matrix(type, i, j, k, du, du2);
    }
};

} // namespace rbe
