#define RBE_DEFINE_POTENTIAL_INFO
#include "pair/potentials/table.h"

#include <string.h>

static_assert((int)RBE_LJ == RBE_POTENTIAL_lj &&
              (int)RBE_LJ_SWITCHED == RBE_POTENTIAL_lj_switched &&
              (int)RBE_LJ_FORCE_SWITCHED == RBE_POTENTIAL_lj_force_switched &&
              (int)RBE_LJ_9_6 == RBE_POTENTIAL_lj_9_6 && (int)RBE_BORN == RBE_POTENTIAL_born);

/* From the scale factor. */
static rbe_type_pair convert_coulomb(const double *values) {
    return (rbe_type_pair){.coulomb_scale = values[0]};
}

static const rbe_potential_info rbe_none_info = {
    .styles = {{"coul/long", true, 1, convert_coulomb},
               {"coul/long/cs", true, 1, convert_coulomb}}};

#define MAKE_ROW(name) {#name, &rbe_##name##_info},
static const struct {
    const char *name;
    const rbe_potential_info *info;
} potentials[] = {MAKE_ROW(none) RBE_FOR_EACH_POTENTIAL(MAKE_ROW)};

const rbe_potential_info *rbe_get_potential_info(rbe_potential potential) {
    static const rbe_potential_info tabulated_info = {};
    if (potential == RBE_TABULATED) return &tabulated_info;
    return (unsigned)potential < RBE_POTENTIAL_COUNT ? potentials[potential].info : nullptr;
}

rbe_potential rbe_find_potential(const char *name) {
    for (int potential = 0; potential < RBE_POTENTIAL_COUNT; potential++)
        if (strcmp(potentials[potential].name, name) == 0) return (rbe_potential)potential;
    return RBE_UNKNOWN_POTENTIAL;
}

rbe_type_pair rbe_scale_by_powers(rbe_potential potential, rbe_type_pair pair) {
    const int a_power = rbe_get_potential_info(potential)->a_power;
    if (a_power) pair.a *= a_power;
    pair.b *= 6;
    return pair;
}

rbe_curve_value rbe_evaluate_vdw_term(const rbe_pair_model *model, const rbe_type_pair *pair,
                                      double r_2) {
    struct rbe_switching switching = {};
    if (rbe_get_potential_info(model->potential)->is_switched)
        rbe_init_switching(model->switch_from, model->switch_to, &switching);
    const double r = sqrt(r_2);
    const rbe_type_pair scaled = rbe_scale_by_powers(model->potential, *pair);
    const struct rbe_pair_input input = {.r = r,
                                         .r_2 = r_2,
                                         .inverse_r = 1 / r,
                                         .inverse_r_2 = 1 / r_2,
                                         .a = scaled.a,
                                         .b = scaled.b,
                                         .inverse_rho = 1 / pair->rho,
                                         .sigma_over_rho = pair->sigma / pair->rho,
                                         .d = pair->d,
                                         .shift = pair->shift,
                                         .switching = &switching};
    const struct rbe_pair_term term = rbe_evaluate_potential((int)model->potential, &input);
    return (rbe_curve_value){term.force, term.energy};
}
