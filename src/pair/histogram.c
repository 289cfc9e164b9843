#include "pair/histogram.h"

#include "pair/clusters.h"

#include <math.h>
#include <stdlib.h>

enum { CLUSTER_SIZE = 8, COUNTED_CLASS = 1 };

/* Unused lanes are at infinity. */
typedef struct cluster_atoms {
    double x[3][CLUSTER_SIZE];
    double low[3], high[3];
    int types[CLUSTER_SIZE];
} cluster_atoms;

/* The j-clusters in range of one i-cluster, and the pairs of one i-atom. */
typedef struct neighbor_search {
    const rbe_histograms *histograms;
    double range_2; /* slightly beyond the last bin */
    rbe_clusters layout;
    cluster_atoms *clusters;
    int *leaves, leaf_count;
    int *candidates, candidate_count;
    rbe_buffer distances_2, neighbor_types;
} neighbor_search;

/* The bin index is the integer part. */
static double find_bin(const rbe_histograms *histograms, double r_2) {
    return sqrt(r_2) * histograms->inverse_bin_width;
}

static double *get_histogram(const rbe_histograms *histograms, int i_type, int j_type) {
    return histograms->counts +
           ((ptrdiff_t)i_type * histograms->type_count + j_type) * histograms->bin_count;
}

static void read_cluster(const rbe_pair_atoms *atoms, const rbe_clusters *layout, ptrdiff_t index,
                         cluster_atoms *cluster) {
    const int *atom_indices = (const int *)layout->atoms.data + index * CLUSTER_SIZE;
    const int atom_count = ((const uint8_t *)layout->sizes.data)[index];
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int lane = 0; lane < CLUSTER_SIZE; lane++) {
            const double x = atoms->atoms.positions[3 * (ptrdiff_t)atom_indices[lane] + axis];
            cluster->x[axis][lane] = lane < atom_count ? x : INFINITY;
            low = x < low ? x : low;
            high = x > high ? x : high;
        }
        cluster->low[axis] = low;
        cluster->high[axis] = high;
    }
    for (int lane = 0; lane < CLUSTER_SIZE; lane++)
        cluster->types[lane] = atoms->types[atom_indices[lane]];
}

static void find_candidates(neighbor_search *search, int i_cluster) {
    const cluster_atoms *i_atoms = &search->clusters[i_cluster];
    search->candidate_count = 0;
    for (int l = 0; l < search->leaf_count; l++) {
        const rbe_leaf *leaf = (const rbe_leaf *)search->layout.leaves.data + search->leaves[l];
        for (int c = 0; c * CLUSTER_SIZE < leaf->atom_count; c++) {
            const int j_cluster = leaf->first_cluster + c;
            const cluster_atoms *j_atoms = &search->clusters[j_cluster];
            double gap_2 = 0;
            for (int axis = 0; axis < 3; axis++) {
                const double above = j_atoms->low[axis] - i_atoms->high[axis],
                             below = i_atoms->low[axis] - j_atoms->high[axis];
                const double gap = above > below ? above : below;
                gap_2 += (gap + fabs(gap)) * (gap + fabs(gap)) / 4;
            }
            search->candidates[search->candidate_count] = j_cluster;
            search->candidate_count += (gap_2 < search->range_2) & (j_cluster >= i_cluster);
        }
    }
}

static void count_neighbors(const neighbor_search *search, int i_cluster, int i_lane) {
    const cluster_atoms *i_atoms = &search->clusters[i_cluster];
    const double x = i_atoms->x[0][i_lane], y = i_atoms->x[1][i_lane], z = i_atoms->x[2][i_lane];
    const double range_2 = search->range_2;
    double *restrict distances_2 = search->distances_2.data;
    int *restrict types = search->neighbor_types.data;
    ptrdiff_t count = 0;
    for (int c = 0; c < search->candidate_count; c++) {
        const cluster_atoms *j_atoms = &search->clusters[search->candidates[c]];
        double r_2[CLUSTER_SIZE];
        for (int lane = 0; lane < CLUSTER_SIZE; lane++) {
            const double dx = x - j_atoms->x[0][lane], dy = y - j_atoms->x[1][lane],
                         dz = z - j_atoms->x[2][lane];
            r_2[lane] = dx * dx + dy * dy + dz * dz;
        }
        for (int lane = 0; j_atoms == i_atoms && lane <= i_lane; lane++) r_2[lane] = INFINITY;
        for (int lane = 0; lane < CLUSTER_SIZE; lane++) {
            distances_2[count] = r_2[lane];
            types[count] = j_atoms->types[lane];
            count += r_2[lane] < range_2;
        }
    }
    const rbe_histograms histograms = *search->histograms;
    /* A loop of its own, which the compiler vectorizes. */
    double *bins = distances_2;
    for (ptrdiff_t k = 0; k < count; k++) bins[k] = find_bin(&histograms, bins[k]);
    for (ptrdiff_t k = 0; k < count; k++)
        if (bins[k] < histograms.bin_count)
            get_histogram(&histograms, i_atoms->types[i_lane], types[k])[(ptrdiff_t)bins[k]]++;
}

/* A pair of local atoms is found once, and counts for both. */
static void add_transposes(const rbe_histograms *histograms) {
    for (int i = 0; i < histograms->type_count; i++)
        for (int j = i; j < histograms->type_count; j++) {
            double *upper = get_histogram(histograms, i, j),
                   *lower = get_histogram(histograms, j, i);
            for (int bin = 0; bin < histograms->bin_count; bin++)
                upper[bin] = lower[bin] = upper[bin] + lower[bin];
        }
}

static bool count_leaf_pairs(neighbor_search *search, int leaf_index, bool are_neighbors_local) {
    const rbe_leaf *leaf = (const rbe_leaf *)search->layout.leaves.data + leaf_index;
    /* The unit length is the range. The boxes are in single precision. */
    float range = 1.001F;
    for (int axis = 0; axis < 3; axis++)
        range += 1e-6F * fmaxf(-leaf->box.low[axis], leaf->box.high[axis]);
    search->leaf_count =
        rbe_find_leaves(&search->layout, rbe_get_tree_index(COUNTED_CLASS, !are_neighbors_local),
                        leaf_index, &leaf->box, range, search->leaves);
    const size_t capacity = (size_t)search->leaf_count * CLUSTER_SIZE * CLUSTER_SIZE + 1;
    if (!rbe_grow_buffer(&search->distances_2, capacity * sizeof(double)) ||
        !rbe_grow_buffer(&search->neighbor_types, capacity * sizeof(int)))
        return false;
    for (int k = 0; k < leaf->atom_count; k++) {
        const int i_cluster = leaf->first_cluster + k / CLUSTER_SIZE;
        if (k % CLUSTER_SIZE == 0) find_candidates(search, i_cluster);
        count_neighbors(search, i_cluster, k % CLUSTER_SIZE);
    }
    return true;
}

static bool count_all_pairs(neighbor_search *search, const rbe_pair_atoms *atoms) {
    const rbe_clusters *layout = &search->layout;
    search->clusters = malloc((size_t)layout->count * sizeof *search->clusters);
    search->candidates = malloc((size_t)layout->count * sizeof *search->candidates);
    search->leaves = malloc(((size_t)layout->leaf_count + 1) * sizeof *search->leaves);
    bool is_counted = search->clusters && search->candidates && search->leaves;
    for (int index = 1; is_counted && index < layout->count; index++)
        read_cluster(atoms, layout, index, &search->clusters[index]);
    const rbe_leaf *leaves = layout->leaves.data;
    for (int pass = 0; pass < 2; pass++) {
        for (int l = 0; is_counted && l < layout->leaf_count; l++)
            if (leaves[l].tree == rbe_get_tree_index(COUNTED_CLASS, false))
                is_counted = count_leaf_pairs(search, l, pass == 0);
        if (pass == 0) add_transposes(search->histograms);
    }
    free(search->clusters);
    free(search->candidates);
    free(search->leaves);
    return is_counted;
}

static bool is_ignored(const rbe_pair_atoms *atoms, ptrdiff_t index) {
    return atoms->ignored && atoms->ignored[index];
}

static void subtract_excluded_bonds(const rbe_pair_atoms *atoms, const rbe_histograms *histograms) {
    const rbe_bonds *bonds = &atoms->bonds;
    for (ptrdiff_t i = 0; bonds->first && i < atoms->atoms.count; i++)
        for (int b = bonds->first[i]; !is_ignored(atoms, i) && b < bonds->first[i + 1]; b++) {
            const ptrdiff_t j = bonds->partners[b].atom, level = bonds->partners[b].level;
            if (is_ignored(atoms, j) || bonds->coulomb_share[level] != 0 ||
                bonds->vdw_share[level] != 0)
                continue;
            const double *x = atoms->atoms.positions + 3 * i, *y = atoms->atoms.positions + 3 * j;
            const double dx = x[0] - y[0], dy = x[1] - y[1], dz = x[2] - y[2];
            const double bin = find_bin(histograms, dx * dx + dy * dy + dz * dz);
            if (bin < histograms->bin_count)
                get_histogram(histograms, atoms->types[i], atoms->types[j])[(ptrdiff_t)bin]--;
        }
}

rbe_status rbe_count_pair_distances(const rbe_pair_atoms *atoms, const rbe_histograms *histograms,
                                    rbe_error *error) {
    const size_t total_count = (size_t)atoms->atoms.count + (size_t)atoms->ghosts;
    uint8_t *classes = calloc(total_count + 1, 1);
    if (!classes) return RBE_NO_MEMORY;
    for (size_t i = 0; i < total_count; i++)
        classes[i] = is_ignored(atoms, (ptrdiff_t)i) ? 0 : COUNTED_CLASS;
    const double range = histograms->bin_count / histograms->inverse_bin_width;
    neighbor_search search = {.histograms = histograms,
                              .range_2 = range * range * (1 + 1e-12),
                              .layout.lane_count = CLUSTER_SIZE};
    rbe_status status = RBE_OK;
    if (atoms->atoms.count > 0) {
        status = rbe_build_clusters(&search.layout, atoms, classes, range, INFINITY, error);
        if (status == RBE_OK && !count_all_pairs(&search, atoms)) status = RBE_NO_MEMORY;
    }
    if (status == RBE_OK) subtract_excluded_bonds(atoms, histograms);
    rbe_visit_cluster_buffers(&search.layout, true);
    rbe_visit_buffers((rbe_buffer *[]){&search.distances_2, &search.neighbor_types, nullptr}, true);
    free(classes);
    return status;
}
