#include "kspace/errors.h"

#include "base/waters.h"

#include <float.h>
#include <math.h>

/* In box lengths. Fractional coordinates below this can be wrapped in double precision. */
static constexpr double MAX_DISTANCE = 1e15;

/* The limit of rbe_is_within_kvector_limit. */
static constexpr double MAX_CANDIDATE_COUNT = 1 << 25;

rbe_status rbe_check_range(rbe_error *error, rbe_status status, const char *name, double value,
                           double min, double max) {
    if (value >= min && value <= max) return RBE_OK;
    if (max >= DBL_MAX)
        return rbe_report_error(error, status, "%s = %.15g must be %sat least %.15g", name, value,
                                isinf(max) ? "" : "finite and ", min);
    return rbe_report_error(error, status, "%s = %.15g is outside the range %.15g to %.15g", name,
                            value, min, max);
}

rbe_status rbe_report_non_finite(rbe_error *error, const char *name, double value) {
    return rbe_report_error(error, RBE_BAD_STEP, "%s = %g is not finite", name, value);
}

rbe_status rbe_report_device_error(const rbe_solver *solver) {
    const char *cause = rbe_get_device_error(&solver->device);
    if (!cause) return RBE_DEVICE_FAULT;
    return rbe_report_error(solver->settings.error, RBE_DEVICE_FAULT,
                            "a kernel failed on the device: %s", cause);
}

rbe_status rbe_report_too_many_kvectors(const rbe_solver *solver, double k_cutoff) {
    double kmax[3];
    for (int axis = 0; axis < 3; axis++)
        kmax[rbe_map_box_axis(&solver->box, axis)] =
            floor(k_cutoff * rbe_compute_norm(solver->box.vectors[axis]) / (2 * RBE_PI));
    return rbe_report_error(
        solver->settings.error, RBE_TOO_MANY_MODES,
        "too many k-vectors: kmax = (%g, %g, %g) exceeds the limit of %d per axis or %.0f "
        "for their product per rank; reduce the box or g_ewald = %g",
        kmax[0], kmax[1], kmax[2], UINT16_MAX - 1, MAX_CANDIDATE_COUNT,
        solver->problem.splitting.g);
}

rbe_status rbe_report_kvector_memory(const rbe_solver *solver, const rbe_kvectors *kvectors,
                                     const char *allocation) {
    const int *kmax = kvectors->kmax;
    return rbe_report_error(solver->settings.error, RBE_NO_MEMORY,
                            "out of memory for %s, with kmax = (%d, %d, %d)", allocation, kmax[0],
                            kmax[rbe_map_box_axis(&solver->box, 1)],
                            kmax[rbe_map_box_axis(&solver->box, 2)]);
}

static bool is_charged(const rbe_atoms *atoms, ptrdiff_t index) {
    return !atoms->charges || atoms->charges[index] != 0;
}

static bool is_within_max_distance(const rbe_box *box, const double r[3]) {
    double s[3];
    rbe_convert_to_box_basis(
        box, (double[3]){r[0] - box->center[0], r[1] - box->center[1], r[2] - box->center[2]}, s);
    return fabs(s[0]) <= MAX_DISTANCE && fabs(s[1]) <= MAX_DISTANCE && fabs(s[2]) <= MAX_DISTANCE;
}

/* Reports the first invalid site, and returns RBE_OK if there is none. The kernels ignore
 * uncharged atoms. */
static rbe_status check_sites(rbe_error *error, const rbe_box *box, const rbe_atoms *sites,
                              const char *label) {
    for (ptrdiff_t i = 0; i < sites->count; i++) {
        if (!is_charged(sites, i)) continue;
        const double *r = sites->positions + 3 * i, q = sites->charges ? sites->charges[i] : 1;
        if (!isfinite(r[0]) || !isfinite(r[1]) || !isfinite(r[2]))
            return rbe_report_error(
                error, RBE_BAD_ATOMS,
                "%s %td has the non-numeric position (%g, %g, %g): the simulation is unstable",
                label, i, r[0], r[1], r[2]);
        if (!is_within_max_distance(box, r))
            return rbe_report_error(error, RBE_BAD_ATOMS,
                                    "%s %td at (%g, %g, %g) is more than %g box lengths from the "
                                    "box: the simulation is unstable",
                                    label, i, r[0], r[1], r[2], MAX_DISTANCE);
        if (!isfinite(q))
            return rbe_report_error(error, RBE_BAD_ATOMS, "%s %td has the non-numeric charge %g",
                                    label, i, q);
        if (!isfinite((q * q) * (q * q)))
            return rbe_report_error(error, RBE_BAD_ATOMS,
                                    "%s %td has the charge %g, whose fourth power overflows", label,
                                    i, q);
    }
    return RBE_OK;
}

void rbe_report_invalid_atom(rbe_solver *solver, const rbe_box *box, const rbe_atoms *atoms,
                             const char *label) {
    rbe_error *error = solver->settings.error;
    if (!error || rbe_validate_atoms(atoms, error) != RBE_OK) return;
    if (!atoms->device) {
        if (check_sites(error, box, atoms, label) != RBE_OK) return;
        /* An M site also depends on its hydrogens, which may be ghosts. */
        rbe_atoms sites;
        if (rbe_build_sites(atoms, &solver->water_sites, &sites) &&
            check_sites(error, box, &sites, "the M site of local atom") != RBE_OK)
            return;
    }
    (void)rbe_report_error(
        error, RBE_BAD_ATOMS,
        "one of %d local atoms has a non-numeric position or charge: the simulation is unstable",
        atoms->count);
}

void rbe_report_invalid_point(const rbe_solver *solver, const rbe_box *box,
                              const rbe_atoms *points) {
    (void)check_sites(solver->settings.error, box, points, "point");
}

/* Returns the largest allowed distance along z from the box's center. */
static double get_max_height(const rbe_solver *solver, const rbe_box *box) {
    return solver->vacuum.max_height * fabs(box->vectors[2][2]);
}

static void report_farthest_site(const rbe_solver *solver, const rbe_box *box,
                                 const rbe_atoms *sites, const char *label) {
    const double limit = get_max_height(solver, box);
    double max_distance = limit;
    ptrdiff_t index = -1;
    for (ptrdiff_t i = 0; i < sites->count; i++) {
        const double distance = fabs(sites->positions[3 * i + 2] - box->center[2]);
        if (!is_charged(sites, i) || distance <= max_distance) continue;
        max_distance = distance;
        index = i;
    }
    if (index < 0) return;
    const double z = sites->positions[3 * index + 2];
    (void)rbe_report_error(solver->settings.error, RBE_OUTSIDE_SLAB,
                           "%s %td at z = %g is beyond the slab's limit of %g: the simulation is "
                           "unstable, or the box is too short along z",
                           label, index, z, box->center[2] + copysign(limit, z - box->center[2]));
}

void rbe_report_outside_slab(rbe_solver *solver, const rbe_box *box, const rbe_atoms *atoms) {
    rbe_atoms sites;
    if (!atoms->device && rbe_build_sites(atoms, &solver->water_sites, &sites)) {
        report_farthest_site(solver, box, &sites, "local atom");
        return;
    }
    const double limit = get_max_height(solver, box);
    (void)rbe_report_error(solver->settings.error, RBE_OUTSIDE_SLAB,
                           "an atom is beyond the slab's limits of z = %g to %g: the simulation is "
                           "unstable, or the box is too short along z",
                           box->center[2] - limit, box->center[2] + limit);
}

void rbe_report_point_outside_slab(const rbe_solver *solver, const rbe_box *box,
                                   const rbe_atoms *points) {
    report_farthest_site(solver, box, points, "point");
}

void rbe_report_z_extent(const rbe_solver *solver, const rbe_box *box, const rbe_atoms *points,
                         double base_z) {
    double min_z = INFINITY, max_z = -INFINITY;
    for (ptrdiff_t i = 0; i < points->count; i++) {
        min_z = fmin(min_z, points->positions[3 * i + 2]);
        max_z = fmax(max_z, points->positions[3 * i + 2]);
    }
    (void)rbe_report_error(
        solver->settings.error, RBE_OUTSIDE_SLAB,
        "positions span z = %g to %g, which exceeds the slab's height limit of %g", min_z, max_z,
        box->center[2] + get_max_height(solver, box) - base_z);
}
