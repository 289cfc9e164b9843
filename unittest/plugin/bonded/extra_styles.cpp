// A plugin with the styles of LAMMPS's EXTRA-MOLECULE package that the tests need.
#include "host/registry.h"

#include "EXTRA-MOLECULE/angle_cosine_periodic.h"
#include "EXTRA-MOLECULE/angle_fourier.h"
#include "EXTRA-MOLECULE/dihedral_fourier.h"
#include "EXTRA-MOLECULE/improper_fourier.h"

using namespace LAMMPS_NS;

namespace {

template <class Style>
void *make_style(void *lmp) {
    return new Style(static_cast<LAMMPS *>(lmp));
}

} // namespace

extern "C" [[gnu::visibility("default")]] void lammpsplugin_init(void *lmp, void *handle,
                                                                 void *registrar) {
    const rbe::Registry registry(lmp, handle, registrar);
    registry.add_angle("cosine/periodic", make_style<AngleCosinePeriodic>);
    registry.add_angle("fourier", make_style<AngleFourier>);
    registry.add_dihedral("fourier", make_style<DihedralFourier>);
    registry.add_improper("fourier", make_style<ImproperFourier>);
}
