// A pair style that owns a base style and forwards every call to it. Unlike a subclass, it needs
// only pair.h, which every installed LAMMPS has.
#pragma once

#include "pair.h"

#include <memory>
#include <string>

namespace rbe {

// For two-body styles without their own communication. `setflag` and `cutsq` alias the base style's
// arrays.
class WrappedStyle : public LAMMPS_NS::Pair {
public:
    WrappedStyle(LAMMPS_NS::LAMMPS *lmp, const std::string &base_name);

    void settings(int narg, char **arg) override;
    void coeff(int narg, char **arg) override;
    void modify_params(int narg, char **arg) override;

    void init_list(int id, LAMMPS_NS::NeighList *neighbor_list) override;
    double init_one(int i, int j) override;

    void compute(int eflag, int vflag) override;
    void compute_inner() override { base->compute_inner(); }
    void compute_middle() override { base->compute_middle(); }
    void compute_outer(int eflag, int vflag) override;
    double single(int i, int j, int itype, int jtype, double rsq, double factor_coul,
                  double factor_lj, double &fforce) override {
        return base->single(i, j, itype, jtype, rsq, factor_coul, factor_lj, fforce);
    }
    void born_matrix(int i, int j, int itype, int jtype, double rsq, double factor_coul,
                     double factor_lj, double &du, double &du2) override {
        base->born_matrix(i, j, itype, jtype, rsq, factor_coul, factor_lj, du, du2);
    }
    void add_tally_callback(LAMMPS_NS::Compute *tally) override;
    void del_tally_callback(LAMMPS_NS::Compute *tally) override;

    void write_restart(FILE *file) override { base->write_restart(file); }
    void write_restart_settings(FILE *file) override { base->write_restart_settings(file); }
    void read_restart(FILE *file) override;
    void read_restart_settings(FILE *file) override;
    void write_data(FILE *file) override { base->write_data(file); }
    void write_data_all(FILE *file) override { base->write_data_all(file); }

    void *extract(const char *name, int &dimension) override {
        return base->extract(name, dimension);
    }
    double memory_usage() override { return Pair::memory_usage() + base->memory_usage(); }

protected:
    // For the subclass's init_style(). Returns the request flags of the neighbor list that the base
    // style needs. The subclass requests a list, which init_list() forwards to the base style.
    int init_base_style();

    std::unique_ptr<LAMMPS_NS::Pair> base;

private:
    void copy_base_settings();
    void run_base_compute(void (Pair::*method)(int, int), int eflag, int vflag);
};

} // namespace rbe
