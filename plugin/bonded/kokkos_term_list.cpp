#include "bonded/kokkos_term_list.h"

#include "context/device.h"
#include "host/device_array.h"
#include "host/scoped_value.h"

#include "atom_kokkos.h"
#include "neighbor_kokkos.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

using DualTermList = decltype(NeighborKokkos::k_bondlist);

DualTermList &get_dual_list(Neighbor *neighbor, rbe_term_kind kind) {
    auto &lists = *static_cast<NeighborKokkos *>(neighbor);
    DualTermList *const by_kind[] = {&lists.k_bondlist, &lists.k_anglelist, &lists.k_dihedrallist,
                                     &lists.k_improperlist};
    return *by_kind[kind];
}

} // namespace

void KokkosTermList::get_arrays(rbe_kokkos_term_job &job) const {
    DualTermList &list = get_dual_list(neighbor, kind);
    list.sync<LMPDeviceType>();
    const auto view = list.view<LMPDeviceType>();
    job.list = view.data();
    job.term_stride = static_cast<int64_t>(view.stride(0));
    job.slot_stride = static_cast<int64_t>(view.stride(1));

    auto &atoms = *static_cast<AtomKokkos *>(atom);
    job.positions = get_device_array(atoms.k_x);
    job.forces = get_device_array(atoms.k_f);
    job.charges = get_device_array(atoms.k_q);
    job.atom_types = atoms.k_type.view<LMPDeviceType>().data();
}

// A hybrid style's sub-lists are views of a larger array, so only the device side is used.
std::vector<int> KokkosTermList::download_rows(int term_count) const {
    if (term_count == 0) return {};
    rbe_kokkos_term_job job{};
    get_arrays(job);
    std::vector<int> strided((term_count - 1) * job.term_stride + (row_size - 1) * job.slot_stride +
                             1);
    device::copy_to_host(strided.data(), job.list, strided.size());
    std::vector<int> rows;
    for (int term = 0; term < term_count; term++)
        for (int slot = 0; slot < row_size; slot++)
            rows.push_back(strided[term * job.term_stride + slot * job.slot_stride]);
    return rows;
}

void KokkosTermList::run_with_rows(const int *rows, int term_count,
                                   const std::function<void()> &task) const {
    DualTermList list("rbe:irregular_terms", std::max(term_count, 1), row_size);
    const auto view = list.view<LMPHostType>();
    for (int term = 0; term < term_count; term++)
        for (int slot = 0; slot < row_size; slot++) view(term, slot) = *rows++;
    list.modify<LMPHostType>();
    list.sync<LMPDeviceType>();
    const ScopedValue<DualTermList> scoped_list(get_dual_list(neighbor, kind), list);
    task();
}

} // namespace rbe
