// Decides when the real-space error is measured again during a run.
#pragma once

#include "pointers.h"

namespace rbe {

class RealSpaceMonitor : protected LAMMPS_NS::Pointers {
public:
    explicit RealSpaceMonitor(LAMMPS_NS::LAMMPS *lmp) : Pointers(lmp) {}

    // Both are collective. With has_variable_charges, each reads the host charges and sums over
    // ranks.
    void start_run(bool has_variable_charges);
    // Whether the system has changed, or an interval has passed, since this last returned true.
    bool is_check_due();

    bool reads_charges() const { return tracks_charges; }

private:
    struct State {
        LAMMPS_NS::bigint timestep;
        double volume;
        double charge_factor; // the error is proportional to it
    };
    State measure_state() const;

    State last_checked{};
    bool tracks_charges = false;
};

} // namespace rbe
