#include "pair/tables.h"

#include "base/status.h"
#include "pair/potential_info.h"

#include <math.h>
#include <string.h>

/* A type is long-ranged if its cutoff exceeds the ordinary cutoff by this factor. */
static constexpr double LONG_RANGE_RATIO = 1.5;

/* The distance bins need a nonzero skin. This is a fraction of the maximum cutoff. */
static constexpr double MIN_SKIN_FRACTION = 1e-3;

static int get_pair_index(const rbe_pair_model *model, int i, int j) {
    return i < j ? i * model->types + j : j * model->types + i;
}

const rbe_curve *rbe_get_model_curve(const rbe_pair_model *model, int terms, int i, int j,
                                     rbe_curve_kind kind) {
    if (model->potential != RBE_TABULATED ||
        !(terms & (kind == RBE_VDW_CURVE ? RBE_VDW_TERM : RBE_COULOMB_TERM)))
        return nullptr;
    const int index = model->curves->type_pairs[get_pair_index(model, i, j)].indices[kind];
    return index < 0 ? nullptr : &model->curves->curves[index];
}

rbe_type_pair rbe_get_model_entry(const rbe_pair_model *model, int terms, int i, int j) {
    rbe_type_pair entry = model->pairs[get_pair_index(model, i, j)];
    if (model->potential == RBE_TABULATED) {
        const rbe_curve *vdw = rbe_get_model_curve(model, terms, i, j, RBE_VDW_CURVE);
        const bool has_coulomb_curve =
            rbe_get_model_curve(model, terms, i, j, RBE_COULOMB_CURVE) ||
            rbe_get_model_curve(model, terms, i, j, RBE_EXCLUDED_COULOMB_CURVE);
        const double ewald_scale = terms & RBE_COULOMB_TERM ? entry.coulomb_scale : 0;
        return (rbe_type_pair){.coulomb_scale = has_coulomb_curve ? 1 : ewald_scale,
                               .cutoff = vdw ? vdw->cutoff : 0,
                               .rho = 1};
    }
    const rbe_potential_info *info = rbe_get_potential_info(model->potential);
    if (!info->has_d) entry.d = 0;
    if (!info->has_exponential || entry.a == 0) {
        entry.sigma = 0;
        entry.rho = 1;
    }
    const bool has_vdw = terms & RBE_VDW_TERM && model->potential != RBE_NO_POTENTIAL &&
                         entry.cutoff != 0 &&
                         (entry.a != 0 || entry.b != 0 || entry.d != 0 || entry.shift != 0);
    if (!has_vdw) entry = (rbe_type_pair){.coulomb_scale = entry.coulomb_scale, .rho = 1};
    if (!(terms & RBE_COULOMB_TERM)) entry.coulomb_scale = 0;
    return entry;
}

static rbe_status check_type_pair(const rbe_pair_model *model, int i, int j, rbe_error *error) {
    const rbe_type_pair entry = rbe_get_model_entry(model, RBE_BOTH_TERMS, i, j);
    if (entry.cutoff < 0)
        return rbe_report_error(error, RBE_BAD_MODEL, "pairs[%d][%d].cutoff = %g is negative", i, j,
                                entry.cutoff);
    const bool skips_terms = model->allows_undefined_terms;
    const struct {
        const char *name;
        double value;
    } members[] = {{"coulomb_scale", entry.coulomb_scale},
                   {"cutoff", entry.cutoff},
                   {"a", skips_terms ? 0 : entry.a},
                   {"b", skips_terms ? 0 : entry.b},
                   {"shift", skips_terms ? 0 : entry.shift},
                   {"sigma", entry.sigma},
                   {"d", entry.d}};
    double sum = 0;
    for (size_t k = 0; k < sizeof members / sizeof *members; k++) {
        sum += members[k].value;
        if (!isfinite(sum))
            return rbe_report_error(error, RBE_BAD_MODEL,
                                    "pairs[%d][%d].%s = %g is not finite or too large", i, j,
                                    members[k].name, members[k].value);
    }
    if (!isfinite(sum + 1 / entry.rho))
        return rbe_report_error(error, RBE_BAD_MODEL,
                                "pairs[%d][%d].rho = %g has no finite inverse", i, j, entry.rho);
    return RBE_OK;
}

rbe_status rbe_check_pair_model(const rbe_pair_model *model, rbe_error *error) {
    if (model->types < 1)
        return rbe_report_error(error, RBE_BAD_MODEL, "types = %d is below the minimum of 1",
                                model->types);
    if (model->types > RBE_PAIR_TYPE_LIMIT)
        return rbe_report_error(error, RBE_BAD_MODEL, "types = %d exceeds the limit of %d",
                                model->types, RBE_PAIR_TYPE_LIMIT);
    if (!model->pairs) return rbe_report_error(error, RBE_BAD_MODEL, "pairs is null");
    const rbe_potential_info *info = rbe_get_potential_info(model->potential);
    if (!info)
        return rbe_report_error(error, RBE_BAD_MODEL, "potential = %d is not an rbe_potential",
                                (int)model->potential);
    if (model->potential == RBE_TABULATED) {
        const rbe_status status = rbe_check_curve_set(model->curves, model->types, error);
        if (status != RBE_OK) return status;
    }
    if (info->is_switched && !(model->switch_from >= 0 && model->switch_from < model->switch_to &&
                               isfinite(model->switch_to)))
        return rbe_report_error(
            error, RBE_BAD_MODEL,
            "switch_from = %g and switch_to = %g must be finite, with 0 <= switch_from < switch_to",
            model->switch_from, model->switch_to);
    for (int i = 0; i < model->types; i++)
        for (int j = i; j < model->types; j++) {
            const rbe_status status = check_type_pair(model, i, j, error);
            if (status != RBE_OK) return status;
        }
    return RBE_OK;
}

bool rbe_are_entries_equal(rbe_type_pair first, rbe_type_pair second) {
    return first.coulomb_scale == second.coulomb_scale && first.cutoff == second.cutoff &&
           first.a == second.a && first.b == second.b && first.shift == second.shift &&
           first.sigma == second.sigma && first.rho == second.rho && first.d == second.d;
}

static bool are_types_equivalent(const rbe_pair_model *model, int terms, int first, int second) {
    for (int j = 0; j < model->types; j++) {
        if (!rbe_are_entries_equal(rbe_get_model_entry(model, terms, first, j),
                                   rbe_get_model_entry(model, terms, second, j)))
            return false;
        for (rbe_curve_kind kind = 0; kind < RBE_CURVE_KIND_COUNT; kind++)
            if (rbe_get_model_curve(model, terms, first, j, kind) !=
                rbe_get_model_curve(model, terms, second, j, kind))
                return false;
    }
    return true;
}

/* Force fields have far fewer van der Waals types than atom types, and small tables have the
 * fastest lookup. Writes one type per merged type to `representatives`, and returns their count. */
static int merge_types(const rbe_pair_model *model, int terms, rbe_type_entry *entries,
                       int *representatives) {
    int count = 0;
    for (int type = 0; type < model->types; type++) {
        int merged_type = 0;
        while (merged_type < count &&
               !are_types_equivalent(model, terms, representatives[merged_type], type))
            merged_type++;
        if (merged_type == count) representatives[count++] = type;
        entries[type].merged_type = merged_type;
    }
    return count;
}

/* The van der Waals cutoff of (type, type), or if that pair has no such term, the maximum over all
 * partner types. */
static double get_type_cutoff(const rbe_pair_model *model, int terms, int type) {
    double cutoff = rbe_get_model_entry(model, terms, type, type).cutoff;
    if (cutoff > 0) return cutoff;
    for (int j = 0; j < model->types; j++)
        cutoff = fmax(cutoff, rbe_get_model_entry(model, terms, type, j).cutoff);
    return cutoff;
}

static void assign_classes(const rbe_pair_model *model, int terms, double coulomb_cutoff,
                           rbe_type_entry *entries) {
    double min_cutoff = INFINITY;
    for (int type = 0; type < model->types; type++) {
        const double cutoff = get_type_cutoff(model, terms, type);
        if (cutoff > 0) min_cutoff = fmin(min_cutoff, cutoff);
    }
    for (int type = 0; type < model->types; type++) {
        const double cutoff = get_type_cutoff(model, terms, type);
        entries[type].max_class =
            2 * ((cutoff > 0) + (cutoff > LONG_RANGE_RATIO * fmax(min_cutoff, coulomb_cutoff)));
        for (int j = 0; j < model->types; j++)
            if (rbe_get_model_entry(model, terms, type, j).coulomb_scale != 0)
                entries[type].max_class |= RBE_CHARGED_CLASS;
    }
}

static bool do_types_interact(const rbe_pair_model *model, int terms, int i, int j) {
    const rbe_type_pair entry = rbe_get_model_entry(model, terms, i, j);
    return entry.cutoff > 0 || entry.coulomb_scale != 0;
}

/* A sub-style of a hybrid often joins only a solute with a solvent. This finds a set of types that
 * do not interact with one another, and moves all other types to the long-range classes if those
 * are unused. The pairs within the set are then not listed. */
static void separate_noninteracting_types(const rbe_pair_model *model, int terms,
                                          rbe_type_entry *entries) {
    enum { LONG_RANGE_CLASS = 4 };
    bool is_in_set[RBE_PAIR_TYPE_LIMIT], is_set_empty = true;
    for (int i = 0; i < model->types; i++) {
        if (entries[i].max_class >= LONG_RANGE_CLASS) return;
        is_in_set[i] = true;
        for (int j = 0; j <= i && is_in_set[i]; j++)
            is_in_set[i] = !is_in_set[j] || !do_types_interact(model, terms, i, j);
        is_set_empty &= !is_in_set[i] || entries[i].max_class == 0;
    }
    for (int i = 0; !is_set_empty && i < model->types; i++)
        if (!is_in_set[i])
            entries[i].max_class = LONG_RANGE_CLASS | (entries[i].max_class & RBE_CHARGED_CLASS);
}

/* Adds the entry's terms and cutoff to the class pairs of two types, both charged and uncharged. */
static void update_class_pairs(const rbe_type_pair *entry, int first_class, int second_class,
                               rbe_pair_tables *tables) {
    const double cutoff = entry->cutoff / tables->unit_length;
    for (int a = first_class & ~RBE_CHARGED_CLASS; a <= first_class; a++)
        for (int b = second_class & ~RBE_CHARGED_CLASS; b <= second_class; b++) {
            rbe_class_pair *classes = &tables->classes[a][b];
            classes->cutoff = fmax(classes->cutoff, cutoff);
            if (cutoff > 0) classes->terms |= RBE_VDW_TERM;
            if (!(a & b & RBE_CHARGED_CLASS)) continue;
            tables->coulomb_scales_vary |= entry->coulomb_scale != 1;
            if (entry->coulomb_scale == 0) continue;
            classes->terms |= RBE_COULOMB_TERM;
            classes->cutoff = fmax(classes->cutoff, tables->coulomb_cutoff);
        }
    /* A pair without a term has zero coefficients, so it needs no separate cutoff. */
    if (cutoff > 0) tables->min_vdw_cutoff = fmin(tables->min_vdw_cutoff, cutoff);
}

static void scale_entry(const rbe_type_pair *entry, const rbe_pair_tables *tables,
                        double coefficients[RBE_COEFF_COUNT]) {
    const double length = tables->unit_length, energy = tables->unit_energy;
    const double length_3 = length * length * length, length_6 = length_3 * length_3;
    const double unit_of_a =
        ldexp(1, ilogb(length) * rbe_get_potential_info(tables->potential)->a_power);
    const rbe_type_pair scaled = rbe_scale_by_powers(tables->potential, *entry);
    coefficients[RBE_COEFF_A] = scaled.a / unit_of_a / energy;
    coefficients[RBE_COEFF_B] = scaled.b / length_6 / energy;
    coefficients[RBE_COEFF_INVERSE_RHO] = entry->a != 0 ? length / entry->rho : 0;
    coefficients[RBE_COEFF_SIGMA_OVER_RHO] = entry->sigma / entry->rho;
    coefficients[RBE_COEFF_D] = entry->d / (length_6 * length * length) / energy;
    coefficients[RBE_COEFF_SHIFT] = entry->shift / energy;
    coefficients[RBE_COEFF_CUTOFF_2] = (entry->cutoff / length) * (entry->cutoff / length);
    coefficients[RBE_COEFF_COULOMB_SCALE] = entry->coulomb_scale;
}

static void scale_curves(const rbe_pair_model *model, int terms, int i, int j,
                         const rbe_pair_tables *tables, double coefficients[RBE_COEFF_COUNT]) {
    const double length_2 = tables->unit_length * tables->unit_length;
    for (rbe_curve_kind kind = 0; kind < RBE_CURVE_KIND_COUNT; kind++) {
        const rbe_curve *curve = rbe_get_model_curve(model, terms, i, j, kind);
        if (!curve) continue;
        coefficients[RBE_COEFF_CURVE_ROW + 2 * kind] = curve->first_row;
        coefficients[RBE_COEFF_CURVE_CUTOFF_2 + 2 * kind] =
            curve->cutoff * curve->cutoff / length_2;
        if (!model->curves->grid.is_uniform) continue;
        coefficients[RBE_COEFF_GRID_SCALE] = length_2 / curve->spacing;
        coefficients[RBE_COEFF_GRID_OFFSET] = 1 - curve->origin / curve->spacing;
    }
}

double rbe_get_max_coulomb_curve_cutoff(const rbe_pair_model *model) {
    double max_cutoff = 0;
    for (int i = 0; model->potential == RBE_TABULATED && i < model->types; i++)
        for (int j = i; j < model->types; j++)
            for (rbe_curve_kind kind = RBE_COULOMB_CURVE; kind < RBE_CURVE_KIND_COUNT; kind++) {
                const rbe_curve *curve = rbe_get_model_curve(model, RBE_COULOMB_TERM, i, j, kind);
                if (curve) max_cutoff = fmax(max_cutoff, curve->cutoff);
            }
    return max_cutoff;
}

double rbe_get_max_vdw_cutoff(const rbe_pair_model *model) {
    double max_cutoff = 0;
    for (int i = 0; i < model->types; i++)
        for (int j = i; j < model->types; j++)
            max_cutoff = fmax(max_cutoff, rbe_get_model_entry(model, RBE_VDW_TERM, i, j).cutoff);
    return max_cutoff;
}

static void select_units(const rbe_pair_options *options, const rbe_pair_model *model, int terms,
                         rbe_pair_tables *tables) {
    const double vdw_cutoff = terms & RBE_VDW_TERM ? rbe_get_max_vdw_cutoff(model) : 0;
    const double bonded_cutoff =
        fmax(options->cutoff, terms & RBE_COULOMB_TERM ? options->bonded_cutoff : 0);
    const double max_cutoff = fmax(vdw_cutoff, bonded_cutoff);
    const double skin = fmax(options->skin, max_cutoff > 0 ? MIN_SKIN_FRACTION * max_cutoff : 1);
    const double length = tables->unit_length = exp2(ceil(log2(max_cutoff + skin)));
    tables->unit_energy = options->force_unit * length;
    tables->coulomb = options->coulomb / length / tables->unit_energy;
    tables->coulomb_cutoff = options->cutoff / length;
    tables->bonded_cutoff = bonded_cutoff / length;
    tables->special_cutoff =
        (options->bonded_cutoff > 0 ? options->bonded_cutoff : options->cutoff) / length;
    tables->vdw_cutoff = tables->min_vdw_cutoff = vdw_cutoff / length;
    tables->skin = skin / length;
    tables->potential = model->potential;
    tables->switch_from = model->switch_from / length;
    tables->switch_to = model->switch_to / length;
}

bool rbe_build_pair_tables(const rbe_pair_options *options, const rbe_pair_model *model, int terms,
                           rbe_pair_tables *tables) {
    *tables = (rbe_pair_tables){.type_entries = tables->type_entries,
                                .coefficients = tables->coefficients,
                                .revision = tables->revision + 1};
    if (!rbe_reserve_buffer(&tables->type_entries, (size_t)model->types * sizeof(rbe_type_entry)))
        return false;
    rbe_type_entry *entries = tables->type_entries.data;
    int representatives[RBE_PAIR_TYPE_LIMIT];
    const int count = merge_types(model, terms, entries, representatives);
    rbe_pair_options cutoff_options = *options;
    if (options->cutoff == 0 && terms & RBE_COULOMB_TERM)
        cutoff_options.cutoff = rbe_get_max_coulomb_curve_cutoff(model);
    tables->has_coulomb_curves = cutoff_options.cutoff != options->cutoff;
    assign_classes(model, terms, fmax(cutoff_options.cutoff, options->bonded_cutoff), entries);
    if (options->cutoff == 0) separate_noninteracting_types(model, terms, entries);
    select_units(&cutoff_options, model, terms, tables);

    const size_t row_count = (size_t)count + 1,
                 bytes = row_count * row_count * RBE_COEFF_COUNT * sizeof(double);
    if (!rbe_reserve_buffer(&tables->coefficients, bytes)) return false;
    double (*coefficients)[RBE_COEFF_COUNT] = memset(tables->coefficients.data, 0, bytes);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            const rbe_type_pair entry =
                rbe_get_model_entry(model, terms, representatives[i], representatives[j]);
            update_class_pairs(&entry, entries[representatives[i]].max_class,
                               entries[representatives[j]].max_class, tables);
            scale_entry(&entry, tables, coefficients[(size_t)i * row_count + (size_t)j]);
            scale_curves(model, terms, representatives[i], representatives[j], tables,
                         coefficients[(size_t)i * row_count + (size_t)j]);
        }
    if (model->potential == RBE_TABULATED) {
        tables->curves = model->curves;
        /* Each curve has its own cutoff, and a Coulomb curve depends on the types. */
        tables->min_vdw_cutoff = tables->vdw_cutoff;
        tables->coulomb_scales_vary |= tables->has_coulomb_curves;
    }
    tables->type_count = model->types;
    tables->merged_type_count = count + 1;
    return true;
}

double rbe_get_list_cutoff(const rbe_pair_tables *tables) {
    return (fmax(tables->bonded_cutoff, tables->vdw_cutoff) + tables->skin) * tables->unit_length;
}
