// The charges of Drude dipoles, on which the Thole and Tang-Toennies terms act. A core has the
// negative of its Drude particle's charge, and any other atom has its own.
#pragma once

#include "host/source_classes.h"

#include "pointers.h"

#include <vector>

namespace rbe {

// Requires fix drude, and a plugin that was built with LAMMPS's source.
DrudeArrays get_drude_arrays(const LAMMPS_NS::LAMMPS *lmp);

class DrudeDipoles : protected LAMMPS_NS::Pointers {
public:
    using Pointers::Pointers;

    // Needed whenever the atoms have been reordered.
    void find_partners();
    const LAMMPS_NS::tagint *get_partner_ids() const;

    // Of local atoms and ghosts.
    const double *update_charges();

private:
    // The index of each core's Drude particle, or -1 if it is beyond the ghost cutoff.
    std::vector<std::pair<int, int>> cores;
    std::vector<double> charges;
};

} // namespace rbe
