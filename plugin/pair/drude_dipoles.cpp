#include "pair/drude_dipoles.h"

#include "atom.h"
#include "lammps.h"
#include "modify.h"

using namespace LAMMPS_NS;

namespace rbe {

DrudeArrays get_drude_arrays(const LAMMPS *lmp) {
    return get_source_classes()->get_drude_arrays(*lmp->modify->get_fix_by_style("^drude$").at(0));
}

void DrudeDipoles::find_partners() {
    const DrudeArrays arrays = get_drude_arrays(lmp);
    cores.clear();
    for (int i = 0; i < atom->nlocal + atom->nghost; i++)
        if (arrays.roles[atom->type[i]] == DrudeArrays::core)
            cores.emplace_back(i, atom->map(arrays.partner_ids[i]));
}

const tagint *DrudeDipoles::get_partner_ids() const { return get_drude_arrays(lmp).partner_ids; }

const double *DrudeDipoles::update_charges() {
    charges.assign(atom->q, atom->q + atom->nlocal + atom->nghost);
    for (const auto &[core, drude] : cores) charges[core] = drude < 0 ? 0 : -atom->q[drude];
    return charges.data();
}

} // namespace rbe
