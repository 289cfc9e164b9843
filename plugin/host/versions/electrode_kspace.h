// The interface through which the electrode fixes call a kspace style. RBE_WITH_ELECTRODE_KSPACE
// is defined if this build has it.
#pragma once

#if defined(RBE_WITH_LAMMPS_SOURCE)

#include "ELECTRODE/electrode_kspace.h"
#define RBE_WITH_ELECTRODE_KSPACE

#elif RBE_LAMMPS_VERSION >= 20250722 && RBE_LAMMPS_VERSION <= 20261230

// LAMMPS does not install the header. These releases all have this vtable layout, and 4 Feb 2025
// does not.
#include "lmptype.h"
#define RBE_WITH_ELECTRODE_KSPACE

namespace LAMMPS_NS {

class ElectrodeKSpace {
public:
    virtual ~ElectrodeKSpace() noexcept(false) = default;
    virtual void compute_vector(double *potentials, int sensor_groupbit, int source_groupbit,
                                bool invert_sources) = 0;
    virtual void compute_vector_corr(double *potentials, int sensor_groupbit, int source_groupbit,
                                     bool invert_sources) = 0;
    virtual void compute_matrix(bigint *row_indices, double **matrix, bool timed) = 0;
    virtual void compute_matrix_corr(bigint *row_indices, double **matrix) = 0;
};

} // namespace LAMMPS_NS

#endif
