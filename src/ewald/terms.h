/* The terms of the Ewald sum that follow from the structure factors and the moments: energy and
 * virial, with the self term and those of boundary.h. */
#ifndef RBE_EWALD_TERMS_H
#define RBE_EWALD_TERMS_H

#include "ewald/totals.h"

rbe_constant_energy rbe_get_constant_energy(const rbe_ewald *ewald, const double *moments);

/* Fills `table` with each axis's k^2 and Gaussian for m up to `kmax`, and points ewald->axes to it.
 * This saves one exponential per symmetry group. Does nothing for a triclinic box. */
void rbe_tabulate_axes(rbe_ewald *ewald, const int kmax[3], rbe_axis_factor *table);

/* Sets only the box and u(k), without the per-atom terms. */
rbe_field rbe_make_coulomb_field(const rbe_ewald *ewald);

/* With `cancel_net_force`, the previous step's net force, taken from `moments`, is subtracted from
 * the atoms in proportion to q^2. */
rbe_field rbe_make_force_field(const rbe_ewald *ewald, const double *moments,
                               bool cancel_net_force);

/* For RBE_ENERGY or a virial component. */
rbe_field rbe_make_per_atom_field(const rbe_ewald *ewald, const double *moments, int quantity);

/* The field whose per-atom energy for a unit test charge equals the potential of the sources. */
rbe_field rbe_make_potential_field(const rbe_ewald *ewald, const double *moments,
                                   bool omits_net_charge);

/* Both add the terms that depend on the moments to `totals`, a sum over a batch's k-vectors. */
rbe_totals rbe_add_corrections(const rbe_ewald *ewald, const double *moments, rbe_totals totals);
rbe_groups_totals rbe_add_group_corrections(const rbe_ewald *ewald, const double *first_moments,
                                            const double *second_moments, rbe_groups_totals totals);

#endif
