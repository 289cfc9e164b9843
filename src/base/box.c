#include "base/box.h"

#include "base/status.h"

#include <math.h>
#include <string.h>

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

double rbe_compute_norm(const double vector[3]) { return sqrt(dot(vector, vector)); }

void rbe_convert_to_box_basis(const rbe_box *box, const double vector[3], double s[3]) {
    for (int axis = 0; axis < 3; axis++) s[axis] = dot(vector, box->reciprocal[axis]);
}

rbe_status rbe_init_box(const rbe_cell *cell, rbe_boundary boundary, double slab_factor,
                        rbe_box *box, rbe_error *error) {
    double (*vectors)[3] = box->vectors;
    memcpy(vectors, cell->edge, sizeof box->vectors);
    for (int i = 0; i < 3; i++)
        box->center[i] = cell->origin[i] + (vectors[0][i] + vectors[1][i] + vectors[2][i]) / 2;
    if (boundary != RBE_PERIODIC) {
        if (vectors[0][2] != 0 || vectors[1][2] != 0)
            return rbe_report_error(error, RBE_BAD_CELL,
                                    "a slab's first two box vectors must lie in the xy plane, but "
                                    "edge[0][2] = %g and edge[1][2] = %g",
                                    vectors[0][2], vectors[1][2]);
        /* Without periodic images along z, the tilt of the third box vector is irrelevant. */
        vectors[2][0] = vectors[2][1] = 0;
        vectors[2][2] *= slab_factor;
    }
    box->triclinic = box->swapped = false;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 3; i++) {
            const double *a = vectors[(axis + 1) % 3], *b = vectors[(axis + 2) % 3];
            box->reciprocal[axis][i] =
                a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
            box->triclinic |= i != axis && vectors[axis][i] != 0;
        }
    const double determinant = dot(vectors[0], box->reciprocal[0]);
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 3; i++) box->reciprocal[axis][i] /= determinant;
    box->volume = fabs(determinant);
    if (!isnormal(determinant))
        return rbe_report_error(error, RBE_BAD_CELL, "box volume = %g must be finite and nonzero",
                                box->volume);
    if (!isfinite(rbe_compute_norm(box->center)))
        return rbe_report_error(error, RBE_BAD_CELL,
                                "box center = (%g, %g, %g) must have a finite norm", box->center[0],
                                box->center[1], box->center[2]);
    return RBE_OK;
}

void rbe_stretch_box(rbe_box *box, double factor) {
    box->vectors[2][2] *= factor;
    box->reciprocal[2][2] /= factor;
    box->volume *= factor;
}

void rbe_swap_box_vectors(rbe_box *box) {
    const rbe_box original = *box;
    for (int axis = 1; axis < 3; axis++) {
        memcpy(box->vectors[axis], original.vectors[3 - axis], sizeof original.vectors[0]);
        memcpy(box->reciprocal[axis], original.reciprocal[3 - axis], sizeof original.reciprocal[0]);
    }
    box->swapped = !original.swapped;
}

double rbe_compute_max_strain(const rbe_box *from, const rbe_box *to) {
    double max_strain = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            double component = i == j ? -1 : 0;
            for (int axis = 0; axis < 3; axis++)
                component += to->vectors[axis][i] * from->reciprocal[axis][j];
            if (fabs(component) > max_strain) max_strain = fabs(component);
        }
    return max_strain;
}
