#include "model/erfc_error.h"

#include "base/macros.h"

#include <math.h>

/* The rms error of a pair force, relative to the bare Coulomb force, of Abramowitz and Stegun's
 * polynomial 7.1.26. LAMMPS uses it below the table's range, or with `table 0`. */
static constexpr double POLYNOMIAL_ERROR = 1e-7;

/* The table starts at r^2 = 2 in any units, unless `pair_modify tabinner` changes that. */
static constexpr double TABLE_MIN_R2 = 2;

/* The table is linear in s = r^2, with 2^m intervals per octave of s. Interpolating f = 1/sqrt(s)
 * over an interval h has an rms error of h^2 f''/sqrt(120), where h/s is 2^-m to 2^-(m+1). */
static double estimate_table_error(int table_bits, double cutoff) {
    const double octave_count = log2(cutoff * cutoff / TABLE_MIN_R2);
    const double m = table_bits - fmax(0.0, ceil(log2(octave_count)));
    return 0.75 / sqrt(120) * exp2(-2 * m);
}

/* The sum of r^-4 over the neighbors beyond min_distance, at uniform density. */
static double sum_inverse_r4(double density, double min_distance) {
    return 4 * RBE_PI * density / min_distance;
}

/* The pair errors are independent and proportional to q q / r^2, so the nearest neighbors dominate.
 * The sums of r^-4 assume a dense liquid: two neighbors at 1 angstrom, and beyond that at least 0.1
 * per cubic angstrom. */
double rbe_estimate_erfc_error(int table_bits, double cutoff, double angstrom,
                               double number_density) {
    const double density = fmax(0.1 / pow(angstrom, 3), number_density);
    double variance =
        pow(POLYNOMIAL_ERROR, 2) * (2 / pow(angstrom, 4) + sum_inverse_r4(density, angstrom));
    if (table_bits && cutoff * cutoff > TABLE_MIN_R2)
        variance += pow(estimate_table_error(table_bits, cutoff), 2) *
                    sum_inverse_r4(density, fmax(angstrom, sqrt(TABLE_MIN_R2)));
    return sqrt(variance);
}
