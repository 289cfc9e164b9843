// Verifies the coefficients that BaseModel reads from a restart record against the base style.
#pragma once

#include "host/result.h"
#include "pair/base_model.h"

namespace LAMMPS_NS {
class LAMMPS;
}

namespace rbe {

// Compares the van der Waals energy and force of the SIMD kernels with base.single(), at four
// distances for each pair among at most 16 types. The error names the first mismatch. For a style
// without single() or without a van der Waals term, it checks only the length of the record.
//
// Collective, with the same result on all ranks. Call it after the base style's init_style().
// `is_shifted` is `pair_modify shift`.
[[nodiscard]] Result check_coefficients(LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::Pair &base,
                                        const BaseStyleInfo &info, bool is_shifted,
                                        bool is_sub_style);

} // namespace rbe
