// Finds the four-site waters among a rank's atoms.
#pragma once

#include "rbe.h"

#include "pointers.h"

#include <vector>

namespace rbe {

class Tip4p : protected LAMMPS_NS::Pointers {
public:
    // Reads the water model from the pair, bond and angle styles.
    explicit Tip4p(LAMMPS_NS::LAMMPS *lmp);

    // Needed whenever the atoms have been reordered.
    void find_water_molecules();
    // Call it after find_water_molecules(). Adds the molecules whose oxygen is a ghost atom i with
    // ignored[i] false.
    void add_ghost_waters(const bool *ignored);
    rbe_waters get_waters() const {
        return {static_cast<int>(atom_indices.size() / 3), atom_indices.data(), alpha};
    }

    int get_oxygen_type() const { return oxygen_type; }
    int get_hydrogen_type() const { return hydrogen_type; }
    // For the local oxygen `id`, on this rank only.
    [[noreturn]] void report_missing_hydrogen(LAMMPS_NS::tagint id) const;

private:
    template <class Value>
    Value extract_pair_value(const char *name) const;

    // The index of the closest image of the atom whose ID is the oxygen's plus id_offset, or -1 if
    // that is missing or is not a hydrogen.
    int find_hydrogen(int oxygen, int id_offset) const;

    int oxygen_type, hydrogen_type;
    double alpha = 0;
    std::vector<int> atom_indices;
};

} // namespace rbe
