#include "constraints/fix_shake_rbe.h"

#include "constraints/shake_solver.h"
#include "host/argument_pointers.h"
#include "host/internal_fix.h"
#include "host/scoped_value.h"
#include "host/versions/members.h"

#include "comm.h"
#include "error.h"
#include "library.h"

#include <algorithm>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Both the ID and the style name of the solver.
constexpr char shake_solver_name[] = "RBE_SHAKE";

void rename_fix(Fix &fix, const std::string &id, const std::string &style) {
    delete[] std::exchange(fix.id, utils::strdup(id));
    delete[] std::exchange(fix.style, utils::strdup(style));
}

// The script's ID goes to LAMMPS's fix, since other commands look that up by its ID or its style.
class FixShakeRBE : public ShakeSolver {
public:
    FixShakeRBE(LAMMPS *lmp, int narg, char **arg)
        : ShakeSolver(lmp, narg, arg), arguments(arg, arg + narg) {}

    void post_constructor() override;

private:
    bool is_next_to(const Fix *other) const;
    void add_base_fix();

    std::vector<std::string> arguments;
};

// Whether no fix of the script lies between the two. Null stands for the end of the list.
bool FixShakeRBE::is_next_to(const Fix *other) const {
    const std::vector<Fix *> &fixes = modify->get_fix_list();
    const auto own = std::ranges::find(fixes, this), found = std::ranges::find(fixes, other);
    return std::none_of(std::min(own, found) + 1, std::max(own, found), is_script_fix);
}

// On a device, the suffix selects shake/rbe/kk if the plugin has it, and otherwise shake/kk.
void FixShakeRBE::add_base_fix() {
    arguments[2] = "shake";
    std::vector<char *> pointers = make_argument_pointers(arguments);
    char device_suffix[] = "rbe/kk";
    const ScopedValue<char *> suffix(lmp->suffix, device_suffix);
    Fix *shake = modify->add_fix(static_cast<int>(pointers.size()), pointers.data(), is_on_device);
    if (!is_on_device) set_base(*shake);
    if (std::string_view(shake->style) == "shake/rbe/kk") rename_fix(*shake, base_id, "shake/rbe");
}

// A redefined fix keeps its index in the list. LAMMPS has put this object there, so the base fix
// replaces the previous solver, which is next to it.
void FixShakeRBE::post_constructor() {
    Fix *previous = modify->get_fix_by_id(shake_solver_name);
    const bool replaces_previous = previous && is_next_to(previous);
    if (!replaces_previous && !is_next_to(nullptr)) {
        versions::set_fix_mask(*modify, this, 0);
        error->all(FLERR, "Fix " + base_id + " was defined without the rbe suffix, so use 'unfix " +
                              base_id + "' before defining it with that suffix");
    }

    if (replaces_previous) {
        rename_fix(*previous, base_id, "shake");
        previous->igroup = igroup;
    } else if (previous) {
        modify->delete_fix(shake_solver_name);
    }
    rename_fix(*this, shake_solver_name, shake_solver_name);
    versions::set_fix_mask(*modify, this, setmask());
    igroup = 0; // This fix outlives `unfix`, and must not prevent the deletion of the group.
    add_base_fix();

    // The base fix has checked the arguments.
    tolerance = utils::numeric(FLERR, arguments[3], false, lmp);
    max_iterations = utils::inumeric(FLERR, arguments[4], false, lmp);
    statistics_interval = utils::inumeric(FLERR, arguments[5], false, lmp);
    if (!is_on_device && comm->me == 0) utils::logmesg(lmp, "  rbe replaces fix shake\n");
}

} // namespace

void add_shake_fix(const Registry &registry) {
    if (lammps_config_has_package("RIGID")) registry.add_fix("shake/rbe", make_fix<FixShakeRBE>);
}

} // namespace rbe
