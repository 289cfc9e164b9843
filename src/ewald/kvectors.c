#include "ewald/kvectors.h"

#include <stdlib.h>

/* Per-partition limit on the symmetry groups in the bounding box of the cutoff sphere, which
 * contains about half of them. It corresponds to about 200 million atoms of water at a 10 angstrom
 * cutoff. */
static constexpr double MAX_CANDIDATE_COUNT = 33554432.0;

static void store_symmetry_group(rbe_kvectors *kvectors, const rbe_field *field,
                                 const uint16_t m[3], double k2) {
    const rbe_entry entry = {{m[0], m[1], m[2]}, RBE_ALL_MEMBERS, rbe_get_full_sum_weight(m)};
    ((rbe_entry *)kvectors->entry_memory.on_host.data)[kvectors->symmetry_group_count] = entry;
    ((rbe_symmetry_group *)
         kvectors->symmetry_group_memory.on_host.data)[kvectors->symmetry_group_count] =
        (rbe_symmetry_group){k2, rbe_compute_importance(field, m, k2),
                             rbe_compute_uncorrelated_power(field, &entry).field};
}

/* Counts the symmetry groups, and also stores them if `store` is set. */
static void enumerate_symmetry_groups(rbe_kvectors *kvectors, const rbe_field *field, bool store) {
    const rbe_partition partition = kvectors->partition;
    const double max_k2 = kvectors->k_cutoff * kvectors->k_cutoff;
    kvectors->symmetry_group_count = kvectors->kvector_count = 0;
    for (int a = partition.remainder[0]; a <= kvectors->kmax[0]; a += partition.divisor[0])
        for (int b = partition.remainder[1]; b <= kvectors->kmax[1]; b += partition.divisor[1])
            for (int c = a + b == 0; c <= kvectors->kmax[2]; c++) {
                const uint16_t m[3] = {(uint16_t)a, (uint16_t)b, (uint16_t)c};
                const double k2 = rbe_compute_min_k2(field, m);
                if (k2 > max_k2 && !field->box.triclinic) break;
                if (k2 > max_k2) continue;
                if (store) store_symmetry_group(kvectors, field, m, k2);
                kvectors->symmetry_group_count++;
                kvectors->kvector_count += (int)rbe_get_multiplicity(m);
            }
}

bool rbe_set_kmax(rbe_kvectors *kvectors, const rbe_box *box, double k_cutoff) {
    kvectors->k_cutoff = k_cutoff;
    for (int axis = 0; axis < 3; axis++) {
        const double kmax = floor(k_cutoff * rbe_compute_norm(box->vectors[axis]) / (2 * RBE_PI));
        if (!(kmax < UINT16_MAX)) return false;
        kvectors->kmax[axis] = (int)kmax;
    }
    return true;
}

bool rbe_is_within_kvector_limit(const rbe_kvectors *kvectors, int partition_count) {
    const int *kmax = kvectors->kmax;
    return (kmax[0] + 1.0) * (kmax[1] + 1.0) * (kmax[2] + 1.0) <=
           MAX_CANDIDATE_COUNT * partition_count;
}

bool rbe_build_kvectors(rbe_kvectors *kvectors, const rbe_field *field, rbe_partition partition,
                        const rbe_device *device) {
    rbe_dual_buffer *entries = &kvectors->entry_memory,
                    *symmetry_groups = &kvectors->symmetry_group_memory;
    kvectors->partition = partition;
    enumerate_symmetry_groups(kvectors, field, false);
    const size_t count = (size_t)kvectors->symmetry_group_count;
    if (count > INT32_MAX / RBE_SUMS ||
        !rbe_reserve_dual_buffer(entries, device, count * sizeof(rbe_entry)) ||
        !rbe_reserve_dual_buffer(symmetry_groups, device, count * sizeof(rbe_symmetry_group)))
        return false;
    enumerate_symmetry_groups(kvectors, field, true);
    rbe_copy_to_device(entries, 0, count * sizeof(rbe_entry));
    rbe_copy_to_device(symmetry_groups, 0, count * sizeof(rbe_symmetry_group));
    rbe_wait_for_device(device);
    kvectors->on_host =
        (rbe_kvector_list){entries->on_host.data, symmetry_groups->on_host.data, (int)count};
    kvectors->on_device = (rbe_kvector_list){rbe_get_device_pointer(entries),
                                             rbe_get_device_pointer(symmetry_groups), (int)count};
    return true;
}

void rbe_free_kvectors(rbe_kvectors *kvectors) {
    rbe_release_dual_buffer(&kvectors->entry_memory);
    rbe_release_dual_buffer(&kvectors->symmetry_group_memory);
}

int rbe_compare_entries(const void *a, const void *b) {
    const rbe_entry *first = a, *second = b;
    const uint64_t left = rbe_get_sort_key(first->m), right = rbe_get_sort_key(second->m);
    return left != right ? (left > right) - (left < right) : first->members - second->members;
}

rbe_entry rbe_make_kvector_entry(const int m[3]) {
    const int sign = m[0] < 0 ? -1 : 1, member = 2 * (sign * m[1] < 0) + (sign * m[2] < 0);
    return (rbe_entry){{(uint16_t)abs(m[0]), (uint16_t)abs(m[1]), (uint16_t)abs(m[2])},
                       (uint16_t)(1 << member),
                       1};
}
