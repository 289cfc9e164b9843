// The members of LAMMPS that differ only in name between the four kinds of term.
#pragma once

#include "bonded/base_terms.h"

#include "angle.h"
#include "atom.h"
#include "bond.h"
#include "dihedral.h"
#include "force.h"
#include "improper.h"
#include "lammps.h"
#include "neighbor.h"

#include <string>

namespace rbe {

template <class Style>
struct TermTraits;

#define RBE_TERM_TRAITS(Style, kind, atom_count)                                                   \
    template <>                                                                                    \
    struct TermTraits<LAMMPS_NS::Style> {                                                          \
        static constexpr char category[] = #kind;                                                  \
        static int get_type_count(const LAMMPS_NS::LAMMPS *lmp) {                                  \
            return lmp->atom->n##kind##types;                                                      \
        }                                                                                          \
        static TermList get_list(const LAMMPS_NS::LAMMPS *lmp) {                                   \
            return {lmp->neighbor->kind##list, lmp->neighbor->n##kind##list, (atom_count) + 1};    \
        }                                                                                          \
        static LAMMPS_NS::Style *make_style(LAMMPS_NS::LAMMPS *lmp, const std::string &name) {     \
            int suffix_used = 0;                                                                   \
            return lmp->force->new_##kind(name, 0, suffix_used);                                   \
        }                                                                                          \
    };
RBE_TERM_TRAITS(Bond, bond, 2)
RBE_TERM_TRAITS(Angle, angle, 3)
RBE_TERM_TRAITS(Dihedral, dihedral, 4)
RBE_TERM_TRAITS(Improper, improper, 4)
#undef RBE_TERM_TRAITS

} // namespace rbe
