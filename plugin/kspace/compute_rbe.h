// compute rbe: the batch size, the force noise and the predicted heating, as a global vector.
#pragma once

#include "compute.h"

namespace rbe {

class ComputeRBE : public LAMMPS_NS::Compute {
public:
    ComputeRBE(LAMMPS_NS::LAMMPS *lmp, int narg, char **arg);
    void init() override { compute_values(); }
    void compute_vector() override;

private:
    void compute_values();

    double values[3] = {};
};

} // namespace rbe
