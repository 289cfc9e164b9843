// LAMMPS's fix evaluates erfc(g r) with a polynomial whose error is up to 1.5e-7, so it is not the
// exact complement of the k-space sum. For a tighter accuracy, this adds the remainder for the
// pairs that the fix computed.
#pragma once

#include "neigh_list.h"
#include "pointers.h"

namespace rbe {

class ErfcRemainder : protected LAMMPS_NS::Pointers {
public:
    ErfcRemainder(LAMMPS_NS::LAMMPS *lmp, int electrode_groupbit)
        : Pointers(lmp), electrode_groupbit(electrode_groupbit) {}

    // As in MissingTerms. `list` is the neighbor list that the fix read.
    void add_to_potentials(const LAMMPS_NS::NeighList &list, double *potentials,
                           bool from_electrolyte) const;
    void add_to_matrix(const LAMMPS_NS::NeighList &list, const LAMMPS_NS::bigint *row_indices,
                       double **matrix) const;

private:
    template <class Accumulate>
    void for_each_pair(const LAMMPS_NS::NeighList &list, int electrode_atom_count,
                       Accumulate accumulate) const;

    int electrode_groupbit;
};

} // namespace rbe
