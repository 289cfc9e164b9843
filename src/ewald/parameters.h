/* Parameters of the Ewald sum in one box. */
#ifndef RBE_EWALD_PARAMETERS_H
#define RBE_EWALD_PARAMETERS_H

#include "ewald/field.h"

/* The vacuum gap with which a periodic sum represents a slab: see boundary.h. */
typedef struct rbe_vacuum {
    double stretch; /* height of the extended box divided by that of the caller's cell */
    /* The caller's slab factor. It affects only results that omit the net-charge terms. */
    double nominal_stretch;
    double max_height; /* limit of a site's fractional z distance from the box center */
    double decay;      /* images attenuated by exp(-decay) are neglected; 0 if all are negligible */
} rbe_vacuum;

typedef struct rbe_ewald {
    rbe_box box;
    double coulomb;
    rbe_splitting splitting;
    rbe_boundary boundary;
    rbe_vacuum vacuum;
    const rbe_axis_factor *axes[3]; /* null until rbe_tabulate_axes */
} rbe_ewald;

/* Returns parameters whose results are all multiplied by `scale`. */
static inline rbe_ewald rbe_scale_ewald(rbe_ewald ewald, double scale) {
    ewald.coulomb *= scale;
    return ewald;
}

#endif
