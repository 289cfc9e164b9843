// Measures the kernels on the run's atoms. Both checks are collective, read the host arrays, and
// change no force.
#pragma once

#include "bonded/term_evaluator.h"

namespace rbe {

// Compares the forces, the energies and the virials with those of `base`, which must run on the
// host. The value is false if there is no term to compare.
std::expected<bool, std::string> compare_with_base(LAMMPS_NS::LAMMPS *lmp, TermEvaluator &evaluator,
                                                   BaseTerms &base);

// Root mean squares over all atoms, in force units.
struct RoundingError {
    double error, force;
};

// Compares single with double precision.
RoundingError measure_rounding_error(LAMMPS_NS::LAMMPS *lmp, TermEvaluator &evaluator,
                                     const TermList &list);

} // namespace rbe
