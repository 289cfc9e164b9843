#include "constraints/cluster_list.h"

#include "constraints/cluster_shape.h"
#include "host/near_image.h"

#include "angle.h"
#include "atom.h"
#include "bond.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "fix.h"
#include "force.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <span>

using namespace LAMMPS_NS;

namespace rbe {

void ClusterList::clear_lengths() {
    bond_lengths.assign(atom->nbondtypes + 1, std::nan(""));
    angle_cosines.assign(atom->nangletypes + 1, std::nan(""));
}

// Returns false if the cluster is listed for a member with a lower index.
bool ClusterList::find_members(int index, const double *ids, int count,
                               rbe_shake_group &cluster) const {
    for (int member = 0; member < count; member++) {
        const auto id = static_cast<tagint>(ids[member]);
        const int mapped = id == atom->tag[index] ? index : atom->map(id);
        if (mapped < 0) {
            std::string text = "Shake atoms";
            for (int i = 0; i < count; i++)
                text += " " + std::to_string(static_cast<tagint>(ids[i]));
            error->one(FLERR, text + " missing on proc " + std::to_string(comm->me) + " at step " +
                                  std::to_string(update->ntimestep));
        }
        cluster.atoms[member] = is_only_near_image(*domain, atom->x[index], atom->x[mapped])
                                    ? mapped
                                    : domain->closest_image(index, mapped);
        if (cluster.atoms[member] < index) return false;
    }
    return true;
}

void ClusterList::set_lengths(rbe_shake_shape shape, const double *types,
                              rbe_shake_group &cluster) {
    double *lengths = cluster.lengths;
    for (int c = 0; c < rbe_count_constraints(shape); c++) {
        const int type = static_cast<int>(types[c]);
        if (is_angle_constraint(shape, c)) {
            double &cosine = angle_cosines[type];
            if (std::isnan(cosine)) cosine = std::cos(force->angle->equilibrium_angle(type));
            lengths[c] = std::sqrt(lengths[0] * lengths[0] + lengths[1] * lengths[1] -
                                   2 * lengths[0] * lengths[1] * cosine);
        } else {
            double &length = bond_lengths[type];
            if (std::isnan(length)) length = force->bond->equilibrium_distance(type);
            lengths[c] = length;
        }
    }
}

// The record with which an atom migrates is the only public form of its cluster: the shake flag,
// the members' IDs, and the constraints' types.
void ClusterList::build(Fix &shake) {
    for (auto &shape_groups : groups) shape_groups.clear();
    is_communicated.assign(atom->nlocal + atom->nghost, false);
    for (int i = 0; i < atom->nlocal; i++) {
        double record[16];
        record[0] = 0;
        shake.pack_exchange(i, record);
        if (record[0] == 0) continue;
        const rbe_shake_shape shape = get_cluster_shape(static_cast<int>(record[0]));
        const int atom_count = rbe_count_group_atoms(shape);
        rbe_shake_group cluster{};
        if (!find_members(i, record + 1, atom_count, cluster)) continue;
        set_lengths(shape, record + 1 + atom_count, cluster);
        groups[shape].push_back(cluster);
        const std::span members(cluster.atoms, atom_count);
        if (std::ranges::max(members) < atom->nlocal) continue;
        for (const int index : members) is_communicated[index] = index < atom->nlocal;
    }
}

size_t ClusterList::count_bytes() const {
    size_t bytes = is_communicated.capacity();
    for (const auto &shape_groups : groups)
        bytes += shape_groups.capacity() * sizeof(rbe_shake_group);
    return bytes;
}

} // namespace rbe
