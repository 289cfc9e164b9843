// Maps LAMMPS atom types to indices of the pair model. With many types the model includes only
// those that have occurred on this rank, so that a model update costs nothing for unused types.
#pragma once

#include <span>
#include <vector>

namespace rbe {

class TypeMap {
public:
    // `maps_all_types` is for a caller that does not call update().
    void reset(int type_count, bool maps_all_types = false) {
        constexpr int max_unmapped_count = 32;
        is_identity = maps_all_types || type_count <= max_unmapped_count;
        types = {1}; // LAMMPS counts from 1. The core merges this copy with the original.
        index_of_type.assign(type_count + 1, 0);
        for (int type = 1; is_identity && type <= type_count; type++) add_type(type);
    }

    // Returns whether a type was added.
    bool update(std::span<const int> atom_types) {
        if (is_identity) return false;
        const size_t previous_count = types.size();
        atom_indices.clear();
        for (const int type : atom_types) {
            if (!contains(type)) add_type(type);
            atom_indices.push_back(index_of_type[type]);
        }
        return types.size() > previous_count;
    }

    bool has_all_types() const { return is_identity; }
    bool contains(int type) const { return index_of_type[type] != 0; }
    // LAMMPS's type for each index of the model.
    const std::vector<int> &get_types() const { return types; }
    // The index of each atom of the last update().
    const int *get_atom_indices(const int *atom_types) const {
        return is_identity ? atom_types : atom_indices.data();
    }

private:
    void add_type(int type) {
        index_of_type[type] = static_cast<int>(types.size());
        types.push_back(type);
    }

    bool is_identity = true;
    std::vector<int> types, index_of_type, atom_indices;
};

} // namespace rbe
