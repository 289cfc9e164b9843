/* A Kokkos tool that counts device operations for each time step. KOKKOS_TOOLS_LIBS loads it. */
#ifndef RBE_TEST_EVENT_COUNTER_H
#define RBE_TEST_EVENT_COUNTER_H

#include <stdint.h>

typedef struct event_counts {
    int launch_count, fence_count, copy_count, allocation_count;
    uint64_t copied_bytes;
} event_counts;

/* An event is the plugin's if its name or an enclosing region starts with "rbe". */
typedef struct step_events {
    event_counts plugin, lammps;
} step_events;

enum { MAX_COUNTED_STEPS = 256 };

/* A record ends where the pair kernels next read the atoms. The last one takes any overflow. */
typedef struct event_log {
    int step_count;
    step_events steps[MAX_COUNTED_STEPS];
} event_log;

#ifdef __cplusplus
extern "C" {
#endif
[[gnu::visibility("default")]] event_log *get_event_log(void);
#ifdef __cplusplus
}
#endif

#endif
