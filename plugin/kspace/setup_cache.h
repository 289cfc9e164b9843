// Decides whether the solver of the previous `run 0` can be reused, as in a parameter scan or a
// driver loop. In a small system, planning takes many times longer than the forces.
#pragma once

#include "rbe.h"

#include <mpi.h>

#include <vector>

namespace rbe {

class SetupCache {
public:
    void store(const rbe_options &options, const rbe_cell &box, const rbe_atoms &atoms,
               const rbe_info &plan);
    void clear() { is_stored = false; }

    // Collective. True if the settings, the box and the charges equal the stored ones, and the
    // atoms have moved less than the thermal displacement that the error model allows for.
    bool is_reusable(const rbe_options &options, const rbe_cell &box, const rbe_atoms &atoms,
                     MPI_Comm world) const;

private:
    std::vector<double> settings, positions, charges;
    double max_rms_displacement = 0;
    bool is_stored = false;
};

} // namespace rbe
