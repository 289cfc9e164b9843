/* Geometry of the periodic box. */
#ifndef RBE_BASE_BOX_H
#define RBE_BASE_BOX_H

#include "base/macros.h"
#include "rbe.h"

/* The periodic box, including the vacuum that a slab adds along z. */
typedef struct rbe_box {
    double center[3];
    double vectors[3][3];
    double reciprocal[3][3]; /* reciprocal[i] . vectors[j] is 1 if i == j, else 0 */
    double volume;
    bool triclinic;
    bool swapped; /* the second and third box vectors are swapped */
} rbe_box;

/* A slab is scaled along z by `slab_factor`, which RBE_PERIODIC ignores. `error` may be null. */
rbe_status rbe_init_box(const rbe_cell *cell, rbe_boundary boundary, double slab_factor,
                        rbe_box *box, rbe_error *error);

/* Multiplies the z length of a slab's box by `factor`. */
void rbe_stretch_box(rbe_box *box, double factor);

/* Swaps the second and third box vectors, which only relabels the k-vectors. */
void rbe_swap_box_vectors(rbe_box *box);

/* Largest absolute component of the strain tensor that maps box `from` to box `to`. */
double rbe_compute_max_strain(const rbe_box *from, const rbe_box *to);

double rbe_compute_norm(const double vector[3]);

/* Sets `s` to the components of `vector` in the basis of the box vectors. */
void rbe_convert_to_box_basis(const rbe_box *box, const double vector[3], double s[3]);

/* Maps an axis of the caller's rbe_cell to an axis of the box. The mapping is its own inverse. */
static inline int rbe_map_box_axis(const rbe_box *box, int axis) {
    return box->swapped && axis ? 3 - axis : axis;
}

#endif
