/* The k-vector list: the symmetry groups in the sum, for the box at the time it was built. A rank
 * stores only its local partition. */
#ifndef RBE_EWALD_KVECTORS_H
#define RBE_EWALD_KVECTORS_H

#include "base/device.h"
#include "ewald/symmetry_group.h"

typedef struct rbe_symmetry_group {
    double k2;         /* of the shortest member */
    double importance; /* the filter at k2: see rbe_get_importance */
    double u2k2;       /* u^2 k^2, summed over its k-vectors */
} rbe_symmetry_group;

/* The symmetry groups with m[i] % divisor[i] == remainder[i], for i = 0 and 1. This cyclic
 * distribution balances both their number and the number of small k-vectors. */
typedef struct rbe_partition {
    int divisor[2], remainder[2];
} rbe_partition;

/* A partition's symmetry groups, sorted by m. The entries have their weights in the full sum. */
typedef struct rbe_kvector_list {
    const rbe_entry *entries;
    const rbe_symmetry_group *symmetry_groups;
    int count;
} rbe_kvector_list;

typedef struct rbe_kvectors {
    double k_cutoff;
    int kmax[3];
    rbe_partition partition;
    int64_t symmetry_group_count, kvector_count; /* over all partitions; m and -m count once */
    rbe_kvector_list on_host, on_device;
    rbe_dual_buffer entry_memory, symmetry_group_memory;
} rbe_kvectors;

/* Sets k_cutoff and kmax, the maximum |m| along each axis. Returns false if a kmax is 65535 or
 * more. */
bool rbe_set_kmax(rbe_kvectors *kvectors, const rbe_box *box, double k_cutoff);

/* Whether each of `partition_count` partitions is within the per-rank limit of the list size. */
bool rbe_is_within_kvector_limit(const rbe_kvectors *kvectors, int partition_count);

/* Lists each symmetry group of `partition` that has a member within k_cutoff. Sets
 * symmetry_group_count and kvector_count for this partition only. Returns false if allocation
 * fails. */
bool rbe_build_kvectors(rbe_kvectors *kvectors, const rbe_field *field, rbe_partition partition,
                        const rbe_device *device);
void rbe_free_kvectors(rbe_kvectors *kvectors);

/* Returns the entry that selects one k-vector with weight 1. No |m| may exceed 65535. */
rbe_entry rbe_make_kvector_entry(const int m[3]);

/* qsort comparator for entries. */
int rbe_compare_entries(const void *a, const void *b);

/* Row count of a lookup table with one row per m along each axis. */
static inline size_t rbe_count_axis_rows(const int kmax[3]) {
    return (size_t)kmax[0] + (size_t)kmax[1] + (size_t)kmax[2] + 3;
}

static inline rbe_batch rbe_get_full_batch(const rbe_kvectors *kvectors) {
    const rbe_batch batch = {kvectors->on_device.entries, kvectors->on_device.count};
    return batch;
}

/* A symmetry group is in the k-vector list if this is at most k_cutoff^2. */
static inline double rbe_compute_min_k2(const rbe_field *field, const uint16_t m[3]) {
    if (field->axes[0]) return rbe_lookup_k2(field, m);
    double k[3], min_k2 = rbe_compute_cartesian_k(&field->box, m, 0, k);
    for (int member = 1; field->box.triclinic && member < RBE_MEMBERS; member++)
        min_k2 = fmin(min_k2, rbe_compute_cartesian_k(&field->box, m, member, k));
    return min_k2;
}

static inline double rbe_compute_importance(const rbe_field *field, const uint16_t m[3],
                                            double k2) {
    return rbe_get_importance(&field->splitting, rbe_get_filter(field, m, k2).value);
}

/* Number of distinct k-vectors in the symmetry group: 1, 2 or 4. Each zero in m makes members
 * coincide. */
RBE_INLINE double rbe_get_multiplicity(const uint16_t m[3]) {
    return (1 << ((m[0] > 0) + (m[1] > 0) + (m[2] > 0))) / 2.0;
}

/* An entry's weight in the sum over all k-vectors. */
RBE_INLINE float rbe_get_full_sum_weight(const uint16_t m[3]) {
    return (float)(rbe_get_multiplicity(m) / (double)RBE_MEMBERS);
}

#endif
