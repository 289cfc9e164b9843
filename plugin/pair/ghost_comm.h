// Assigns each local-ghost pair to one rank, and reverse-communicates the results of ghost atoms.
#pragma once

#include "pointers.h"

#include <vector>

namespace LAMMPS_NS {
class Pair;
}

namespace rbe {

// LAMMPS gives a rank ghosts on all sides, so both ranks have each pair that crosses a subdomain
// boundary. The rank whose subdomain has the lower center computes the pair, comparing z, then y,
// then x. This is valid for triclinic boxes, tiled decompositions and any motion between rebuilds.
class GhostComm : protected LAMMPS_NS::Pointers {
public:
    static constexpr int max_forward_count = 3, max_reverse_count = 6; // values per atom

    GhostComm(LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::Pair *style) : Pointers(lmp), style(style) {}

    // Collective. Sets ignored[i] for the ghosts whose pairs another rank or periodic image
    // computes.
    void mark_remote_ghosts(bool *ignored);

    // Collective. Adds each ghost's row of `width` values to its owner's.
    void reverse_communicate(double *values, int width);

    // The pair style forwards LAMMPS's communication callbacks to these.
    int pack_forward(int count, const int *list, double *buffer, int pbc_flag,
                     const int *pbc) const;
    void unpack_forward(int count, int first, const double *buffer);
    int pack_reverse(int count, int first, double *buffer) const;
    void unpack_reverse(int count, const int *list, const double *buffer);

private:
    LAMMPS_NS::Pair *style;
    double local_center[3] = {};       // in fractional coordinates
    std::vector<double> ghost_centers; // of each ghost's subdomain, shifted to its image
    double *reverse_values = nullptr;
    ptrdiff_t width = 0;
};

} // namespace rbe
