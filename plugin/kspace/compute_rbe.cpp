#include "kspace/compute_rbe.h"

#include "kspace/kspace_rbe.h"

#include "error.h"
#include "force.h"
#include "update.h"

using namespace LAMMPS_NS;

namespace rbe {

ComputeRBE::ComputeRBE(LAMMPS *lmp, int narg, char **arg) : Compute(lmp, narg, arg) {
    if (narg != 3)
        error->all(FLERR, "Illegal compute rbe command: expected no arguments, got " +
                              std::to_string(narg - 3));
    vector_flag = 1;
    size_vector = 3;
    extvector = 0;
    vector = values;
}

void ComputeRBE::compute_values() {
    const auto *style = dynamic_cast<const KSpaceRBE *>(force->kspace);
    const auto info = style ? style->get_info() : std::nullopt;
    if (!info) error->all(FLERR, "Compute rbe needs kspace style rbe");
    values[0] = info->batch;
    values[1] = info->noise;
    values[2] = info->heating;
}

void ComputeRBE::compute_vector() {
    invoked_vector = update->ntimestep;
    compute_values();
}

} // namespace rbe
