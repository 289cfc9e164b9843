// Divides the time of the last run between the plugin's kernels and LAMMPS's own code.
#pragma once

#include "host/run_record.h"

namespace rbe {

struct StepPart {
    std::string description, reason; // why it is not replaced
    double seconds;                  // the mean over the ranks
};

// A comma-separated list, or "nothing".
std::string describe_replaced_styles(LAMMPS_NS::LAMMPS *lmp, const RunRecord &record);

// Collective. One part for each section of LAMMPS's timing breakdown that runs its own code.
std::vector<StepPart> find_unreplaced_parts(LAMMPS_NS::LAMMPS *lmp, const RunRecord &record);

} // namespace rbe
