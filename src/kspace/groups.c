/* The interaction of two sets of charges, from the structure factors of each. */
#include "kspace/errors.h"
#include "kspace/plan.h"
#include "kspace/structure_factors.h"

static rbe_groups_totals compute_interaction(rbe_solver *solver, const rbe_pass *pass, double scale,
                                             const rbe_message *first, const rbe_message *second) {
    const rbe_ewald ewald = rbe_tabulate_ewald(
        &solver->sum, rbe_scale_ewald(rbe_make_ewald(solver, &pass->box), scale));
    const rbe_groups_job job = {
        rbe_adapt_field_to_device(&solver->device, rbe_make_coulomb_field(&ewald)),
        pass->batch.entries, rbe_get_message_sums(first), rbe_get_message_sums(second)};
    rbe_groups_totals totals = {0, {0}};
    RBE_RUN_LOOP(&solver->device, groups, &job, pass->batch.count, &totals);
    rbe_reduce_totals(pass->plane, &totals, sizeof totals);
    return rbe_add_group_corrections(&ewald, first->header.moments, second->header.moments, totals);
}

/* The first group's sums go to `first_message`, which temporarily replaces the solver's message. */
static rbe_status sum_both_groups(rbe_solver *solver, const rbe_atoms *first,
                                  const rbe_atoms *second, rbe_pass *pass,
                                  rbe_message *first_message) {
    rbe_summation *sum = &solver->sum;
    pass->batch = rbe_get_full_batch(&sum->kvectors);
    pass->method = rbe_choose_exact_method(solver);
    const rbe_message solver_message = sum->message;
    sum->message = *first_message;
    rbe_status status =
        rbe_check_allocation(&solver->settings.ranks,
                             rbe_reserve_message(&sum->message, pass->plane, pass->batch.count));
    status = status == RBE_OK ? rbe_sum_structure_factors(solver, sum, first, nullptr, pass)
                              : rbe_report_kvector_memory(solver, &sum->kvectors,
                                                          "the first group's structure factors");
    *first_message = sum->message;
    sum->message = solver_message;
    return status == RBE_OK ? rbe_sum_structure_factors(solver, sum, second, nullptr, pass)
                            : status;
}

rbe_status rbe_compute_groups(rbe_solver *solver, const rbe_cell *cell, const rbe_atoms *first,
                              const rbe_atoms *second, double scale, double *energy,
                              double force[3]) {
    rbe_clear_error(solver->settings.error);
    if (!isfinite(scale)) return rbe_report_non_finite(solver->settings.error, "scale", scale);
    rbe_resume_timers(&solver->timers);
    const rbe_message *second_message = &solver->sum.message;
    rbe_message first_message = {0};
    rbe_pass pass = {.plane = &solver->plane};
    rbe_status status = rbe_update_box(solver, cell, &pass.box);
    while (status == RBE_OK) {
        status = sum_both_groups(solver, first, second, &pass, &first_message);
        if (status != RBE_OK ||
            first_message.header.out_of_slab_ranks + second_message->header.out_of_slab_ranks == 0)
            break;
        status = rbe_extend_slab(solver, &pass.box);
    }
    if (status == RBE_OUTSIDE_SLAB)
        rbe_report_outside_slab(solver, &pass.box,
                                first_message.header.out_of_slab_ranks != 0 ? first : second);
    if (status == RBE_OK) {
        const rbe_groups_totals totals =
            compute_interaction(solver, &pass, scale, &first_message, second_message);
        *energy = totals.energy;
        for (int i = 0; i < 3; i++) force[i] = totals.force[i];
    }
    rbe_release_dual_buffer(&first_message.memory);
    return status;
}
