/* Periodic images for callers that pass a cell and no ghosts. Atoms are wrapped into the cell, and
 * one of each two opposite images within range is added as a ghost. */
#ifndef RBE_PAIR_IMAGES_H
#define RBE_PAIR_IMAGES_H

#include "base/buffer.h"
#include "rbe_pair.h"

typedef struct rbe_images {
    /* The inputs of the last image selection. */
    bool is_valid, slab;
    int local_count, count; /* `count` includes the images */
    double range, box_vectors[3][3];
    rbe_buffer reference_positions; /* double [local_count][3] */

    rbe_buffer sources;     /* image_source [count]: original atom and lattice shift */
    rbe_buffer first_image; /* int [local_count + 1] */
    rbe_buffer first_partner, partners;
    rbe_buffer values;         /* storage for the arrays of the extended atoms */
    rbe_exclusions exclusions; /* the caller's */
} rbe_images;

/* `range` is the maximum cutoff plus `skin`. `extended` receives the atoms and their images, with
 * zeroed outputs, and is valid until the next call. `error` may be null. */
rbe_status rbe_add_images(rbe_images *images, const rbe_pair_atoms *atoms,
                          const rbe_pair_step *step, double range, double skin,
                          rbe_pair_atoms *extended, rbe_error *error);

/* Adds the outputs of each atom and of its images to `atoms`. */
void rbe_reduce_image_outputs(const rbe_images *images, const rbe_atoms *extended,
                              const rbe_atoms *atoms);

/* As rbe_visit_buffers. */
size_t rbe_visit_image_buffers(rbe_images *images, bool release);

#endif
