#include "pair/sampled_styles.h"

#include <algorithm>

namespace rbe {

std::span<const SampledStyleInfo> get_sampled_styles() {
    using enum SampledStyleInfo::Form;
    static constexpr SampledStyleInfo styles[] = {{"beck", vdw},
                                                  {"born/gauss", vdw},
                                                  {"buck/mdf", vdw},
                                                  {"cosine/squared", vdw},
                                                  {"gauss/cut", vdw},
                                                  {"harmonic/cut", vdw},
                                                  {"lennard/mdf", vdw},
                                                  {"lj/class2/soft", vdw},
                                                  {"lj/cubic", vdw},
                                                  {"lj/cut/soft", vdw},
                                                  {"lj/expand", vdw},
                                                  {"lj/gromacs", vdw},
                                                  {"lj/mdf", vdw},
                                                  {"lj/sdk", vdw},
                                                  {"lj/smooth", vdw},
                                                  {"lj/smooth/linear", vdw},
                                                  {"lj/spica", vdw},
                                                  {"lj96/cut", vdw},
                                                  {"mie/cut", vdw},
                                                  {"morse/smooth/linear", vdw},
                                                  {"morse/soft", vdw},
                                                  {"nm/cut", vdw},
                                                  {"pedone", vdw},
                                                  {"soft", vdw},
                                                  {"ufm", vdw},
                                                  {"wf/cut", vdw},
                                                  {"yukawa", vdw},
                                                  {"table", vdw_table},
                                                  {"lj/expand/coul/long", vdw_ewald},
                                                  {"lj/sdk/coul/long", vdw_ewald},
                                                  {"lj/spica/coul/long", vdw_ewald},
                                                  {"nm/cut/coul/long", vdw_ewald},
                                                  {"tip4p/long", vdw_ewald},
                                                  {"born/coul/dsf", vdw_coulomb},
                                                  {"born/coul/dsf/cs", vdw_coulomb},
                                                  {"born/coul/wolf", vdw_coulomb},
                                                  {"born/coul/wolf/cs", vdw_coulomb},
                                                  {"buck/coul/cut", vdw_coulomb},
                                                  {"coul/cut", vdw_coulomb},
                                                  {"coul/cut/global", vdw_coulomb},
                                                  {"coul/cut/soft", vdw_coulomb},
                                                  {"coul/debye", vdw_coulomb},
                                                  {"coul/dsf", vdw_coulomb},
                                                  {"coul/long/soft", vdw_coulomb},
                                                  {"coul/slater/cut", vdw_coulomb},
                                                  {"coul/wolf", vdw_coulomb},
                                                  {"coul/wolf/cs", vdw_coulomb},
                                                  {"lj/charmm/coul/charmm", vdw_coulomb},
                                                  {"lj/charmm/coul/charmm/implicit", vdw_coulomb},
                                                  {"lj/charmm/coul/long/soft", vdw_coulomb},
                                                  {"lj/charmmfsw/coul/charmmfsh", vdw_coulomb},
                                                  {"lj/class2/coul/cut", vdw_coulomb},
                                                  {"lj/class2/coul/cut/soft", vdw_coulomb},
                                                  {"lj/class2/coul/long/soft", vdw_coulomb},
                                                  {"lj/cut/coul/cut", vdw_coulomb},
                                                  {"lj/cut/coul/cut/soft", vdw_coulomb},
                                                  {"lj/cut/coul/debye", vdw_coulomb},
                                                  {"lj/cut/coul/dsf", vdw_coulomb},
                                                  {"lj/cut/coul/long/soft", vdw_coulomb},
                                                  {"lj/cut/coul/wolf", vdw_coulomb},
                                                  {"lj/cut/tip4p/long/soft", vdw_coulomb},
                                                  {"lj/gromacs/coul/gromacs", vdw_coulomb},
                                                  {"nm/cut/coul/cut", vdw_coulomb},
                                                  {"tip4p/long/soft", vdw_coulomb},
                                                  {"thole", thole},
                                                  {"coul/tt", tang_toennies},
                                                  {"lj/cut/thole/long", vdw_ewald_thole}};
    return styles;
}

const SampledStyleInfo *find_sampled_style(std::string_view name) {
    const std::span<const SampledStyleInfo> styles = get_sampled_styles();
    const auto found = std::ranges::find(styles, name, &SampledStyleInfo::name);
    return found == styles.end() ? nullptr : &*found;
}

} // namespace rbe
