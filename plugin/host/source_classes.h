// Access to classes whose headers are in LAMMPS's source but are not installed.
#pragma once

#include "lmptype.h"

#include <optional>
#include <vector>

namespace LAMMPS_NS {
class Atom;
class Dump;
class Fix;
class Pair;
} // namespace LAMMPS_NS

namespace rbe {

// An atom's 1-2, 1-3 and 1-4 neighbors. Those of bond separation k + 1 end before ids[ends[k]].
struct SpecialList {
    const int *ends = nullptr; // null if the atom has no list
    const LAMMPS_NS::tagint *ids = nullptr;
    LAMMPS_NS::tagint id_offset = 0; // to be added to each ID
};

// The nodes of a `pair_style table` entry are at r^2 = inner_r_2 + k spacing.
struct TableGrid {
    double inner_r_2, spacing;
};

// The arrays of fix drude. LAMMPS may reallocate them.
struct DrudeArrays {
    enum Role { unpolarizable, core, drude };
    int *roles;                           // by atom type
    const LAMMPS_NS::tagint *partner_ids; // by atom
};

struct SourceClasses {
    // The sub-styles that compute the pairs of two types, also before LAMMPS has mixed them.
    std::vector<LAMMPS_NS::Pair *> (*get_sub_styles_for_types)(const LAMMPS_NS::Pair &hybrid, int i,
                                                               int j);
    // The owning pointer of a sub-style in a hybrid style.
    LAMMPS_NS::Pair *&(*get_sub_style_pointer)(LAMMPS_NS::Pair &hybrid,
                                               const LAMMPS_NS::Pair *style);
    // For local atom i, under `atom_style template`.
    SpecialList (*get_template_special_list)(const LAMMPS_NS::Atom &atom, int i);
    const char *(*get_dump_style)(const LAMMPS_NS::Dump &dump);
    // Empty for a bitmapped table. pair_coeff must have set the types.
    std::optional<TableGrid> (*get_table_grid)(const LAMMPS_NS::Pair &table, int i, int j);
    DrudeArrays (*get_drude_arrays)(LAMMPS_NS::Fix &drude);
};

// Null in a plugin that was built from an installed LAMMPS's headers.
const SourceClasses *get_source_classes();

// For error messages about the features that such a plugin lacks.
constexpr char without_source_clause[] = "in a plugin built without LAMMPS's source";

} // namespace rbe
