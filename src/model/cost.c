#include "model/cost.h"

/* Costs on a typical compute cluster: per collective operation, per message and per byte. */
static constexpr double LATENCY = 2000.0;
static constexpr double OVERHEAD = 500.0;
static constexpr double PER_BYTE = 0.25;

/* Time to pack and unpack a grid point in all three transposes and both directions, relative to the
 * time to transform it. */
static constexpr double PACKING = 4.0;

double rbe_estimate_direct_cost(const rbe_costs *costs, const rbe_charge_stats *charges,
                                const int kmax[3], double entry_count, bool single) {
    const double row_count = kmax[0] + kmax[1] + kmax[2];
    const double sum_cost =
        costs->direct_site + costs->direct_row * row_count + costs->direct_term * entry_count;
    return charges->atom_count * charges->charged_fraction *
               (costs->site + (single ? 1 : 2) * sum_cost) +
           costs->direct_entry * entry_count;
}

double rbe_estimate_grid_cost(const rbe_costs *costs, const rbe_charge_stats *charges,
                              const int points[3], int width, double entry_count) {
    double padded_point_count = 1;
    for (int axis = 0; axis < 3; axis++) padded_point_count *= points[axis] + width;
    return costs->grid_start +
           charges->atom_count * charges->charged_fraction * (costs->site + costs->stencil[width]) +
           costs->grid_point * padded_point_count + costs->grid_entry * entry_count;
}

static double estimate_allreduce_cost(double bytes, double rank_count) {
    return log2(rank_count) * (LATENCY + OVERHEAD) + 2 * (1 - 1 / rank_count) * bytes * PER_BYTE;
}

static double estimate_all_to_all_cost(double bytes, double rank_count) {
    return rank_count > 1 ? LATENCY + (rank_count - 1) * (OVERHEAD + bytes / rank_count * PER_BYTE)
                          : 0;
}

double rbe_estimate_symmetry_group_count(const int kmax[3]) {
    return RBE_PI / 6 * (kmax[0] + 1) * (kmax[1] + 1) * (kmax[2] + 1);
}

/* The grid is not yet chosen, so a typical one is assumed. With replicated k-vectors, the cost of
 * the transform along y scales with a rank's extent along x and z, that along x with its extent
 * along z, and that along z is constant. */
rbe_parallel_costs rbe_estimate_parallel_costs(const rbe_costs *costs,
                                               const rbe_process_plane *plane, const int kmax[3],
                                               bool is_prolate) {
    enum { WIDTH = 5 };
    /* The prolate filter is larger near its k cutoff, where the grid aliases most. */
    const double oversampling = is_prolate ? 1.6 : 1;
    const int *dims = plane->count;
    const double symmetry_group_count = rbe_estimate_symmetry_group_count(kmax);
    double global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        global[axis] = oversampling * (2 * kmax[axis] + 2);
        local[axis] = global[axis] / dims[axis] + WIDTH;
    }
    const double partition_count = rbe_get_plane_size(plane),
                 sum_bytes = symmetry_group_count * RBE_SUMS * sizeof(float);
    const double transformed_point_count =
        global[1] * (local[0] * local[2] + global[0] * (local[2] + global[2])) / 3;
    const double replicated_cost = costs->grid_point * transformed_point_count +
                                   costs->grid_entry * symmetry_group_count +
                                   estimate_allreduce_cost(sum_bytes, partition_count * dims[2]);

    const double point_count = local[0] * local[1] * local[2], bytes = point_count * sizeof(float);
    const double transpose_cost =
        2 * estimate_all_to_all_cost(bytes, dims[1]) + estimate_all_to_all_cost(bytes, dims[0]);
    const double final_point_count = global[0] * global[1] * global[2] / partition_count;
    const double distributed_cost =
        costs->grid_point * ((2 * point_count + final_point_count) / 3 + PACKING * point_count) +
        costs->grid_entry * symmetry_group_count / partition_count + 2 * transpose_cost +
        6 * costs->synchronization + estimate_allreduce_cost(sum_bytes / partition_count, dims[2]) +
        estimate_allreduce_cost(0, partition_count);
    return (rbe_parallel_costs){replicated_cost, distributed_cost};
}
