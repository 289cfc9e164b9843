/* One thread's charged atoms as a compact structure of arrays, and the scatter of results to the
 * caller's arrays. */
#ifndef RBE_KSPACE_SIMD_SITES_H
#define RBE_KSPACE_SIMD_SITES_H

#include "base/vector_math.h"

#include "kspace/formulas/atom.h"

#include <math.h>

/* A partial vector is padded with uncharged copies of its last site. */
typedef struct site_vector {
    vec s[3], q;
} site_vector;

typedef struct site_list {
    rbe_buffer vector_memory, index_memory;
    site_vector *vectors;
    int *atom_indices; /* each site's index in the caller's arrays */
    int vector_count;
    double low[3], high[3];
    double moments[RBE_MOMENTS];
    rbe_status status;
} site_list;

/* Atoms are read in chunks, and each chunk passes through several short loops. A single fused loop
 * would be bound by the latency of its dependency chain. */
enum { CHUNK_SIZE = 128 };

typedef struct atom_chunk {
    alignas(wide) double r[3][CHUNK_SIZE];
    double q[CHUNK_SIZE];
} atom_chunk;

typedef struct lane_accumulators {
    wide moments[RBE_SUM_NET_FORCE], checksum;
    vec low[3], negated_high[3];
} lane_accumulators;

/* Prefetches the caller's positions or forces, which the pair style has usually evicted from the
 * caches. */
ALWAYS_INLINE void prefetch_rows(const double *rows, ptrdiff_t first, int count) {
    for (int i = 0; i < 3 * count; i += 64 / (int)sizeof(double))
        __builtin_prefetch(rows + 3 * first + i);
}

/* Uncharged atoms stay in the chunk if removing them would not save a vector. Their positions may
 * lie outside the grid, so they are replaced by that of a charged atom. */
static void relocate_uncharged_atoms(atom_chunk *chunk) {
    int charged_index = 0;
    while (chunk->q[charged_index] == 0) charged_index++;
    for (int i = 0; i < CHUNK_SIZE; i++)
        for (int axis = 0; axis < 3 && chunk->q[i] == 0; axis++)
            chunk->r[axis][i] = chunk->r[axis][charged_index];
}

/* Copies the charged atoms into `chunk`. Returns the site count, a multiple of LANES. */
ALWAYS_INLINE int read_chunk(const double *restrict positions, const double *restrict charges,
                             int first, int count, int *restrict atom_indices,
                             atom_chunk *restrict chunk) {
    int64_t uncharged_count = 0;
    for (int i = 0; i < count; i++) uncharged_count += charges[i] == 0;
    if (count == CHUNK_SIZE && uncharged_count < LANES) {
        for (ptrdiff_t i = 0; i < CHUNK_SIZE; i++)
            for (int axis = 0; axis < 3; axis++) chunk->r[axis][i] = positions[3 * i + axis];
        for (int i = 0; i < CHUNK_SIZE; i++) chunk->q[i] = charges[i];
        for (int i = 0; i < CHUNK_SIZE; i++) atom_indices[i] = first + i;
        if (uncharged_count) relocate_uncharged_atoms(chunk);
        return CHUNK_SIZE;
    }
    int charged_count = 0, charged_indices[CHUNK_SIZE];
    for (int i = 0; i < count; i++) {
        charged_indices[charged_count] = i;
        charged_count += charges[i] != 0;
    }
    const int site_count = round_up(charged_count, LANES);
    for (int site = 0; site < site_count; site++) {
        const int i = charged_indices[min_int(site, charged_count - 1)];
        for (int axis = 0; axis < 3; axis++) chunk->r[axis][site] = positions[3 * i + axis];
        chunk->q[site] = site < charged_count ? charges[i] : 0;
        atom_indices[site] = first + i;
    }
    return site_count;
}

ALWAYS_INLINE void convert_chunk(const rbe_box *box, atom_chunk *restrict chunk, int site_count,
                                 site_vector *restrict vectors, lane_accumulators *restrict sums) {
    enum { PART_COUNT = LANES / WIDE_LANES };
    wide *x = (wide *)chunk->r[0], *y = (wide *)chunk->r[1], *z = (wide *)chunk->r[2];
    const wide *q = (wide *)chunk->q;
    for (int i = 0; i < site_count / WIDE_LANES; i++) {
        wide s[3];
        rbe_compute_fractional(box, (wide[3]){x[i], y[i], z[i]}, s);
        x[i] = s[0];
        y[i] = s[1];
        z[i] = s[2];
    }
    lane_accumulators accumulators = *sums;
    for (int v = 0; v < site_count / LANES; v++)
        for (int part = 0, i = v * PART_COUNT; part < PART_COUNT; part++, i++) {
            rbe_add_moments(accumulators.moments, q[i], z[i]);
            accumulators.checksum += x[i] + y[i];
            const wide columns[4] = {x[i], y[i], z[i], q[i]};
            for (int column = 0; column < 4; column++)
                ((narrow_vec *)&vectors[v])[column * PART_COUNT + part] =
                    __builtin_convertvector(columns[column], narrow_vec);
        }
    for (int v = 0; v < site_count / LANES; v++)
        for (int axis = 0; axis < 3; axis++) {
            accumulators.low[axis] = vec_min(accumulators.low[axis], vectors[v].s[axis]);
            accumulators.negated_high[axis] =
                vec_min(accumulators.negated_high[axis], -vectors[v].s[axis]);
        }
    *sums = accumulators;
}

/* Reduces the lanes and detects invalid atoms: any NaN or infinity propagates to the checksum or a
 * moment, and a position too large to wrap stays outside [-1, 1]. */
static rbe_status reduce_lanes(const lane_accumulators *sums, site_list *sites) {
    double checksum = 0;
    for (int lane = 0; lane < WIDE_LANES; lane++) checksum += sums->checksum[lane];
    for (int i = 0; i < RBE_SUM_NET_FORCE; i++) {
        sites->moments[i] = 0;
        for (int lane = 0; lane < WIDE_LANES; lane++) sites->moments[i] += sums->moments[i][lane];
        checksum += sites->moments[i];
    }
    bool is_wrapped = true;
    for (int axis = 0; axis < 3; axis++) {
        sites->high[axis] = -(sites->low[axis] = 1);
        for (int lane = 0; lane < LANES; lane++) {
            sites->low[axis] = fmin(sites->low[axis], sums->low[axis][lane]);
            sites->high[axis] = fmax(sites->high[axis], -sums->negated_high[axis][lane]);
        }
        is_wrapped = is_wrapped && sites->low[axis] >= -1 && sites->high[axis] <= 1;
    }
    return is_wrapped && isfinite(checksum) ? RBE_OK : RBE_BAD_ATOMS;
}

/* Loads the atoms in [begin, end). The previous net force stays in the moments. */
static rbe_status load_sites(site_list *sites, const rbe_box *shared_box, const rbe_atoms *atoms,
                             int begin, int end) {
    const rbe_box box = *shared_box;
    const size_t capacity = (size_t)(end - begin) + LANES;
    sites->vector_count = 0;
    if (!rbe_reserve_buffer(&sites->vector_memory, capacity * (sizeof(site_vector) / LANES)) ||
        !rbe_reserve_buffer(&sites->index_memory, capacity * sizeof(int)))
        return RBE_NO_MEMORY;
    sites->vectors = sites->vector_memory.data;
    sites->atom_indices = sites->index_memory.data;

    lane_accumulators sums = {.checksum = {0}};
    for (int axis = 0; axis < 3; axis++) sums.low[axis] = sums.negated_high[axis] = (vec){0} + 1;
    for (int first = begin; first < end; first += CHUNK_SIZE) {
        atom_chunk chunk;
        const ptrdiff_t v = sites->vector_count;
        const int count =
            read_chunk(atoms->positions + 3 * (ptrdiff_t)first, atoms->charges + first, first,
                       min_int(CHUNK_SIZE, end - first), sites->atom_indices + v * LANES, &chunk);
        if (first + 2 * CHUNK_SIZE <= end)
            prefetch_rows(atoms->positions, first + CHUNK_SIZE, CHUNK_SIZE);
        convert_chunk(&box, &chunk, count, sites->vectors + v, &sums);
        sites->vector_count += count / LANES;
    }
    return reduce_lanes(&sums, sites);
}

/* Scatters one quantity from site vectors to the caller's per-atom array. */
typedef struct site_writer {
    real terms[RBE_TERMS];
    vec net[3];
    double *target;
    ptrdiff_t stride;
    int quantity;
    const site_list *sites;
} site_writer;

static site_writer make_site_writer(const site_list *sites, const rbe_field *field,
                                    const rbe_atoms *atoms) {
    site_writer writer = {
        .sites = sites, .target = atoms->forces, .stride = 3, .quantity = field->quantity};
    for (int i = 0; i < RBE_TERMS; i++) writer.terms[i] = (real)field->terms[i];
    if (field->quantity == RBE_ENERGY) {
        writer.target = atoms->energies;
        writer.stride = 1;
    } else if (field->quantity >= 0) {
        writer.target = atoms->virials + field->quantity;
        writer.stride = 6;
    }
    return writer;
}

ALWAYS_INLINE void write_forces(site_writer *writer, int v, const vec gradient[3]) {
    const site_vector *site = &writer->sites->vectors[v];
    const int *atom_indices = writer->sites->atom_indices + (ptrdiff_t)v * LANES;
    vec force[3];
    rbe_compute_atom_force(writer->terms, site->q, site->s[2], gradient, force, writer->net);
    double *const target = writer->target;
    if (atom_indices[LANES - 1] - atom_indices[0] == LANES - 1 &&
        atom_indices[LANES - 1] != atom_indices[LANES - 2]) {
        add_interleaved(force, target + 3 * (ptrdiff_t)atom_indices[0]);
        return;
    }
    for (int lane = 0; lane < LANES; lane++)
        for (int i = 0; i < 3; i++) target[3 * (ptrdiff_t)atom_indices[lane] + i] += force[i][lane];
}

ALWAYS_INLINE void write_per_atom(const site_writer *writer, int v, vec potential) {
    const site_vector *site = &writer->sites->vectors[v];
    const vec value = rbe_compute_per_atom_value(writer->terms, site->q, site->s[2], potential);
    for (int i = v * LANES; i < (v + 1) * LANES; i++)
        writer->target[writer->stride * writer->sites->atom_indices[i]] += value[i % LANES];
}

/* sums[v] holds the gradient of the potential at site vector v. Without `computes_forces`,
 * sums[v][0] holds the potential. */
ALWAYS_INLINE void write_results(site_writer *writer, int first, int count, vec sums[][3],
                                 bool computes_forces) {
    for (int v = 0; v < count; v++) {
        if (computes_forces)
            write_forces(writer, first + v, sums[v]);
        else
            write_per_atom(writer, first + v, sums[v][0]);
    }
}

static void store_net_force(site_list *sites, const site_writer *writer) {
    if (writer->quantity != RBE_FORCE) return;
    for (int i = 0; i < 3; i++) sites->moments[RBE_SUM_NET_FORCE + i] = sum_lanes(writer->net[i]);
}

#endif
