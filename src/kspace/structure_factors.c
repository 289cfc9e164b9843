#include "kspace/structure_factors.h"

#include "kspace/errors.h"

/* A remap plan that must be built before the site bounds are known persists across steps, with a
 * margin in grid points. The margin doubles whenever atoms leave it, and halves in each replanning
 * step. The minimum is roughly the distance that atoms move outside their subdomain. */
static constexpr double MIN_MARGIN = 0.5;
static constexpr double MAX_MARGIN = 16.0;

static const rbe_site_summary empty_summary = {RBE_NO_MEMORY, {0}, {{1, 1, 1}, {-1, -1, -1}}};

/* Creates the evaluator on first use. Its state stays null if out of memory. */
static rbe_evaluator *get_or_create_evaluator(const rbe_settings *settings, rbe_summation *sum,
                                              rbe_method method) {
    rbe_evaluator *evaluator = rbe_get_evaluator(sum, method);
    if (evaluator->state) return evaluator;
    const rbe_evaluators *evaluators =
        method.single ? settings->backend.single_precision : settings->backend.double_precision;
    evaluator->kernels = method.grid ? &evaluators->grid : &evaluators->direct;
    evaluator->state =
        evaluator->kernels->create(&sum->layout, &evaluator->remap_plan, &settings->threads);
    return evaluator;
}

/* Invalid atoms are replaced by an empty set, so that this rank still joins every collective
 * call. */
static rbe_status load_sites(rbe_solver *solver, const rbe_evaluator *evaluator,
                             const rbe_atoms *atoms, rbe_pass *pass) {
    rbe_status status = rbe_atoms_are_valid(atoms) ? pass->pending_status : RBE_BAD_ATOMS;
    if (status == RBE_OK && !rbe_build_sites(atoms, &solver->water_sites, &pass->sites))
        status = RBE_NO_MEMORY;
    if (status != RBE_OK) pass->sites = (rbe_atoms){0};
    if (evaluator->state) evaluator->kernels->load(evaluator->state, &pass->box, &pass->sites);
    return status;
}

static rbe_site_summary get_site_summary(const rbe_evaluator *evaluator) {
    return evaluator->state ? evaluator->kernels->get_summary(evaluator->state) : empty_summary;
}

/* Returns the summary of the loaded sites, with bounds that include the pass's receivers. */
static rbe_site_summary get_pass_summary(const rbe_evaluator *evaluator, const rbe_pass *pass) {
    if (!pass->receivers) return get_site_summary(evaluator);
    const rbe_site_summary summed = get_site_summary(evaluator),
                           *receivers = &pass->receiver_summary;
    rbe_site_summary combined = pass->cached_sums ? *receivers : summed;
    combined.status = receivers->status == RBE_OK ? summed.status : receivers->status;
    for (int axis = 0; axis < 3; axis++) {
        combined.bounds.low[axis] = fmin(summed.bounds.low[axis], receivers->bounds.low[axis]);
        combined.bounds.high[axis] = fmax(summed.bounds.high[axis], receivers->bounds.high[axis]);
    }
    return combined;
}

static void load_receivers(rbe_solver *solver, const rbe_evaluator *evaluator, rbe_pass *pass) {
    if (!pass->receivers) return;
    const rbe_status load_status = load_sites(solver, evaluator, pass->receivers, pass);
    pass->receiver_summary = get_site_summary(evaluator);
    if (load_status != RBE_OK) pass->receiver_summary.status = load_status;
}

static void add_cached_sums(const rbe_pass *pass, const rbe_message *message) {
    if (!pass->cached_sums) return;
    double *sums = message->sums;
    const double *cached_sums = pass->cached_sums->sums.data;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)message->entry_count * RBE_SUMS; i++)
        sums[i] += cached_sums[i];
}

static bool has_persistent_remap_plan(const rbe_process_plane *plane) {
    return rbe_is_distributed(plane) || plane->device->calls;
}

/* Returns false if out of memory; with distributed k-vectors, if any rank is. */
static bool build_remap_plan(const rbe_summation *sum, rbe_evaluator *evaluator,
                             const rbe_pass *pass) {
    const rbe_process_plane *plane = pass->plane;
    const rbe_site_summary summary = get_pass_summary(evaluator, pass);
    evaluator->margin = fmin(fmax(evaluator->margin, MIN_MARGIN), MAX_MARGIN);
    const rbe_remap_request request = {
        plane,
        &sum->grid,
        sum->kvectors.kmax,
        summary.status == RBE_OK ? summary.bounds : empty_summary.bounds,
        has_persistent_remap_plan(plane) ? evaluator->margin : 0,
        evaluator->kernels->float_sums ? sizeof(float) : sizeof(double)};
    bool built = rbe_build_remap_plan(&evaluator->remap_plan, &request) && evaluator->state &&
                 evaluator->kernels->apply_remap_plan(evaluator->state);
    if (rbe_is_distributed(plane)) built = rbe_check_allocation(plane->ranks, built) == RBE_OK;
    if (!built) evaluator->remap_plan.plane = nullptr;
    return built;
}

static rbe_status report_out_of_memory(const rbe_solver *solver, const rbe_atoms *atoms,
                                       const rbe_pass *pass) {
    return rbe_report_error(
        solver->settings.error, RBE_NO_MEMORY,
        "out of memory for the %s evaluator, with %d local atoms and %d batch entries",
        pass->method.grid ? "grid" : "direct", atoms->count, pass->batch.count);
}

/* Collective. Determines why a remap plan could not be built. */
static rbe_status report_remap_failure(const rbe_solver *solver, const rbe_atoms *atoms,
                                       const rbe_pass *pass) {
    double device_error_ranks = rbe_get_device_error(pass->plane->device) != nullptr;
    rbe_sum_over_ranks(pass->plane->ranks, &device_error_ranks, 1);
    return device_error_ranks != 0 ? rbe_report_device_error(solver)
                                   : report_out_of_memory(solver, atoms, pass);
}

/* Writes a message if this rank has the invalid atoms. A pending status has its message already. */
static rbe_status report_invalid_atoms(rbe_solver *solver, const rbe_evaluator *evaluator,
                                       const rbe_atoms *atoms, rbe_status load_status,
                                       const rbe_pass *pass) {
    if (pass->pending_status != RBE_OK) return RBE_BAD_ATOMS;
    if (pass->receivers && pass->receiver_summary.status == RBE_BAD_ATOMS)
        rbe_report_invalid_atom(solver, &pass->box, pass->receivers,
                                pass->cached_sums ? "local atom" : "point");
    else if (load_status == RBE_BAD_ATOMS || get_site_summary(evaluator).status == RBE_BAD_ATOMS)
        rbe_report_invalid_atom(solver, &pass->box, atoms, "local atom");
    return RBE_BAD_ATOMS;
}

static void fill_message_header(const rbe_solver *solver, rbe_summation *sum, const rbe_pass *pass,
                                rbe_status status) {
    const rbe_evaluator *evaluator = rbe_get_evaluator(sum, pass->method);
    const rbe_site_summary summary = get_pass_summary(evaluator, pass);
    rbe_message_header *header = &sum->message.header;
    if (status == RBE_OK) status = summary.status;
    const int moment_count = evaluator->has_net_force ? RBE_MOMENTS : RBE_SUM_NET_FORCE;
    for (int i = 0; i < moment_count; i++) header->moments[i] = summary.moments[i];
    header->invalid_atom_ranks = status == RBE_BAD_ATOMS;
    header->out_of_memory_ranks = status == RBE_NO_MEMORY;
    header->device_error_ranks = rbe_get_device_error(&solver->device) != nullptr;
    header->out_of_slab_ranks =
        fmax(-summary.bounds.low[2], summary.bounds.high[2]) > solver->vacuum.max_height;
    header->out_of_grid_ranks = status == RBE_OK && evaluator->remap_plan.plane &&
                                !rbe_remap_plan_covers(&evaluator->remap_plan, &summary.bounds);
}

static rbe_step_totals compute_local_totals(const rbe_solver *solver, rbe_summation *sum,
                                            const rbe_pass *pass) {
    rbe_step_totals totals = {.variance = 0};
    if (!pass->needs_energy && !pass->needs_variance) return totals;
    const rbe_field field = rbe_make_tabulated_field(sum, rbe_make_ewald(solver, &pass->box));
    const rbe_step_job job = {rbe_adapt_field_to_device(&solver->device, field),
                              pass->batch.entries, rbe_get_message_sums(&sum->message),
                              pass->needs_energy, pass->needs_variance};
    RBE_RUN_LOOP(&solver->device, step, &job, pass->batch.count, &totals);
    return totals;
}

/* Whether the moments fit in a float. In SI units, the fourth power of a charge does not. */
static bool is_in_float_range(const rbe_charge_stats *charges) {
    return charges->q4 > 1e-20 && charges->q4 < 1e20;
}

/* A rank that failed still joins the reductions, so that all ranks get the error and none
 * deadlocks. A single rank enqueues its totals before it reads the site summary, and so
 * synchronizes with a device only once. */
static void sum_over_ranks(const rbe_solver *solver, rbe_summation *sum, rbe_status status,
                           bool may_round, rbe_pass *pass) {
    rbe_message *message = &sum->message;
    const bool is_single_rank = !solver->settings.ranks.sum;
    if (is_single_rank) add_cached_sums(pass, message);
    if (is_single_rank) pass->totals = compute_local_totals(solver, sum, pass);
    rbe_record_stage_time(sum->layout.timers,
                          is_single_rank ? RBE_STAGE_TOTALS : RBE_STAGE_FORWARD);
    fill_message_header(solver, sum, pass, status);
    rbe_record_stage_time(sum->layout.timers, RBE_STAGE_EXCHANGE);
    if (is_single_rank) return;

    rbe_allreduce_message(pass->plane, message,
                          may_round && is_in_float_range(&solver->problem.charges));
    add_cached_sums(pass, message);
    rbe_record_stage_time(sum->layout.timers, RBE_STAGE_EXCHANGE);
    struct {
        rbe_message_header header;
        rbe_step_totals totals;
    } combined = {message->header, compute_local_totals(solver, sum, pass)};
    rbe_record_stage_time(sum->layout.timers, RBE_STAGE_TOTALS);
    rbe_reduce_over_plane(pass->plane, RBE_ADD_DOUBLES, (double *)&combined,
                          sizeof combined / sizeof(double));
    rbe_record_stage_time(sum->layout.timers, RBE_STAGE_EXCHANGE);
    message->header = combined.header;
    pass->totals = combined.totals;
}

rbe_status rbe_sum_structure_factors(rbe_solver *solver, rbe_summation *sum, const rbe_atoms *atoms,
                                     const rbe_motion *motion, rbe_pass *pass) {
    rbe_evaluator *evaluator = get_or_create_evaluator(&solver->settings, sum, pass->method);
    load_receivers(solver, evaluator, pass);
    const rbe_status load_status = load_sites(solver, evaluator, atoms, pass);
    const rbe_atoms *outputs = pass->receivers ? pass->receivers : atoms;
    rbe_message *message = &sum->message;
    rbe_message_header *header = &message->header;
    message->entry_count = pass->batch.count;
    message->float_sums = evaluator->kernels->float_sums;

    if (pass->rebuilds_remap_plan) evaluator->margin /= 2;
    bool rebuilds_remap_plan = pass->rebuilds_remap_plan ||
                               evaluator->remap_plan.plane != pass->plane ||
                               !has_persistent_remap_plan(pass->plane);
    for (;; rebuilds_remap_plan = true, evaluator->margin *= 2) {
        const bool ready = pass->method.grid && rebuilds_remap_plan
                               ? build_remap_plan(sum, evaluator, pass)
                               : evaluator->state != nullptr;
        if (!ready && rbe_is_distributed(pass->plane))
            return report_remap_failure(solver, atoms, pass);
        rbe_record_stage_time(sum->layout.timers, RBE_STAGE_LOAD);
        const bool summed =
            ready && evaluator->kernels->sum_sites(evaluator->state, pass->batch, message->sums);
        rbe_record_stage_time(sum->layout.timers, RBE_STAGE_SPREAD);

        *header = (rbe_message_header){.atom_count = atoms->count,
                                       .requested = {outputs->forces != nullptr,
                                                     outputs->energies != nullptr,
                                                     outputs->virials != nullptr}};
        if (motion) header->motion = *motion;
        sum_over_ranks(solver, sum, load_status == RBE_OK && !summed ? RBE_NO_MEMORY : load_status,
                       !motion, pass);
        if (header->device_error_ranks != 0) return rbe_report_device_error(solver);
        if (header->invalid_atom_ranks != 0)
            return report_invalid_atoms(solver, evaluator, atoms, load_status, pass);
        if (header->out_of_memory_ranks != 0) return report_out_of_memory(solver, atoms, pass);
        if (header->out_of_grid_ranks == 0) break;
    }
    load_receivers(solver, evaluator, pass);
    if (pass->receivers) rbe_record_stage_time(sum->layout.timers, RBE_STAGE_LOAD);
    return RBE_OK;
}

void rbe_apply_field(rbe_summation *sum, const rbe_pass *pass, const rbe_field *field,
                     const rbe_atoms *outputs) {
    rbe_evaluator *evaluator = rbe_get_evaluator(sum, pass->method);
    if (field->quantity == RBE_FORCE)
        evaluator->has_net_force = outputs->forces && outputs->count > 0;
    if (!rbe_get_output_array(outputs, field->quantity) && !rbe_is_distributed(pass->plane)) return;
    const rbe_field for_device = rbe_adapt_field_to_device(sum->layout.device, *field);
    evaluator->kernels->apply_field(evaluator->state, &for_device, outputs, pass->batch,
                                    sum->message.sums);
}
