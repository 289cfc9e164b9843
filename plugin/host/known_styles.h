// The properties of LAMMPS's styles and commands that the plugin depends on, by style name.
#pragma once

#include <string>
#include <vector>

namespace LAMMPS_NS {
class Compute;
class Fix;
class LAMMPS;
} // namespace LAMMPS_NS

namespace rbe {

enum class StyleKind { pair, fix, compute, command };

enum class Trait {
    // Its results are the same for any g_ewald. A style without this trait is assumed to depend on
    // g_ewald, which is the safe default for styles that LAMMPS adds later.
    independent_of_splitting,
    compares_energies,
    changes_charges,        // or the number of atoms, during a run
    is_unmarked_thermostat, // extract("t_target") returns null
    reads_pair_list,        // on any step, possibly through the library interface
    is_electrode,
    is_rigid_integrator,
    is_rigid_thermostat,    // Nose-Hoover; the `langevin` keyword does not show in the style name
    prescribes_motion,      // forces do not affect the trajectory of its atoms
    is_core_shell,          // belongs to the adiabatic core-shell model
    scales_coulomb_terms,   // may set the `scale` parameter of a pair or kspace style
    finds_pair_by_suffix,   // may look up a pair style with only the first suffix
    holds_pair_pointers,    // to coefficients, from one run to the next
    reads_sub_style_energy, // of one sub-style of a hybrid pair style
    replaces_kspace_style,  // during a run
    scales_sub_styles,      // multiplies each sub-style's results by a factor
    uses_scaled_charges,    // divided by the local dielectric constant
    reads_kspace_g_ewald,   // tables and formulas have a fixed g_ewald instead
    calls_fix_shake,        // directly, within a step
    supports_force_styles,  // a pair, bonded or kspace style needs it to compute forces
    has_hidden_state,       // which each force evaluation changes
    has_tip4p_self_energy,  // its result depends on g_ewald with a TIP4P pair style
};

// The name without the suffix of any accelerator package, or /rbe.
std::string strip_suffixes(std::string name);

// The name may have a suffix.
bool has_trait(StyleKind kind, const std::string &name, Trait trait);

// The defined fixes or computes whose style has the trait, in LAMMPS's order.
std::vector<LAMMPS_NS::Fix *> find_fixes(const LAMMPS_NS::LAMMPS *lmp, Trait trait);
std::vector<LAMMPS_NS::Compute *> find_computes(const LAMMPS_NS::LAMMPS *lmp, Trait trait);

} // namespace rbe
