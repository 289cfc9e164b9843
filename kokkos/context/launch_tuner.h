// Chooses among the launch shapes or variants of a kernel by timing them on the user's device.
#pragma once

#include "context/device.h"

#include <cmath>
#include <map>
#include <string>

namespace rbe::device {

class LaunchTuner {
public:
    // Without timing, each request gets the next candidate in turn, so that tests on a host back
    // end cover all of them.
    bool is_timing = !is_host_space;

    // Returns the index of the fastest candidate. launch(index) enqueues one, and must be
    // repeatable. The choice is cached for `name` and for sizes within the same power of two, and
    // only the first request for those launches anything or waits.
    template <class Launch>
    int choose_fastest(const std::string &name, int size, int candidate_count,
                       const Launch &launch) {
        if (!is_timing) return static_cast<int>(request_counts[name]++ % candidate_count);
        const std::pair key(name, std::ilogb(std::max(size, 1)));
        if (const auto cached = choices.find(key); cached != choices.end()) return cached->second;
        int fastest = 0;
        double min_seconds = HUGE_VAL;
        // The first launch of a kernel also loads its code.
        constexpr int round_count = 3;
        for (int trial = 0; trial < round_count * candidate_count; trial++) {
            Space().fence();
            const Kokkos::Timer timer;
            launch(trial % candidate_count);
            Space().fence();
            if (const double seconds = timer.seconds(); seconds < min_seconds) {
                min_seconds = seconds;
                fastest = trial % candidate_count;
            }
        }
        return choices[key] = fastest;
    }

private:
    std::map<std::pair<std::string, int>, int> choices;
    std::map<std::string, unsigned> request_counts;
};

} // namespace rbe::device
