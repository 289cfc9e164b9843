// The pair styles of the form V(r) + q_i q_j C(r) that have no formula in src/pair/potentials/.
// Their functions are sampled from the base style.
#pragma once

#include <span>
#include <string_view>

namespace rbe {

struct SampledStyleInfo {
    enum Form {
        vdw,            // no Coulomb term
        vdw_table,      // likewise, and interpolated on a uniform grid in r^2
        vdw_ewald,      // the real-space Ewald term, which the kernels compute analytically
        vdw_coulomb,    // any other Coulomb term
        thole,          // a Coulomb term between the charges of Drude dipoles
        tang_toennies,  // the same between dipoles and unpolarizable atoms
        vdw_ewald_thole // the sum of vdw_ewald and thole
    };

    const char *name;
    Form form;

    bool has_ewald_term() const { return form == vdw_ewald || form == vdw_ewald_thole; }
    bool has_only_dipole_term() const { return form == thole || form == tang_toennies; }
    bool needs_fix_drude() const { return has_only_dipole_term() || form == vdw_ewald_thole; }
};

std::span<const SampledStyleInfo> get_sampled_styles();

// Null for any other style.
const SampledStyleInfo *find_sampled_style(std::string_view name);

} // namespace rbe
