// The device data of the pair kernels. Lengths and energies are in the units of rbe_pair_tables.
//
// Atoms that interact become sites, sorted into columns along z. Local sites come first, padded to
// whole clusters, and ghost sites follow. Each cluster has two lists of single sites: a half list
// of local sites, and a full list of ghost sites. Ghosts get no force, so no result crosses ranks.
// If the ghosts are periodic images, half of them are listed, and their forces go to their owners.
#pragma once

#include "context/device.h"
#include "pair/potentials/table.h"

extern "C" {
#include "pair/kernels.h"
}

#include <type_traits>

namespace rbe::device::pair {

constexpr int cluster_size = 8;

// Single-precision coordinates are 32-bit fixed point and wrap around, so that the difference of
// two is exact wherever the box lies, provided that it is below max_fixed_point_distance.
constexpr double fixed_point_step = 0x1p-26, max_fixed_point_distance = 31;

template <class Real>
constexpr bool is_single = std::is_same_v<Real, float>;

template <class Real>
struct alignas(4 * sizeof(Real)) Site {
    std::conditional_t<is_single<Real>, uint32_t, double> x[3];
    Real q; // times the square root of the Coulomb constant
};

// Single precision measures from `origin`. Double precision keeps the caller's coordinates, so that
// a pair exactly at the cutoff falls on the same side of it as for the caller.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real get_coordinate(const Site<Real> &site, const Site<Real> &origin,
                                                int axis) {
    if constexpr (is_single<Real>)
        return float(int32_t(site.x[axis] - origin.x[axis])) * float(fixed_point_step);
    else
        return site.x[axis];
}

// The coefficients of a type pair. Most potentials load only the first half.
template <class Real>
struct Coefficients {
    struct alignas(4 * sizeof(Real)) Common {
        Real a, b, cutoff_2, coulomb_scale;
    } common;
    struct alignas(4 * sizeof(Real)) Extra {
        Real inverse_rho, sigma_over_rho, d, shift;
    } extra;
};

// A list is sorted into buckets. The distance bin of a site is how far it was beyond the cutoff at
// the list build, in sixteenths of the skin. A step takes only the bins that the displacements
// since then could have brought in range, and these are contiguous:
//
//     general sites, far to near | sites with a pair mask | Coulomb-only sites, near to far
constexpr int distance_bin_count = 16, masked_bucket = distance_bin_count;
constexpr int bucket_count = 2 * distance_bin_count + 1;
enum ListKind { local_list, ghost_list, list_kind_count };

struct ClusterLists {
    uint64_t start; // the index in PairData::entries from which `offsets` count
    int offsets[list_kind_count * bucket_count + 1];
};

struct BondedSite {
    int site, separation; // as in rbe_bonded_partner
};

enum Total { force_squares_total, coulomb_energy_total, vdw_energy_total, first_virial_total };
constexpr int total_count = first_virial_total + 6;
// Per-atom energy, then the per-atom virial.
constexpr int tally_count = 7;

// What the host reads after a wait.
struct Status {
    // Kernels add to one of several copies of the totals, to spread the atomic operations.
    static constexpr int copy_count = 32;
    double totals[copy_count][total_count];
    // The rest is cleared by each list build.
    int max_displacement_bits; // of a float, which orders like an int
    int needs_rebuild;         // a site has moved half the skin, or an atom's class has changed
    int max_list_length;       // set only by lists that exceed the staging capacity
    unsigned long long entry_count;
    int unresolved_count; // of pairs in unresolved intervals of the curves; cleared by each step
};

// Passed to the kernels by value.
template <class Real>
struct PairData {
    int local_site_count, site_count; // both include the padding
    int type_count;                   // of merged types; the last pads clusters
    bool has_images;                  // the ghosts are periodic images
    int result_count; // the sites that get results: all of them with images, else the local ones
    Site<Real> *sites;
    int *site_types;
    float *displacements; // of local sites, since the list build
    Real *forces;         // [3][result_count]
    Real *tallies;        // [tally_count][result_count], if per-atom terms are requested

    ClusterLists *lists;
    int *entries;   // site indices
    uint8_t *masks; // beside `entries`: bit i removes the pair with site i of the cluster

    // The lists omit bonded pairs. These are [partner][local_site_count].
    int *bonded_counts;
    BondedSite *bonded_sites;

    const Coefficients<Real> *coefficients; // [type_count][type_count]
    Status *status;
    float bins_per_length;
};

// The launch shape of the list and force kernels: a group of `lane_count` threads takes one list.
struct LaunchShape {
    int lane_count, block_size;
};

constexpr int max_block_size = 128;

// Host back ends run a group's lanes one after another on one thread.
template <class Policy>
Policy make_group_policy(int group_count, LaunchShape shape) {
    const int team_size =
        is_host_space ? get_host_team_size() : shape.block_size / shape.lane_count;
    return Policy(count_blocks(group_count, team_size), team_size,
                  is_host_space ? 1 : shape.lane_count);
}

template <class Member>
KOKKOS_FORCEINLINE_FUNCTION int get_group_index(const Member &team) {
    return team.league_rank() * team.team_size() + team.team_rank();
}

} // namespace rbe::device::pair
