// The terms that the /rbe electrode fixes omit, and that the kspace style adds.
#pragma once

#include "lmptype.h"

namespace rbe {

// The base fix's potentials and matrix are private, but it passes them to the kspace style. That
// style gets this interface from the fix's extract(), with the key `name`. All terms are real-space
// terms.
class MissingTerms {
public:
    static constexpr char name[] = "rbe_missing_terms";

    // In units of charge per length, at local and ghost atoms. The sources are the electrolyte
    // atoms if from_electrolyte is true, and otherwise the electrode atoms.
    virtual void add_to_potentials(double *potentials, bool from_electrolyte) = 0;

    // Adds this rank's contribution. row_indices has an entry for each local and ghost atom.
    virtual void add_to_matrix(const LAMMPS_NS::bigint *row_indices, double **matrix) = 0;

protected:
    ~MissingTerms() = default;
};

} // namespace rbe
