/* Searches for the Coulomb cutoff that minimizes the time per step. The caller reports each step's
 * time, and then applies the search's `cutoff`.
 *
 * The search decreases the initial cutoff until the time rises significantly, and if that gives no
 * speedup, increases it. It reads no clock, so ranks that report the same times get the same
 * result. */
#ifndef RBE_TUNING_CUTOFF_SEARCH_H
#define RBE_TUNING_CUTOFF_SEARCH_H

#ifdef __cplusplus
extern "C" {
#endif

enum { RBE_MAX_TRIALS = 24 };

/* Each time is the minimum observed, since other load on the machine can only increase it. */
typedef struct rbe_trial {
    double cutoff;
    double regular_seconds,
        rebuild_seconds; /* without and with reneighboring; initially infinite */
    int step_count;
} rbe_trial;

typedef struct rbe_cutoff_search {
    double cutoff; /* for the next step */
    bool done;
    double min_cutoff, max_cutoff, ratio;
    int step_count, rebuild_count; /* in all trials */
    int trial_count;
    rbe_trial trials[RBE_MAX_TRIALS];
} rbe_cutoff_search;

/* Rounds to three significant digits, so that the logged cutoff reproduces the choice exactly. */
double rbe_round_cutoff(double cutoff);

rbe_cutoff_search rbe_start_search(double cutoff, double min_cutoff, double max_cutoff);
void rbe_report_step(rbe_cutoff_search *search, double seconds, bool rebuilt_lists);

/* Selects the fastest cutoff so far. The current trial is included if it has timed enough steps. */
void rbe_end_search(rbe_cutoff_search *search);

/* Mean time per step of `trial`, at the reneighboring frequency observed over all trials. */
double rbe_get_trial_seconds(const rbe_cutoff_search *search, int trial);

#ifdef __cplusplus
}
#endif
#endif
