#include "model/charges.h"

#include "base/status.h"
#include "base/waters.h"
#include "exchange/ranks.h"

#include <math.h>

typedef double rbe_real, rbe_number, rbe_wide;
#include "base/fractional.h"

enum { ATOMS, CHARGED, Q2, Q4, ERRORS, SUM_COUNT };

/* Adds this rank's atoms to `sums`, and stops at the first invalid one. */
static rbe_status sum_local_charges(const rbe_box *box, const rbe_atoms *atoms,
                                    double sums[SUM_COUNT], rbe_error *error) {
    const rbe_status status = rbe_validate_atoms(atoms, error);
    if (status != RBE_OK) return status;
    if (atoms->count > 0 && !(atoms->positions && atoms->charges))
        return rbe_report_error(error, RBE_BAD_ATOMS,
                                "atoms.%s is null with atoms.count = %d; setup needs host arrays",
                                atoms->positions ? "charges" : "positions", atoms->count);
    for (ptrdiff_t i = 0; i < atoms->count; i++) {
        const double q = atoms->charges[i], *r = atoms->positions + 3 * i;
        if (!isfinite(q))
            return rbe_report_error(error, RBE_BAD_ATOMS, "atoms.charges[%td] = %g is not finite",
                                    i, q);
        double s[3];
        rbe_compute_fractional(box, r, s);
        if (!(fabs(s[0]) <= 1 && fabs(s[1]) <= 1 && fabs(s[2]) <= 1))
            return rbe_report_error(
                error, RBE_BAD_ATOMS,
                "atom %td at (%g, %g, %g) has a non-finite or out-of-range position", i, r[0], r[1],
                r[2]);
        sums[CHARGED] += q != 0;
        sums[Q2] += q * q;
        sums[Q4] += (q * q) * (q * q);
    }
    return RBE_OK;
}

rbe_status rbe_measure_charges(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                               rbe_charge_stats *charges, rbe_error *error) {
    double sums[SUM_COUNT] = {[ATOMS] = atoms->count};
    sums[ERRORS] = sum_local_charges(box, atoms, sums, error) != RBE_OK;
    rbe_sum_over_ranks(ranks, sums, SUM_COUNT);
    if (sums[ERRORS] != 0) return RBE_BAD_ATOMS;

    *charges =
        (rbe_charge_stats){.atom_count = fmax(sums[ATOMS], 1),
                           .charged_fraction = sums[CHARGED] > 0 ? sums[CHARGED] / sums[ATOMS] : 1,
                           .q2 = sums[Q2],
                           .q4 = sums[Q4],
                           .volume = box->volume,
                           .clustering = 1,
                           .tail_excess = 1,
                           .close_q2 = INFINITY};
    return RBE_OK;
}
