#include "ewald/terms.h"

static bool has_z_force(const rbe_ewald *ewald) { return ewald->boundary != RBE_SLAB_NO_Z_FORCE; }

static void set_height_terms(rbe_field *field, rbe_height_terms terms) {
    for (int power = 0; power < 3; power++)
        field->terms[RBE_TERM_HEIGHT + power] = terms.power[power];
}

rbe_field rbe_make_coulomb_field(const rbe_ewald *ewald) {
    return (rbe_field){.box = ewald->box,
                       .prefactor = 4 * RBE_PI * ewald->coulomb / ewald->box.volume,
                       .splitting = ewald->splitting,
                       .truncated_k2 = rbe_compute_truncated_k2(ewald),
                       .axes = {ewald->axes[0], ewald->axes[1], ewald->axes[2]},
                       .quantity = RBE_FORCE};
}

void rbe_tabulate_axes(rbe_ewald *ewald, const int kmax[3], rbe_axis_factor *table) {
    const double damping = rbe_get_gaussian_damping(&ewald->splitting);
    for (int axis = 0; !ewald->box.triclinic && axis < 3; axis++) {
        ewald->axes[axis] = table;
        const double k_spacing = 2 * RBE_PI * rbe_compute_norm(ewald->box.reciprocal[axis]);
        for (int m = 0; m <= kmax[axis]; m++) {
            const double k2 = m * k_spacing * m * k_spacing;
            *table++ = (rbe_axis_factor){k2, exp(-damping * k2)};
        }
    }
}

rbe_field rbe_make_force_field(const rbe_ewald *ewald, const double *moments,
                               bool cancel_net_force) {
    rbe_field field = rbe_make_coulomb_field(ewald);
    for (int i = 0; i < (has_z_force(ewald) ? 3 : 2); i++) {
        for (int axis = 0; axis < 3; axis++)
            field.terms[RBE_TERM_METRIC + 3 * i + axis] = -ewald->box.reciprocal[axis][i];
        if (cancel_net_force && moments[RBE_SUM_CHARGE_2] > 0)
            field.terms[RBE_TERM_SELF + i] =
                -moments[RBE_SUM_NET_FORCE + i] / moments[RBE_SUM_CHARGE_2];
    }
    set_height_terms(&field, rbe_compute_boundary_force(ewald, moments));
    return field;
}

rbe_constant_energy rbe_get_constant_energy(const rbe_ewald *ewald, const double *moments) {
    return (rbe_constant_energy){.background = rbe_compute_background_energy(ewald, moments),
                                 .self = -ewald->coulomb * ewald->splitting.self_potential / 2};
}

/* The self energy is independent of strain, so it has no virial. */
rbe_field rbe_make_per_atom_field(const rbe_ewald *ewald, const double *moments, int quantity) {
    rbe_field field = rbe_make_coulomb_field(ewald);
    field.quantity = quantity;
    set_height_terms(&field, rbe_compute_boundary_terms(ewald, moments, quantity));
    if (quantity != RBE_ENERGY) return field;
    field.constant_energy = rbe_get_constant_energy(ewald, moments);
    field.terms[RBE_TERM_SELF] = field.constant_energy.self;
    return field;
}

/* A per-atom energy is half the k-space potential, hence the factor 2. */
rbe_field rbe_make_potential_field(const rbe_ewald *ewald, const double *moments,
                                   bool omits_net_charge) {
    const rbe_ewald doubled = rbe_scale_ewald(*ewald, 2);
    rbe_field field = rbe_make_coulomb_field(&doubled);
    field.quantity = RBE_ENERGY;
    set_height_terms(&field, rbe_compute_boundary_potential(ewald, moments, omits_net_charge));
    return field;
}

rbe_totals rbe_add_corrections(const rbe_ewald *ewald, const double *moments, rbe_totals totals) {
    totals.energy +=
        rbe_sum_over_charges(rbe_compute_boundary_terms(ewald, moments, RBE_ENERGY), moments) +
        rbe_get_constant_energy(ewald, moments).self * moments[RBE_SUM_CHARGE_2];
    for (int i = 0; i < 3; i++)
        totals.virial[i] +=
            rbe_sum_over_charges(rbe_compute_boundary_terms(ewald, moments, i), moments);
    return totals;
}

rbe_groups_totals rbe_add_group_corrections(const rbe_ewald *ewald, const double *first_moments,
                                            const double *second_moments,
                                            rbe_groups_totals totals) {
    totals.energy += rbe_sum_over_charges(
        rbe_compute_terms_without_background(ewald, second_moments), first_moments);
    totals.force[2] +=
        rbe_sum_over_charges(rbe_compute_boundary_force(ewald, second_moments), first_moments);
    if (!has_z_force(ewald)) totals.force[2] = 0;
    return totals;
}
