// The columns of compute rdf: g(r) and the coordination number for each pair of type ranges.
#pragma once

#include "pair/topology.h"

#include <vector>

namespace rbe {

class RdfColumns : protected LAMMPS_NS::Pointers {
public:
    // Takes the arguments of `compute`, which must be valid.
    RdfColumns(LAMMPS_NS::LAMMPS *lmp, int group_bit, int narg, char **arg);

    bool includes_types(int i, int j) const;

    // Both are collective.
    void count_atoms();
    void count_pairs(int new_bin_count, double new_bin_width);

    // Writes all columns except the first, from the last counts.
    void write_array(double **array) const;
    // Whether the last counts give the same array for either value of centers_on_lower_type,
    // although later ones may not.
    bool is_center_ambiguous() const;

    double get_bytes() const;

    double user_cutoff = 0;
    // For "2 1", LAMMPS of 2025 gives the coordination number of type 1, and later releases that
    // of type 2.
    bool centers_on_lower_type = false;

private:
    struct TypeRange {
        int low, high;
        bool contains(int type) const { return low <= type && type <= high; }
    };
    struct Column {
        TypeRange center, neighbor;
        bool is_descending() const {
            return center.low == center.high && neighbor.low == neighbor.high &&
                   center.low > neighbor.low;
        }
    };

    double sum_atom_counts(TypeRange range) const;

    int group_bit;
    std::vector<Column> columns;
    // Types that are in the same ranges share a class. It is -1 for a type that is in none.
    std::vector<int> class_of_type, class_representatives;
    Topology topology;

    std::vector<double> atom_counts; // by type
    std::vector<double> pair_counts; // by column and bin
    int bin_count = 0;
    double bin_width = 0;
};

} // namespace rbe
