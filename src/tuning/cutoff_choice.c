/* Chooses the Coulomb cutoff that minimizes the modelled time of a step. */
#include "base/status.h"
#include "kspace/errors.h"
#include "kspace/options.h"
#include "model/splitting_choice.h"
#include "pair/tables.h"
#include "tuning/cutoff_search.h"

#include <math.h>

/* Ratio of successive candidates. The time is flat to about 1% over such a step. */
static constexpr double CANDIDATE_RATIO = 1.06;

/* The caller's cutoff is replaced only for a modelled speedup above this. */
static constexpr double MIN_SPEEDUP = 1.05;

/* The Gaussian is kept if the prolate function is this near its limit, since the measurements for
 * the chosen cutoff may raise the bandwidth. */
static constexpr double BANDWIDTH_MARGIN = 4;

typedef struct step_model {
    const rbe_cutoff_request *request;
    const rbe_settings *settings;
    rbe_problem problem;
    rbe_box box;
    rbe_process_plane plane; /* of the whole process grid */
    double local_atom_count;
} step_model;

/* Local atoms and ghosts per local atom. A rank takes the ghosts on half of its sides. */
static double estimate_site_ratio(const step_model *model, double cutoff) {
    double ratio = 1;
    for (int axis = 0; axis < 3; axis++)
        ratio *= 1 + 2 * (cutoff + model->request->skin) * model->plane.count[axis] *
                         rbe_compute_norm(model->box.reciprocal[axis]);
    return (1 + ratio) / 2;
}

/* The pairs per atom that the kernels evaluate among a fraction of the atoms. A cluster's size
 * extends the cutoff. */
static double count_evaluated_pairs(const step_model *model, double fraction, double cutoff) {
    if (fraction == 0) return 0;
    const rbe_charge_stats *charges = &model->problem.charges;
    const double density = fraction * charges->clustering * charges->atom_count / charges->volume;
    const double range = cutoff + model->settings->costs.cluster_radius / cbrt(density);
    return fraction * density * 2 * RBE_PI / 3 * pow(range, 3);
}

static double estimate_pair_time(const step_model *model, double cutoff) {
    const rbe_cutoff_request *request = model->request;
    const rbe_costs *costs = &model->settings->costs;
    const double charged = model->problem.charges.charged_fraction, vdw = request->vdw_fraction;
    const double vdw_cutoff = request->vdw_cutoff;
    const double coulomb_pairs = count_evaluated_pairs(model, charged, cutoff);
    const double vdw_pairs = count_evaluated_pairs(model, vdw, vdw_cutoff);
    const double site_time =
        costs->pair_site * estimate_site_ratio(model, fmax(cutoff, vdw_cutoff));
    if (vdw > 0 && rbe_are_terms_separate(request->has_charge_sites, cutoff, vdw_cutoff))
        return 2 * costs->pair_start +
               model->local_atom_count *
                   ((charged + vdw) * site_time + costs->coulomb_pair * coulomb_pairs +
                    costs->vdw_pair * vdw_pairs);

    /* Atoms with both terms evaluate both up to the longer cutoff. */
    const double both = fmin(charged, vdw);
    const double joint_pairs = count_evaluated_pairs(model, both, fmax(cutoff, vdw_cutoff));
    return costs->pair_start +
           model->local_atom_count *
               (fmax(charged, vdw) * site_time + costs->joint_pair * joint_pairs +
                costs->coulomb_pair * (coulomb_pairs - count_evaluated_pairs(model, both, cutoff)) +
                costs->vdw_pair * (vdw_pairs - count_evaluated_pairs(model, both, vdw_cutoff)));
}

static rbe_splitting choose_prolate_splitting(rbe_problem problem, double cutoff) {
    problem.cutoff = cutoff;
    problem.charges.tail_excess = 1; /* It was measured for another residual. */
    return rbe_choose_splitting(&problem, RBE_PROLATE);
}

static double estimate_kspace_time(const step_model *model, double cutoff) {
    const double band_edge = choose_prolate_splitting(model->problem, cutoff).band_edge;
    int kmax[3];
    for (int axis = 0; axis < 3; axis++)
        kmax[axis] = (int)fmin(
            band_edge * rbe_compute_norm(model->box.vectors[axis]) / (2 * RBE_PI), UINT16_MAX);
    const rbe_settings *settings = model->settings;
    if (settings->boundary != RBE_PERIODIC) kmax[2] *= 2; /* for the vacuum gap */
    const rbe_parallel_costs grid =
        rbe_estimate_parallel_costs(&settings->costs, &model->plane, kmax, true);
    const double grid_time = settings->sharing == RBE_SHARE_NEVER
                                 ? grid.replicated
                                 : fmin(grid.replicated, grid.distributed);
    if (settings->evaluator != RBE_DIRECT) return grid_time;
    rbe_charge_stats local_charges = model->problem.charges;
    local_charges.atom_count = model->local_atom_count;
    return rbe_estimate_direct_cost(&settings->costs, &local_charges, kmax,
                                    rbe_estimate_symmetry_group_count(kmax), true);
}

static double estimate_step_time(const step_model *model, double cutoff) {
    return estimate_pair_time(model, cutoff) + estimate_kspace_time(model, cutoff);
}

/* The pair time rises with the cutoff and the k-space time falls, so a search in either direction
 * ends when one of them alone exceeds the best total. */
static double find_fastest_cutoff(const step_model *model, double min_cutoff) {
    const double initial_cutoff = model->problem.cutoff;
    double best_cutoff = initial_cutoff;
    double min_time = estimate_step_time(model, initial_cutoff) / MIN_SPEEDUP;
    for (int direction = -1; direction <= 1; direction += 2)
        for (int index = direction;; index += direction) {
            const double cutoff = rbe_round_cutoff(initial_cutoff * pow(CANDIDATE_RATIO, index));
            if (direction < 0 ? cutoff < min_cutoff : cutoff > model->request->max_cutoff) break;
            const double pair_time = estimate_pair_time(model, cutoff);
            if (direction > 0 && pair_time > min_time) break;
            const double kspace_time = estimate_kspace_time(model, cutoff);
            if (direction < 0 && kspace_time > min_time) break;
            if (pair_time + kspace_time >= min_time) continue;
            min_time = pair_time + kspace_time;
            best_cutoff = cutoff;
        }
    return best_cutoff;
}

static rbe_status check_request(const rbe_cutoff_request *request, rbe_error *error) {
    const struct {
        const char *name;
        double value, max;
    } ranges[] = {{"vdw_cutoff", request->vdw_cutoff, 1e30},
                  {"vdw_fraction", request->vdw_fraction, 1},
                  {"skin", request->skin, 1e30},
                  {"max_cutoff", request->max_cutoff, 1e30}};
    rbe_status status = RBE_OK;
    for (size_t i = 0; status == RBE_OK && i < sizeof ranges / sizeof *ranges; i++)
        status = rbe_check_range(error, RBE_BAD_OPTION, ranges[i].name, ranges[i].value, 0,
                                 ranges[i].max);
    return status;
}

rbe_status rbe_choose_cutoff(const rbe_options *options, const rbe_cell *cell,
                             const rbe_atoms *atoms, const rbe_cutoff_request *request,
                             rbe_cutoff_choice *choice) {
    rbe_clear_error(options->error);
    rbe_options gaussian_options = *options;
    gaussian_options.splitting = RBE_GAUSSIAN;
    rbe_settings settings;
    step_model model = {.request = request, .settings = &settings};
    rbe_status status = rbe_check_options(&gaussian_options);
    if (status == RBE_OK) status = check_request(request, options->error);
    if (status == RBE_OK)
        status = rbe_resolve_options(&gaussian_options, cell, atoms, &model.problem, &settings);
    if (status == RBE_OK)
        status = rbe_init_box(cell, options->boundary, 1, &model.box, options->error);
    if (status != RBE_OK) return status;

    const double min_cutoff = rbe_compute_min_cutoff(&model.problem.charges);
    *choice = (rbe_cutoff_choice){.splitting = RBE_GAUSSIAN,
                                  .cutoff = options->cutoff,
                                  .min_cutoff = fmin(min_cutoff, options->cutoff),
                                  .g_ewald = model.problem.splitting.g};
    if (rbe_find_prolate_conflict(options) ||
        choose_prolate_splitting(model.problem, choice->min_cutoff).prolate.bandwidth >
            RBE_MAX_BANDWIDTH - BANDWIDTH_MARGIN)
        return RBE_OK;

    if (rbe_should_swap_box_vectors(cell, options->boundary)) rbe_swap_box_vectors(&model.box);
    model.plane = rbe_make_process_plane(&settings.ranks, nullptr, &model.box,
                                         settings.ranks.bricks.reduce != nullptr);
    model.local_atom_count =
        model.problem.charges.atom_count / rbe_get_plane_size(&model.plane) / model.plane.count[2];
    choice->splitting = RBE_PROLATE;
    choice->cutoff = find_fastest_cutoff(&model, choice->min_cutoff);
    rbe_broadcast(&settings.ranks, &choice->cutoff, sizeof choice->cutoff);
    return RBE_OK;
}
