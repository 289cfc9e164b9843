#include "model/noise.h"

/* Maximum relative offset of the temperature above a thermostat's target that heating may cause. */
static constexpr double TEMPERATURE_OFFSET = 1e-3;

/* The aliasing model treats each axis separately. In a triclinic box that underestimates the
 * aliasing of the k-vectors at the Nyquist limit, by about this factor in the worst box of the
 * accuracy sweep. */
static constexpr double TRICLINIC_ALIASING_MARGIN = 20.0;

/* A thermostat removes the excess kinetic energy, 3/2 k dT per atom, within `damping_time`. */
double rbe_compute_default_budget(double accuracy, bool noise_within_accuracy,
                                  double damping_time) {
    const double budget = noise_within_accuracy ? 1e-4 : 1e-3 * fmin(1, pow(accuracy / 1e-4, 2));
    if (damping_time == 0) return budget;
    return fmin(budget, 1.5 * TEMPERATURE_OFFSET / damping_time);
}

double rbe_compute_max_variance(const rbe_problem *problem, double kspace_error) {
    const rbe_charge_stats *charges = &problem->charges;
    if (charges->q2 == 0) return 0;
    return pow(rbe_compute_noise_tolerance(problem, kspace_error), 2) /
           (2 * charges->q2 / charges->atom_count) / rbe_estimate_fluctuation_factor(problem);
}

bool rbe_init_noise(rbe_noise *noise, const rbe_kvectors *kvectors, const rbe_device *device) {
    const size_t row_count = rbe_count_axis_rows(kvectors->kmax);
    if (!rbe_reserve_device_buffer(&noise->measured, device,
                                   (size_t)kvectors->on_device.count * sizeof(double)) ||
        !rbe_reserve_dual_buffer(&noise->grid_errors, device, row_count * sizeof(rbe_axis_error)))
        return false;
    noise->model.kvector_list = kvectors->on_device;
    noise->model.measured = rbe_get_device_pointer(&noise->measured);
    return true;
}

void rbe_free_noise(rbe_noise *noise) {
    rbe_release_dual_buffer(&noise->measured);
    rbe_release_dual_buffer(&noise->grid_errors);
}

void rbe_set_noise_motion(rbe_noise *noise, const rbe_motion *motion, double timestep,
                          double time_unit) {
    double kt = motion->twice_kinetic / fmax(motion->freedom, 1);
    /* A random impulse F dt gives an atom the energy (F dt)^2 / 2m. */
    const double per_mobility = fabs(timestep) * time_unit / kt;
    /* The force on a massless site is transferred to its parent atoms. */
    const double massless_mobility = motion->massless_q2 * motion->inverse_mass / motion->atoms;
    const double mean = (motion->mobility + massless_mobility) / motion->atoms;
    const double max_mobility =
        motion->mobility_pow[0] > 0 ? motion->mobility_pow[1] / motion->mobility_pow[0] : mean;
    noise->mean_rate = per_mobility * mean;
    noise->peak_rate = per_mobility * fmax(mean, max_mobility / 2);
    if (!isfinite(kt + noise->mean_rate + noise->peak_rate + max_mobility))
        kt = noise->mean_rate = noise->peak_rate = 0;
    noise->model.kt = kt;
    noise->model.moving_atom_count = motion->atoms;
}

/* Sets each shell's ratio of measured to thermal power. The second pass excludes the outliers that
 * the first detects. A perfect lattice has power only in its Bragg peaks, which are clamped and so
 * contribute little to is_thermal. */
static void measure_shells(rbe_noise *noise, const rbe_process_plane *plane) {
    for (int pass = 0; pass < 2; pass++) {
        const rbe_shells_job job = {noise->model, pass > 0};
        rbe_shells_totals totals = {.all_capped = 0};
        RBE_RUN_LOOP(plane->device, shells, &job, job.model.kvector_list.count, &totals);
        rbe_reduce_totals(plane, &totals, sizeof totals);
        for (int shell = 0; shell < RBE_SHELL_COUNT; shell++)
            if (totals.thermal[shell] > 0)
                noise->model.excess[shell] = totals.measured[shell] / totals.thermal[shell];
        noise->is_thermal = totals.all_capped >= 0.5 * totals.all_thermal;
    }
}

void rbe_measure_noise(rbe_noise *noise, const rbe_process_plane *plane, const rbe_problem *problem,
                       const rbe_field *field, rbe_batch batch, rbe_sums sums) {
    const rbe_charge_stats *charges = &problem->charges;
    rbe_noise_model *model = &noise->model;
    model->q2 = charges->q2;
    model->g = problem->splitting.g;
    model->prefactor = field->prefactor;
    model->screening =
        4 * RBE_PI * problem->coulomb * charges->clustering * charges->q2 / charges->volume;
    model->grid_errors[0] = nullptr;
    if (charges->q2 == 0) model->kt = 0;

    const rbe_reset_power_job reset_job = {model->measured};
    if (batch.entries != model->kvector_list.entries)
        RBE_RUN_LOOP(plane->device, reset_power, &reset_job, model->kvector_list.count, nullptr);
    const rbe_record_power_job record_job = {rbe_adapt_field_to_device(plane->device, *field),
                                             model->kvector_list, batch.entries, sums,
                                             model->measured};
    RBE_RUN_LOOP(plane->device, record_power, &record_job, batch.count, nullptr);
    noise->is_thermal = false;
    if (model->kt > 0) measure_shells(noise, plane);
}

void rbe_add_grid_noise(rbe_noise *noise, const rbe_spectrum *spectrum,
                        const rbe_aliases aliases[3], const rbe_grid *grid, double rounding,
                        bool triclinic) {
    const double margin = triclinic ? TRICLINIC_ALIASING_MARGIN : 1;
    rbe_axis_error *errors = noise->grid_errors.on_host.data;
    size_t row = 0;
    for (int axis = 0; axis < 3; axis++) {
        noise->model.grid_errors[axis] =
            (rbe_axis_error *)rbe_get_device_pointer(&noise->grid_errors) + row;
        for (int m = 0; m <= spectrum->kmax[axis]; m++) {
            const int bin = rbe_get_spectrum_bin(spectrum->axis[axis].bins_per_m, m);
            errors[row++] =
                (rbe_axis_error){margin * aliases[axis].power[bin],
                                 margin * aliases[axis].slope[bin], grid->deconvolve[axis][m]};
        }
    }
    rbe_copy_to_device(&noise->grid_errors, 0, row * sizeof *errors);
    noise->model.rounding = rounding;
}
