/* The public functions of rbe_pair.h. */
#include "base/isa.h"
#include "base/status.h"
#include "base/waters.h"
#include "pair/arguments.h"
#include "pair/images.h"
#include "pair/point_sums.h"
#include "pair/precision.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One sum over pairs. The Coulomb and van der Waals terms use separate sums if their cutoffs differ
 * widely, and for four-site water, whose charge sites differ from the atom positions. */
typedef struct pair_sum {
    rbe_pair_tables tables;
    bool are_tables_current;
    int terms;
    rbe_images images;
    rbe_pair_runner runner;
    bool has_pending_renumbering; /* from a call that did not update the lists */
} pair_sum;

enum { ATOM_SUM, CHARGE_SITE_SUM, SUM_COUNT };
enum { PROPERTY_COUNT = 3 };

struct rbe_pair {
    rbe_pair_options options;
    rbe_pair_model model;
    rbe_buffer type_pairs; /* storage for model.pairs */
    double vdw_cutoff;     /* the maximum in the model */
    bool has_coulomb_curves;
    pair_sum sums[SUM_COUNT];
    bool are_bonds_valid;
    bool has_waters; /* never reset, so that the lists survive a change in the water count */
    rbe_buffer charge_sites;
    rbe_buffer zero_charges; /* what the SIMD kernels read without a Coulomb term */
    rbe_point_sums point_sums;
    /* The last call's charges, types and ignored atoms. Comparing them costs far less than reading
     * them into the clusters. */
    rbe_buffer cached_properties[PROPERTY_COUNT];
    size_t property_bytes[PROPERTY_COUNT];
    int64_t properties_revision;
};

rbe_pair_options rbe_pair_options_for(const rbe_options *options, const rbe_solver *solver) {
    const rbe_info info = rbe_describe(solver);
    return (rbe_pair_options){.accuracy = info.accuracy,
                              .force_unit = options->force_unit,
                              .coulomb = options->coulomb,
                              .cutoff = options->cutoff,
                              .g_ewald = info.g_ewald,
                              .skin = options->cutoff / 5,
                              .isa = options->isa,
                              .threads = options->threads,
                              .error = options->error,
                              .bandwidth = info.bandwidth};
}

rbe_status rbe_pair_create(const rbe_pair_options *options, rbe_pair **pair) {
    *pair = nullptr;
    rbe_clear_error(options->error);
    rbe_status status = rbe_check_pair_options(options);
    if (status != RBE_OK) return status;
    rbe_pair *new_pair = calloc(1, sizeof *new_pair);
    if (!new_pair)
        return rbe_report_error(options->error, RBE_NO_MEMORY,
                                "cannot allocate %zu bytes for an rbe_pair", sizeof *new_pair);
    new_pair->options = *options;
    status = rbe_init_runner(&new_pair->sums[ATOM_SUM].runner, &new_pair->options);
    new_pair->sums[CHARGE_SITE_SUM].runner = new_pair->sums[ATOM_SUM].runner;
    const rbe_type_pair charges_only = {.coulomb_scale = 1};
    if (status == RBE_OK)
        status =
            rbe_pair_set_model(new_pair, &(rbe_pair_model){.types = 1, .pairs = &charges_only});
    if (status == RBE_OK)
        *pair = new_pair;
    else
        rbe_pair_destroy(new_pair);
    return status;
}

static size_t visit_buffers(rbe_pair *pair, bool release) {
    size_t bytes = rbe_visit_buffers(
                       (rbe_buffer *[]){&pair->type_pairs, &pair->charge_sites, &pair->zero_charges,
                                        &pair->cached_properties[0], &pair->cached_properties[1],
                                        &pair->cached_properties[2], nullptr},
                       release) +
                   rbe_visit_point_sum_buffers(&pair->point_sums, release);
    for (pair_sum *sum = pair->sums; sum < pair->sums + SUM_COUNT; sum++) {
        rbe_buffer *const tables[] = {&sum->tables.type_entries, &sum->tables.coefficients,
                                      nullptr};
        bytes += rbe_visit_buffers(tables, release) +
                 rbe_visit_image_buffers(&sum->images, release) +
                 rbe_get_runner_bytes(&sum->runner);
        if (release) rbe_free_runner(&sum->runner);
    }
    return bytes;
}

void rbe_pair_destroy(rbe_pair *pair) {
    if (pair) visit_buffers(pair, true);
    free(pair);
}

rbe_status rbe_pair_set_model(rbe_pair *pair, const rbe_pair_model *model) {
    rbe_error *error = pair->options.error;
    rbe_clear_error(error);
    const rbe_status status = rbe_check_pair_model(model, error);
    if (status != RBE_OK) return status;
    const bool has_coulomb_curves = rbe_get_max_coulomb_curve_cutoff(model) > 0;
    if (has_coulomb_curves && rbe_has_coulomb_term(&pair->options))
        return rbe_report_error(error, RBE_BAD_MODEL,
                                "Coulomb curves need options.cutoff = 0, but it is %g",
                                pair->options.cutoff);
    const size_t bytes = (size_t)model->types * (size_t)model->types * sizeof(rbe_type_pair);
    if (!rbe_copy_to_buffer(&pair->type_pairs, model->pairs, bytes))
        return rbe_report_error(error, RBE_NO_MEMORY, "cannot allocate %zu bytes for types = %d",
                                bytes, model->types);
    pair->model = *model;
    pair->model.pairs = pair->type_pairs.data;
    pair->has_coulomb_curves = has_coulomb_curves;
    pair->vdw_cutoff = rbe_get_max_vdw_cutoff(model);
    for (int s = 0; s < SUM_COUNT; s++) pair->sums[s].are_tables_current = false;
    return RBE_OK;
}

/* Increments properties_revision if the charges, types or `ignored` differ from the last call. */
static rbe_status update_property_cache(rbe_pair *pair, const rbe_pair_atoms *atoms) {
    const void *const arrays[PROPERTY_COUNT] = {atoms->atoms.charges, atoms->types, atoms->ignored};
    const size_t sizes[PROPERTY_COUNT] = {sizeof(double), sizeof(int), sizeof(bool)};
    const size_t total_count = (size_t)atoms->atoms.count + (size_t)atoms->ghosts;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        const size_t bytes = arrays[i] ? total_count * sizes[i] : 0;
        rbe_buffer *copy = &pair->cached_properties[i];
        if (bytes == pair->property_bytes[i] && (!bytes || !memcmp(copy->data, arrays[i], bytes)))
            continue;
        if (!rbe_copy_to_buffer(copy, arrays[i], bytes)) return RBE_NO_MEMORY;
        pair->property_bytes[i] = bytes;
        pair->properties_revision++;
    }
    return RBE_OK;
}

static bool uses_charges(const rbe_pair *pair) {
    return rbe_has_coulomb_term(&pair->options) || pair->has_coulomb_curves;
}

static bool needs_separate_sums(const rbe_pair *pair) {
    if (pair->has_coulomb_curves) return pair->has_waters;
    return rbe_has_coulomb_term(&pair->options) &&
           rbe_are_terms_separate(pair->has_waters, pair->options.cutoff, pair->vdw_cutoff);
}

static int count_sums(const rbe_pair *pair) { return needs_separate_sums(pair) ? SUM_COUNT : 1; }

/* Updates the tables of one sum, and adapts `atoms` to it. Returns false if allocation fails. */
static bool prepare_sum(rbe_pair *pair, int sum_index, rbe_pair_atoms *atoms) {
    pair_sum *sum = &pair->sums[sum_index];
    const bool has_both_terms = uses_charges(pair) && !needs_separate_sums(pair);
    const int terms = sum_index == CHARGE_SITE_SUM ? RBE_COULOMB_TERM
                      : has_both_terms             ? RBE_BOTH_TERMS
                                                   : RBE_VDW_TERM;
    if (!sum->are_tables_current || sum->terms != terms) {
        sum->terms = terms;
        sum->are_tables_current =
            rbe_build_pair_tables(&pair->options, &pair->model, terms, &sum->tables);
    }
    atoms->renumbered |= sum->has_pending_renumbering;
    if (sum_index == ATOM_SUM) atoms->atoms.waters.count = 0;
    return sum->are_tables_current;
}

static rbe_pair_job make_job(const rbe_pair *pair, int sum_index, const rbe_pair_atoms *atoms,
                             const rbe_pair_step *step) {
    return (rbe_pair_job){.tables = &pair->sums[sum_index].tables,
                          .atoms = atoms,
                          .properties_revision = pair->properties_revision,
                          .energy = step->energy,
                          .virial = step->virial};
}

static rbe_status add_pair_sum(rbe_pair *pair, int sum_index, rbe_pair_atoms atoms,
                               const rbe_pair_step *step, rbe_pair_totals *totals) {
    if (!prepare_sum(pair, sum_index, &atoms)) return RBE_NO_MEMORY;
    pair_sum *sum = &pair->sums[sum_index];
    rbe_pair_atoms extended = atoms;
    rbe_status status = RBE_OK;
    if (step->cell)
        status = rbe_add_images(&sum->images, &atoms, step, rbe_get_list_cutoff(&sum->tables),
                                sum->tables.skin * sum->tables.unit_length, &extended,
                                pair->options.error);
    if (status == RBE_OK)
        status = rbe_run_pairs(&sum->runner, make_job(pair, sum_index, &extended, step),
                               step->purpose, totals);
    if (status == RBE_OK && step->cell)
        rbe_reduce_image_outputs(&sum->images, &extended.atoms, &atoms.atoms);
    sum->has_pending_renumbering = status != RBE_OK;
    return status;
}

/* A device finds the M sites of four-site water in its own kernels. */
static rbe_status add_charge_site_sum(rbe_pair *pair, const rbe_pair_atoms *atoms,
                                      const rbe_pair_step *step, rbe_pair_totals *totals) {
    if (pair->options.backend) return add_pair_sum(pair, CHARGE_SITE_SUM, *atoms, step, totals);
    rbe_atoms with_ghosts = atoms->atoms, sites;
    with_ghosts.count += atoms->ghosts;
    if (!rbe_build_sites(&with_ghosts, &pair->charge_sites, &sites)) return RBE_NO_MEMORY;
    rbe_pair_atoms charges = *atoms;
    charges.atoms = sites;
    charges.atoms.count = atoms->atoms.count;
    const rbe_status status = add_pair_sum(pair, CHARGE_SITE_SUM, charges, step, totals);
    if (status == RBE_OK)
        rbe_distribute_site_outputs(&sites, &with_ghosts, (rbe_constant_energy){0, 0});
    return status;
}

static rbe_status add_all_sums(rbe_pair *pair, rbe_pair_atoms atoms, const rbe_pair_step *step,
                               rbe_pair_totals *totals) {
    const int total_count = atoms.atoms.count + atoms.ghosts;
    rbe_status status = RBE_OK;
    if (!pair->options.backend) {
        if (!uses_charges(pair) || !atoms.atoms.charges) {
            if (!rbe_reserve_buffer(&pair->zero_charges, (size_t)total_count * sizeof(double)))
                status = RBE_NO_MEMORY;
            atoms.atoms.charges = nullptr;
        }
        if (status == RBE_OK) status = update_property_cache(pair, &atoms);
        if (!atoms.atoms.charges) atoms.atoms.charges = pair->zero_charges.data;
    }
    if (status == RBE_OK) status = add_pair_sum(pair, ATOM_SUM, atoms, step, totals);
    if (status == RBE_OK && needs_separate_sums(pair))
        status = add_charge_site_sum(pair, &atoms, step, totals);
    return rbe_diagnose_pair_failure(status, &atoms.atoms, total_count, atoms.ignored,
                                     pair->options.error);
}

static rbe_status begin_step(rbe_pair *pair, const rbe_pair_atoms *atoms,
                             const rbe_pair_step *step) {
    rbe_clear_error(pair->options.error);
    for (int s = 0; s < SUM_COUNT; s++) pair->sums[s].has_pending_renumbering |= atoms->renumbered;
    pair->has_waters |= atoms->atoms.waters.count > 0;
    return rbe_check_pair_step(&pair->options, &pair->are_bonds_valid, atoms, step);
}

rbe_status rbe_pair_compute(rbe_pair *pair, const rbe_pair_atoms *atoms, const rbe_pair_step *step,
                            rbe_pair_totals *totals) {
    rbe_pair_totals sum = {0};
    rbe_status status = begin_step(pair, atoms, step);
    if (status == RBE_OK && atoms->atoms.count > 0) status = add_all_sums(pair, *atoms, step, &sum);
    if (totals) *totals = sum;
    return status;
}

void rbe_pair_launch(rbe_pair *pair, const rbe_pair_atoms *atoms, const rbe_pair_step *step) {
    if (!pair->options.backend || begin_step(pair, atoms, step) != RBE_OK) return;
    for (int s = 0; atoms->atoms.count > 0 && s < count_sums(pair); s++) {
        rbe_pair_atoms of_sum = *atoms;
        if (!prepare_sum(pair, s, &of_sum)) return;
        rbe_launch_pairs(&pair->sums[s].runner, make_job(pair, s, &of_sum, step), step->purpose);
    }
}

rbe_status rbe_pair_potentials(rbe_pair *pair, const rbe_atoms *sources, const rbe_points *points,
                               const rbe_source_search *search) {
    rbe_error *error = pair->options.error;
    rbe_clear_error(error);
    if (!rbe_has_coulomb_term(&pair->options))
        return rbe_report_error(error, RBE_BAD_SPLITTING,
                                "potentials need a Coulomb term, but cutoff = 0");
    rbe_status status = rbe_check_potential_arguments(sources, points, search, error);
    if (status != RBE_OK || sources->count == 0 || points->count == 0) return status;
    rbe_atoms sites;
    status = rbe_build_sites(sources, &pair->charge_sites, &sites)
                 ? rbe_sum_at_points(&pair->point_sums, &pair->options,
                                     &pair->sums[ATOM_SUM].runner.screening[RBE_DOUBLE_PRECISION],
                                     &sites, points, search)
                 : RBE_NO_MEMORY;
    return rbe_diagnose_pair_failure(status, sources, sources->count, nullptr, error);
}

rbe_pair_info rbe_pair_describe(const rbe_pair *pair) {
    rbe_pair_info info = {.single_precision = true,
                          .kernels = pair->options.backend
                                         ? pair->options.backend->name
                                         : rbe_get_isa_name(rbe_resolve_isa(pair->options.isa)),
                          .list_builds = pair->sums[ATOM_SUM].runner.list_build_count,
                          .bytes = sizeof *pair + visit_buffers((rbe_pair *)pair, false)};
    for (int s = 0; s < count_sums(pair); s++) {
        const rbe_pair_runner *runner = &pair->sums[s].runner;
        info.single_precision &= runner->allows_single;
        if (runner->allows_single)
            info.rounding_error = hypot(info.rounding_error, runner->rounding_error);
    }
    return info;
}
