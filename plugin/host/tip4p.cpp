#include "host/tip4p.h"

#include "angle.h"
#include "atom.h"
#include "bond.h"
#include "domain.h"
#include "error.h"
#include "force.h"
#include "pair.h"

#include <cmath>

using namespace LAMMPS_NS;

namespace rbe {

template <class Value>
Value Tip4p::extract_pair_value(const char *name) const {
    int dimension = 0;
    const auto *value = static_cast<const Value *>(force->pair->extract(name, dimension));
    if (!value)
        error->all(FLERR,
                   "Kspace style rbe/tip4p needs a pair style that provides " + std::string(name));
    return *value;
}

Tip4p::Tip4p(LAMMPS *lmp)
    : Pointers(lmp), oxygen_type(extract_pair_value<int>("typeO")),
      hydrogen_type(extract_pair_value<int>("typeH")) {
    if (!force->newton) error->all(FLERR, "Kspace style rbe/tip4p requires newton on");
    const int bond = extract_pair_value<int>("typeB"), angle = extract_pair_value<int>("typeA");
    if (!force->bond || !force->bond->setflag || bond < 1 || bond > atom->nbondtypes ||
        !force->bond->setflag[bond])
        error->all(FLERR, "Kspace style rbe/tip4p needs coefficients for the water's bond type " +
                              std::to_string(bond));
    if (!force->angle || !force->angle->setflag || angle < 1 || angle > atom->nangletypes ||
        !force->angle->setflag[angle])
        error->all(FLERR, "Kspace style rbe/tip4p needs coefficients for the water's angle type " +
                              std::to_string(angle));
    alpha = extract_pair_value<double>("qdist") /
            (force->bond->equilibrium_distance(bond) *
             std::cos(force->angle->equilibrium_angle(angle) / 2));
}

int Tip4p::find_hydrogen(int oxygen, int id_offset) const {
    const int hydrogen = atom->map(atom->tag[oxygen] + id_offset);
    const bool is_hydrogen = hydrogen >= 0 && atom->type[hydrogen] == hydrogen_type;
    return is_hydrogen ? domain->closest_image(oxygen, hydrogen) : -1;
}

void Tip4p::report_missing_hydrogen(tagint id) const {
    error->one(FLERR, "TIP4P oxygen " + std::to_string(id) + " lacks a hydrogen with ID " +
                          std::to_string(id + 1) + " or " + std::to_string(id + 2) + " and type " +
                          std::to_string(hydrogen_type) + " within the ghost cutoff");
}

void Tip4p::find_water_molecules() {
    atom_indices.clear();
    for (int i = 0; i < atom->nlocal; i++) {
        if (atom->type[i] != oxygen_type) continue;
        atom_indices.push_back(i);
        for (int id_offset = 1; id_offset <= 2; id_offset++) {
            const int hydrogen = find_hydrogen(i, id_offset);
            if (hydrogen < 0) report_missing_hydrogen(atom->tag[i]);
            atom_indices.push_back(hydrogen);
        }
    }
}

// A ghost oxygen with a missing hydrogen is at the outer boundary of the ghost region, which the
// pair style keeps beyond the cutoff of every local atom.
void Tip4p::add_ghost_waters(const bool *ignored) {
    for (int i = atom->nlocal; i < atom->nlocal + atom->nghost; i++) {
        if (ignored[i] || atom->type[i] != oxygen_type) continue;
        const auto is_minimum_image = [x = atom->x, i, this](int h) {
            return h >= 0 && !domain->minimum_image_check(x[h][0] - x[i][0], x[h][1] - x[i][1],
                                                          x[h][2] - x[i][2]);
        };
        const int hydrogen1 = find_hydrogen(i, 1), hydrogen2 = find_hydrogen(i, 2);
        if (is_minimum_image(hydrogen1) && is_minimum_image(hydrogen2))
            atom_indices.insert(atom_indices.end(), {i, hydrogen1, hydrogen2});
    }
}

} // namespace rbe
