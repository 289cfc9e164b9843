#include "host/known_styles.h"

#include "compute.h"
#include "fix.h"
#include "lammps.h"
#include "modify.h"

#include <algorithm>
#include <ranges>
#include <string_view>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// The patterns are separated by spaces. "x/" matches a prefix, "/x" a suffix and "*x" a substring;
// any other pattern matches a whole name.
struct TraitRow {
    StyleKind kind;
    Trait trait;
    std::string_view patterns;
};

constexpr TraitRow trait_table[] = {
    // Their real-space term is the exact complement of the k-space sum, unlike that of a soft-core
    // style.
    {StyleKind::pair, Trait::independent_of_splitting,
     " born/coul/long born/coul/long/cs buck/coul/long buck/coul/long/cs coul/long coul/long/cs "
     "lj/charmm/coul/long lj/charmmfsw/coul/long lj/class2/coul/long lj/class2/coul/long/cs "
     "lj/cut/coul/long lj/cut/coul/long/cs lj/cut/thole/long lj/cut/tip4p/long "
     "lj/expand/coul/long lj/spica/coul/long nm/cut/coul/long tip4p/long "},
    // Fix adapt and the electrode fixes depend on their arguments: see kspace/splitting_rules.cpp.
    {StyleKind::fix, Trait::independent_of_splitting,
     " DUMMY GROUP MINIMIZE OMP STORE/ accelerate/cos addforce addtorque "
     "addtorque/ atom/swap ave/ aveforce balance bond/ box/relax cmap colvars deform deform/ "
     "deposit "
     "drude drude/ dt/reset efield efield/ ehex enforce2d evaporate gjf gld gle gravity halt heat "
     "indent langevin langevin/ lineforce momentum momentum/ move nph nph/ npt npt/ nve nve/ nvt "
     "nvt/ planeforce plumed press/ print property/atom qeq/ rattle recenter restrain rigid rigid/ "
     "setforce shake smd spring spring/ store/ temp/ tgnpt/drude tgnvt/drude thermal/conductivity "
     "vector viscosity viscous wall/ "},
    {StyleKind::compute, Trait::independent_of_splitting,
     " /chunk adf aggregate/atom angle angle/local bond bond/local centro/atom "
     "centroid/stress/atom "
     "chunk/ cluster/atom cna/atom com coord/atom count/type dihedral dihedral/local dipole "
     "dipole/ displace/atom erotate/ fragment/atom global/atom gyration gyration/ heat/flux "
     "improper improper/local ke ke/ momentum msd msd/ orientorder/atom pe pe/atom pressure "
     "property/ rbe rdf reduce reduce/ rigid/local slice stress/atom temp temp/ vacf "
     "viscosity/cos voronoi/atom "},
    {StyleKind::fix, Trait::compares_energies,
     " atom/swap charge/regulation gcmc gemc hmc mdi/qmmm mol/swap neighbor/swap numdiff "
     "numdiff/virial sgcmc widom "},
    {StyleKind::compute, Trait::compares_energies, " born/matrix fep fep/ta "},
    {StyleKind::command, Trait::compares_energies, " temper temper/ "},
    {StyleKind::fix, Trait::changes_charges, " adapt bond/react deposit evaporate qeq/ "},
    {StyleKind::fix, Trait::is_unmarked_thermostat,
     " gjf gld langevin/drude tgnpt/drude tgnvt/drude "},
    {StyleKind::fix, Trait::reads_pair_list, " external mdi/ python/ "},
    {StyleKind::fix, Trait::is_electrode, " electrode/ "},
    {StyleKind::fix, Trait::is_rigid_integrator, " rigid rigid/ "},
    {StyleKind::fix, Trait::is_rigid_thermostat,
     " rigid/npt rigid/npt/small rigid/nvt rigid/nvt/small "},
    {StyleKind::fix, Trait::prescribes_motion, " move "},
    {StyleKind::pair, Trait::is_core_shell, " /cs "},
    {StyleKind::compute, Trait::is_core_shell, " temp/cs "},
    {StyleKind::fix, Trait::scales_coulomb_terms, " adapt "},
    {StyleKind::fix, Trait::finds_pair_by_suffix, " adapt adapt/ "},
    {StyleKind::compute, Trait::holds_pair_pointers, " fep fep/ "},
    {StyleKind::compute, Trait::reads_sub_style_energy, " pair ti "},
    {StyleKind::fix, Trait::replaces_kspace_style, " tune/kspace "},
    {StyleKind::pair, Trait::scales_sub_styles, " hybrid/scaled "},
    {StyleKind::pair, Trait::uses_scaled_charges, " *dielectric "},
    {StyleKind::pair, Trait::reads_kspace_g_ewald, " */long *streitz "},
    {StyleKind::fix, Trait::calls_fix_shake, " ehex "},
    {StyleKind::fix, Trait::supports_force_styles,
     " GPU INTEL OMP RBE_CHECK RBE_ETYPES RBE_GHOSTS RBE_LISTS "},
    {StyleKind::pair, Trait::has_hidden_state, " *dpd *brownian "},
    {StyleKind::fix, Trait::has_hidden_state, " *HISTORY PERI_NEIGH REAXFF "},
    {StyleKind::compute, Trait::has_tip4p_self_energy, " pe/atom "},
};

bool matches_pattern(std::string_view name, std::string_view pattern) {
    if (pattern.starts_with('*')) return name.contains(pattern.substr(1));
    if (pattern.starts_with('/')) return name.ends_with(pattern);
    if (pattern.ends_with('/')) return name.starts_with(pattern);
    return !pattern.empty() && name == pattern;
}

bool matches_any_pattern(std::string_view name, std::string_view patterns) {
    return std::ranges::any_of(std::views::split(patterns, ' '), [name](auto pattern) {
        return matches_pattern(name, {pattern.begin(), pattern.end()});
    });
}

template <class Style>
std::vector<Style *> filter_by_trait(std::vector<Style *> styles, StyleKind kind, Trait trait) {
    std::erase_if(styles,
                  [=](const Style *style) { return !has_trait(kind, style->style, trait); });
    return styles;
}

} // namespace

std::string strip_suffixes(std::string name) {
    for (const std::string_view suffix :
         {"/host", "/device", "/kk", "/omp", "/opt", "/intel", "/gpu", "/rbe"})
        if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
    return name;
}

bool has_trait(StyleKind kind, const std::string &name, Trait trait) {
    return std::ranges::any_of(trait_table, [&](const TraitRow &row) {
        return row.kind == kind && row.trait == trait &&
               matches_any_pattern(strip_suffixes(name), row.patterns);
    });
}

std::vector<Fix *> find_fixes(const LAMMPS *lmp, Trait trait) {
    return filter_by_trait(lmp->modify->get_fix_list(), StyleKind::fix, trait);
}

std::vector<Compute *> find_computes(const LAMMPS *lmp, Trait trait) {
    return filter_by_trait(lmp->modify->get_compute_list(), StyleKind::compute, trait);
}

} // namespace rbe
