// The textbook Ewald sum, by explicit loops over k-vectors and pairs. It has no code in common with
// the library.
#pragma once

#include "system.h"

// Includes the self and background terms. Sums the k-vectors up to k = kmax_over_g * g; the default
// converges to about 1e-13.
Result compute_reference_kspace(const System &system, double g, double kmax_over_g = 11);

// Computes only the totals and the forces, over all images within the cutoff.
Result compute_reference_real_space(const System &system, double g, double cutoff);

// The totals and the forces of the full periodic sum, with an independently chosen g.
Result compute_reference_total(const System &system, double tolerance);

// The energy and the forces of the full sum, with no periodic images along z.
Result compute_reference_slab(const System &system, double tolerance);

double compute_volume(const rbe_cell &cell);
