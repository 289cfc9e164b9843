#include "event_counter.h"

#include <string.h>

/* Kokkos_Profiling_SpaceHandle. */
typedef struct space_handle {
    char name[64];
} space_handle;

static event_log recorded;
static int region_depth, plugin_region_depth;

static bool has_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static event_counts *get_counts(const char *name) {
    step_events *step = &recorded.steps[recorded.step_count];
    return plugin_region_depth || has_prefix(name, "rbe") ? &step->plugin : &step->lammps;
}

static void count_launch(const char *name) {
    if (strcmp(name, "rbe::read_pair_atoms") == 0 && recorded.step_count < MAX_COUNTED_STEPS - 1)
        recorded.step_count++;
    get_counts(name)->launch_count++;
}

event_log *get_event_log(void) { return &recorded; }

#pragma GCC visibility push(default)
/* NOLINTBEGIN(misc-use-internal-linkage): Kokkos finds these with dlsym */
void kokkosp_begin_parallel_for(const char *name, uint32_t, uint64_t *) { count_launch(name); }
void kokkosp_begin_parallel_reduce(const char *name, uint32_t, uint64_t *) { count_launch(name); }
void kokkosp_begin_parallel_scan(const char *name, uint32_t, uint64_t *) { count_launch(name); }

/* Kokkos also fences around each kernel, but only while a tool is attached. A host back end fences
 * within an asynchronous copy, which a GPU does not. */
void kokkosp_begin_fence(const char *name, uint32_t, uint64_t *) {
    if (!has_prefix(name, "Kokkos::Tools::") && !strstr(name, "hostspace_parallel_deepcopy"))
        get_counts(name)->fence_count++;
}

void kokkosp_begin_deep_copy(space_handle, const char *name, const void *, space_handle,
                             const char *, const void *, uint64_t bytes) {
    get_counts(name)->copy_count++;
    get_counts(name)->copied_bytes += bytes;
}

void kokkosp_allocate_data(space_handle, const char *name, const void *, uint64_t) {
    get_counts(name)->allocation_count++;
}

void kokkosp_push_profile_region(const char *name) {
    region_depth++;
    if (!plugin_region_depth && has_prefix(name, "rbe")) plugin_region_depth = region_depth;
}

void kokkosp_pop_profile_region(void) {
    if (region_depth-- == plugin_region_depth) plugin_region_depth = 0;
}
/* NOLINTEND(misc-use-internal-linkage) */
#pragma GCC visibility pop
