// A plugin whose lj/cut/coul/long computes with a coefficient that differs from the one it reports.
// The /rbe variant reads the reported one, so it then has a wrong coefficient.
#include "host/registry.h"

#include "KSPACE/pair_lj_cut_coul_long.h"

namespace {

class PlantedPair : public LAMMPS_NS::PairLJCutCoulLong {
public:
    using PairLJCutCoulLong::PairLJCutCoulLong;

    void compute(int eflag, int vflag) override {
        const double reported = lj1[1][1];
        lj1[1][1] *= 1.01;
        PairLJCutCoulLong::compute(eflag, vflag);
        lj1[1][1] = reported;
    }
};

void *make_planted_pair(void *lmp) {
    return static_cast<LAMMPS_NS::Pair *>(new PlantedPair(static_cast<LAMMPS_NS::LAMMPS *>(lmp)));
}

} // namespace

extern "C" __attribute__((visibility("default"))) void lammpsplugin_init(void *lmp, void *handle,
                                                                         void *registrar) {
    rbe::Registry(lmp, handle, registrar).add_pair("lj/cut/coul/long", make_planted_pair);
}
