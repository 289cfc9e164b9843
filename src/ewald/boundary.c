#include "ewald/boundary.h"

double rbe_compute_truncated_k2(const rbe_ewald *ewald) {
    return pow(2 * ewald->vacuum.decay / ewald->box.vectors[2][2], 2);
}

double rbe_sum_over_charges(rbe_height_terms terms, const double *moments) {
    return terms.power[0] * moments[RBE_SUM_CHARGE] + terms.power[1] * moments[RBE_SUM_HEIGHT] +
           terms.power[2] * moments[RBE_SUM_HEIGHT_2];
}

/* Returns the parameters for the box at the caller's slab factor. */
static rbe_ewald make_nominal_ewald(rbe_ewald ewald) {
    if (rbe_is_corrected_slab(ewald.boundary))
        rbe_stretch_box(&ewald.box, ewald.vacuum.nominal_stretch / ewald.vacuum.stretch);
    return ewald;
}

/* Background energy per ordered pair of unit charges. */
static double compute_background_pair_energy(const rbe_ewald *ewald) {
    return -RBE_PI * ewald->coulomb / (2 * pow(ewald->splitting.g, 2) * ewald->box.volume);
}

double rbe_compute_background_energy(const rbe_ewald *ewald, const double *moments) {
    return compute_background_pair_energy(ewald) * moments[RBE_SUM_CHARGE];
}

/* The slab correction is an energy of -(prefactor / 2) q q' ((h - h')^2 + 1/6) per ordered pair,
 * where h is the fractional height. */
static double compute_slab_prefactor(const rbe_ewald *ewald) {
    if (!rbe_is_corrected_slab(ewald->boundary)) return 0;
    return 2 * RBE_PI * ewald->coulomb * pow(ewald->box.vectors[2][2], 2) / ewald->box.volume;
}

static rbe_height_terms compute_slab_energy(const rbe_ewald *ewald, const double *moments) {
    const double prefactor = compute_slab_prefactor(ewald);
    return (rbe_height_terms){
        {-prefactor * (moments[RBE_SUM_HEIGHT_2] / 2 + moments[RBE_SUM_CHARGE] / 12),
         prefactor * moments[RBE_SUM_HEIGHT], -prefactor * moments[RBE_SUM_CHARGE] / 2}};
}

/* The background energy scales as 1 / V, and the slab energy as height / area. Each diagonal virial
 * component therefore equals the energy, except that the slab's zz has the opposite sign. Both
 * energies are invariant under shear. */
rbe_height_terms rbe_compute_boundary_terms(const rbe_ewald *ewald, const double *moments,
                                            int quantity) {
    enum { ZZ = 2 };
    if (quantity > ZZ) return (rbe_height_terms){{0}};
    rbe_height_terms terms = compute_slab_energy(ewald, moments);
    for (int power = 0; quantity == ZZ && power < 3; power++) terms.power[power] *= -1;
    terms.power[0] += rbe_compute_background_energy(ewald, moments);
    return terms;
}

rbe_height_terms rbe_compute_terms_without_background(const rbe_ewald *ewald,
                                                      const double *moments) {
    rbe_height_terms terms = rbe_compute_boundary_terms(ewald, moments, RBE_ENERGY);
    const rbe_ewald nominal = make_nominal_ewald(*ewald);
    terms.power[0] -= rbe_compute_background_energy(&nominal, moments);
    return terms;
}

/* Negative z derivative of the potential, which is twice the energy. */
rbe_height_terms rbe_compute_boundary_force(const rbe_ewald *ewald, const double *moments) {
    const rbe_height_terms energy = compute_slab_energy(ewald, moments);
    const double inverse_height = ewald->box.reciprocal[2][2];
    return (rbe_height_terms){
        {-2 * energy.power[1] * inverse_height, -4 * energy.power[2] * inverse_height, 0}};
}

rbe_omitted_terms rbe_compute_omitted_terms(const rbe_ewald *ewald) {
    const rbe_ewald nominal = make_nominal_ewald(*ewald);
    const double prefactor = compute_slab_prefactor(&nominal);
    return (rbe_omitted_terms){prefactor / 12 - compute_background_pair_energy(&nominal),
                               prefactor * pow(nominal.box.reciprocal[2][2], 2)};
}

rbe_height_terms rbe_compute_boundary_potential(const rbe_ewald *ewald, const double *moments,
                                                bool omits_net_charge) {
    rbe_height_terms potential = rbe_compute_boundary_terms(ewald, moments, RBE_ENERGY);
    for (int power = 0; power < 3; power++) potential.power[power] *= 2;
    if (!omits_net_charge) return potential;
    const rbe_omitted_terms omitted = rbe_compute_omitted_terms(ewald);
    const double center = ewald->box.center[2], height = ewald->box.vectors[2][2];
    const rbe_height_terms omitted_quadratic = {{rbe_evaluate_omitted_terms(omitted, center),
                                                 2 * omitted.per_z2 * center * height,
                                                 omitted.per_z2 * height * height}};
    for (int power = 0; power < 3; power++)
        potential.power[power] += moments[RBE_SUM_CHARGE] * omitted_quadratic.power[power];
    potential.power[0] += rbe_sum_over_charges(omitted_quadratic, moments);
    return potential;
}
