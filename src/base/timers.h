/* Wall time per stage. */
#ifndef RBE_BASE_TIMERS_H
#define RBE_BASE_TIMERS_H

#include "rbe.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rbe_timers {
    double seconds[RBE_STAGES];
    int64_t stage_start; /* in nanoseconds, on a monotonic clock */
} rbe_timers;

/* Call on entry to the library, so that time spent in the caller is not added to any stage. */
void rbe_resume_timers(rbe_timers *timers);

/* Adds the time since `stage_start` to `stage` and resets `stage_start`. `timers` may be null. */
void rbe_record_stage_time(rbe_timers *timers, rbe_stage stage);

#ifdef __cplusplus
}
#endif
#endif
