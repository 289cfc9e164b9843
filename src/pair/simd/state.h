/* The state of a pair evaluator, and the layout of its neighbor lists.
 *
 * A cluster pair is one local atom (the i-atom) against a whole j-cluster. An i-cluster list holds
 * the cluster pairs of one i-cluster's atoms, for one set of terms. */
#ifndef RBE_PAIR_SIMD_STATE_H
#define RBE_PAIR_SIMD_STATE_H

#include "base/vector_math.h"
#include "pair/clusters.h"
#include "pair/kernels.h"

/* Floats would lose digits far from the origin, so a single-precision coordinate is a 32-bit
 * fixed-point integer that wraps every 16 length units. The difference of two nearby coordinates is
 * exact at any position, and RBE_MAX_LEAF_WIDTH prevents distant ones from aliasing. */
#if RBE_SINGLE
typedef uint32_t coordinate;
typedef uint32_t coordinates __attribute__((vector_size(RBE_VECTOR_BYTES), may_alias));
typedef vec_bits signed_coordinates;
static constexpr double COORDINATE_RESOLUTION = 0x1p-28;
#else
typedef real coordinate;
typedef vec coordinates, signed_coordinates;
static constexpr double COORDINATE_RESOLUTION = 1.0;
#endif

/* a - b, in units of COORDINATE_RESOLUTION. */
ALWAYS_INLINE vec compute_separation(coordinates a, coordinates b) {
    return __builtin_convertvector((signed_coordinates)(a - b), vec);
}

/* Multiplies a normal number by COORDINATE_RESOLUTION^2 with an integer addition to its exponent,
 * which leaves the multiply units free. */
ALWAYS_INLINE vec convert_to_length_units(vec squared) {
    return (vec)((vec_bits)squared +
                 ((vec_bits)splat((real)(COORDINATE_RESOLUTION * COORDINATE_RESOLUTION)) -
                  (vec_bits)splat(1)));
}

/* Padding lanes have zero charge, and a type with zero coefficients. Types are in a separate array,
 * so that lists without a van der Waals term do not load them into the cache. */
typedef struct cluster {
    coordinates x[3];
    vec q;
} cluster;

typedef struct vec_xyz {
    vec component[3];
} vec_xyz;

/* An atom's energy, and then its virial. Each pair is counted in full at both of its atoms. */
enum { ATOM_TALLY_COUNT = 7 };
typedef struct atom_tallies {
    vec component[ATOM_TALLY_COUNT];
} atom_tallies;

/* The bounding boxes of the clusters of a leaf, one per lane. Unused lanes hold empty boxes. */
typedef struct leaf_boxes {
    vec low[3], high[3];
} leaf_boxes;

/* The skin is divided into SKIN_BIN_COUNT distance bins. For each i-atom and candidate j-cluster,
 * the list stores by how many whole bins their minimum distance exceeded the cutoff at the list
 * build. A step prunes the cluster pair unless their displacements add up to that, so no pair is
 * missed. */
enum { SKIN_BIN_COUNT = 63, BIN_BONDED_ONLY = 126, BIN_OUT_OF_RANGE = 127 };

/* The kernel processes BLOCK_SIZE cluster pairs at a time, to fill the processor's pipelines. The
 * cluster pairs of a segment have the same j-cluster, whose forces are loaded and stored once.
 * Lists are padded with PADDING_LANE and cluster 0. */
enum { BLOCK_SIZE = 4, SEGMENT_SIZE = LANES >= 16 ? 2 : 1, PADDING_LANE = LANES };

/* For a j-cluster that contains the i-atom, its bonded partners or excluded atoms. Each mask has
 * one bit per lane. `bond_separation` holds the two bits of 1, 2 or 3, for 1-2, 1-3 and 1-4 pairs.
 * A 32-bit load broadcasts without a shuffle. */
typedef struct lane_masks {
    uint32_t interaction_mask, bond_separation[2];
} lane_masks;

/* The list header, followed in memory by the arrays of `list_arrays`. Masked cluster pairs are
 * never pruned. */
typedef struct i_cluster_list {
    uint32_t cluster, terms;
    uint32_t candidate_count;
    uint32_t masked_count; /* a multiple of BLOCK_SIZE */
} i_cluster_list;

typedef struct list_arrays {
    uint32_t *masked_clusters; /* one per segment */
    lane_masks *masks;
    uint8_t *masked_lanes;
    uint32_t *candidates;
    uint8_t (*distance_bins)[LANES]; /* by candidate and i-atom */
    i_cluster_list *next;
} list_arrays;

ALWAYS_INLINE list_arrays get_list_arrays(i_cluster_list *header) {
    list_arrays arrays = {.masked_clusters = (uint32_t *)(header + 1)};
    arrays.masks = (lane_masks *)(arrays.masked_clusters + header->masked_count / SEGMENT_SIZE);
    arrays.masked_lanes = (uint8_t *)(arrays.masks + header->masked_count);
    arrays.candidates = (uint32_t *)(arrays.masked_lanes + header->masked_count);
    arrays.distance_bins = (uint8_t (*)[LANES])(arrays.candidates + header->candidate_count);
    arrays.next = (i_cluster_list *)((uint32_t *)arrays.distance_bins +
                                     ((size_t)header->candidate_count * LANES + 3) / 4);
    return arrays;
}

/* Each thread lists its partition of the local atoms, and has private results for all atoms. */
typedef struct worker_state {
    rbe_buffer lists;
    size_t list_bytes, max_candidate_count;
    rbe_buffer scratch; /* for building a list, and later for pruning one */
    rbe_buffer forces;  /* vec_xyz [clusters] */
    rbe_buffer tallies; /* atom_tallies [clusters], if per-atom terms are requested */
    double max_local_displacement, max_displacement; /* over its partition of the clusters */
    double coulomb_energy, vdw_energy, virial[6];
    double squared_forces;
    bool is_out_of_memory, is_representable;
} worker_state;

typedef struct pair_evaluator {
    rbe_threads threads;
    worker_state *workers;
    const rbe_pair_job *job; /* the call in progress */

    int64_t revision; /* of the tables */
    /* One row of reals per merged type. With few types a row has `table_vector_count` vectors per
     * coefficient. Otherwise that count is 0, and a row is [RBE_COEFF_COUNT / 2][column_count][2].
     */
    rbe_buffer coefficients;
    int table_vector_count;
    ptrdiff_t column_count;
    /* real [2][row count][4]: the cubics of all curves, for the force and then for the energy. */
    rbe_buffer curve_rows;

    /* The inputs of the last list build. */
    bool are_lists_valid;
    int64_t properties_revision;  /* of the atoms that were last read */
    bool have_properties_changed; /* since that read */
    bool is_building_lists;
    bool are_positions_representable; /* in this precision's coordinates */
    int local_count, ghost_count;
    double unit_length, skin;
    rbe_class_pair class_pairs[RBE_CLASS_COUNT][RBE_CLASS_COUNT];
    double max_bond_distance; /* 0 unless bonded_cutoff exceeds coulomb_cutoff */
    double max_range;         /* the maximum of that and the cutoffs */
    rbe_buffer classes;       /* uint8_t [atoms] */
    rbe_clusters layout;
    rbe_buffer reference_positions; /* vec_xyz [clusters], relative to layout.origin */
    rbe_buffer boxes;               /* leaf_boxes [leaves] */

    /* This step's atoms. Displacements since the list build are in distance bins, rounded up. */
    rbe_buffer clusters;
    rbe_buffer types;              /* vec_bits [clusters]: merged; stale where no term needs them */
    rbe_buffer atom_displacements; /* uint8_t [clusters][LANES] */
    rbe_buffer cluster_displacements; /* uint8_t [clusters]: the maximum over its atoms */
} pair_evaluator;

static void run_on_threads(pair_evaluator *self, void (*task)(void *, int)) {
    if (self->threads.count == 1)
        task(self, 0);
    else
        self->threads.run(self->threads.count, task, self);
}

/* The first leaf of a thread's partition. */
static int get_first_leaf(const pair_evaluator *self, int thread) {
    return (int)((int64_t)self->layout.leaf_count * thread / self->threads.count);
}

static int get_cluster_count(const rbe_leaf *leaf) {
    return (leaf->atom_count + LANES - 1) / LANES;
}

static bool needs_atom_tallies(const rbe_pair_job *job) {
    return job->atoms->atoms.energies || job->atoms->atoms.virials;
}

#endif
