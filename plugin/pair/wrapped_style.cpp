#include "pair/wrapped_style.h"

#include "host/neighbor_requests.h"

#include "atom.h"
#include "force.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace rbe {

WrappedStyle::WrappedStyle(LAMMPS *lmp, const std::string &base_name) : Pair(lmp) {
    int suffix_used = 0;
    base.reset(force->new_pair(base_name, 0, suffix_used));
    for (int Pair::*capability :
         {&Pair::single_enable, &Pair::born_matrix_enable, &Pair::restartinfo, &Pair::respa_enable,
          &Pair::writedata, &Pair::reinitflag, &Pair::centroidstressflag,
          &Pair::no_virial_fdotr_compute})
        this->*capability = (*base).*capability;
    copy_base_settings();
}

// The rest of LAMMPS reads these members from the wrapper, not from the base style.
void WrappedStyle::copy_base_settings() {
    for (int Pair::*setting :
         {&Pair::allocated, &Pair::ncoultablebits, &Pair::tail_flag, &WrappedStyle::offset_flag,
          &WrappedStyle::mix_flag, &Pair::ewaldflag, &Pair::pppmflag, &Pair::msmflag,
          &Pair::dispersionflag, &Pair::tip4pflag})
        this->*setting = (*base).*setting;
    if (!allocated) return;
    setflag = base->setflag;
    cutsq = base->cutsq;
}

void WrappedStyle::settings(int narg, char **arg) {
    base->settings(narg, arg);
    copy_base_settings();
}

void WrappedStyle::coeff(int narg, char **arg) {
    base->coeff(narg, arg);
    copy_base_settings();
}

void WrappedStyle::modify_params(int narg, char **arg) {
    Pair::modify_params(narg, arg);
    base->modify_params(narg, arg);
}

void WrappedStyle::read_restart(FILE *file) {
    base->read_restart(file);
    copy_base_settings();
}

void WrappedStyle::read_restart_settings(FILE *file) {
    base->read_restart_settings(file);
    copy_base_settings();
}

int WrappedStyle::init_base_style() {
    (*base).*&WrappedStyle::did_tally_flag = 0;
    return init_style_without_list(lmp, *base);
}

void WrappedStyle::init_list(int id, NeighList *neighbor_list) {
    Pair::init_list(id, neighbor_list);
    base->init_list(id, neighbor_list);
}

double WrappedStyle::init_one(int i, int j) {
    base->did_mix = false;
    const double cutoff = base->init_one(i, j);
    did_mix = base->did_mix;
    if (tail_flag) {
        etail_ij = base->etail_ij;
        ptail_ij = base->ptail_ij;
    }
    return cutoff;
}

void WrappedStyle::run_base_compute(void (Pair::*method)(int, int), int eflag, int vflag) {
    ev_init(eflag, vflag);
    base->no_virial_fdotr_compute = no_virial_fdotr_compute;
    ((*base).*method)(eflag, vflag);
    if (eflag_global) {
        eng_vdwl = base->eng_vdwl;
        eng_coul = base->eng_coul;
    }
    if (vflag_global || vflag_fdotr) std::copy_n(base->virial, 6, virial);
    const size_t atom_count = atom->nlocal + (force->newton ? atom->nghost : 0);
    if (eflag_atom && atom_count) std::copy_n(base->eatom, atom_count, eatom);
    if (vflag_atom && atom_count) std::copy_n(base->vatom[0], 6 * atom_count, vatom[0]);
    did_tally_flag |= base->did_tally_callback();
}

void WrappedStyle::compute(int eflag, int vflag) { run_base_compute(&Pair::compute, eflag, vflag); }

void WrappedStyle::compute_outer(int eflag, int vflag) {
    run_base_compute(&Pair::compute_outer, eflag, vflag);
}

// CHARMM's dihedrals tally their 1-4 pairs through the wrapper, and the base style tallies all
// other pairs.
void WrappedStyle::add_tally_callback(Compute *tally) {
    Pair::add_tally_callback(tally);
    base->add_tally_callback(tally);
}

void WrappedStyle::del_tally_callback(Compute *tally) {
    Pair::del_tally_callback(tally);
    base->del_tally_callback(tally);
}

} // namespace rbe
