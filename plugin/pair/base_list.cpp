#include "pair/base_list.h"

#include "host/internal_fix.h"
#include "host/known_styles.h"
#include "host/source_classes.h"
#include "host/sub_styles.h"

#include "neigh_list.h"
#include "neighbor.h"
#include "output.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <string_view>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char base_list_fix_style[] = "RBE_LISTS";

class FixBaseLists : public InternalFix {
public:
    using InternalFix::InternalFix;
    int setmask() override { return FixConst::POST_RUN; }
    void post_run() override {
        for (const SubStyle &style : get_sub_styles(force))
            if (is_rbe_variant(style) && style.pair->list && style.pair->list->occasional)
                neighbor->build_one(style.pair->list);
    }
};

// Without LAMMPS's source headers, the style of a dump cannot be read.
bool may_write_image(const Output &output, bigint timestep) {
    if (output.next_dump_any != timestep && !output.any_time_dumps) return false;
    return std::any_of(output.dump, output.dump + output.ndump, [](const Dump *dump) {
        if (!get_source_classes()) return true;
        const std::string_view style = get_source_classes()->get_dump_style(*dump);
        return style == "image" || style == "movie";
    });
}

} // namespace

bool needs_perpetual_list(LAMMPS *lmp) {
    return std::ranges::any_of(lmp->modify->get_fix_list(), [](const Fix *fix) {
        return has_trait(StyleKind::fix, fix->style, Trait::reads_pair_list);
    });
}

bool is_list_read_before_next_step(LAMMPS *lmp) {
    const Update &update = *lmp->update;
    const auto balances_by_next_step = [&](const Fix *fix) {
        return std::string_view(fix->style) == "balance" &&
               (!fix->force_reneighbor || fix->next_reneighbor <= update.ntimestep + 1);
    };
    // Setup writes the dumps before it schedules them.
    return std::ranges::any_of(lmp->modify->get_fix_list(), balances_by_next_step) ||
           may_write_image(*lmp->output,
                           update.setupflag ? lmp->output->next_dump_any : update.ntimestep);
}

void add_post_run_list_build(LAMMPS *lmp) { set_internal_fix(lmp, base_list_fix_style, true); }

void add_base_list_fix(const Registry &registry) {
    registry.add_fix(base_list_fix_style, make_fix<FixBaseLists>);
}

} // namespace rbe
