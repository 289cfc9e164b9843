#include "host/source_classes.h"

#ifndef RBE_WITH_LAMMPS_SOURCE

const rbe::SourceClasses *rbe::get_source_classes() { return nullptr; }

#else

#include "DRUDE/fix_drude.h"
#include "atom.h"
#include "atom_vec.h"
#include "dump.h"
#include "molecule.h"
#include "pair_hybrid.h"
#include "pair_table.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Gives access to the protected members of PairHybrid. It is never instantiated.
struct HybridAccess : PairHybrid {
    // A type pair without pair_coeff belongs to the sub-styles of type i, which mix its
    // coefficients.
    static std::vector<Pair *> get_sub_styles_for_types(const Pair &pair, int i, int j) {
        const auto &hybrid = dynamic_cast<const PairHybrid &>(pair);
        std::vector<Pair *> matches;
        if (!hybrid.setflag[i][j]) j = i;
        matches.reserve((hybrid.*&HybridAccess::nmap)[i][j]);
        for (int k = 0; k < (hybrid.*&HybridAccess::nmap)[i][j]; k++)
            matches.push_back(
                (hybrid.*&HybridAccess::styles)[(hybrid.*&HybridAccess::map)[i][j][k]]);
        return matches;
    }

    static Pair *&get_sub_style_pointer(Pair &pair, const Pair *style) {
        auto &hybrid = dynamic_cast<PairHybrid &>(pair);
        Pair **style_array = hybrid.*&HybridAccess::styles;
        return *std::find(style_array, style_array + hybrid.*&HybridAccess::nstyles, style);
    }
};

// Gives access to the protected members of PairTable. It is never instantiated.
struct TableAccess : PairTable {
    static std::optional<TableGrid> get_grid(const Pair &pair, int i, int j) {
        const auto &style = dynamic_cast<const PairTable &>(pair);
        if (style.*&TableAccess::tabstyle == BITMAP) return std::nullopt;
        const Table &table = (style.*&TableAccess::tables)[(style.*&TableAccess::tabindex)[i][j]];
        return TableGrid{table.innersq, table.delta};
    }
};

// A dynamic_cast would need the type information of a package that LAMMPS may lack.
DrudeArrays get_drude_arrays(Fix &fix) {
    static_assert(DrudeArrays::core == int{CORE_TYPE} && DrudeArrays::drude == int{DRUDE_TYPE});
    auto &drude = static_cast<FixDrude &>(fix); // NOLINT(*-static-cast-downcast)
    return {drude.drudetype, drude.drudeid};
}

SpecialList get_template_special_list(const Atom &atom, int i) {
    if (atom.molindex[i] < 0) return {};
    const Molecule *molecule = atom.avec->onemols[atom.molindex[i]];
    if (!molecule->nspecial) return {};
    const int template_index = atom.molatom[i];
    return {molecule->nspecial[template_index], molecule->special[template_index],
            atom.tag[i] - template_index - 1};
}

const char *get_dump_style(const Dump &dump) { return dump.style; }

} // namespace

const SourceClasses *get_source_classes() {
    static constexpr SourceClasses classes{HybridAccess::get_sub_styles_for_types,
                                           HybridAccess::get_sub_style_pointer,
                                           get_template_special_list,
                                           get_dump_style,
                                           TableAccess::get_grid,
                                           get_drude_arrays};
    return &classes;
}

} // namespace rbe

#endif
