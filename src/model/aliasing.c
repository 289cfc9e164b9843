#include "model/aliasing.h"

#include <string.h>

enum { ALIAS_COUNT = 3 };

/* |rho|^2 divided by the sum of q^2, which is 1 for uncorrelated charges. SHORT_WAVE_STRUCTURE is
 * assumed for the aliased short wavelengths, which are outside the k-vector list and not measured.
 * MIN_STRUCTURE is added to each k-vector's measured value, for a perfect lattice that is about to
 * vibrate. */
static constexpr double SHORT_WAVE_STRUCTURE = 1.5;
static constexpr double MIN_STRUCTURE = 0.005;

/* Charges that are solved from potentials may start at zero. The grid is sized for at least this
 * density of q^2, in units of g * potential_weight: about that of an ionic liquid. */
static constexpr double MIN_Q2_DENSITY = 0.01;

static double get_bin_center(const rbe_axis_spectrum *axis, int kmax, int bin) {
    return bin ? 0.5 + (bin - 0.5) * kmax / (axis->bin_count - 1) : 0;
}

void rbe_init_spectrum(rbe_spectrum *spectrum, const rbe_process_plane *plane,
                       const rbe_field *field, const rbe_kvectors *kvectors) {
    *spectrum = (rbe_spectrum){.kmax = kvectors->kmax, .volume = field->box.volume};
    for (int a = 0; a < 3; a++) {
        rbe_axis_spectrum *axis = &spectrum->axis[a];
        const int kmax = kvectors->kmax[a];
        axis->bin_count = kmax < RBE_SPECTRUM_BIN_COUNT ? kmax + 1 : RBE_SPECTRUM_BIN_COUNT;
        axis->bins_per_m = kmax ? (axis->bin_count - 1 + 1e-9) / kmax : 0;
        axis->k_step = 2 * RBE_PI * rbe_compute_norm(field->box.reciprocal[a]);
    }
    rbe_power bins[3][RBE_SPECTRUM_BIN_COUNT] = {{{0, 0, 0}}};
    for (int index = 0; index < kvectors->on_host.count; index++) {
        const rbe_entry *entry = &kvectors->on_host.entries[index];
        const rbe_power unit = rbe_compute_uncorrelated_power(field, entry);
        for (int a = 0; a < 3; a++) {
            rbe_power *bin =
                &bins[a][rbe_get_spectrum_bin(spectrum->axis[a].bins_per_m, entry->m[a])];
            bin->energy += unit.energy;
            bin->potential += unit.potential;
            bin->field += unit.field;
        }
    }
    rbe_reduce_over_plane(plane, RBE_ADD_DOUBLES, (double *)bins, sizeof bins / sizeof(double));
    for (int a = 0; a < 3; a++)
        for (int bin = 0; bin < RBE_SPECTRUM_BIN_COUNT; bin++) {
            spectrum->axis[a].u[bin] = bins[a][bin].energy;
            spectrum->axis[a].u2[bin] = bins[a][bin].potential;
            spectrum->axis[a].u2k2[bin] = bins[a][bin].field;
        }
}

void rbe_measure_spectrum(rbe_spectrum *spectrum, const rbe_process_plane *plane,
                          const rbe_field *field, rbe_batch batch, rbe_sums sums) {
    rbe_spectrum_job job = {
        rbe_adapt_field_to_device(plane->device, *field), batch.entries, sums, {0}};
    for (int a = 0; a < 3; a++) job.bins_per_m[a] = spectrum->axis[a].bins_per_m;
    rbe_spectrum_totals totals = {{{0}}, {{0}}};
    RBE_RUN_LOOP(plane->device, spectrum, &job, batch.count, &totals);
    rbe_reduce_totals(plane, &totals, sizeof totals);
    for (int a = 0; a < 3; a++) {
        memcpy(spectrum->axis[a].potential, totals.potential[a], sizeof totals.potential[a]);
        memcpy(spectrum->axis[a].field, totals.field[a], sizeof totals.field[a]);
    }
}

rbe_aliases rbe_compute_aliases(const rbe_spectrum *spectrum, int axis_index, int point_count,
                                int width, double shape) {
    const rbe_axis_spectrum *axis = &spectrum->axis[axis_index];
    rbe_aliases aliases = {0};
    double ripple[ALIAS_COUNT] = {0}; /* of the self energy, per grid harmonic */
    for (int bin = 1; bin < axis->bin_count; bin++) {
        const double m = get_bin_center(axis, spectrum->kmax[axis_index], bin),
                     phase_per_m = 2 * RBE_PI / point_count;
        const double transform = rbe_compute_profile_transform(width, shape, phase_per_m * m);
        for (int n = 1; n <= ALIAS_COUNT; n++)
            for (int sign = -1; sign <= 1; sign += 2) {
                const double alias = m + sign * n * point_count, k = alias * axis->k_step;
                /* The sine factors of the window's two boxcar functions are equal at a k-vector and
                 * its aliases. */
                const double ratio =
                    (m * m) / (alias * alias) *
                    rbe_compute_profile_transform(width, shape, phase_per_m * alias) / transform;
                aliases.power[bin] += ratio * ratio;
                aliases.slope[bin] += ratio * ratio * k * k;
                ripple[n - 1] += 2 * axis->u[bin] * ratio;
            }
    }
    for (int n = 1; n <= ALIAS_COUNT; n++)
        aliases.self_force += pow(ripple[n - 1] * n * point_count * axis->k_step, 2) / 2;
    return aliases;
}

/* Potential variance at a point among the charges, converted to the units of a force variance. */
static double estimate_potential_variance(const rbe_problem *problem, const rbe_spectrum *spectrum,
                                          int axis, const rbe_aliases *aliases, double growth) {
    if (problem->potential_weight == 0) return 0;
    const rbe_charge_stats *charges = &problem->charges;
    const rbe_axis_spectrum *sums = &spectrum->axis[axis];
    const double q2 = fmax(charges->q2, MIN_Q2_DENSITY * problem->potential_weight *
                                            problem->splitting.g * charges->volume);
    double aliased = 0;
    for (int bin = 1; bin < sums->bin_count; bin++)
        aliased += (growth * sums->potential[bin] + SHORT_WAVE_STRUCTURE * q2 * sums->u2[bin]) *
                   aliases->power[bin];
    return 2 * problem->potential_weight * charges->clustering * spectrum->volume /
           charges->volume * aliased;
}

double rbe_estimate_aliasing_variance(const rbe_problem *problem, const rbe_spectrum *spectrum,
                                      int axis, const rbe_aliases *aliases, double growth) {
    const rbe_charge_stats *charges = &problem->charges;
    const rbe_axis_spectrum *sums = &spectrum->axis[axis];
    double aliased = 0;
    for (int bin = 1; bin < sums->bin_count; bin++) {
        const double field = growth * sums->field[bin] +
                             (SHORT_WAVE_STRUCTURE + MIN_STRUCTURE) * charges->q2 * sums->u2k2[bin];
        const double potential =
            growth * sums->potential[bin] + MIN_STRUCTURE * charges->q2 * sums->u2[bin];
        aliased += field * aliases->power[bin] + potential * aliases->slope[bin];
    }
    /* Uses the local density of q^2 instead of the mean, since the errors are concentrated at the
     * charges. */
    return (2 * rbe_estimate_local_q2_density(problem) * spectrum->volume * aliased +
            charges->q4 * aliases->self_force) /
               charges->atom_count +
           estimate_potential_variance(problem, spectrum, axis, aliases, growth);
}

double rbe_estimate_aliasing_error(const rbe_problem *problem, const rbe_spectrum *spectrum,
                                   const rbe_aliases aliases[3], double growth) {
    double variance = 0;
    for (int axis = 0; axis < 3; axis++)
        variance += rbe_estimate_aliasing_variance(problem, spectrum, axis, &aliases[axis], growth);
    return sqrt(variance);
}
