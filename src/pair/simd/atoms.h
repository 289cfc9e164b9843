/* Gathers the caller's arrays into clusters, and scatters the clusters' results back. */
#ifndef RBE_PAIR_SIMD_ATOMS_H
#define RBE_PAIR_SIMD_ATOMS_H

#include "base/status.h"
#include "pair/simd/state.h"

/* Writes the class of each atom, and sets `has_changed` if any differs from the previous one. */
static rbe_status classify_atoms(pair_evaluator *self, bool *has_changed) {
    const rbe_pair_atoms *atoms = self->job->atoms;
    const rbe_type_entry *entries = self->job->tables->type_entries.data;
    const int count = atoms->atoms.count + atoms->ghosts, *types = atoms->types;
    const unsigned type_count = (unsigned)self->job->tables->type_count;
    const double *charges = atoms->atoms.charges;
    const bool *ignored = atoms->ignored;
    if (!rbe_reserve_buffer(&self->classes, (size_t)count)) return RBE_NO_MEMORY;
    uint8_t *classes = self->classes.data;
    int differences = 0;
    for (int i = 0; i < count; i++) {
        const unsigned type = types ? (unsigned)types[i] : 0;
        if (type >= type_count)
            return rbe_report_error(self->job->error, RBE_BAD_MODEL,
                                    "types[%d] = %d is outside the range 0 to %u", i, (int)type,
                                    type_count - 1);
        int atom_class = entries[type].max_class & ~(charges[i] == 0 ? RBE_CHARGED_CLASS : 0);
        if (ignored) atom_class &= -(int)!ignored[i];
        differences |= classes[i] ^ atom_class;
        classes[i] = (uint8_t)atom_class;
    }
    *has_changed = differences != 0;
    return RBE_OK;
}

/* The number of double-precision vectors per cluster. */
enum { PART_COUNT = LANES / WIDE_LANES };

ALWAYS_INLINE wide gather_doubles(const double *values, ptrdiff_t stride, const int *atom_indices) {
#define ATOM_VALUE(lane) values[stride * atom_indices[lane]]
    return MAKE_WIDE(ATOM_VALUE);
#undef ATOM_VALUE
}

/* The caller's atoms are not in cluster order, so the hardware prefetcher cannot predict them. */
ALWAYS_INLINE void prefetch_cluster(const pair_evaluator *self, ptrdiff_t index,
                                    const double *vectors) {
    enum { PREFETCH_DISTANCE = 3 };
    if (index + PREFETCH_DISTANCE >= self->layout.count) return;
    const int *atom_indices =
        (const int *)self->layout.atoms.data + (index + PREFETCH_DISTANCE) * LANES;
    RBE_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        __builtin_prefetch(vectors + 3 * (ptrdiff_t)atom_indices[lane]);
}

ALWAYS_INLINE void store_coordinates(coordinates *target, int part, wide scaled, wide relative) {
#if RBE_SINGLE
    typedef uint64_t wide_bits __attribute__((vector_size(RBE_VECTOR_BYTES)));
    typedef uint32_t low_bits __attribute__((vector_size(sizeof(narrow_vec)), may_alias));
    const wide rounded = relative / COORDINATE_RESOLUTION + RBE_ROUNDING_CONSTANT(double);
    ((low_bits *)target)[part] = __builtin_convertvector((wide_bits)rounded, low_bits);
    (void)scaled;
#else
    /* No origin is subtracted, so a pair exactly at the cutoff is classified as the caller would
     * classify it. */
    *target = scaled;
    (void)part, (void)relative;
#endif
}

/* Also writes the positions relative to layout.origin to `positions`. */
ALWAYS_INLINE void read_positions(const pair_evaluator *self, ptrdiff_t index, vec_xyz *positions) {
    const rbe_pair_atoms *atoms = self->job->atoms;
    const int *atom_indices = (const int *)self->layout.atoms.data + index * LANES;
    const double scale = 1 / self->job->tables->unit_length;
    cluster *target = (cluster *)self->clusters.data + index;
    prefetch_cluster(self, index, atoms->atoms.positions);
    RBE_UNROLL
    for (int part = 0; part < PART_COUNT; part++) {
        const int *part_atoms = atom_indices + (ptrdiff_t)part * WIDE_LANES;
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const wide x = gather_doubles(atoms->atoms.positions + axis, 3, part_atoms);
            const wide relative = (x - self->layout.origin[axis]) * scale;
            store_coordinates(&target->x[axis], part, x * scale, relative);
            ((narrow_vec *)&positions->component[axis])[part] =
                __builtin_convertvector(relative, narrow_vec);
        }
    }
}

ALWAYS_INLINE void read_properties(const pair_evaluator *self, ptrdiff_t index) {
    const rbe_pair_atoms *atoms = self->job->atoms;
    const rbe_pair_tables *tables = self->job->tables;
    const int *atom_indices = (const int *)self->layout.atoms.data + index * LANES;
    cluster *target = (cluster *)self->clusters.data + index;
    RBE_UNROLL
    for (ptrdiff_t part = 0; part < PART_COUNT; part++)
        ((narrow_vec *)&target->q)[part] = __builtin_convertvector(
            gather_doubles(atoms->atoms.charges, 1, atom_indices + part * WIDE_LANES), narrow_vec);
    const int atom_count = ((const uint8_t *)self->layout.sizes.data)[index];
    for (int lane = atom_count; lane < LANES; lane++) target->q[lane] = 0;
    if (tables->vdw_cutoff == 0 && !tables->coulomb_scales_vary) return;
    const rbe_type_entry *entries = tables->type_entries.data;
    const int *types = atoms->types;
    lane_integer *type = (lane_integer *)self->types.data + index * LANES;
    for (int lane = 0; lane < LANES; lane++)
        type[lane] = entries[types ? types[atom_indices[lane]] : 0].merged_type;
    for (int lane = atom_count; lane < LANES; lane++) type[lane] = tables->merged_type_count - 1;
}

static void record_box(const vec_xyz *positions, int lane, leaf_boxes *boxes) {
    for (int axis = 0; axis < 3; axis++) {
        boxes->low[axis][lane] = reduce_min(positions->component[axis])[0];
        boxes->high[axis][lane] = reduce_max(positions->component[axis])[0];
    }
}

/* Returns the maximum displacement, in distance bins. NaN counts as twice the skin. */
ALWAYS_INLINE real record_displacements(pair_evaluator *self, ptrdiff_t index,
                                        const vec_xyz *positions) {
    const vec_xyz *reference = (const vec_xyz *)self->reference_positions.data + index;
    vec squared = {0};
    for (int axis = 0; axis < 3; axis++) {
        const vec displacement = positions->component[axis] - reference->component[axis];
        squared = multiply_add(displacement, displacement, squared);
    }
    const real bins_per_length = (real)(SKIN_BIN_COUNT / self->job->tables->skin);
    const vec distance_bins =
        vec_min(vec_sqrt(squared) * bins_per_length, splat(2 * SKIN_BIN_COUNT));
    store_as_bytes(vec_min(distance_bins + 1, splat(SKIN_BIN_COUNT)),
                   (uint8_t *)self->atom_displacements.data + index * LANES);
    const real max_bins = reduce_max(distance_bins)[0];
    ((uint8_t *)self->cluster_displacements.data)[index] =
        (uint8_t)min_int((int)max_bins + 1, SKIN_BIN_COUNT);
    return max_bins;
}

static void read_atoms_task(void *argument, int thread) {
    pair_evaluator *self = argument;
    const rbe_leaf *leaves = self->layout.leaves.data;
    real max_bins[2] = {0, 0}; /* of local atoms, and of ghosts */
    for (int l = get_first_leaf(self, thread); l < get_first_leaf(self, thread + 1); l++) {
        const int first = leaves[l].first_cluster, count = get_cluster_count(&leaves[l]);
        vec_xyz positions[LANES];
        const char *references = (const char *)((vec_xyz *)self->reference_positions.data + first);
        for (size_t byte = 0; byte < (size_t)count * sizeof(vec_xyz); byte += 64)
            __builtin_prefetch(references + byte);
        for (int c = 0; c < count; c++) read_positions(self, first + c, &positions[c]);
        for (int c = 0; c < count && (self->is_building_lists || self->have_properties_changed);
             c++)
            read_properties(self, first + c);
        if (self->is_building_lists) {
            leaf_boxes *boxes = (leaf_boxes *)self->boxes.data + l;
            for (int axis = 0; axis < 3; axis++)
                boxes->high[axis] = -(boxes->low[axis] = splat(INFINITY));
            for (int c = 0; c < count; c++) record_box(&positions[c], c, boxes);
            memcpy((vec_xyz *)self->reference_positions.data + first, positions,
                   (size_t)count * sizeof *positions);
        }
        real *tree_max_bins = &max_bins[leaves[l].tree % 2];
        for (int c = 0; c < count; c++) {
            const real distance_bins = record_displacements(self, first + c, &positions[c]);
            *tree_max_bins = distance_bins > *tree_max_bins ? distance_bins : *tree_max_bins;
        }
    }
    self->workers[thread].max_local_displacement = max_bins[0];
    self->workers[thread].max_displacement = max_bins[1] > max_bins[0] ? max_bins[1] : max_bins[0];
}

/* Whether an unlisted pair could have moved within its cutoff. */
static bool is_skin_exceeded(const pair_evaluator *self) {
    double max_local = 0, max_overall = 0;
    for (int t = 0; t < self->threads.count; t++) {
        max_local = fmax(max_local, self->workers[t].max_local_displacement);
        max_overall = fmax(max_overall, self->workers[t].max_displacement);
    }
    const double entry_range = self->max_range + self->skin * max_local / SKIN_BIN_COUNT;
    return max_local + max_overall > SKIN_BIN_COUNT ||
           rbe_has_ghost_entered(&self->layout, self->job->atoms->atoms.positions,
                                 entry_range * self->unit_length);
}

static void write_tallies(const pair_evaluator *self, ptrdiff_t index, const int *atom_indices,
                          int atom_count) {
    const rbe_atoms *atoms = &self->job->atoms->atoms;
    const double half_energy_unit = self->job->tables->unit_energy / 2;
    atom_tallies sum = ((const atom_tallies *)self->workers[0].tallies.data)[index];
    for (int t = 1; t < self->threads.count; t++)
        for (int i = 0; i < ATOM_TALLY_COUNT; i++)
            sum.component[i] +=
                ((const atom_tallies *)self->workers[t].tallies.data)[index].component[i];
    for (int lane = 0; atoms->energies && lane < atom_count; lane++)
        atoms->energies[atom_indices[lane]] += half_energy_unit * sum.component[0][lane];
    for (int lane = 0; atoms->virials && lane < atom_count; lane++)
        for (int i = 0; i < 6; i++)
            atoms->virials[6 * (ptrdiff_t)atom_indices[lane] + i] +=
                half_energy_unit * sum.component[1 + i][lane];
}

/* The virial is the sum of position times force over local atoms and ghosts. The forces sum to zero
 * only to rounding, so positions are relative to an origin among the atoms. */
ALWAYS_INLINE void add_virial(const pair_evaluator *self, const int *atom_indices,
                              const vec_xyz *force, wide virial[6]) {
    static const int rows[6] = {0, 1, 2, 0, 0, 1}, columns[6] = {0, 1, 2, 1, 2, 2};
    RBE_UNROLL
    for (int part = 0; part < PART_COUNT; part++) {
        wide x[3], f[3];
        RBE_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            x[axis] = gather_doubles(self->job->atoms->atoms.positions + axis, 3,
                                     atom_indices + (ptrdiff_t)part * WIDE_LANES) -
                      self->layout.origin[axis];
            f[axis] =
                __builtin_convertvector(((const narrow_vec *)&force->component[axis])[part], wide);
        }
        RBE_UNROLL
        for (int i = 0; i < 6; i++) virial[i] += x[columns[i]] * f[rows[i]];
    }
}

static void write_results_task(void *argument, int thread) {
    pair_evaluator *self = argument;
    const rbe_pair_tables *tables = self->job->tables;
    const rbe_leaf *leaves = self->layout.leaves.data;
    const double force_unit = COORDINATE_RESOLUTION * tables->unit_energy / tables->unit_length;
    double *const forces = self->job->atoms->atoms.forces;
    const bool needs_tallies = needs_atom_tallies(self->job);
    wide virial[6] = {{0}};
    for (int l = get_first_leaf(self, thread); l < get_first_leaf(self, thread + 1); l++)
        for (int c = 0; c < get_cluster_count(&leaves[l]); c++) {
            const ptrdiff_t index = leaves[l].first_cluster + c;
            const int *atom_indices = (const int *)self->layout.atoms.data + index * LANES;
            const int atom_count = min_int(LANES, leaves[l].atom_count - c * LANES);
            if (forces) prefetch_cluster(self, index, forces);
            vec_xyz force = ((const vec_xyz *)self->workers[0].forces.data)[index];
            for (int t = 1; t < self->threads.count; t++)
                for (int axis = 0; axis < 3; axis++)
                    force.component[axis] +=
                        ((const vec_xyz *)self->workers[t].forces.data)[index].component[axis];
            for (int lane = 0; forces && lane < atom_count; lane++)
                for (int axis = 0; axis < 3; axis++)
                    forces[3 * (ptrdiff_t)atom_indices[lane] + axis] +=
                        force_unit * force.component[axis][lane];
            if (self->job->virial) add_virial(self, atom_indices, &force, virial);
            if (needs_tallies) write_tallies(self, index, atom_indices, atom_count);
        }
    for (int i = 0; i < 6; i++) {
        self->workers[thread].virial[i] = 0;
        for (int lane = 0; lane < WIDE_LANES; lane++)
            self->workers[thread].virial[i] += force_unit * virial[i][lane];
    }
}

#endif
