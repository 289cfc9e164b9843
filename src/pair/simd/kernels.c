/* The stages of a pair evaluation, compiled once for each instruction set and precision. */
#include "pair/simd/atoms.h"
#include "pair/simd/forces.h"
#include "pair/simd/lists.h"

/* The conversion to fixed point is valid only up to this distance from the origin. */
static constexpr double MAX_FIXED_POINT_COORDINATE = 0x1p20;

static bool load_tables(pair_evaluator *self) {
    const rbe_pair_tables *tables = self->job->tables;
    if (self->revision == tables->revision) return true;
    if (tables->curves && !load_curves(self)) return false;
    const ptrdiff_t type_count = tables->merged_type_count;
    int vector_count = 1;
    while (vector_count * LANES < type_count) vector_count *= 2;
    self->table_vector_count = vector_count <= MAX_TABLE_VECTORS ? vector_count : 0;
    const ptrdiff_t column_count = self->column_count =
        self->table_vector_count ? (ptrdiff_t)vector_count * LANES : type_count;
    if (!rbe_reserve_buffer(&self->coefficients,
                            (size_t)(type_count * column_count) * RBE_COEFF_COUNT * sizeof(real)))
        return false;
    const double *source = tables->coefficients.data;
    for (ptrdiff_t i = 0; i < type_count; i++) {
        real *row = (real *)self->coefficients.data + i * column_count * RBE_COEFF_COUNT;
        for (ptrdiff_t j = 0; j < type_count; j++)
            for (ptrdiff_t k = 0; k < RBE_COEFF_COUNT; k++)
                row[self->table_vector_count ? k * column_count + j
                                             : (k & ~1) * column_count + 2 * j + (k & 1)] =
                    (real)*source++;
    }
    for (int a = 0; a < RBE_CLASS_COUNT; a++)
        for (int b = 0; b < RBE_CLASS_COUNT; b++)
            self->are_lists_valid &= self->class_pairs[a][b].terms == tables->classes[a][b].terms &&
                                     self->class_pairs[a][b].cutoff == tables->classes[a][b].cutoff;
    self->are_lists_valid &= self->unit_length == tables->unit_length && self->skin == tables->skin;
    memcpy(self->class_pairs, tables->classes, sizeof self->class_pairs);
    self->unit_length = tables->unit_length;
    self->skin = tables->skin;
    self->revision = tables->revision;
    return true;
}

static bool are_positions_representable(const rbe_clusters *layout) {
    if (!RBE_SINGLE) return true;
    const rbe_leaf *leaves = layout->leaves.data;
    for (int l = 0; l < layout->leaf_count; l++)
        for (int axis = 0; axis < 3; axis++)
            if (fabsf(leaves[l].box.low[axis]) > MAX_FIXED_POINT_COORDINATE) return false;
    return true;
}

static double compute_max_bond_distance(const rbe_pair_job *job) {
    const rbe_pair_tables *tables = job->tables;
    const rbe_bonds *bonds = &job->atoms->bonds;
    if (!bonds->first || tables->bonded_cutoff == tables->coulomb_cutoff) return 0;
    const double *x = job->atoms->atoms.positions;
    double max_length_2 = 0;
    for (ptrdiff_t i = 0; i < job->atoms->atoms.count; i++)
        for (int b = bonds->first[i]; b < bonds->first[i + 1]; b++) {
            const double *y = x + 3 * (ptrdiff_t)bonds->partners[b].atom;
            double length_2 = 0;
            for (int axis = 0; axis < 3; axis++)
                length_2 += (x[3 * i + axis] - y[axis]) * (x[3 * i + axis] - y[axis]);
            max_length_2 = length_2 > max_length_2 ? length_2 : max_length_2;
        }
    return fmin(sqrt(max_length_2) / tables->unit_length, tables->bonded_cutoff + tables->skin);
}

static rbe_status build_lists(pair_evaluator *self) {
    const rbe_pair_atoms *atoms = self->job->atoms;
    self->max_bond_distance = compute_max_bond_distance(self->job);
    self->max_range = self->max_bond_distance;
    for (int a = 0; a < RBE_CLASS_COUNT; a++)
        for (int b = 0; b < RBE_CLASS_COUNT; b++)
            self->max_range = fmax(self->max_range, self->class_pairs[a][b].cutoff);
    const rbe_status status =
        rbe_build_clusters(&self->layout, atoms, self->classes.data, self->unit_length,
                           (self->max_range + self->skin) * self->unit_length, self->job->error);
    if (status != RBE_OK) return status;
    const size_t cluster_count = (size_t)self->layout.count;
    if (!rbe_reserve_buffer(&self->clusters, cluster_count * sizeof(cluster)) ||
        !rbe_reserve_buffer(&self->types, cluster_count * sizeof(vec_bits)) ||
        !rbe_reserve_buffer(&self->reference_positions, cluster_count * sizeof(vec_xyz)) ||
        !rbe_reserve_buffer(&self->boxes, (size_t)self->layout.leaf_count * sizeof(leaf_boxes)) ||
        !rbe_reserve_buffer(&self->atom_displacements,
                            cluster_count * LANES + sizeof(vec_int8x16)) ||
        !rbe_reserve_buffer(&self->cluster_displacements, cluster_count))
        return RBE_NO_MEMORY;
    self->is_building_lists = true;
    run_on_threads(self, read_atoms_task);
    self->is_building_lists = false;
    run_on_threads(self, build_lists_task);
    for (int t = 0; t < self->threads.count; t++)
        if (self->workers[t].is_out_of_memory) return RBE_NO_MEMORY;
    self->local_count = atoms->atoms.count;
    self->ghost_count = atoms->ghosts;
    self->are_positions_representable = are_positions_representable(&self->layout);
    return RBE_OK;
}

/* Reads the atoms, and rebuilds the lists if they are no longer valid. */
static rbe_status update_lists(pair_evaluator *self, bool *is_rebuilt) {
    const rbe_pair_atoms *atoms = self->job->atoms;
    bool have_classes_changed = false;
    *is_rebuilt = !self->are_lists_valid || atoms->renumbered ||
                  self->local_count != atoms->atoms.count || self->ghost_count != atoms->ghosts;
    self->have_properties_changed = *is_rebuilt || self->revision != self->job->tables->revision ||
                                    self->properties_revision != self->job->properties_revision;
    self->properties_revision = self->job->properties_revision;
    rbe_status status = load_tables(self) ? RBE_OK : RBE_NO_MEMORY;
    if (status == RBE_OK && self->have_properties_changed)
        status = classify_atoms(self, &have_classes_changed);
    if (status == RBE_OK) {
        *is_rebuilt = *is_rebuilt || !self->are_lists_valid || have_classes_changed;
        if (!*is_rebuilt) run_on_threads(self, read_atoms_task);
        *is_rebuilt = *is_rebuilt || is_skin_exceeded(self);
        if (*is_rebuilt) status = build_lists(self);
    }
    self->are_lists_valid = status == RBE_OK;
    return status;
}

static rbe_status run_evaluator(void *evaluator, const rbe_pair_job *job,
                                rbe_pair_run_info *run_info) {
    pair_evaluator *self = evaluator;
    self->job = job;
    const rbe_status status = update_lists(self, &run_info->is_rebuilt);
    if (status != RBE_OK) return status;
    *(vec_bits *)self->types.data = (vec_bits){0} + (job->tables->merged_type_count - 1);
    const size_t cluster_count = (size_t)self->layout.count;
    for (worker_state *worker = self->workers; worker < self->workers + self->threads.count;
         worker++)
        if (!rbe_reserve_buffer(&worker->scratch, get_pruned_list_bytes(worker)) ||
            !rbe_reserve_buffer(&worker->forces, cluster_count * sizeof(vec_xyz)) ||
            (needs_atom_tallies(job) &&
             !rbe_reserve_buffer(&worker->tallies, cluster_count * sizeof(atom_tallies))))
            return RBE_NO_MEMORY;
    run_on_threads(self, compute_forces_task);
    run_info->is_representable = self->are_positions_representable;
    for (int t = 0; t < self->threads.count; t++) {
        run_info->is_representable &= self->workers[t].is_representable;
        run_info->squared_forces += self->workers[t].squared_forces;
    }
    return RBE_OK;
}

static void add_results(void *evaluator, const rbe_pair_job *job, rbe_pair_totals *totals) {
    pair_evaluator *self = evaluator;
    self->job = job;
    run_on_threads(self, write_results_task);
    for (const worker_state *worker = self->workers; worker < self->workers + self->threads.count;
         worker++) {
        for (int i = 0; i < 6; i++) totals->virial[i] += worker->virial[i];
        if (!job->energy) continue;
        totals->coulomb_energy += job->tables->unit_energy * worker->coulomb_energy;
        totals->vdw_energy += job->tables->unit_energy * worker->vdw_energy;
    }
}

static void *create_evaluator(const rbe_pair_options *options) {
    const rbe_threads *threads = &options->threads;
    pair_evaluator *self = calloc(1, sizeof *self);
    worker_state *workers = calloc((size_t)threads->count, sizeof *workers);
    if (self && workers) {
        *self =
            (pair_evaluator){.threads = *threads, .workers = workers, .layout.lane_count = LANES};
        return self;
    }
    free(self);
    free(workers);
    return nullptr;
}

/* Returns the total size of the evaluator's buffers, and frees them if `release` is set. */
static size_t visit_buffers(pair_evaluator *self, bool release) {
    rbe_buffer *const buffers[] = {&self->coefficients,
                                   &self->curve_rows,
                                   &self->classes,
                                   &self->reference_positions,
                                   &self->boxes,
                                   &self->clusters,
                                   &self->types,
                                   &self->atom_displacements,
                                   &self->cluster_displacements,
                                   nullptr};
    size_t bytes =
        rbe_visit_buffers(buffers, release) + rbe_visit_cluster_buffers(&self->layout, release);
    for (worker_state *worker = self->workers; worker < self->workers + self->threads.count;
         worker++)
        bytes += rbe_visit_buffers((rbe_buffer *[]){&worker->lists, &worker->scratch,
                                                    &worker->forces, &worker->tallies, nullptr},
                                   release);
    return bytes;
}

static void destroy_evaluator(void *evaluator) {
    pair_evaluator *self = evaluator;
    visit_buffers(self, true);
    free(self->workers);
    free(self);
}

static size_t get_evaluator_bytes(void *evaluator) { return visit_buffers(evaluator, false); }

const rbe_pair_kernels RBE_KERNELS = {create_evaluator, destroy_evaluator,   run_evaluator,
                                      add_results,      get_evaluator_bytes, nullptr};
