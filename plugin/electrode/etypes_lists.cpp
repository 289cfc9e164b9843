#include "electrode/etypes_lists.h"

#include "host/internal_fix.h"
#include "host/known_styles.h"
#include "host/versions/electrode_lists.h"

#include "atom.h"
#include "neigh_list.h"
#include "neighbor.h"

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr char etypes_lists_fix_style[] = "RBE_ETYPES";

class FixEtypesLists : public InternalFix {
public:
    using InternalFix::InternalFix;
    int setmask() override { return FixConst::PRE_NEIGHBOR | FixConst::MIN_PRE_NEIGHBOR; }

    void setup_pre_neighbor() override {
        for (Fix *fix : find_fixes(lmp, Trait::is_electrode))
            if (const NeighList *list = neighbor->find_list(fix, versions::among_electrodes))
                keep_all_electrode_pairs(*list);
    }

private:
    void keep_all_electrode_pairs(const NeighList &list) const {
        for (int i = 1; list.iskip && i <= atom->ntypes; i++)
            for (int j = 1; j <= atom->ntypes; j++)
                if (!list.iskip[i] && !list.iskip[j]) list.ijskip[i][j] = 0;
    }
};

} // namespace

void complete_etypes_lists(LAMMPS *lmp) {
    set_internal_fix(lmp, etypes_lists_fix_style, !find_fixes(lmp, Trait::is_electrode).empty());
}

void add_etypes_fix(const Registry &registry) {
    registry.add_fix(etypes_lists_fix_style, make_fix<FixEtypesLists>);
}

} // namespace rbe
