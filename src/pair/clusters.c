#include "pair/clusters.h"

#include "base/status.h"

#include <math.h>
#include <string.h>

/* From the origin, in units of unit_length. */
static constexpr double MAX_COORDINATE = 1e15;

typedef struct point {
    float x[3];
    int atom;
} point;

static inline float min_float(float a, float b) { return a < b ? a : b; }
static inline float max_float(float a, float b) { return a > b ? a : b; }

static rbe_bounding_box compute_bounds(const point *points, int count) {
    rbe_bounding_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = min_float(box.low[axis], points[i].x[axis]);
            box.high[axis] = max_float(box.high[axis], points[i].x[axis]);
        }
    return box;
}

static float get_extent(const rbe_bounding_box *box, int axis) {
    return box->high[axis] - box->low[axis];
}

static int find_longest_axis(const rbe_bounding_box *box) {
    const int axis = get_extent(box, 1) > get_extent(box, 0);
    return get_extent(box, 2) > get_extent(box, axis) ? 2 : axis;
}

/* Bit i is set if point i is below the pivot. `count` is at most 64. */
static inline uint64_t get_below_pivot_mask(const point *points, int count, int axis, float pivot) {
    uint64_t bits = 0;
    for (int i = count - 1; i >= 0; i--) bits = 2 * bits + (points[i].x[axis] < pivot);
    return bits;
}

static inline uint64_t get_low_bit_mask(int count) {
    return count < 64 ? (1ULL << count) - 1 : ~0ULL;
}

/* Swaps the points selected by the two masks pairwise, until one mask is zero. */
static inline void swap_masked_points(point *front, uint64_t *front_mask, point *back,
                                      uint64_t *back_mask) {
    for (; *front_mask && *back_mask;
         *front_mask &= *front_mask - 1, *back_mask &= *back_mask - 1) {
        point *a = front + __builtin_ctzll(*front_mask), *b = back + __builtin_ctzll(*back_mask);
        const point temporary = *a;
        *a = *b;
        *b = temporary;
    }
}

/* Moves the points below the pivot to the front, and returns their count. It compares 64 points
 * before it moves any, so that no branch or address depends on a pending comparison. */
static int partition_points(point *points, int count, int axis, float pivot) {
    int low = 0, high = count;          /* points outside [low, high) are partitioned */
    uint64_t too_high = 0, too_low = 0; /* masks of the 64-point blocks at low and high */
    while (high - low >= 128) {
        if (!too_high) too_high = ~get_below_pivot_mask(points + low, 64, axis, pivot);
        if (!too_low) too_low = get_below_pivot_mask(points + high - 64, 64, axis, pivot);
        swap_masked_points(points + low, &too_high, points + high - 64, &too_low);
        low += too_high ? 0 : 64;
        high -= too_low ? 0 : 64;
    }
    if (high - low > 64) {
        const int back_count = high - low - 64;
        too_high = ~get_below_pivot_mask(points + low, 64, axis, pivot);
        too_low = get_below_pivot_mask(points + low + 64, back_count, axis, pivot);
        swap_masked_points(points + low, &too_high, points + low + 64, &too_low);
        if (too_high)
            high = low + 64;
        else
            low += 64;
    }
    const uint64_t below_mask = get_below_pivot_mask(points + low, high - low, axis, pivot);
    const int below_count = __builtin_popcountll(below_mask);
    too_high = ~below_mask & get_low_bit_mask(below_count);
    too_low = below_mask & ~get_low_bit_mask(below_count);
    swap_masked_points(points + low, &too_high, points + low, &too_low);
    return low + below_count;
}

/* Quickselect: moves the `select_count` lowest points along `axis` to the front. A liquid's points
 * are uniform between the bounds `low` and `high`, so the first pivots are interpolated. */
static void select_lowest(point *points, int count, int axis, int select_count, float low,
                          float high) {
    enum { INTERPOLATED_PIVOT_COUNT = 4 };
    for (int iteration = 0; select_count > 0 && select_count < count; iteration++) {
        const float pivot =
            iteration < INTERPOLATED_PIVOT_COUNT
                ? low + (high - low) * (float)select_count / (float)count
                : points[(uint32_t)iteration * 2654435761U % (uint32_t)count].x[axis];
        int below_count = partition_points(points, count, axis, pivot);
        if (below_count == 0) {
            /* On a lattice many points equal the pivot, and any of them may be selected. */
            below_count = partition_points(points, count, axis, nextafterf(pivot, INFINITY));
            if (below_count >= select_count) return;
        }
        if (below_count > select_count) {
            count = below_count;
            high = pivot;
        } else {
            points += below_count;
            count -= below_count;
            select_count -= below_count;
            low = pivot;
        }
    }
}

/* Splits along the longest axis, near the median. Returns the point count of the first part, which
 * is a multiple of `granularity`. */
static int bisect_points(point *points, int count, const rbe_bounding_box *box, int granularity) {
    const int axis = find_longest_axis(box),
              first_count = (count + granularity - 1) / granularity / 2 * granularity;
    select_lowest(points, count, axis, first_count, box->low[axis], box->high[axis]);
    return first_count;
}

static void sort_into_clusters(point *points, int count, const rbe_bounding_box *box,
                               int lane_count) {
    const int first_count = bisect_points(points, count, box, lane_count),
              sizes[2] = {first_count, count - first_count};
    for (int part = 0; part < 2; points += sizes[part++]) {
        if (sizes[part] <= lane_count) continue;
        const rbe_bounding_box part_box = compute_bounds(points, sizes[part]);
        sort_into_clusters(points, sizes[part], &part_box, lane_count);
    }
}

static bool add_leaf(rbe_clusters *clusters, int tree, point *points, int count,
                     const rbe_bounding_box *box) {
    const int lane_count = clusters->lane_count, first = clusters->count;
    clusters->count += (count + lane_count - 1) / lane_count;
    if (!rbe_grow_buffer(&clusters->leaves,
                         ((size_t)clusters->leaf_count + 1) * sizeof(rbe_leaf)) ||
        !rbe_grow_buffer(&clusters->atoms,
                         (size_t)clusters->count * (size_t)lane_count * sizeof(int)) ||
        !rbe_grow_buffer(&clusters->sizes, (size_t)clusters->count))
        return false;
    ((rbe_leaf *)clusters->leaves.data)[clusters->leaf_count++] =
        (rbe_leaf){*box, first, count, tree};
    if (count > lane_count) sort_into_clusters(points, count, box, lane_count);

    int *atoms = clusters->atoms.data, *slot_of_atom = clusters->slot_of_atom.data;
    for (int i = 0; i < count; i++) {
        atoms[first * lane_count + i] = points[i].atom;
        slot_of_atom[points[i].atom] = first * lane_count + i;
    }
    for (int lane = first * lane_count + count; lane < clusters->count * lane_count; lane++)
        atoms[lane] = points[count - 1].atom;
    uint8_t *sizes = clusters->sizes.data;
    memset(sizes + first, lane_count, (size_t)(clusters->count - first));
    sizes[clusters->count - 1] = (uint8_t)((count - 1) % lane_count + 1);
    return true;
}

static bool add_node(rbe_clusters *clusters, int tree, point *points, int count) {
    const int node = clusters->node_count++, lane_count = clusters->lane_count;
    if (!rbe_grow_buffer(&clusters->nodes, (size_t)clusters->node_count * sizeof(rbe_tree_node)))
        return false;
    const rbe_bounding_box box = compute_bounds(points, count);
    const bool is_leaf = count <= lane_count * lane_count &&
                         get_extent(&box, find_longest_axis(&box)) <= RBE_MAX_LEAF_WIDTH;
    const int leaf = is_leaf ? clusters->leaf_count : -1;
    bool is_added;
    if (is_leaf) {
        is_added = add_leaf(clusters, tree, points, count, &box);
    } else {
        const int granularity = count > lane_count * lane_count ? lane_count * lane_count
                                : count > lane_count            ? lane_count
                                                                : 1;
        const int first_count = bisect_points(points, count, &box, granularity);
        is_added = add_node(clusters, tree, points, first_count) &&
                   add_node(clusters, tree, points + first_count, count - first_count);
    }
    ((rbe_tree_node *)clusters->nodes.data)[node] =
        (rbe_tree_node){box, clusters->node_count, leaf};
    return is_added;
}

static inline bool is_distant(const rbe_clusters *clusters, const double x[3], double range) {
    double distance_2 = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double low = clusters->local_low[axis], high = clusters->local_high[axis];
        const double raised = x[axis] < low ? low : x[axis];
        const double gap = x[axis] - (raised < high ? raised : high);
        distance_2 += gap * gap;
    }
    return distance_2 > range * range;
}

bool rbe_has_ghost_entered(const rbe_clusters *clusters, const double *positions, double range) {
    const int *ghosts = clusters->distant_ghosts.data;
    int distant_count = 0;
    for (int i = 0; i < clusters->distant_ghost_count; i++)
        distant_count += is_distant(clusters, positions + 3 * (ptrdiff_t)ghosts[i], range);
    return distant_count < clusters->distant_ghost_count;
}

/* Copies `classes` to `listed_classes`, with class 0 for the distant ghosts. */
static void omit_distant_ghosts(rbe_clusters *clusters, const rbe_pair_atoms *atoms,
                                const uint8_t *classes, double range, uint8_t *listed_classes) {
    const double *positions = atoms->atoms.positions;
    const int local_count = atoms->atoms.count;
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (ptrdiff_t i = 0; i < local_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double x = positions[3 * i + axis];
            low[axis] = x < low[axis] ? x : low[axis];
            high[axis] = x > high[axis] ? x : high[axis];
        }
    memcpy(clusters->local_low, low, sizeof low);
    memcpy(clusters->local_high, high, sizeof high);
    memcpy(listed_classes, classes, (size_t)local_count + (size_t)atoms->ghosts);
    int *ghosts = clusters->distant_ghosts.data, count = 0;
    for (int i = local_count; i < local_count + atoms->ghosts; i++) {
        if (!classes[i]) continue;
        ghosts[count] = i;
        count += is_distant(clusters, positions + 3 * (ptrdiff_t)i, range);
    }
    for (int i = 0; i < count; i++) listed_classes[ghosts[i]] = 0;
    clusters->distant_ghost_count = count;
}

/* Stores the points grouped by tree. Fails if a coordinate is NaN or too large for a float. */
static rbe_status read_points(rbe_clusters *clusters, const rbe_pair_atoms *atoms,
                              const uint8_t *classes, double unit_length, rbe_error *error) {
    const int local_count = atoms->atoms.count, total_count = local_count + atoms->ghosts;
    memset(clusters->tree_atom_counts, 0, sizeof clusters->tree_atom_counts);
    for (int i = 0; i < total_count; i++)
        if (classes[i])
            clusters->tree_atom_counts[rbe_get_tree_index(classes[i], i >= local_count)]++;
    point *next[RBE_TREE_COUNT] = {clusters->points.data};
    for (int tree = 1; tree < RBE_TREE_COUNT; tree++)
        next[tree] = next[tree - 1] + clusters->tree_atom_counts[tree - 1];

    const double *positions = atoms->atoms.positions, scale = 1 / unit_length;
    memcpy(clusters->origin, positions + 3 * (ptrdiff_t)(local_count / 2), sizeof clusters->origin);
    for (ptrdiff_t i = 0; i < total_count; i++) {
        if (!classes[i]) continue;
        point *target = next[rbe_get_tree_index(classes[i], i >= local_count)]++;
        target->atom = (int)i;
        for (int axis = 0; axis < 3; axis++) {
            const double x = (positions[3 * i + axis] - clusters->origin[axis]) * scale;
            if (!(fabs(x) < MAX_COORDINATE))
                return rbe_report_error(error, RBE_BAD_ATOMS,
                                        "atom index %td at %c = %g is beyond the limit of %g from "
                                        "the atom at %g: the simulation is unstable",
                                        i, "xyz"[axis], positions[3 * i + axis],
                                        MAX_COORDINATE * unit_length, clusters->origin[axis]);
            target->x[axis] = (float)x;
        }
    }
    return RBE_OK;
}

rbe_status rbe_build_clusters(rbe_clusters *clusters, const rbe_pair_atoms *atoms,
                              const uint8_t *classes, double unit_length, double ghost_range,
                              rbe_error *error) {
    const size_t total_count = (size_t)atoms->atoms.count + (size_t)atoms->ghosts;
    if (!rbe_reserve_buffer(&clusters->points, total_count * sizeof(point)) ||
        !rbe_reserve_buffer(&clusters->distant_ghosts, (size_t)atoms->ghosts * sizeof(int)) ||
        !rbe_reserve_buffer(&clusters->slot_of_atom, total_count * sizeof(int)))
        return RBE_NO_MEMORY;
    uint8_t *listed_classes = clusters->slot_of_atom.data; /* scratch, until the trees are built */
    omit_distant_ghosts(clusters, atoms, classes, ghost_range, listed_classes);
    const rbe_status status = read_points(clusters, atoms, listed_classes, unit_length, error);
    if (status != RBE_OK) return status;
    memset(clusters->slot_of_atom.data, -1, total_count * sizeof(int));
    clusters->count = 1;
    clusters->leaf_count = clusters->node_count = 0;
    point *points = clusters->points.data;
    for (int tree = 0; tree < RBE_TREE_COUNT; points += clusters->tree_atom_counts[tree++]) {
        if (clusters->tree_atom_counts[tree] &&
            !add_node(clusters, tree, points, clusters->tree_atom_counts[tree]))
            return RBE_NO_MEMORY;
        clusters->first_node[tree + 1] = clusters->node_count;
    }
    return RBE_OK;
}

size_t rbe_visit_cluster_buffers(rbe_clusters *clusters, bool release) {
    return rbe_visit_buffers((rbe_buffer *[]){&clusters->nodes, &clusters->leaves, &clusters->atoms,
                                              &clusters->sizes, &clusters->slot_of_atom,
                                              &clusters->points, &clusters->distant_ghosts,
                                              nullptr},
                             release);
}

int rbe_find_leaves(const rbe_clusters *clusters, int tree, int first_leaf,
                    const rbe_bounding_box *box, float range, int *leaf_indices) {
    const rbe_tree_node *nodes = clusters->nodes.data;
    int count = 0;
    for (int node_index = clusters->first_node[tree];
         node_index < clusters->first_node[tree + 1];) {
        const rbe_tree_node *node = &nodes[node_index];
        float distance_2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            const float gap = max_float(max_float(node->box.low[axis] - box->high[axis],
                                                  box->low[axis] - node->box.high[axis]),
                                        0);
            distance_2 += gap * gap;
        }
        const bool is_in_range = distance_2 <= range * range;
        if (is_in_range && node->leaf >= first_leaf) leaf_indices[count++] = node->leaf;
        node_index = is_in_range ? node_index + 1 : node->end;
    }
    return count;
}
