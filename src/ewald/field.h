/* The parameters that convert structure factors to one per-atom quantity: force, energy or a virial
 * component. */
#ifndef RBE_EWALD_FIELD_H
#define RBE_EWALD_FIELD_H

#include "base/box.h"
#include "base/device.h"
#include "base/waters.h"
#include "ewald/splitting.h"

/* Coefficients of the per-atom formulas in kspace/formulas/atom.h. */
enum {
    RBE_TERM_METRIC,                       /* 3 x 3, from the fractional gradient to the field */
    RBE_TERM_HEIGHT = RBE_TERM_METRIC + 9, /* a quadratic in the height, times q */
    RBE_TERM_SELF = RBE_TERM_HEIGHT + 3,   /* x, y and z, times q squared */
    RBE_TERMS = RBE_TERM_SELF + 3
};

enum { RBE_FORCE = -2, RBE_ENERGY = -1 /* 0 to 5 are the virial's components */ };

/* Returns the caller's output array for `quantity`, which may be null. */
static inline double *rbe_get_output_array(const rbe_atoms *atoms, int quantity) {
    return quantity == RBE_FORCE    ? atoms->forces
           : quantity == RBE_ENERGY ? atoms->energies
                                    : atoms->virials;
}

/* In an orthogonal box, k^2 is a sum over the axes and its Gaussian is a product. */
typedef struct rbe_axis_factor {
    double k2, gauss;
} rbe_axis_factor;

typedef struct rbe_field {
    rbe_box box;
    double prefactor; /* u(k) = prefactor filter(k) / k^2 */
    rbe_splitting splitting;
    double truncated_k2; /* a slab's u is truncated below this in-plane k^2: see boundary.h */
    const rbe_axis_factor *axes[3]; /* optional lookup tables in host memory, indexed by m */
    int quantity;                   /* RBE_FORCE, RBE_ENERGY or a virial component */
    double terms[RBE_TERMS];
    rbe_constant_energy constant_energy; /* position-independent part of the energy `terms` */
} rbe_field;

/* Returns a copy of `field` for loops on `device`, which cannot read host lookup tables. */
static inline rbe_field rbe_adapt_field_to_device(const rbe_device *device, rbe_field field) {
    for (int axis = 0; device->calls && axis < 3; axis++) field.axes[axis] = nullptr;
    return field;
}

#endif
