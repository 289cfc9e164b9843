/* Sorts atoms into clusters of one SIMD vector each, by recursive bisection (a k-d tree). The
 * clusters are compact for any domain shape and density distribution. A leaf of the tree holds up
 * to `lane_count` adjacent clusters.
 *
 * Each atom class has one tree of local atoms and one of ghosts. Lengths are in units of
 * rbe_pair_tables.unit_length, relative to an origin among the atoms. */
#ifndef RBE_PAIR_CLUSTERS_H
#define RBE_PAIR_CLUSTERS_H

#include "pair/tables.h"

/* This limit keeps the wrapping fixed-point separations of all listed pairs unambiguous. */
static constexpr float RBE_MAX_LEAF_WIDTH = 8.0F;

enum { RBE_TREE_COUNT = 2 * RBE_CLASS_COUNT };

static inline int rbe_get_tree_index(int atom_class, bool is_ghost) {
    return 2 * atom_class + is_ghost;
}

typedef struct rbe_bounding_box {
    float low[3], high[3];
} rbe_bounding_box;

/* Nodes are stored in preorder. */
typedef struct rbe_tree_node {
    rbe_bounding_box box;
    int end;  /* index past its last descendant */
    int leaf; /* leaf index, or -1 */
} rbe_tree_node;

typedef struct rbe_leaf {
    rbe_bounding_box box;
    int first_cluster, atom_count; /* only its last cluster may be partially filled */
    int tree;
} rbe_leaf;

typedef struct rbe_clusters {
    int lane_count;
    double origin[3];
    int count, leaf_count, node_count;
    int first_node[RBE_TREE_COUNT + 1], tree_atom_counts[RBE_TREE_COUNT];
    rbe_buffer nodes, leaves;
    rbe_buffer atoms;        /* int [count][lane_count]; padding repeats the last atom */
    rbe_buffer sizes;        /* uint8_t [count]: the atom count of each cluster */
    rbe_buffer slot_of_atom; /* int [atoms]: cluster * lane_count + lane, or -1 */
    rbe_buffer points;       /* scratch */
    /* The bounding box of the local atoms, and the ghosts that are too far from it to be in a
     * cluster. The box is in the caller's units. */
    double local_low[3], local_high[3];
    rbe_buffer distant_ghosts; /* int [distant_ghost_count] */
    int distant_ghost_count;
} rbe_clusters;

/* `classes` has one entry per atom. Cluster 0 is empty, and pads lists. Ghosts beyond
 * `ghost_range` of the local atoms' bounding box are omitted. `error` may be null. */
rbe_status rbe_build_clusters(rbe_clusters *clusters, const rbe_pair_atoms *atoms,
                              const uint8_t *classes, double unit_length, double ghost_range,
                              rbe_error *error);
/* Whether an omitted ghost is now within `range` of that bounding box, in the caller's units. */
bool rbe_has_ghost_entered(const rbe_clusters *clusters, const double *positions, double range);
/* As rbe_visit_buffers. */
size_t rbe_visit_cluster_buffers(rbe_clusters *clusters, bool release);

/* Writes the indices of the leaves of `tree`, from `first_leaf` on, that are within `range` of
 * `box`. Returns their count. */
int rbe_find_leaves(const rbe_clusters *clusters, int tree, int first_leaf,
                    const rbe_bounding_box *box, float range, int *leaf_indices);

#endif
