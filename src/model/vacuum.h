/* Vacuum gap that a slab's box needs: see ewald/boundary.h. */
#ifndef RBE_MODEL_VACUUM_H
#define RBE_MODEL_VACUUM_H

#include "ewald/parameters.h"
#include "model/accuracy.h"

/* Minimum gap that meets the accuracy, for sites up to `overhang` beyond the box faces. Sets
 * nominal_stretch equal to stretch. */
rbe_vacuum rbe_choose_vacuum(const rbe_problem *problem, const rbe_box *unstretched,
                             double overhang);

#endif
