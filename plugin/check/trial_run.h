// Runs LAMMPS's own time steps on the current configuration, without the input script's fixes and
// output. The atoms do not move, so a later run continues as if there had been no trial.
#pragma once

#include "host/registry.h"

#include "pointers.h"

#include <map>
#include <vector>

namespace rbe {

struct Measurement {
    std::vector<double> forces; // of the local atoms, by ascending ID
    double energy = 0;          // of the pair, bonded and kspace styles, over all ranks
    double pressure = 0;        // from their virial
};

// All functions are collective.
class TrialRun : protected LAMMPS_NS::Pointers {
public:
    // `step_count` is the length of a run, as the styles see it.
    TrialRun(LAMMPS_NS::LAMMPS *lmp, int step_count);
    ~TrialRun() override;

    // Initializes the current styles, and computes the forces of the initial time step.
    void set_up_styles();

    // Runs one dynamics step.
    Measurement measure_step();

    // Returns the seconds per step.
    double time_steps(int step_count);

    // Leaves the energies and the neighbor lists as `run 0` does.
    void finish();

private:
    void suspend_fixes();
    void resume_fixes();
    void run_steps(int step_count);
    void request_totals(LAMMPS_NS::bigint timestep) const;

    LAMMPS_NS::bigint initial_timestep;
    int initial_step_count;
    std::map<std::string, int> suspended_masks;                            // by fix ID
    std::map<std::string, std::vector<LAMMPS_NS::bigint>> scheduled_steps; // by compute ID
};

void add_trial_run_fix(const Registry &registry);

} // namespace rbe
