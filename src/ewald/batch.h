/* A batch of k-vectors, and the sums over atoms that give its structure factors.
 *
 * A k-vector is k = 2 pi (m[0] b0 + m[1] b1 + m[2] b2) for integers m and the reciprocal box
 * vectors b0, b1 and b2. The symmetry group (a, b, c), with non-negative indices, has the four
 * members (a,+-b,+-c). Their structure factors follow from eight real sums over atoms, of q times
 * the cosine or sine of each axis's phase: sum 4i + 2j + k uses the sine along x if i = 1, along y
 * if j = 1, and along z if k = 1. Phases are relative to the box center. */
#ifndef RBE_EWALD_BATCH_H
#define RBE_EWALD_BATCH_H

#include "rbe.h"

enum { RBE_MEMBERS = 4, RBE_ALL_MEMBERS = 15, RBE_SUMS = 8 };

/* One symmetry group in a batch. */
typedef struct rbe_entry {
    uint16_t m[3];
    uint16_t members; /* bit i selects member i; member 2j + k negates b if j = 1, c if k = 1 */
    float weight;     /* per selected member; below 1 where zeros in m make members coincide */
} rbe_entry;

/* An entry that selects no members and sorts last. */
RBE_INLINE rbe_entry rbe_make_padding_entry(void) {
    const rbe_entry padding = {{UINT16_MAX, UINT16_MAX, UINT16_MAX}, 0, 0};
    return padding;
}

/* The key by which entries are sorted. */
RBE_INLINE uint64_t rbe_get_sort_key(const uint16_t m[3]) {
    return (uint64_t)m[0] << 32 | (uint64_t)m[1] << 16 | m[2];
}

/* Index of the first sorted entry whose sort key is not less than `key`. */
RBE_INLINE int rbe_find_lower_bound(const rbe_entry *entries, int count, uint64_t key) {
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (rbe_get_sort_key(entries[middle].m) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sorted entries in the back end's device memory. A symmetry group may occur more than once. On a
 * device the batch may end in padding, so that the host need not synchronize to get its length. */
typedef struct rbe_batch {
    const rbe_entry *entries;
    int count;
} rbe_batch;

/* An evaluator's output: the sums of all entries of a batch. */
typedef struct rbe_sums {
    const void *values;
    bool floats;
} rbe_sums;

/* The moments: sums over atoms of q, q^2, q^4, q h and q h^2, where the height h is the fractional
 * z coordinate. They are reduced over ranks together with the structure factors. */
enum {
    RBE_SUM_CHARGE,
    RBE_SUM_CHARGE_2,
    RBE_SUM_CHARGE_4,
    RBE_SUM_HEIGHT,
    RBE_SUM_HEIGHT_2,
    RBE_SUM_NET_FORCE, /* x, y and z, from this evaluator's previous forces */
    RBE_MOMENTS = RBE_SUM_NET_FORCE + 3
};

#endif
