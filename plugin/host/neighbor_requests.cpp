#include "host/neighbor_requests.h"

#include "error.h"
#include "lammps.h"
#include "memory.h"
#include "neigh_list.h"
#include "neighbor.h"
#include "pair.h"

using namespace LAMMPS_NS;

namespace rbe {

// NeighRequest's header is not installed. However, a NeighList can read a request, and a Neighbor
// deletes the requests that it owns.
int init_style_without_list(LAMMPS *lmp, Pair &style) {
    const int previous_count = lmp->neighbor->nrequest;
    style.init_style();
    if (lmp->neighbor->nrequest != previous_count + 1)
        lmp->error->all(
            FLERR, "The /rbe pair styles are incompatible with this LAMMPS: init_style() made " +
                       std::to_string(lmp->neighbor->nrequest - previous_count) +
                       " neighbor requests, expected 1. Use the base styles");
    Neighbor new_owner(lmp);
    new_owner.requests =
        static_cast<NeighRequest **>(lmp->memory->smalloc(sizeof(void *), "rbe:requests"));
    new_owner.requests[new_owner.nrequest++] = lmp->neighbor->requests[--lmp->neighbor->nrequest];
    NeighList list(lmp);
    list.post_constructor(new_owner.requests[0]);
    return list.respamiddle  ? NeighConst::REQ_RESPA_ALL
           : list.respainner ? NeighConst::REQ_RESPA_INOUT
                             : NeighConst::REQ_DEFAULT;
}

} // namespace rbe
