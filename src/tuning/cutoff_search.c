#include "tuning/cutoff_search.h"

#include <math.h>

/* Ratio of successive trials' cutoffs. */
static constexpr double CUTOFF_RATIO = 0.88;

/* The initial cutoff is replaced only for a speedup above MIN_SPEEDUP. The search in one direction
 * ends when two consecutive trials are slower than the best by the factor STOP_SLOWDOWN. */
static constexpr double MIN_SPEEDUP = 1.03;
static constexpr double STOP_SLOWDOWN = 1.05;

/* A trial's first step includes the setup, and is not timed. The trial then runs until it has timed
 * a reneighboring step, within these limits. */
enum { MIN_TRIAL_STEPS = 10, MAX_TRIAL_STEPS = 24 };

static void begin_trial(rbe_cutoff_search *search, double cutoff) {
    search->cutoff = cutoff;
    search->trials[search->trial_count++] = (rbe_trial){cutoff, INFINITY, INFINITY, 0};
}

rbe_cutoff_search rbe_start_search(double cutoff, double min_cutoff, double max_cutoff) {
    rbe_cutoff_search search = {
        .min_cutoff = min_cutoff, .max_cutoff = max_cutoff, .ratio = CUTOFF_RATIO};
    begin_trial(&search, cutoff);
    return search;
}

/* A trial without a reneighboring step uses the overhead of the closest earlier trial with one, or
 * else of the closest later trial. */
static double estimate_rebuild_overhead(const rbe_cutoff_search *search, int trial) {
    for (int i = 0; i < search->trial_count; i++) {
        const rbe_trial *other = &search->trials[i <= trial ? trial - i : i];
        if (isfinite(other->rebuild_seconds + other->regular_seconds))
            return fmax(other->rebuild_seconds - other->regular_seconds, 0);
    }
    return 0;
}

double rbe_get_trial_seconds(const rbe_cutoff_search *search, int trial) {
    const rbe_trial *timing = &search->trials[trial];
    if (isinf(timing->regular_seconds)) return timing->rebuild_seconds;
    return timing->regular_seconds +
           estimate_rebuild_overhead(search, trial) * search->rebuild_count / search->step_count;
}

static int find_fastest_trial(const rbe_cutoff_search *search) {
    int best = 0;
    for (int trial = 1; trial < search->trial_count; trial++)
        if (rbe_get_trial_seconds(search, trial) < rbe_get_trial_seconds(search, best))
            best = trial;
    return MIN_SPEEDUP * rbe_get_trial_seconds(search, best) < rbe_get_trial_seconds(search, 0)
               ? best
               : 0;
}

void rbe_end_search(rbe_cutoff_search *search) {
    if (!search->done && search->trials[search->trial_count - 1].step_count < MIN_TRIAL_STEPS)
        search->trial_count--;
    search->cutoff = search->trials[search->trial_count ? find_fastest_trial(search) : 0].cutoff;
    search->done = true;
}

double rbe_round_cutoff(double cutoff) {
    const double digits = 2 - floor(log10(cutoff)), scale = pow(10, fabs(digits));
    return digits > 0 ? round(cutoff * scale) / scale : round(cutoff / scale) * scale;
}

static bool is_in_range(const rbe_cutoff_search *search, double cutoff) {
    return cutoff >= search->min_cutoff && cutoff <= search->max_cutoff;
}

static void choose_next_trial(rbe_cutoff_search *search) {
    const int best = find_fastest_trial(search), last = search->trial_count - 1;
    const double stop_seconds = STOP_SLOWDOWN * rbe_get_trial_seconds(search, best);
    double next_cutoff = rbe_round_cutoff(search->cutoff * search->ratio);
    const bool just_reversed = last >= 1 && (search->trials[last - 1].cutoff <
                                             search->trials[0].cutoff) != (search->ratio < 1);
    const bool is_rising = last >= 2 && !just_reversed &&
                           rbe_get_trial_seconds(search, last) > stop_seconds &&
                           rbe_get_trial_seconds(search, last - 1) > stop_seconds;
    bool should_continue = !is_rising && is_in_range(search, next_cutoff);
    if (!should_continue && search->ratio < 1 && best == 0) {
        search->ratio = 1 / CUTOFF_RATIO;
        next_cutoff = rbe_round_cutoff(search->trials[0].cutoff * search->ratio);
        should_continue = is_in_range(search, next_cutoff);
    }
    if (should_continue && search->trial_count < RBE_MAX_TRIALS)
        begin_trial(search, next_cutoff);
    else
        rbe_end_search(search);
}

void rbe_report_step(rbe_cutoff_search *search, double seconds, bool rebuilt_lists) {
    if (search->done) return;
    search->step_count++;
    search->rebuild_count += rebuilt_lists;
    rbe_trial *trial = &search->trials[search->trial_count - 1];
    if (trial->step_count++ == 0) return;
    double *min_seconds = rebuilt_lists ? &trial->rebuild_seconds : &trial->regular_seconds;
    *min_seconds = fmin(*min_seconds, seconds);
    if (trial->step_count >= (isfinite(trial->rebuild_seconds) ? MIN_TRIAL_STEPS : MAX_TRIAL_STEPS))
        choose_next_trial(search);
}
