#include "pair/omp_bonded_styles.h"

#include "angle.h"
#include "dihedral.h"
#include "force.h"
#include "lammps.h"

#include <string_view>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char charmm[] = "charmm", charmmfsw[] = "charmmfsw", buck6d[] = "cosine/buck6d";

// Accesses a protected member of Angle or Dihedral. It is never instantiated as an object.
template <class Style>
struct SuffixAccess : Style {
    static bool is_omp(const Style *style) {
        constexpr int omp_flag = 1 << 2; // Suffix::OMP, whose header is not installed
        return style && (style->*&SuffixAccess::suffix_flag & omp_flag);
    }
};

bool has_omp_as_second_suffix(const LAMMPS *lmp) {
    return lmp->suffix2 && std::string_view(lmp->suffix2) == "omp";
}

// The factories may outlive the LAMMPS instance that registered them.
std::string select_style_name(LAMMPS *lmp, const char *category, const std::string &base_name) {
    if (!lmp->suffix2 || has_omp_as_second_suffix(lmp)) return base_name;
    const std::string name = base_name + "/" + lmp->suffix2;
    return has_style(lmp, category, name) ? name : base_name;
}

void *make_buck6d(void *instance) {
    auto *lmp = static_cast<LAMMPS *>(instance);
    int suffix_used = 0;
    return lmp->force->new_angle(select_style_name(lmp, "angle", buck6d), 0, suffix_used);
}

} // namespace

// A hybrid's sub-style is named without the suffix that selected it.
Result check_bonded_styles(Force *force) {
    for (const std::string suffix : {"", "/omp"}) {
        for (const std::string name : {charmm, charmmfsw})
            if (force->dihedral &&
                SuffixAccess<Dihedral>::is_omp(force->dihedral_match(name + suffix)))
                return std::unexpected("dihedral style " + name + "/omp");
        if (force->angle && SuffixAccess<Angle>::is_omp(force->angle_match(buck6d + suffix)))
            return std::unexpected("angle style cosine/buck6d/omp");
    }
    return {};
}

void add_base_bonded_styles(const Registry &registry) {
    LAMMPS *lmp = registry.get_instance();
    if (!lmp ||
        (has_omp_as_second_suffix(lmp) && has_style(lmp, "angle", std::string(buck6d) + "/omp")))
        registry.add_angle("cosine/buck6d/rbe", make_buck6d);
}

} // namespace rbe
