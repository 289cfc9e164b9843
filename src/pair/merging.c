#include "pair/merging.h"

#include "pair/potential_info.h"
#include "pair/tables.h"

#include <math.h>
#include <stdlib.h>

/* A pair in an unresolved interval costs about as much as 50 others, so more than this fraction of
 * them would undo the gain. The cutoff of one term lies in such an interval if its force jumps. */
static constexpr double MAX_UNRESOLVED_FRACTION = 0.004;

/* More curves than this take too long to fit, and overflow the caches. */
enum { MAX_CURVE_COUNT = 128 };

/* Beside a table, a sum without one gets this many uniform intervals in r^2. */
enum { UNIFORM_INTERVAL_COUNT = 2048 };

typedef struct curve_source {
    int i, j;
    rbe_curve_kind kind;
} curve_source;

struct rbe_merged_model {
    rbe_pair_model model;
    rbe_buffer parts, pairs;
    int part_count;

    rbe_curve_set curve_set;
    rbe_curve curves[MAX_CURVE_COUNT];
    curve_source sources[MAX_CURVE_COUNT];
    rbe_buffer curve_indices, intervals;
};

static const rbe_pair_model *get_part(const rbe_merged_model *merged, int index) {
    return (const rbe_pair_model *)merged->parts.data + index;
}

static const rbe_curve *get_part_curve(const rbe_pair_model *part, curve_source source) {
    return rbe_get_model_curve(part, RBE_BOTH_TERMS, source.i, source.j, source.kind);
}

static rbe_type_pair get_vdw_entry(const rbe_pair_model *part, curve_source source) {
    return rbe_get_model_entry(part, RBE_VDW_TERM, source.i, source.j);
}

/* 0 if the part has no such term. */
static double get_part_cutoff(const rbe_pair_model *part, curve_source source) {
    if (source.kind == RBE_VDW_CURVE) return get_vdw_entry(part, source).cutoff;
    const rbe_curve *curve = get_part_curve(part, source);
    return curve ? curve->cutoff : 0;
}

static bool has_only_ewald_term(const rbe_pair_model *part) {
    return rbe_get_max_vdw_cutoff(part) == 0 && rbe_get_max_coulomb_curve_cutoff(part) == 0;
}

/* Succeeds if the parts' own formula, or the curves of one part, can serve all type pairs. */
static bool merge_without_fit(rbe_merged_model *merged) {
    rbe_pair_model *model = &merged->model;
    rbe_type_pair *pairs = merged->pairs.data;
    for (int index = 0; index < merged->part_count; index++) {
        const rbe_pair_model *part = get_part(merged, index);
        if (has_only_ewald_term(part)) continue;
        if (model->potential != RBE_NO_POTENTIAL &&
            (part->potential != model->potential || part->potential == RBE_TABULATED ||
             part->switch_from != model->switch_from || part->switch_to != model->switch_to))
            return false;
        *model = *part;
        for (int i = 0; i < model->types; i++)
            for (int j = i; j < model->types; j++) {
                rbe_type_pair entry = get_vdw_entry(part, (curve_source){i, j, RBE_VDW_CURVE});
                rbe_type_pair *sum = &pairs[i * model->types + j];
                if (entry.cutoff == 0) continue;
                if (sum->cutoff != 0) return false;
                entry.coulomb_scale = sum->coulomb_scale;
                *sum = entry;
            }
    }
    return true;
}

static rbe_curve_value evaluate_sum(void *context, int curve_index, double r_2) {
    const rbe_merged_model *merged = context;
    const curve_source source = merged->sources[curve_index];
    const double cutoff = merged->curves[curve_index].cutoff;
    rbe_curve_value sum = {0, 0};
    for (int index = 0; index < merged->part_count; index++) {
        const rbe_pair_model *part = get_part(merged, index);
        /* The caller applies the longest cutoff. */
        const double part_cutoff = get_part_cutoff(part, source);
        if (part_cutoff < cutoff && r_2 >= part_cutoff * part_cutoff) continue;
        const rbe_curve *curve = get_part_curve(part, source);
        const rbe_type_pair entry = get_vdw_entry(part, source);
        const rbe_curve_value value =
            curve ? part->curves->function.evaluate(part->curves->function.context,
                                                    (int)(curve - part->curves->curves), r_2)
                  : rbe_evaluate_vdw_term(part, &entry, r_2);
        sum.force += value.force;
        sum.energy += value.energy;
    }
    return sum;
}

static bool are_sums_equal(const rbe_merged_model *merged, curve_source first,
                           curve_source second) {
    for (int index = 0; first.kind == second.kind && index < merged->part_count; index++) {
        const rbe_pair_model *part = get_part(merged, index);
        if (get_part_curve(part, first) != get_part_curve(part, second) ||
            (first.kind == RBE_VDW_CURVE &&
             !rbe_are_entries_equal(get_vdw_entry(part, first), get_vdw_entry(part, second))))
            return false;
    }
    return first.kind == second.kind;
}

/* A sum with a table keeps the table's nodes, on which its spline is exact. Returns false for a sum
 * of two tables. */
static bool describe_sum(const rbe_merged_model *merged, curve_source source, rbe_curve *sum) {
    *sum = (rbe_curve){};
    for (int index = 0; index < merged->part_count; index++) {
        const rbe_pair_model *part = get_part(merged, index);
        const rbe_curve *curve = get_part_curve(part, source);
        sum->cutoff = fmax(sum->cutoff, get_part_cutoff(part, source));
        if (!curve || !part->curves->grid.is_uniform) continue;
        if (sum->spacing != 0) return false;
        sum->origin = curve->origin;
        sum->spacing = curve->spacing;
    }
    if (sum->spacing == 0)
        sum->origin = sum->spacing = sum->cutoff * sum->cutoff / UNIFORM_INTERVAL_COUNT;
    return true;
}

/* Sets `index` to that of the source's curve, which it adds unless an equal one exists. */
static bool add_curve(rbe_merged_model *merged, curve_source source, int *index) {
    rbe_curve_set *set = &merged->curve_set;
    rbe_curve curve;
    *index = -1;
    if (!describe_sum(merged, source, &curve)) return false;
    if (curve.cutoff == 0) return true;
    if (set->grid.is_uniform && source.kind != RBE_VDW_CURVE) return false;
    for (*index = 0; *index < set->count; ++*index)
        if (are_sums_equal(merged, merged->sources[*index], source)) return true;
    if (set->count == MAX_CURVE_COUNT) return false;
    curve.first_row = set->row_count;
    set->row_count += rbe_count_curve_intervals(&set->grid, &curve);
    merged->sources[set->count] = source;
    merged->curves[set->count++] = curve;
    return set->row_count <= RBE_CURVE_ROW_LIMIT;
}

static rbe_curve_grid choose_grid(const rbe_pair_options *options, const rbe_merged_model *merged) {
    double max_cutoff = 0;
    bool has_table = false;
    for (int index = 0; index < merged->part_count; index++) {
        const rbe_pair_model *part = get_part(merged, index);
        max_cutoff = fmax(max_cutoff, rbe_get_max_vdw_cutoff(part));
        max_cutoff = fmax(max_cutoff, rbe_get_max_coulomb_curve_cutoff(part));
        has_table |= part->potential == RBE_TABULATED && part->curves->grid.is_uniform;
    }
    rbe_curve_grid grid = rbe_choose_logarithmic_grid(options, max_cutoff);
    grid.is_uniform = has_table;
    return grid;
}

static bool merge_by_fit(const rbe_pair_options *options, rbe_merged_model *merged) {
    const int type_count = merged->model.types;
    if (!rbe_reserve_buffer(&merged->curve_indices,
                            (size_t)type_count * (size_t)type_count * sizeof(rbe_type_pair_curves)))
        return false;
    rbe_type_pair_curves *indices = merged->curve_indices.data;
    rbe_curve_set *set = &merged->curve_set;
    *set = (rbe_curve_set){.grid = choose_grid(options, merged),
                           .row_count = 1,
                           .curves = merged->curves,
                           .type_pairs = indices,
                           .function = {evaluate_sum, merged}};
    merged->model =
        (rbe_pair_model){.types = type_count, .potential = RBE_TABULATED, .curves = set};
    for (int i = 0; i < type_count; i++)
        for (int j = i; j < type_count; j++)
            for (rbe_curve_kind kind = 0; kind < RBE_CURVE_KIND_COUNT; kind++)
                if (!add_curve(merged, (curve_source){i, j, kind},
                               &indices[i * type_count + j].indices[kind]))
                    return false;

    if (!rbe_reserve_buffer(&merged->intervals,
                            (size_t)set->row_count * sizeof(rbe_curve_interval)))
        return false;
    for (int index = 0; index < set->count; index++) {
        rbe_curve *curve = &merged->curves[index];
        rbe_curve_interval *intervals =
            (rbe_curve_interval *)merged->intervals.data + curve->first_row;
        curve->intervals = intervals;
        if (rbe_fit_curve(&set->grid, curve, set->function, index,
                          rbe_choose_curve_tolerance(options), intervals) > MAX_UNRESOLVED_FRACTION)
            return false;
    }
    return true;
}

static bool merge_parts(const rbe_pair_options *options, bool may_fit, rbe_merged_model *merged) {
    const int type_count = merged->model.types;
    if (!rbe_reserve_buffer(&merged->pairs,
                            (size_t)type_count * (size_t)type_count * sizeof(rbe_type_pair)))
        return false;
    rbe_type_pair *pairs = merged->pairs.data;
    for (int index = 0; index < merged->part_count; index++) {
        const rbe_pair_model *part = get_part(merged, index);
        /* The kernels have either the Ewald term or Coulomb curves. */
        if (options->cutoff != 0 && rbe_get_max_coulomb_curve_cutoff(part) > 0) return false;
        for (int i = 0; i < type_count; i++)
            for (int j = i; j < type_count; j++)
                pairs[i * type_count + j].coulomb_scale +=
                    part->pairs[i * type_count + j].coulomb_scale;
    }
    if (!merge_without_fit(merged) && !(may_fit && merge_by_fit(options, merged))) return false;
    merged->model.pairs = pairs;
    return true;
}

rbe_merged_model *rbe_merge_pair_models(const rbe_pair_options *options,
                                        const rbe_pair_model *parts, int count, bool may_fit) {
    rbe_merged_model *merged = calloc(1, sizeof *merged);
    if (!merged) return nullptr;
    merged->model.types = parts[0].types;
    merged->part_count = count;
    if (rbe_copy_to_buffer(&merged->parts, parts, (size_t)count * sizeof *parts) &&
        merge_parts(options, may_fit, merged))
        return merged;
    rbe_destroy_merged_model(merged);
    return nullptr;
}

void rbe_destroy_merged_model(rbe_merged_model *merged) {
    if (merged)
        rbe_visit_buffers((rbe_buffer *[]){&merged->parts, &merged->pairs, &merged->curve_indices,
                                           &merged->intervals, nullptr},
                          true);
    free(merged);
}

const rbe_pair_model *rbe_get_merged_model(const rbe_merged_model *merged) {
    return &merged->model;
}
