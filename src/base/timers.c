#define _POSIX_C_SOURCE 199309L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */

#include "base/timers.h"

#include <time.h>

static int64_t get_time_ns(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void rbe_resume_timers(rbe_timers *timers) { timers->stage_start = get_time_ns(); }

void rbe_record_stage_time(rbe_timers *timers, rbe_stage stage) {
    if (!timers) return;
    const int64_t now = get_time_ns();
    timers->seconds[stage] += 1e-9 * (double)(now - timers->stage_start);
    timers->stage_start = now;
}

const char *rbe_stage_name(rbe_stage stage) {
    static const char *const names[RBE_STAGES] = {
        [RBE_STAGE_PLAN] = "Planning",           [RBE_STAGE_CHECK] = "Accuracy check",
        [RBE_STAGE_SAMPLE] = "Sampling",         [RBE_STAGE_LOAD] = "Reading atoms",
        [RBE_STAGE_SPREAD] = "Spreading",        [RBE_STAGE_FORWARD] = "Forward transform",
        [RBE_STAGE_EXCHANGE] = "Sum over ranks", [RBE_STAGE_BACKWARD] = "Backward transform",
        [RBE_STAGE_GATHER] = "Gathering",        [RBE_STAGE_TOTALS] = "Energy and virial"};
    return (unsigned)stage < RBE_STAGES ? names[stage] : "unknown stage";
}
