/* Builds the i-cluster lists. For each leaf of local atoms the trees give the leaves in range, the
 * bounding boxes give the candidate j-clusters of each i-cluster, and exact distances give the
 * distance bins. */
#ifndef RBE_PAIR_SIMD_LISTS_H
#define RBE_PAIR_SIMD_LISTS_H

#include "pair/simd/state.h"

#include <stdlib.h>

/* A j-cluster whose bounding box is in range of the i-cluster's. Bit i of a mask refers to i-atom
 * i. */
typedef struct candidate {
    uint8_t distance_bins[LANES];
    uint32_t in_skin_mask; /* i-atoms whose distance bin is within the skin */
    uint32_t masked_lanes; /* i-atoms that have masks instead */
    uint32_t mask_row;     /* index in `masked`, if masked_lanes is not 0 */
} candidate;

typedef struct masked_candidate {
    uint32_t index; /* in `candidates` */
    lane_masks masks[LANES];
} masked_candidate;

/* One thread's state for one leaf and one set of terms. */
typedef struct list_builder {
    const pair_evaluator *self;
    worker_state *worker;
    int terms, tree;
    real bond_range; /* clusters within it are candidates, regardless of the cutoff */
    int leaf_count, *leaves;
    real *leaf_cutoffs;       /* with a margin for the rounding of the positions */
    uint32_t candidate_count; /* of the current i-cluster */
    uint32_t *clusters;
    real *cutoffs;
    vec *distances_2; /* from each i-atom to the nearest j-atom */
    candidate *candidates;
    uint32_t masked_count;
    masked_candidate *masked;
    uint32_t *candidate_indices; /* by cluster; stale for clusters that are not candidates */
} list_builder;

/* Each pair of local atoms is listed once, with the i-atom in the class with fewer atoms, whose
 * clusters are less compact. */
static bool is_listed_from_i_class(const rbe_clusters *layout, int i_class, int j_class) {
    const int i_count = layout->tree_atom_counts[rbe_get_tree_index(i_class, false)];
    const int j_count = layout->tree_atom_counts[rbe_get_tree_index(j_class, false)];
    return i_count != j_count ? i_count < j_count : i_class <= j_class;
}

static void find_leaves(list_builder *builder, int leaf_index) {
    const rbe_clusters *layout = &builder->self->layout;
    const rbe_pair_tables *tables = builder->self->job->tables;
    const rbe_leaf *leaf = (const rbe_leaf *)layout->leaves.data + leaf_index;
    double max_coordinate = 2;
    for (int axis = 0; axis < 3; axis++)
        max_coordinate =
            fmax(max_coordinate, fmaxf(-leaf->box.low[axis], leaf->box.high[axis]) + 2.0);
    const double margin = 5e-7 * max_coordinate;
    builder->bond_range =
        builder->terms & RBE_COULOMB_TERM ? (real)(builder->self->max_bond_distance + margin) : 0;
    builder->tree = leaf->tree;
    builder->leaf_count = 0;
    for (int tree = 0; tree < RBE_TREE_COUNT; tree++) {
        const rbe_class_pair *classes = &tables->classes[leaf->tree / 2][tree / 2];
        if (classes->terms != builder->terms ||
            (tree % 2 == 0 && !is_listed_from_i_class(layout, leaf->tree / 2, tree / 2)))
            continue;
        const double cutoff = classes->cutoff + margin;
        const int found_count =
            rbe_find_leaves(layout, tree, tree == leaf->tree ? leaf_index : 0, &leaf->box,
                            (float)fmax(cutoff + tables->skin, builder->bond_range),
                            builder->leaves + builder->leaf_count);
        for (int i = 0; i < found_count; i++)
            builder->leaf_cutoffs[builder->leaf_count++] = (real)cutoff;
    }
}

static void find_candidates(list_builder *builder, const leaf_boxes *i_boxes, int i_box_lane,
                            int i_cluster) {
    const pair_evaluator *self = builder->self;
    const real skin = (real)self->job->tables->skin;
    uint32_t *restrict clusters = builder->clusters;
    real *restrict cutoffs = builder->cutoffs;
    ptrdiff_t count = 0;
    for (int i = 0; i < builder->leaf_count; i++) {
        const leaf_boxes *boxes = (const leaf_boxes *)self->boxes.data + builder->leaves[i];
        const rbe_leaf *leaf = (const rbe_leaf *)self->layout.leaves.data + builder->leaves[i];
        vec squared = {0};
        for (int axis = 0; axis < 3; axis++) {
            const vec gap = vec_max(vec_max(boxes->low[axis] - i_boxes->high[axis][i_box_lane],
                                            i_boxes->low[axis][i_box_lane] - boxes->high[axis]),
                                    splat(0));
            squared = multiply_add(gap, gap, squared);
        }
        const real cutoff = builder->leaf_cutoffs[i];
        const real range =
            cutoff + skin > builder->bond_range ? cutoff + skin : builder->bond_range;
        uint32_t in_range_mask = convert_mask_to_bits((vec_bits)(squared <= range * range));
        if (leaf->tree == builder->tree && leaf->first_cluster <= i_cluster)
            in_range_mask &= ~0U << i_box_lane;
        const uint32_t first = (uint32_t)leaf->first_cluster;
        RBE_UNROLL
        for (uint32_t lane = 0; lane < LANES; lane++) {
            clusters[count] = first + lane;
            cutoffs[count] = cutoff;
            count += in_range_mask >> lane & 1;
        }
    }
    builder->candidate_count = (uint32_t)count;
}

/* The squared distance from each i-atom to the nearest j-atom. The i-atoms occupy the lanes, so no
 * shuffle is needed. Within one cluster, only j > i counts. */
ALWAYS_INLINE vec compute_min_distance_2(const vec_xyz *i_positions, const vec_xyz *j_positions,
                                         bool is_same_cluster) {
    const real *j_coordinates = (const real *)j_positions;
    vec min_distance_2 = splat(INFINITY);
    RBE_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const vec x = i_positions->component[0] - j_coordinates[lane],
                  y = i_positions->component[1] - j_coordinates[LANES + lane],
                  z = i_positions->component[2] - j_coordinates[2 * LANES + lane];
        const vec updated = vec_min(min_distance_2, multiply_add(z, z, multiply_add(y, y, x * x)));
        min_distance_2 = blend(convert_bits_to_mask(is_same_cluster ? (1U << lane) - 1 : ~0U),
                               updated, min_distance_2);
    }
    return min_distance_2;
}

static uint32_t get_filled_lane_mask(const list_builder *builder, uint32_t index) {
    return (1U << ((const uint8_t *)builder->self->layout.sizes.data)[index]) - 1;
}

static void compute_distance_bins(list_builder *builder, uint32_t i_cluster) {
    const vec_xyz *positions = builder->self->reference_positions.data,
                  i_positions = positions[i_cluster];
    const real bins_per_length = (real)(SKIN_BIN_COUNT / builder->self->job->tables->skin);
    const real bond_range_2 = builder->bond_range * builder->bond_range;
    const vec padding_distance = select_by_mask(
        ~convert_bits_to_mask(get_filled_lane_mask(builder, i_cluster)), splat(INFINITY));
    const uint32_t count = builder->candidate_count, *const clusters = builder->clusters;
    /* Two loops, since one would have a dependency chain too long to overlap its iterations. */
    vec *const distances_2 = builder->distances_2;
    for (uint32_t c = 0; c < count; c++)
        distances_2[c] = clusters[c] == i_cluster
                             ? compute_min_distance_2(&i_positions, &i_positions, true)
                             : compute_min_distance_2(&i_positions, &positions[clusters[c]], false);
    const real *const cutoffs = builder->cutoffs;
    candidate *const candidates = builder->candidates;
    uint32_t *const candidate_indices = builder->candidate_indices;
    for (uint32_t c = 0; c < count; c++) {
        const vec distance_2 = distances_2[c] + padding_distance;
        const vec bins_past_cutoff = (vec_sqrt(distance_2) - cutoffs[c]) * bins_per_length;
        const vec outside_bin = blend((vec_bits)(distance_2 <= bond_range_2),
                                      splat(BIN_BONDED_ONLY), splat(BIN_OUT_OF_RANGE));
        const vec_bits in_skin_mask = (vec_bits)(bins_past_cutoff < SKIN_BIN_COUNT);
        store_as_bytes(blend(in_skin_mask, vec_max(bins_past_cutoff, splat(0)), outside_bin),
                       candidates[c].distance_bins);
        candidates[c].in_skin_mask = convert_mask_to_bits(in_skin_mask);
        candidates[c].masked_lanes = 0;
        candidate_indices[clusters[c]] = c;
    }
    builder->masked_count = 0;
}

/* Returns the masks of a cluster pair, and creates them if needed. Returns null if the cluster pair
 * is out of range. */
ALWAYS_INLINE lane_masks *get_or_add_masks(list_builder *builder, int lane, uint32_t index) {
    const uint32_t c = builder->candidate_indices[index], bit = 1U << lane;
    if (c >= builder->candidate_count || builder->clusters[c] != index) return nullptr;
    candidate *entry = &builder->candidates[c];
    if (entry->masked_lanes & bit) return &builder->masked[entry->mask_row].masks[lane];
    if (entry->distance_bins[lane] == BIN_OUT_OF_RANGE) return nullptr;
    entry->distance_bins[lane] = BIN_OUT_OF_RANGE;
    entry->in_skin_mask &= ~bit;
    if (!entry->masked_lanes) entry->mask_row = builder->masked_count++;
    entry->masked_lanes |= bit;
    masked_candidate *row = &builder->masked[entry->mask_row];
    row->index = c;
    row->masks[lane] = (lane_masks){get_filled_lane_mask(builder, index), {0, 0}};
    return &row->masks[lane];
}

static void mask_bonded_partners(list_builder *builder, int lane, int atom) {
    const rbe_bonds *bonds = &builder->self->job->atoms->bonds;
    const int *slot_of_atom = builder->self->layout.slot_of_atom.data;
    for (int b = bonds->first[atom]; b < bonds->first[atom + 1]; b++) {
        const int slot = slot_of_atom[bonds->partners[b].atom];
        lane_masks *masks =
            slot < 0 ? nullptr : get_or_add_masks(builder, lane, (uint32_t)slot / LANES);
        const unsigned bit = 1U << (unsigned)slot % LANES;
        if (masks && bonds->partners[b].level == RBE_EXCLUDED_LEVEL)
            masks->interaction_mask &= ~bit;
        /* In a ring a partner may be listed twice, and its first bond separation applies. */
        if (!masks || (masks->bond_separation[0] | masks->bond_separation[1]) & bit) continue;
        for (int i = 0; i < 2; i++)
            masks->bond_separation[i] |= ((unsigned)(bonds->partners[b].level + 1) >> i & 1) * bit;
    }
}

/* The bonds are in the caller's order, so the hardware prefetcher cannot predict them. */
static void prefetch_bonds(const pair_evaluator *self, int i_cluster) {
    const rbe_bonds *bonds = &self->job->atoms->bonds;
    const int *atoms = (const int *)self->layout.atoms.data + (ptrdiff_t)i_cluster * LANES;
    for (int lane = 0; bonds->first && lane < LANES; lane++) {
        __builtin_prefetch(bonds->partners + bonds->first[atoms[lane]]);
        __builtin_prefetch((const int *)self->layout.slot_of_atom.data + atoms[lane]);
    }
}

static void mask_exclusions(list_builder *builder, int lane, int atom) {
    const rbe_exclusions *exclusions = &builder->self->job->atoms->exclusions;
    for (uint32_t c = 0; c < builder->candidate_count; c++) {
        const candidate *entry = &builder->candidates[c];
        if (!((entry->in_skin_mask | entry->masked_lanes) >> lane & 1)) continue;
        const uint32_t index = builder->clusters[c];
        const int *j_atoms =
            (const int *)builder->self->layout.atoms.data + (ptrdiff_t)index * LANES;
        const uint32_t excluded = exclusions->find(exclusions->context, atom, j_atoms, LANES);
        lane_masks *masks = excluded & get_filled_lane_mask(builder, index)
                                ? get_or_add_masks(builder, lane, index)
                                : nullptr;
        if (masks) masks->interaction_mask &= ~excluded;
    }
}

static void mask_cluster_pairs(list_builder *builder, uint32_t i_cluster) {
    const rbe_pair_atoms *atoms = builder->self->job->atoms;
    const int *atom = (const int *)builder->self->layout.atoms.data + (ptrdiff_t)i_cluster * LANES;
    const int atom_count = ((const uint8_t *)builder->self->layout.sizes.data)[i_cluster];
    for (int lane = 0; lane < atom_count; lane++) {
        lane_masks *self_masks = get_or_add_masks(builder, lane, i_cluster);
        if (self_masks) self_masks->interaction_mask &= ~1U << lane;
        if (atoms->bonds.first) mask_bonded_partners(builder, lane, atom[lane]);
        if (atoms->exclusions.find) mask_exclusions(builder, lane, atom[lane]);
    }
}

/* Removes the masked cluster pairs without interactions, and counts the remaining ones. */
static i_cluster_list count_cluster_pairs(list_builder *builder, uint32_t i_cluster) {
    i_cluster_list header = {i_cluster, (uint32_t)builder->terms, 0, 0};
    for (uint32_t c = 0; c < builder->candidate_count; c++)
        header.candidate_count += builder->candidates[c].in_skin_mask != 0;
    for (uint32_t row = 0; row < builder->masked_count; row++) {
        const masked_candidate *masked = &builder->masked[row];
        candidate *entry = &builder->candidates[masked->index];
        RBE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            entry->masked_lanes &= ~((uint32_t)(masked->masks[lane].interaction_mask == 0) << lane);
        header.masked_count +=
            (uint32_t)round_up(__builtin_popcount(entry->masked_lanes), SEGMENT_SIZE);
    }
    header.masked_count = (uint32_t)round_up((int)header.masked_count, BLOCK_SIZE);
    return header;
}

static void write_masked_cluster_pairs(const list_builder *builder, const i_cluster_list *header,
                                       const list_arrays *arrays) {
    memset(arrays->masked_clusters, 0, header->masked_count / SEGMENT_SIZE * sizeof(uint32_t));
    memset(arrays->masks, 0, header->masked_count * sizeof(lane_masks));
    memset(arrays->masked_lanes, PADDING_LANE, header->masked_count);
    int count = 0;
    for (uint32_t row = 0; row < builder->masked_count; row++) {
        const masked_candidate *masked = &builder->masked[row];
        for (uint32_t remaining = builder->candidates[masked->index].masked_lanes; remaining;
             remaining &= remaining - 1, count++) {
            arrays->masked_clusters[count / SEGMENT_SIZE] = builder->clusters[masked->index];
            arrays->masked_lanes[count] = (uint8_t)__builtin_ctz(remaining);
            arrays->masks[count] = masked->masks[__builtin_ctz(remaining)];
        }
        count = round_up(count, SEGMENT_SIZE);
    }
}

static bool append_i_cluster_list(list_builder *builder, uint32_t i_cluster) {
    worker_state *worker = builder->worker;
    const i_cluster_list counts = count_cluster_pairs(builder, i_cluster);
    if (counts.candidate_count == 0 && counts.masked_count == 0) return true;
    /* Distance bins are loaded 16 bytes at a time. */
    const size_t max_bytes =
        sizeof(i_cluster_list) + counts.candidate_count * (sizeof(uint32_t) + LANES) +
        counts.masked_count * (sizeof(uint32_t) + sizeof(lane_masks) + 1) + sizeof(vec_int8x16);
    if (!rbe_grow_buffer(&worker->lists, worker->list_bytes + max_bytes)) return false;
    i_cluster_list *header = (i_cluster_list *)((char *)worker->lists.data + worker->list_bytes);
    *header = counts;
    const list_arrays arrays = get_list_arrays(header);
    write_masked_cluster_pairs(builder, header, &arrays);
    const candidate *const candidates = builder->candidates;
    const uint32_t *const clusters = builder->clusters;
    for (size_t c = 0, stored_count = 0; stored_count < counts.candidate_count; c++) {
        const candidate entry = candidates[c];
        arrays.candidates[stored_count] = clusters[c];
        memcpy(arrays.distance_bins[stored_count], entry.distance_bins, LANES);
        stored_count += entry.in_skin_mask != 0;
    }
    worker->list_bytes = (size_t)((char *)arrays.next - (char *)worker->lists.data);
    if (counts.candidate_count > worker->max_candidate_count)
        worker->max_candidate_count = counts.candidate_count;
    return true;
}

/* Reserves the arrays whose size is proportional to the count of leaves in range. */
static bool reserve_candidates(list_builder *builder) {
    const size_t capacity = (size_t)builder->leaf_count * LANES + 1;
    const size_t entry_bytes = sizeof(vec) + sizeof(real) + sizeof(uint32_t) + sizeof(candidate) +
                               sizeof(masked_candidate);
    if (!rbe_reserve_buffer(&builder->worker->scratch, capacity * entry_bytes)) return false;
    builder->distances_2 = builder->worker->scratch.data;
    builder->cutoffs = (real *)(builder->distances_2 + capacity);
    builder->clusters = (uint32_t *)(builder->cutoffs + capacity);
    builder->candidates = (candidate *)(builder->clusters + capacity);
    builder->masked = (masked_candidate *)(builder->candidates + capacity);
    return true;
}

static bool build_leaf_lists(list_builder *builder, int leaf_index) {
    const pair_evaluator *self = builder->self;
    const rbe_leaf *leaf = (const rbe_leaf *)self->layout.leaves.data + leaf_index;
    for (builder->terms = 1; builder->terms <= RBE_BOTH_TERMS; builder->terms++) {
        find_leaves(builder, leaf_index);
        if (builder->leaf_count == 0) continue;
        if (!reserve_candidates(builder)) return false;
        for (int c = 0; c < get_cluster_count(leaf); c++) {
            const int i_cluster = leaf->first_cluster + c;
            prefetch_bonds(self, i_cluster);
            find_candidates(builder, (const leaf_boxes *)self->boxes.data + leaf_index, c,
                            i_cluster);
            compute_distance_bins(builder, (uint32_t)i_cluster);
            mask_cluster_pairs(builder, (uint32_t)i_cluster);
            if (!append_i_cluster_list(builder, (uint32_t)i_cluster)) return false;
        }
    }
    return true;
}

/* Leaves are assigned round-robin, since earlier leaves have more cluster pairs. */
static void build_lists_task(void *argument, int thread) {
    const pair_evaluator *self = argument;
    const rbe_clusters *layout = &self->layout;
    list_builder builder = {.self = self, .worker = &self->workers[thread]};
    builder.worker->list_bytes = builder.worker->max_candidate_count = 0;
    builder.candidate_indices = calloc((size_t)layout->count, sizeof *builder.candidate_indices);
    builder.leaves = malloc(((size_t)layout->leaf_count + 1) * sizeof *builder.leaves);
    builder.leaf_cutoffs = malloc(((size_t)layout->leaf_count + 1) * sizeof *builder.leaf_cutoffs);
    bool is_built = builder.candidate_indices && builder.leaves && builder.leaf_cutoffs;
    const rbe_leaf *leaves = layout->leaves.data;
    for (int l = thread; is_built && l < layout->leaf_count; l += self->threads.count)
        if (leaves[l].tree % 2 == 0) is_built = build_leaf_lists(&builder, l);
    builder.worker->is_out_of_memory = !is_built;
    free(builder.candidate_indices);
    free(builder.leaves);
    free(builder.leaf_cutoffs);
}

#endif
