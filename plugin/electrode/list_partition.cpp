#include "electrode/list_partition.h"

#include "electrode/cutoffs.h"
#include "host/core_error.h"
#include "host/number_format.h"
#include "host/pair_options.h"

#include "atom.h"
#include "error.h"
#include "neighbor.h"

#include <climits>
#include <cmath>
#include <cstring>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Beyond this many widths, a Gaussian's potential equals a point charge's to double precision.
constexpr double gaussian_cutoff_widths = 5.8;

// The minimum and maximum pair cutoff of the base fix.
std::pair<double, double> get_pair_cutoff_range(Force *force, int type_count) {
    double **squared_cutoffs = get_squared_electrode_cutoffs(*force);
    double min_squared = INFINITY, max_squared = 0;
    for (int i = 1; i <= type_count; i++)
        for (int j = i; j <= type_count; j++) {
            min_squared = std::min(min_squared, squared_cutoffs[i][j]);
            max_squared = std::max(max_squared, squared_cutoffs[i][j]);
        }
    return {std::sqrt(min_squared), std::sqrt(max_squared)};
}

} // namespace

Result ListPartition::init(const Electrodes &settings) {
    electrodes = settings;
    kernel.reset();
    is_partitioned = false;
    if (!force->kspace || !std::strstr(force->kspace_style, "rbe"))
        return std::unexpected("the kspace style is not an rbe style");
    if (!(electrodes.eta > 0)) return std::unexpected("eta is a per-atom value");
    rbe_pair_options options = make_pair_options(*force);
    const auto [min_cutoff, max_cutoff] = get_pair_cutoff_range(force, atom->ntypes);
    options.error = &core_error;
    options.coulomb = 1;
    options.cutoff = min_cutoff;
    options.g_ewald = force->kspace->g_ewald;
    if (min_cutoff != max_cutoff &&
        std::erfc(options.g_ewald * min_cutoff) > 2 * force->kspace->accuracy / options.force_unit)
        return std::unexpected("the minimum pair cutoff, " + format_number(min_cutoff) +
                               ", is shorter than the Ewald sum needs");
    rbe_pair *new_kernel = nullptr;
    const rbe_status status = rbe_pair_create(&options, &new_kernel);
    if (status == RBE_NO_MEMORY)
        error->one(FLERR, "Fix electrode: " + get_error_message(status, core_error));
    kernel.reset(new_kernel);
    if (status != RBE_OK) return std::unexpected(get_error_message(status, core_error));
    return {};
}

NeighList *ListPartition::get_view(int id, NeighList *full_list) {
    std::unique_ptr<View> &view = views.at(id);
    if (!view) view = std::make_unique<View>(lmp);
    view->full_list = full_list;
    view->adds_potentials = id != versions::for_forces;
    return &view->fix_list;
}

void ListPartition::select_all_pairs() {
    is_partitioned = false;
    for (const auto &view : views) {
        if (!view) continue;
        view->fix_list.inum = view->full_list->inum;
        view->fix_list.ilist = view->full_list->ilist;
        view->fix_list.numneigh = view->full_list->numneigh;
        view->fix_list.firstneigh = view->full_list->firstneigh;
    }
}

// Calls on_near(i, j) for each pair that the base fix must compute, and on_far(sensor, source,
// from_electrolyte) for each potential term of the other pairs. The range for two Gaussians is
// longer than for one.
template <class OnNear, class OnFar>
void ListPartition::classify_pairs(const NeighList &list, OnNear on_near, OnFar on_far) const {
    const double gaussian_cutoff = gaussian_cutoff_widths / electrodes.eta;
    const double near_cutoff_squared[2] = {std::pow(gaussian_cutoff + neighbor->skin, 2),
                                           std::pow(M_SQRT2 * gaussian_cutoff + neighbor->skin, 2)};
    const int *mask = atom->mask, group_bit = electrodes.group_bit;
    const int sensor_count = force->newton_pair ? INT_MAX : atom->nlocal;
    if (list.inum == 0) return;
    const double *x = atom->x[0];
    for (int ii = 0; ii < list.inum; ii++) {
        const int i = list.ilist[ii], *neighbors = list.firstneigh[i],
                  neighbor_count = list.numneigh[i];
        const bool i_is_electrode = mask[i] & group_bit;
        const double *x_i = x + 3 * static_cast<ptrdiff_t>(i);
        for (int k = 0; k < neighbor_count; k++) {
            const int j = neighbors[k] & NEIGHMASK;
            const bool j_is_electrode = mask[j] & group_bit,
                       are_both_electrodes = i_is_electrode && j_is_electrode;
            if (!i_is_electrode && !j_is_electrode) continue;
            const double *x_j = x + 3 * static_cast<ptrdiff_t>(j);
            const double dx = x_i[0] - x_j[0], dy = x_i[1] - x_j[1], dz = x_i[2] - x_j[2];
            if (dx * dx + dy * dy + dz * dz < near_cutoff_squared[are_both_electrodes]) {
                on_near(i, neighbors[k]);
            } else if (!are_both_electrodes || electrodes.has_electrode_pairs) {
                if (i_is_electrode) on_far(i, j, !are_both_electrodes);
                if (j_is_electrode && j < sensor_count) on_far(j, i, !are_both_electrodes);
            }
        }
    }
}

// Atom i's count of far sources is accumulated in offsets[i + 2], so that store_pairs() leaves its
// start in offsets[i].
void ListPartition::count_pairs(View &view) {
    view.neighbor_counts.assign(atom->nlocal, 0);
    view.near_neighbors.clear();
    classify_pairs(
        *view.full_list,
        [&](int i, int j) {
            view.neighbor_counts[i]++;
            view.near_neighbors.push_back(j);
        },
        [&](int sensor, int /*source*/, bool from_electrolyte) {
            if (view.adds_potentials) far_lists[from_electrolyte].offsets[sensor + 2]++;
        });
}

void ListPartition::store_pairs(View &view) {
    classify_pairs(
        *view.full_list, [](int /*i*/, int /*j*/) {},
        [&](int sensor, int source, bool from_electrolyte) {
            FarLists &lists = far_lists[from_electrolyte];
            if (view.adds_potentials) lists.source_indices[lists.offsets[sensor + 1]++] = source;
        });
    view.first_neighbors.resize(atom->nlocal);
    int *next_neighbor = view.near_neighbors.data();
    for (int ii = 0; ii < view.full_list->inum; ii++) {
        const int i = view.full_list->ilist[ii];
        view.first_neighbors[i] =
            std::exchange(next_neighbor, next_neighbor + view.neighbor_counts[i]);
    }
    view.fix_list.numneigh = view.neighbor_counts.data();
    view.fix_list.firstneigh = view.first_neighbors.data();
}

void ListPartition::select_near_pairs() {
    if (is_partitioned && partitioned_build == neighbor->ncalls) return;
    select_all_pairs();
    if (!kernel) return;
    for (FarLists &lists : far_lists) lists.offsets.assign(atom->nlocal + atom->nghost + 2, 0);
    for (const auto &view : views)
        if (view) count_pairs(*view);
    for (FarLists &lists : far_lists) {
        bigint total = 0;
        for (int &offset : lists.offsets) offset = static_cast<int>(total += offset);
        if (total > INT_MAX) return; // The base fix then computes all pairs.
        lists.source_indices.resize(total);
    }
    for (const auto &view : views)
        if (view) store_pairs(*view);
    is_partitioned = true;
    partitioned_build = neighbor->ncalls;
}

void ListPartition::add_far_potentials(double *potentials, bool from_electrolyte) {
    const FarLists &lists = far_lists[from_electrolyte];
    if (!is_partitioned || lists.source_indices.empty()) return;
    rbe_atoms sources{};
    sources.count = atom->nlocal + atom->nghost;
    sources.positions = atom->x[0];
    sources.charges = atom->q;
    const rbe_points points{sources.count, sources.positions, potentials};
    const rbe_source_search search{nullptr, false, lists.offsets.data(),
                                   lists.source_indices.data()};
    const rbe_status status = rbe_pair_potentials(kernel.get(), &sources, &points, &search);
    // An invalid local atom has already caused a collective error in the kspace style.
    if (status != RBE_OK)
        error->one(FLERR, "Fix electrode: " + get_error_message(status, core_error));
}

double ListPartition::get_memory_usage() const {
    size_t byte_count = kernel ? rbe_pair_describe(kernel.get()).bytes : 0;
    for (const FarLists &lists : far_lists)
        byte_count += (lists.offsets.capacity() + lists.source_indices.capacity()) * sizeof(int);
    for (const auto &view : views)
        if (view)
            byte_count +=
                (view->near_neighbors.capacity() + view->neighbor_counts.capacity()) * sizeof(int) +
                view->first_neighbors.capacity() * sizeof(int *);
    return static_cast<double>(byte_count);
}

} // namespace rbe
