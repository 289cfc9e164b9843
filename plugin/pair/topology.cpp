#include "pair/topology.h"

#include "host/near_image.h"
#include "host/source_classes.h"

#include "atom.h"
#include "domain.h"
#include "force.h"
#include "group.h"
#include "neighbor.h"

#include <algorithm>
#include <bit>
#include <string_view>

using namespace LAMMPS_NS;

namespace rbe {

// As in LAMMPS's lists, an image more than half a box length away is an ordinary neighbor.
void Topology::add_partner(int local_index, tagint id, int separation) {
    const double *x = atom->x[local_index];
    for (int image = atom->map(id); image >= 0; image = atom->sametag[image]) {
        const double *y = atom->x[image];
        if (domain->minimum_image_check(x[0] - y[0], x[1] - y[1], x[2] - y[2])) continue;
        partners.push_back({image, separation});
        if (is_only_near_image(*domain, x, y)) return;
    }
}

void Topology::find_bonded_partners(const tagint *excluded_ids) {
    first.clear();
    partners.clear();
    if (atom->molecular == Atom::ATOMIC) return;
    const bool has_templates = atom->molecular == Atom::TEMPLATE;
    first.resize(atom->nlocal + 1);
    for (int i = 0; i < atom->nlocal; first[++i] = static_cast<int>(partners.size())) {
        const SpecialList list = has_templates
                                     ? get_source_classes()->get_template_special_list(*atom, i)
                                     : SpecialList{atom->nspecial[i], atom->special[i], 0};
        for (int separation = 0, k = 0; list.ends && separation < RBE_BOND_LEVELS; separation++)
            for (; k < list.ends[separation]; k++) {
                const tagint id = list.id_offset + list.ids[k];
                add_partner(
                    i, id, excluded_ids && id == excluded_ids[i] ? RBE_EXCLUDED_LEVEL : separation);
            }
    }
}

rbe_bonds Topology::get_bonds() const {
    rbe_bonds bonds{first.empty() ? nullptr : first.data(), partners.data(), {}, {}};
    for (int separation = 0; separation < RBE_BOND_LEVELS; separation++) {
        // LAMMPS's styles treat special_coul above 1 as 1.
        bonds.coulomb_share[separation] = std::min(force->special_coul[separation + 1], 1.0);
        bonds.vdw_share[separation] = force->special_lj[separation + 1];
    }
    return bonds;
}

void Topology::read_exclusions() {
    group_exclusions = {};
    const auto add_groups = [this](unsigned group_bit, unsigned excluded_bit) {
        group_exclusions.groups[std::countr_zero(group_bit)] |= excluded_bit;
    };
    for (int m = 0; m < neighbor->nex_group; m++) {
        add_groups(neighbor->ex1_bit[m], neighbor->ex2_bit[m]);
        add_groups(neighbor->ex2_bit[m], neighbor->ex1_bit[m]);
    }
    for (int m = 0; m < neighbor->nex_mol; m++)
        (neighbor->ex_mol_intra[m] ? group_exclusions.intramolecular
                                   : group_exclusions.intermolecular) |= neighbor->ex_mol_bit[m];
}

bool Topology::has_exclusions() const { return neighbor->nex_group || neighbor->nex_mol; }

uint32_t Topology::get_exclusion_mask(int local_index, const int *others, int count) const {
    const auto [same_molecule, other_molecule] =
        rbe_find_excluded_groups(&group_exclusions, atom->mask[local_index]);
    uint32_t excluded = 0;
    for (int k = 0; (same_molecule || other_molecule) && k < count; k++) {
        const bool is_same_molecule = same_molecule != other_molecule &&
                                      atom->molecule[local_index] == atom->molecule[others[k]];
        const uint32_t groups = is_same_molecule ? same_molecule : other_molecule;
        excluded |= static_cast<uint32_t>((atom->mask[others[k]] & groups) != 0) << k;
    }
    return excluded;
}

rbe_exclusions Topology::get_exclusions() const {
    if (!has_exclusions()) return {};
    return {[](const void *self, int local_index, const int *others, int count) {
                return static_cast<const Topology *>(self)->get_exclusion_mask(local_index, others,
                                                                               count);
            },
            this};
}

bool Topology::are_types_excluded(int first_type, int second_type) const {
    return neighbor->nex_type && neighbor->ex_type[first_type][second_type];
}

void Topology::mark_not_included(bool *ignored) const {
    if (!neighbor->includegroup) return;
    const int included = group->bitmask[neighbor->includegroup];
    std::fill(ignored + atom->nfirst, ignored + atom->nlocal, true);
    for (int i = atom->nlocal; i < atom->nlocal + atom->nghost; i++)
        ignored[i] |= !(atom->mask[i] & included);
}

std::vector<std::pair<int, int>> Topology::find_coincident_pairs() const {
    // A hash table with open addressing, and a load factor of at most 0.5.
    std::vector<int> slots(std::bit_ceil(2 * static_cast<size_t>(atom->nlocal) + 1), -1);
    std::vector<std::pair<int, int>> pairs;
    for (int i = 0; i < atom->nlocal; i++) {
        const double *x = atom->x[i];
        size_t slot =
            std::hash<std::string_view>{}({reinterpret_cast<const char *>(x), 3 * sizeof *x});
        while (slots[slot &= slots.size() - 1] >= 0 && !std::equal(x, x + 3, atom->x[slots[slot]]))
            slot++;
        const int j = std::exchange(slots[slot], i);
        if (j < 0 || are_types_excluded(atom->type[i], atom->type[j]) ||
            get_exclusion_mask(i, &j, 1))
            continue;
        const auto is_j = [j](const rbe_bonded_partner &partner) { return partner.atom == j; };
        if (first.empty() ||
            std::none_of(partners.begin() + first[i], partners.begin() + first[i + 1], is_j))
            pairs.emplace_back(j, i);
    }
    return pairs;
}

size_t Topology::get_bytes() const {
    return first.capacity() * sizeof first[0] + partners.capacity() * sizeof partners[0];
}

} // namespace rbe
