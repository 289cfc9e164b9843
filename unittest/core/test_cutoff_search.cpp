// The search for the fastest Coulomb cutoff, on synthetic timing models with a known optimum.
#include "tuning/cutoff_search.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace {

// The pair time grows as cutoff^3 and the k-space time as its inverse, so their sum has its minimum
// at optimal_cutoff. A neighbor list rebuild costs 1.5 times the pair time.
struct TimingModel {
    double optimal_cutoff;
    int rebuild_interval;

    double get_pair_time(double cutoff) const { return std::pow(cutoff / optimal_cutoff, 3); }
    double get_step_time(double cutoff) const {
        return get_pair_time(cutoff) + 1 / get_pair_time(cutoff) + 1;
    }
    double get_mean_step_time(double cutoff) const {
        return get_step_time(cutoff) + 1.5 * get_pair_time(cutoff) / rebuild_interval;
    }

    // Background load slows a third of the steps, and each trial's first step includes the setup
    // time.
    rbe_cutoff_search run_search(double min_cutoff, double max_cutoff, int step_count,
                                 unsigned seed) const {
        std::mt19937 generator(seed);
        std::uniform_real_distribution<double> uniform;
        rbe_cutoff_search search = rbe_start_search(10, min_cutoff, max_cutoff);
        double last_cutoff = 0;
        for (int step = 1; step <= step_count && !search.done; step++) {
            const bool is_rebuild_step = step % rebuild_interval == 0;
            double seconds = get_step_time(search.cutoff) +
                             (is_rebuild_step ? 1.5 * get_pair_time(search.cutoff) : 0);
            seconds *= search.cutoff != last_cutoff
                           ? 9
                           : 1 + (uniform(generator) < 0.33 ? 0.6 : 0.02) * uniform(generator);
            last_cutoff = search.cutoff;
            rbe_report_step(&search, seconds, is_rebuild_step);
        }
        rbe_end_search(&search);
        return search;
    }
};

TEST(CutoffSearch, FindsCutoffWithinFivePercentOfMinTime) {
    unsigned seed = 0;
    for (const double optimal_cutoff : {4.5, 5.5, 7.0, 9.0, 11.0, 15.0, 24.0})
        for (const int rebuild_interval : {1, 4, 11, 1000}) {
            const TimingModel model{optimal_cutoff, rebuild_interval};
            double min_time = INFINITY;
            for (int tenths = 40; tenths <= 300; tenths++)
                min_time = std::min(min_time, model.get_mean_step_time(tenths / 10.0));
            EXPECT_LT(model.get_mean_step_time(model.run_search(4, 30, 500, seed++).cutoff),
                      1.05 * min_time)
                << optimal_cutoff << " " << rebuild_interval;
        }
}

TEST(CutoffSearch, StaysWithinCutoffBounds) {
    EXPECT_EQ((TimingModel{2, 10}.run_search(6.5, 10, 500, 1).cutoff), 6.81);
    EXPECT_EQ((TimingModel{30, 10}.run_search(6.5, 10, 500, 1).cutoff), 10);
    EXPECT_EQ((TimingModel{30, 10}.run_search(10, 12, 500, 1).cutoff), 11.4);
}

TEST(CutoffSearch, ShortRunReturnsBestCompletedTrial) {
    EXPECT_EQ((TimingModel{5, 5}.run_search(4, 10, 0, 1).cutoff), 10);
    EXPECT_EQ((TimingModel{5, 5}.run_search(4, 10, 15, 1).cutoff), 10);
    EXPECT_EQ((TimingModel{5, 5}.run_search(4, 10, 25, 1).cutoff), 8.8);
}

} // namespace
