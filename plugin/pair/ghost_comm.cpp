#include "pair/ghost_comm.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"

#include <algorithm>
#include <tuple>

namespace rbe {

void GhostComm::mark_remote_ghosts(bool *ignored) {
    for (int axis = 0; axis < 3; axis++)
        local_center[axis] =
            domain->triclinic
                ? (domain->sublo_lamda[axis] + domain->subhi_lamda[axis]) / 2
                : ((domain->sublo[axis] + domain->subhi[axis]) / 2 - domain->boxlo[axis]) /
                      domain->prd[axis];
    ghost_centers.resize(3 * static_cast<size_t>(atom->nghost));
    comm->forward_comm(style, max_forward_count);
    for (ptrdiff_t ghost = 0; ghost < atom->nghost; ghost++) {
        const double *center = &ghost_centers[3 * ghost];
        ignored[atom->nlocal + ghost] = std::tie(center[2], center[1], center[0]) <
                                        std::tie(local_center[2], local_center[1], local_center[0]);
    }
}

int GhostComm::pack_forward(int count, const int *list, double *buffer, int pbc_flag,
                            const int *pbc) const {
    for (int k = 0; k < count; k++) {
        const ptrdiff_t ghost = list[k] - atom->nlocal;
        const double *center = ghost < 0 ? local_center : &ghost_centers[3 * ghost];
        for (int axis = 0; axis < 3; axis++) *buffer++ = center[axis] + (pbc_flag ? pbc[axis] : 0);
    }
    return 3 * count;
}

void GhostComm::unpack_forward(int count, int first, const double *buffer) {
    std::copy_n(buffer, 3 * count,
                ghost_centers.begin() + 3 * static_cast<ptrdiff_t>(first - atom->nlocal));
}

void GhostComm::reverse_communicate(double *values, int row_width) {
    reverse_values = values;
    width = row_width;
    comm->reverse_comm(style, row_width);
}

int GhostComm::pack_reverse(int count, int first, double *buffer) const {
    std::copy_n(reverse_values + width * first, width * count, buffer);
    return static_cast<int>(width * count);
}

void GhostComm::unpack_reverse(int count, const int *list, const double *buffer) {
    for (int k = 0; k < count; k++)
        for (ptrdiff_t i = 0; i < width; i++) reverse_values[width * list[k] + i] += *buffer++;
}

} // namespace rbe
