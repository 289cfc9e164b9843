#include "pair/base_probe.h"

#include "host/scoped_value.h"
#include "host/source_classes.h"

#include "atom.h"
#include "force.h"
#include "pair.h"

#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {

BaseProbe::BaseProbe(LAMMPS *lmp, Pair &base, const SampledStyleInfo &info)
    : Pointers(lmp), base(base), info(info), list(lmp) {
    list.copy = 1; // It does not own its arrays.
}

rbe_curve_value BaseProbe::run_compute(int i, int j, double r_2, int neighbor_count) {
    double positions[2][3] = {{}, {std::sqrt(r_2), 0, 0}}, forces[2][3] = {};
    double *position_rows[] = {positions[0], positions[1]}, *force_rows[] = {forces[0], forces[1]};
    int types[] = {i, j}, first_atom = 0, neighbor = 1 | 1 << SBBITS, *neighbors = &neighbor;
    list.inum = 1;
    list.ilist = &first_atom;
    list.numneigh = &neighbor_count;
    list.firstneigh = &neighbors;
    const ScopedValue saved_x(atom->x, +position_rows), saved_f(atom->f, +force_rows);
    const ScopedValue saved_q(atom->q, +charges);
    const ScopedValue saved_type(atom->type, +types);
    const ScopedValue saved_count(atom->nlocal, 2);
    const ScopedValue saved_lj(force->special_lj[1], special_lj);
    const ScopedValue saved_coul(force->special_coul[1], special_coul);
    const ScopedValue saved_list(base.list, &list);
    base.compute(ENERGY_GLOBAL, 0);
    return {forces[1][0] / positions[1][0], base.eng_vdwl + base.eng_coul};
}

// Thole's damping of 1 / r, less the part that the Ewald term of the same style includes.
rbe_curve_value BaseProbe::evaluate_thole_term(int i, int j, double r_2) const {
    int dimension = 0;
    if (r_2 >= std::pow(*static_cast<double *>(base.extract("cut_coul", dimension)), 2)) return {};
    const double r = std::sqrt(r_2), bare = force->qqrd2e / r;
    const double x = static_cast<double **>(base.extract("ascreen", dimension))[i][j] * r;
    const double decay = std::exp(-x), undamped = 1 - special_coul;
    return {bare * (undamped - decay * (1 + x + x * x / 2)) / r_2,
            bare * (undamped - decay * (1 + x / 2))};
}

rbe_curve_value BaseProbe::evaluate(int i, int j, rbe_curve_kind kind, double r_2) {
    sample_count++;
    special_lj = kind == RBE_VDW_CURVE;
    special_coul = kind != RBE_EXCLUDED_COULOMB_CURVE;
    charges[0] = charges[1] = kind != RBE_VDW_CURVE;
    if (info.form == SampledStyleInfo::vdw_ewald_thole && kind != RBE_VDW_CURVE)
        return evaluate_thole_term(i, j, r_2);
    rbe_curve_value value{};
    // The compute() of these styles looks up the other atoms of a molecule.
    if (base.tip4pflag || info.has_only_dipole_term()) {
        const ScopedValue saved_q(atom->q, +charges);
        value.energy = base.single(0, 1, i, j, r_2, special_coul, special_lj, value.force);
    } else if (info.needs_fix_drude()) {
        const ScopedValue first_role(drude_roles[i], int{DrudeArrays::unpolarizable});
        value = run_compute(i, j, r_2, 1);
    } else {
        value = run_compute(i, j, r_2, 1);
    }
    if (kind != RBE_VDW_CURVE) value.energy -= self_energy;
    return value;
}

double BaseProbe::compute_self_energy(int type) {
    if (info.form != SampledStyleInfo::vdw_coulomb || base.tip4pflag) return 0;
    charges[0] = 1;
    return run_compute(type, type, 1, 0).energy;
}

} // namespace rbe
