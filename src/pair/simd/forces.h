/* Runs the pair kernel on a thread's i-cluster lists. */
#ifndef RBE_PAIR_SIMD_FORCES_H
#define RBE_PAIR_SIMD_FORCES_H

#include "pair/bit_indices.h"
#include "pair/simd/variants.h"

/* A mixing rule may change a cutoff in its last bit, which single precision does not resolve. */
static real square_cutoff(double cutoff) { return (real)(cutoff * cutoff); }

static void fill_context(const pair_evaluator *self, worker_state *worker,
                         kernel_context *context) {
    const rbe_pair_job *job = self->job;
    const rbe_pair_tables *tables = job->tables;
    const double cutoff = tables->coulomb_cutoff;
    const rbe_screening screening = rbe_scale_screening(job->screening, cutoff, INVERSE_CUBE_SCALE);
    *context = (kernel_context){.clusters = self->clusters.data,
                                .types = self->types.data,
                                .forces = worker->forces.data,
                                .tallies = needs_atom_tallies(job) ? worker->tallies.data : nullptr,
                                .column_count = self->column_count,
                                .table_vector_count = self->table_vector_count,
                                .cutoffs_vary = square_cutoff(tables->min_vdw_cutoff) !=
                                                square_cutoff(tables->vdw_cutoff),
                                .coulomb_scales_vary = tables->coulomb_scales_vary,
                                .has_far_bonds = self->max_bond_distance > 0 &&
                                                 self->max_bond_distance + tables->skin > cutoff,
                                .degree = screening.degree,
                                .coulomb = (real)(INVERSE_CUBE_SCALE * tables->coulomb),
                                .coulomb_cutoff_2 = splat(square_cutoff(cutoff)),
                                .special_cutoff_2 = splat(square_cutoff(tables->special_cutoff)),
                                .vdw_cutoff_2 = splat(square_cutoff(tables->vdw_cutoff)),
                                .center = splat((real)screening.center)};
    if (tables->curves) context->curves = make_curve_lookup(self);
    if (tables->has_coulomb_curves) context->coulomb = 1;
    if (rbe_get_potential_info(tables->potential)->is_switched)
        rbe_init_switching(tables->switch_from, tables->switch_to, &context->switching);
    for (int n = 0; n <= screening.degree + 1; n++) {
        context->smooth_energy[n] = splat((real)screening.energy[n]);
        if (n <= screening.degree) context->smooth_force[n] = splat((real)screening.force[n]);
    }
    for (int separation = 0; separation < RBE_BOND_LEVELS; separation++) {
        context->special_coul[separation] =
            splat((real)job->atoms->bonds.coulomb_share[separation]);
        context->special_lj[separation] = splat((real)job->atoms->bonds.vdw_share[separation]);
    }
}

/* The maximum cluster pair count of a list, plus the entries that pruning writes past the end. */
static size_t get_pruned_list_capacity(const worker_state *worker) {
    return (worker->max_candidate_count + 1) * LANES + BYTES_PER_WORD;
}

static size_t get_pruned_list_bytes(const worker_state *worker) {
    return get_pruned_list_capacity(worker) * (sizeof(uint32_t) + 1);
}

/* Lists the cluster pairs that may be within the cutoff, given the displacements. */
ALWAYS_INLINE cluster_pair_list prune_cluster_pairs(const pair_evaluator *self,
                                                    const worker_state *worker,
                                                    const i_cluster_list *header,
                                                    const list_arrays *arrays) {
    uint32_t *const clusters = worker->scratch.data;
    uint8_t *const lanes = (uint8_t *)(clusters + get_pruned_list_capacity(worker));
    const uint8_t *const cluster_displacements = self->cluster_displacements.data;
    const vec_int8x16 i_displacements =
        *(const vec_int8x16 *)((const uint8_t *)self->atom_displacements.data +
                               (size_t)header->cluster * LANES);
    size_t count = 0;
    for (size_t c = 0, candidate_count = header->candidate_count; c < candidate_count; c++) {
        const uint32_t j_cluster = arrays->candidates[c];
        const uint32_t active_mask =
            compare_bytes_less(*(const vec_int8x16 *)arrays->distance_bins[c],
                               i_displacements + (int8_t)cluster_displacements[j_cluster]);
        uint8_t *end = lanes + count;
        RBE_UNROLL
        for (unsigned first = 0; first < LANES; first += BYTES_PER_WORD)
            end = append_bit_indices(active_mask >> first & 0xff, first, end);
        if (SEGMENT_SIZE > 1) *end = PADDING_LANE;
        RBE_UNROLL
        for (size_t segment = 0; segment < LANES / SEGMENT_SIZE; segment++)
            clusters[count / SEGMENT_SIZE + segment] = j_cluster;
        count = ((size_t)(end - lanes) + SEGMENT_SIZE - 1) / SEGMENT_SIZE * SEGMENT_SIZE;
    }
    memset(lanes + count, PADDING_LANE, BLOCK_SIZE);
    memset(clusters + count / SEGMENT_SIZE, 0, BLOCK_SIZE * sizeof *clusters);
    return (cluster_pair_list){clusters, lanes, nullptr,
                               (count + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE};
}

static const real *get_coefficient_row(const pair_evaluator *self, ptrdiff_t type) {
    return (const real *)self->coefficients.data + type * RBE_COEFF_COUNT * self->column_count;
}

ALWAYS_INLINE void load_i_atoms(const pair_evaluator *self, kernel_context *context,
                                const i_cluster_list *header) {
    const cluster *i_cluster = &context->clusters[header->cluster];
    context->terms = (int)header->terms;
    const vec q = context->coulomb * i_cluster->q;
    for (int lane = 0; lane < LANES; lane++) {
        for (int axis = 0; axis < 3; axis++)
            context->i_atoms[lane].x[axis] = i_cluster->x[axis][lane];
        context->i_atoms[lane].q = q[lane];
    }
    if (!(header->terms & RBE_VDW_TERM) && !context->coulomb_scales_vary) return;
    for (int lane = 0; lane < LANES; lane++)
        context->i_atoms[lane].table =
            get_coefficient_row(self, context->types[header->cluster][lane]);
}

/* Reduces one accumulator per i-atom, `stride` bytes apart, into that atom's lane, and zeroes the
 * accumulators. */
ALWAYS_INLINE vec reduce_and_clear(vec *sums, size_t stride) {
    OPAQUE(sums);
    const vec totals = reduce_rows(sums, (ptrdiff_t)(stride / sizeof(vec)));
    RBE_UNROLL
    for (size_t lane = 0; lane < LANES; lane++) sums[lane * (stride / sizeof(vec))] = (vec){0};
    return totals;
}

/* Returns the squares of the i-atoms' forces accumulated so far. */
ALWAYS_INLINE vec reduce_i_atoms(kernel_context *context, const i_cluster_list *header) {
    vec *force = context->forces[header->cluster].component;
    for (int axis = 0; axis < 3; axis++)
        force[axis] -=
            reduce_and_clear(&context->i_atoms->force_sum.component[axis], sizeof(i_atom));
    for (int i = 0; context->tallies && i < ATOM_TALLY_COUNT; i++)
        context->tallies[header->cluster].component[i] +=
            reduce_and_clear(&context->i_tallies->component[i], sizeof(atom_tallies));
    return force[0] * force[0] + force[1] * force[1] + force[2] * force[2];
}

static void compute_forces_task(void *argument, int thread) {
    const pair_evaluator *self = argument;
    const rbe_pair_tables *tables = self->job->tables;
    worker_state *worker = &self->workers[thread];
    kernel_context context;
    fill_context(self, worker, &context);
    const size_t cluster_count = (size_t)self->layout.count;
    memset(context.forces, 0, cluster_count * sizeof(vec_xyz));
    if (context.tallies) memset(context.tallies, 0, cluster_count * sizeof(atom_tallies));
    const bool needs_energies = self->job->energy || context.tallies;
    const bool varies_by_type =
        context.cutoffs_vary || (tables->coulomb_scales_vary && !tables->has_coulomb_curves);
    context.i_atoms[PADDING_LANE].table = get_coefficient_row(self, tables->merged_type_count - 1);
    worker->coulomb_energy = worker->vdw_energy = 0;
    vec squared_forces = {0};
    for (size_t offset = 0; offset < worker->list_bytes;) {
        i_cluster_list *header = (i_cluster_list *)((char *)worker->lists.data + offset);
        const list_arrays arrays = get_list_arrays(header);
        const cluster_pair_list pruned = prune_cluster_pairs(self, worker, header, &arrays);
        const size_t list_bytes = (size_t)((char *)arrays.next - (char *)header);
        /* The lists exceed the caches, and successive ones have similar sizes. */
        for (size_t byte = 0; byte < list_bytes; byte += 64)
            __builtin_prefetch((char *)arrays.next + byte);
        load_i_atoms(self, &context, header);
        const cluster_pair_list masked = {arrays.masked_clusters, arrays.masked_lanes, arrays.masks,
                                          header->masked_count};
        kernel_variant variant = {
            context.terms, (int)tables->potential, self->table_vector_count,
            true,          needs_energies,         tables->has_coulomb_curves};
        select_kernel(variant)(&context, &masked);
        variant.is_general = varies_by_type;
        select_kernel(variant)(&context, &pruned);
        squared_forces += reduce_i_atoms(&context, header);
        if (needs_energies) {
            worker->coulomb_energy += reduce_sum(context.coulomb_energy)[0];
            worker->vdw_energy += reduce_sum(context.vdw_energy)[0];
            context.coulomb_energy = context.vdw_energy = (vec){0};
        }
        offset += list_bytes;
    }
    worker->squared_forces = sum_lanes(squared_forces);
    worker->is_representable =
        isfinite(worker->squared_forces + worker->coulomb_energy + worker->vdw_energy);
}

#endif
