#include "pair/images.h"

#include "base/box.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

typedef struct image_source {
    int atom;
    double shift[3]; /* in box vectors; integer values */
} image_source;

static void shift_position(const double position[3], const double shift[3],
                           const double box_vectors[3][3], double result[3]) {
    for (int i = 0; i < 3; i++)
        result[i] = position[i] + (shift[0] * box_vectors[0][i] + shift[1] * box_vectors[1][i] +
                                   shift[2] * box_vectors[2][i]);
}

/* Whether no pair distance can have decreased by more than `skin`. A change of the box displaces an
 * atom's outermost images the most. */
static bool are_images_valid(const rbe_images *images, const rbe_pair_atoms *atoms,
                             const rbe_pair_step *step, const rbe_box *box, double range,
                             double skin) {
    if (!images->is_valid || atoms->renumbered || images->local_count != atoms->atoms.count ||
        images->range != range || images->slab != step->slab)
        return false;
    double box_displacement = 0;
    for (int axis = 0; axis < 3; axis++) {
        double change[3];
        for (int i = 0; i < 3; i++)
            change[i] = step->cell->edge[axis][i] - images->box_vectors[axis][i];
        box_displacement +=
            rbe_compute_norm(change) * (2 + range * rbe_compute_norm(box->reciprocal[axis]));
    }
    const image_source *sources = images->sources.data;
    const double *reference = images->reference_positions.data,
                 max_displacement = (skin - box_displacement) / 2;
    for (ptrdiff_t a = 0; a < images->local_count; a++) {
        double displacement[3];
        shift_position(atoms->atoms.positions + 3 * a, sources[a].shift, step->cell->edge,
                       displacement);
        for (int i = 0; i < 3; i++) displacement[i] -= reference[3 * a + i];
        if (!(rbe_compute_norm(displacement) <= max_displacement)) return false;
    }
    return true;
}

/* Adds the images of an atom at fractional coordinates s, in [0, 1), that are within
 * `fractional_range` of the box. */
static rbe_status add_atom_images(rbe_images *images, int atom, const double s[3],
                                  const double fractional_range[3]) {
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = fractional_range[axis] > 0 ? (int)ceil(-fractional_range[axis] - s[axis]) : 0;
        high[axis] =
            fractional_range[axis] > 0 ? (int)floor(1 + fractional_range[axis] - s[axis]) : 0;
    }
    for (int c = 0; c <= high[2]; c++)
        for (int b = c ? low[1] : 0; b <= high[1]; b++)
            for (int a = c || b ? low[0] : 1; a <= high[0]; a++) {
                if (!rbe_grow_buffer(&images->sources,
                                     ((size_t)images->count + 1) * sizeof(image_source)))
                    return RBE_NO_MEMORY;
                image_source *sources = images->sources.data;
                const double *wrap_shift = sources[atom].shift;
                sources[images->count++] =
                    (image_source){atom, {wrap_shift[0] + a, wrap_shift[1] + b, wrap_shift[2] + c}};
            }
    return RBE_OK;
}

static rbe_status select_images(rbe_images *images, const rbe_atoms *atoms, const rbe_cell *cell,
                                const rbe_box *box, rbe_error *error) {
    const size_t local_count = (size_t)atoms->count;
    double fractional_range[3] = {0}, copy_count = 1;
    for (int axis = 0; axis < (images->slab ? 2 : 3); axis++) {
        fractional_range[axis] = images->range * rbe_compute_norm(box->reciprocal[axis]);
        copy_count *= 1 + 2 * fractional_range[axis];
    }
    if (!(copy_count * atoms->count <= RBE_PAIR_ATOM_LIMIT))
        return rbe_report_error(
            error, RBE_TOO_MANY_ATOMS,
            "atoms.count = %d with images within %g gives %g atoms, which exceeds the limit of %d",
            atoms->count, images->range, copy_count * atoms->count, RBE_PAIR_ATOM_LIMIT);
    if (!rbe_grow_buffer(&images->sources, local_count * sizeof(image_source)) ||
        !rbe_reserve_buffer(&images->reference_positions, 3 * local_count * sizeof(double)) ||
        !rbe_reserve_buffer(&images->first_image, (local_count + 1) * sizeof(int)))
        return RBE_NO_MEMORY;
    int *first_image = images->first_image.data;
    first_image[0] = images->local_count = images->count = atoms->count;
    for (ptrdiff_t a = 0; a < atoms->count; a++) {
        double relative[3], s[3];
        for (int i = 0; i < 3; i++) relative[i] = atoms->positions[3 * a + i] - cell->origin[i];
        rbe_convert_to_box_basis(box, relative, s);
        if (!(fabs(s[0]) + fabs(s[1]) + fabs(s[2]) < 1e15))
            return rbe_report_error(error, RBE_BAD_ATOMS,
                                    "atom index %td at fractional coordinates (%g, %g, %g) is "
                                    "beyond the limit of 1e15: the simulation is unstable",
                                    a, s[0], s[1], s[2]);
        image_source *local_source = (image_source *)images->sources.data + a;
        local_source->atom = (int)a;
        for (int axis = 0; axis < 3; axis++)
            s[axis] += local_source->shift[axis] = fractional_range[axis] > 0 ? -floor(s[axis]) : 0;
        shift_position(atoms->positions + 3 * a, local_source->shift, cell->edge,
                       (double *)images->reference_positions.data + 3 * a);
        const rbe_status status = add_atom_images(images, (int)a, s, fractional_range);
        if (status != RBE_OK) return status;
        first_image[a + 1] = images->count;
    }
    memcpy(images->box_vectors, cell->edge, sizeof images->box_vectors);
    return RBE_OK;
}

/* Returns the index of the image of `partner` nearest to the local `atom`, or -1 if the opposite
 * image was generated, so that the partner lists the bond. */
static int find_nearest_image(const rbe_images *images, const rbe_box *box, ptrdiff_t atom,
                              ptrdiff_t partner) {
    const double *x = images->reference_positions.data;
    double separation[3], shift[3];
    for (int i = 0; i < 3; i++) separation[i] = x[3 * atom + i] - x[3 * partner + i];
    rbe_convert_to_box_basis(box, separation, shift);
    if (images->slab) shift[2] = 0;
    for (int axis = 0; axis < 3; axis++) shift[axis] = round(shift[axis]);
    if (shift[0] == 0 && shift[1] == 0 && shift[2] == 0) return (int)partner;
    const image_source *sources = images->sources.data;
    const int *first_image = images->first_image.data;
    for (int image = first_image[partner]; image < first_image[partner + 1]; image++) {
        bool is_same_shift = true;
        for (int axis = 0; axis < 3; axis++)
            is_same_shift &=
                sources[image].shift[axis] == sources[partner].shift[axis] + shift[axis];
        if (is_same_shift) return image;
    }
    return -1;
}

static bool remap_bonds(rbe_images *images, const rbe_bonds *bonds, const rbe_box *box) {
    const int local_count = images->local_count;
    if (!rbe_reserve_buffer(&images->first_partner, ((size_t)local_count + 1) * sizeof(int)) ||
        !rbe_reserve_buffer(&images->partners,
                            (size_t)bonds->first[local_count] * sizeof(rbe_bonded_partner)))
        return false;
    int *first = images->first_partner.data, count = 0;
    rbe_bonded_partner *partners = images->partners.data;
    for (int atom = 0; atom < local_count; atom++) {
        for (int b = bonds->first[atom]; b < bonds->first[atom + 1]; b++) {
            const int image = find_nearest_image(images, box, atom, bonds->partners[b].atom);
            if (image >= 0)
                partners[count++] = (rbe_bonded_partner){image, bonds->partners[b].level};
        }
        first[atom + 1] = count;
    }
    return true;
}

static uint32_t find_exclusions(const void *context, int atom, const int *others, int count) {
    const rbe_images *images = context;
    int originals[32];
    for (int k = 0; k < count; k++)
        originals[k] = ((const image_source *)images->sources.data)[others[k]].atom;
    return images->exclusions.find(images->exclusions.context, atom, originals, count);
}

static double *take_zeroed_array(double **next, const double *requested, size_t value_count) {
    if (!requested) return nullptr;
    double *start = memset(*next, 0, value_count * sizeof(double));
    *next += value_count;
    return start;
}

static bool build_extended_atoms(rbe_images *images, const rbe_pair_atoms *atoms,
                                 const rbe_cell *cell, rbe_pair_atoms *extended) {
    const rbe_atoms *input = &atoms->atoms;
    const size_t count = (size_t)images->count;
    const size_t doubles_per_atom = 7U + (input->energies ? 1U : 0U) + (input->virials ? 6U : 0U);
    if (!rbe_reserve_buffer(&images->values,
                            count * (doubles_per_atom * sizeof(double) + sizeof(int) + 1)))
        return false;
    double *positions = images->values.data, *charges = positions + 3 * count,
           *next = charges + count;
    extended->atoms.positions = positions;
    extended->atoms.charges = charges;
    extended->atoms.forces = take_zeroed_array(&next, input->forces, 3 * count);
    extended->atoms.energies = take_zeroed_array(&next, input->energies, count);
    extended->atoms.virials = take_zeroed_array(&next, input->virials, 6 * count);
    int *types = (int *)next;
    bool *ignored = (bool *)(types + count);
    if (atoms->types) extended->types = types;
    if (atoms->ignored) extended->ignored = ignored;
    const image_source *sources = images->sources.data;
    for (size_t a = 0; a < count; a++) {
        const ptrdiff_t original = sources[a].atom;
        shift_position(input->positions + 3 * original, sources[a].shift, cell->edge,
                       positions + 3 * a);
        charges[a] = input->charges[original];
        if (atoms->types) types[a] = atoms->types[original];
        if (atoms->ignored) ignored[a] = atoms->ignored[original];
    }
    return true;
}

rbe_status rbe_add_images(rbe_images *images, const rbe_pair_atoms *atoms,
                          const rbe_pair_step *step, double range, double skin,
                          rbe_pair_atoms *extended, rbe_error *error) {
    rbe_box box;
    rbe_status status =
        rbe_init_box(step->cell, step->slab ? RBE_SLAB : RBE_PERIODIC, 1, &box, error);
    if (status != RBE_OK) return status;
    *extended = *atoms;
    extended->renumbered = !are_images_valid(images, atoms, step, &box, range, skin);
    if (extended->renumbered) {
        images->range = range;
        images->slab = step->slab;
        status = select_images(images, &atoms->atoms, step->cell, &box, error);
        if (status == RBE_OK && atoms->bonds.first && !remap_bonds(images, &atoms->bonds, &box))
            status = RBE_NO_MEMORY;
    }
    if (status == RBE_OK && !build_extended_atoms(images, atoms, step->cell, extended))
        status = RBE_NO_MEMORY;
    images->is_valid = status == RBE_OK;
    extended->ghosts = images->count - images->local_count;
    if (atoms->bonds.first) extended->bonds.first = images->first_partner.data;
    extended->bonds.partners = images->partners.data;
    images->exclusions = atoms->exclusions;
    if (atoms->exclusions.find) extended->exclusions = (rbe_exclusions){find_exclusions, images};
    return status;
}

static void add_rows_to_originals(const rbe_images *images, const double *input, double *output,
                                  ptrdiff_t width) {
    const image_source *sources = images->sources.data;
    for (ptrdiff_t a = 0; output && a < images->count; a++)
        for (ptrdiff_t i = 0; i < width; i++)
            output[width * sources[a].atom + i] += input[width * a + i];
}

void rbe_reduce_image_outputs(const rbe_images *images, const rbe_atoms *extended,
                              const rbe_atoms *atoms) {
    add_rows_to_originals(images, extended->forces, atoms->forces, 3);
    add_rows_to_originals(images, extended->energies, atoms->energies, 1);
    add_rows_to_originals(images, extended->virials, atoms->virials, 6);
}

size_t rbe_visit_image_buffers(rbe_images *images, bool release) {
    return rbe_visit_buffers((rbe_buffer *[]){&images->reference_positions, &images->sources,
                                              &images->first_image, &images->first_partner,
                                              &images->partners, &images->values, nullptr},
                             release);
}
