#include "model/neighbor_stats.h"

#include "base/box.h"
#include "exchange/ranks.h"
#include "model/sampling_margin.h"

#include <math.h>

typedef double rbe_real, rbe_number, rbe_wide;
#include "base/fractional.h"

enum {
    MEAN_PROBE_COUNT = 100,
    BUCKET_COUNT = 1024,
    SLICE_COUNT = 64,
    MASK_WORD_COUNT = RBE_MAX_PROBES / 64
};

/* A cutoff that spans more periodic images than this averages over the whole box, and needs no
 * measurement. */
static constexpr double MAX_IMAGES = 1e4;

/* A perfect lattice has no error by symmetry, but has one once it vibrates, largest if a neighbor
 * shell lies at the cutoff. The measurement therefore perturbs the positions. */
typedef struct perturbation {
    double vibration; /* RMS random displacement, relative to the interatomic spacing */
    double dilation;  /* multiplies each separation */
} perturbation;

/* The first two span a cold crystal to a hot one. The others are for a body with a free surface,
 * whose size oscillates within tens of steps. Their dilations are about one vibration apart, since
 * the error peaks where one shell has crossed the cutoff and the next has not. */
enum { BULK_PERTURBATION_COUNT = 2, MAX_PERTURBATIONS = 8 };
static const perturbation perturbations[MAX_PERTURBATIONS] = {
    {0.015, 1},     {0.05, 1},      {0.015, 0.955}, {0.015, 0.97},
    {0.015, 0.985}, {0.015, 1.015}, {0.015, 1.03},  {0.015, 1.045}};

/* Sets `s` to the fractional coordinates of `r`, in [-1/2, 1/2]. */
static void wrap_position(const rbe_box *box, const double r[3], double s[3]) {
    rbe_compute_fractional(box, r, s);
    for (int axis = 0; axis < 3; axis++) s[axis] -= rbe_round_to_nearest(s[axis]);
}

/* Hashes `s` rounded to 2^-20 of the box, so that its low-order bits do not matter. */
static uint64_t hash_position(const double s[3]) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash += (uint64_t)((s[axis] + 1) * 0x1p20 + 0.37) & 0xfffff;
        hash *= 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    hash *= 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

/* Three numbers of mean 0 and variance 1, from hash bits that the probe selection does not
 * constrain. */
static void compute_random_direction(const double s[3], double direction[3]) {
    const uint64_t bits = (hash_position(s) & 0xffffffff) * 0x9e3779b97f4a7c15U;
    for (int i = 0; i < 3; i++)
        direction[i] = sqrt(12) * (((double)(bits >> (54 - 10 * i) & 1023) + 0.5) / 1024 - 0.5);
}

/* Each charge is selected with probability proportional to q^2, and is added to the bucket indexed
 * by its hash. After the sum over ranks, each bucket with exactly one charge is a probe. */
void rbe_select_probes(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                       const rbe_charge_stats *charges, rbe_probes *probes) {
    enum { OCCUPANCY = 3, CHARGE, VALUE_COUNT };
    double buckets[BUCKET_COUNT][VALUE_COUNT] = {{0}};
    const double probability_per_q2 = charges->q2 > 0 ? MEAN_PROBE_COUNT / charges->q2 : 0;
    for (ptrdiff_t i = 0; i < atoms->count; i++) {
        const double probability = probability_per_q2 * atoms->charges[i] * atoms->charges[i];
        double s[3];
        wrap_position(box, atoms->positions + 3 * i, s);
        const uint64_t hash = hash_position(s);
        if ((double)(hash >> 32) >= probability * 0x1p32) continue;
        double *bucket = buckets[hash % BUCKET_COUNT];
        for (int axis = 0; axis < 3; axis++) bucket[axis] += s[axis];
        bucket[OCCUPANCY] += 1;
        bucket[CHARGE] += atoms->charges[i];
    }
    rbe_sum_over_ranks(ranks, &buckets[0][0], BUCKET_COUNT * VALUE_COUNT);

    double total = 0;
    probes->count = 0;
    for (int b = 0; b < BUCKET_COUNT && probes->count < RBE_MAX_PROBES; b++) {
        if (buckets[b][OCCUPANCY] != 1) continue;
        for (int axis = 0; axis < 3; axis++) probes->s[probes->count][axis] = buckets[b][axis];
        const double q = probes->q[probes->count] = buckets[b][CHARGE];
        total += probes->weight[probes->count++] = fmax(probability_per_q2 * q * q, 1);
    }
    for (int p = 0; p < probes->count; p++) probes->weight[p] /= total;
}

/* Field and virial at a unit charge from the residual, divided by coulomb. */
typedef struct tail_terms {
    double field[3], virial;
} tail_terms;

/* Sums over the neighbors of all probes. Contains only doubles, and is reduced over the ranks. */
typedef struct neighbor_sums {
    double inside, inside_variance; /* q^2 within the cutoff, and its Poisson variance */
    double close_q2;                /* q^2 within 1 / g */
    tail_terms tail[MAX_PERTURBATIONS][RBE_MAX_PROBES];
} neighbor_sums;

/* One atom, as a neighbor of one probe. */
typedef struct neighbor {
    int probe;
    double q, s[3];
    double vibration[3]; /* (probe's random direction - atom's) * spacing */
} neighbor;

typedef struct neighbor_search {
    const rbe_box *box;
    const rbe_probes *probes;
    const perturbation *perturbations;
    int perturbation_count;
    const rbe_residual *residual;
    double spacing; /* interatomic spacing, at most cutoff / 2 */
    double directions[RBE_MAX_PROBES][3];
    double span[3]; /* the residual's range in fractional coordinates */
    /* Bit p is set if this slice of the box overlaps the span of probe p. */
    uint64_t probe_masks[3][SLICE_COUNT][MASK_WORD_COUNT];
} neighbor_search;

static int get_slice_index(double s) { return (int)floor((s + 0.5) * SLICE_COUNT); }

static void mark_slices(neighbor_search *search) {
    for (int p = 0; p < search->probes->count; p++)
        for (int axis = 0; axis < 3; axis++) {
            const double s = search->probes->s[p][axis], span = fmin(search->span[axis], 0.5);
            for (int slice = get_slice_index(s - span); slice <= get_slice_index(s + span); slice++)
                search->probe_masks[axis][(slice + SLICE_COUNT) % SLICE_COUNT][p / 64] |=
                    (uint64_t)1 << p % 64;
        }
}

/* `d` is the vector from one image of the atom to the probe. */
static void add_image(const neighbor_search *search, const neighbor *atom, const double d[3],
                      neighbor_sums *sums) {
    const double unperturbed_r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2],
                 cutoff_2 = search->residual->cutoff * search->residual->cutoff;
    if (unperturbed_r2 > search->residual->range * search->residual->range || unperturbed_r2 == 0)
        return;
    if (unperturbed_r2 < cutoff_2) {
        const double term = search->probes->weight[atom->probe] * atom->q * atom->q;
        if (unperturbed_r2 * search->residual->g * search->residual->g < 1) sums->close_q2 += term;
        sums->inside += term;
        sums->inside_variance += term * term;
    }
    for (int index = 0; index < search->perturbation_count; index++) {
        const perturbation applied = search->perturbations[index];
        double perturbed[3];
        for (int i = 0; i < 3; i++)
            perturbed[i] = applied.dilation * d[i] + applied.vibration * atom->vibration[i];
        const double r2 =
            perturbed[0] * perturbed[0] + perturbed[1] * perturbed[1] + perturbed[2] * perturbed[2];
        const double force_over_r = rbe_evaluate_residual(search->residual, r2);
        if (force_over_r == 0) continue;
        tail_terms *tail = &sums->tail[index][atom->probe];
        for (int i = 0; i < 3; i++) tail->field[i] += atom->q * force_over_r * perturbed[i];
        tail->virial += atom->q * force_over_r * r2 / 2;
    }
}

static void add_images(const neighbor_search *search, const neighbor *atom, neighbor_sums *sums) {
    double first[3];
    int image_counts[3];
    for (int axis = 0; axis < 3; axis++) {
        const double separation = search->probes->s[atom->probe][axis] - atom->s[axis];
        const double first_shift = rbe_round_to_nearest(0.5 - search->span[axis] - separation);
        first[axis] = separation + first_shift;
        image_counts[axis] = (int)(search->span[axis] - first[axis] + 1);
    }
    const double (*vectors)[3] = search->box->vectors;
    for (int a = 0; a < image_counts[0]; a++)
        for (int b = 0; b < image_counts[1]; b++)
            for (int c = 0; c < image_counts[2]; c++) {
                double d[3];
                for (int i = 0; i < 3; i++)
                    d[i] = (first[0] + a) * vectors[0][i] + (first[1] + b) * vectors[1][i] +
                           (first[2] + c) * vectors[2][i];
                add_image(search, atom, d, sums);
            }
}

static void add_atom(const neighbor_search *search, double q, const double r[3],
                     neighbor_sums *sums) {
    neighbor atom = {.q = q};
    wrap_position(search->box, r, atom.s);
    double direction[3];
    compute_random_direction(atom.s, direction);
    for (int word = 0; word < MASK_WORD_COUNT; word++) {
        uint64_t mask = UINT64_MAX;
        for (int axis = 0; axis < 3; axis++)
            mask &= search->probe_masks[axis][get_slice_index(atom.s[axis]) % SLICE_COUNT][word];
        for (; mask; mask &= mask - 1) {
            atom.probe = 64 * word + __builtin_ctzll(mask);
            for (int i = 0; i < 3; i++)
                atom.vibration[i] =
                    search->spacing * (search->directions[atom.probe][i] - direction[i]);
            add_images(search, &atom, sums);
        }
    }
}

static double compute_mean_square_field(const rbe_probes *probes, const tail_terms *tail) {
    double mean = 0;
    for (int p = 0; p < probes->count; p++)
        mean += probes->weight[p] * pow(rbe_compute_norm(tail[p].field), 2);
    return mean;
}

/* Absolute mean virial per unit of q^2, minus two standard errors. With `keeps_mean`, a mean that
 * exceeds them is returned whole. */
static double compute_significant_virial(const rbe_probes *probes, const tail_terms *tail,
                                         bool keeps_mean) {
    double mean = 0, variance = 0;
    for (int p = 0; p < probes->count; p++)
        mean += probes->weight[p] * tail[p].virial / probes->q[p];
    for (int p = 0; p < probes->count; p++)
        variance += pow(probes->weight[p] * (tail[p].virial / probes->q[p] - mean), 2);
    const double excess = fabs(mean) - 2 * sqrt(variance);
    return keeps_mean && excess > 0 ? fabs(mean) : excess;
}

/* Returns false if there is nothing to measure. */
static bool sum_neighbors(const rbe_ranks *ranks, const rbe_atoms *atoms, neighbor_search *search,
                          neighbor_sums *sums) {
    const rbe_probes *probes = search->probes;
    double image_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        search->span[axis] =
            search->residual->range * rbe_compute_norm(search->box->reciprocal[axis]);
        image_count *= 1 + 2 * search->span[axis];
    }
    if (probes->count == 0 || image_count > MAX_IMAGES) return false;
    mark_slices(search);
    *sums = (neighbor_sums){};
    for (int p = 0; p < probes->count; p++)
        compute_random_direction(probes->s[p], search->directions[p]);
    for (ptrdiff_t i = 0; i < atoms->count; i++)
        if (atoms->charges[i] != 0)
            add_atom(search, atoms->charges[i], atoms->positions + 3 * i, sums);
    const size_t bytes =
        offsetof(neighbor_sums, tail) + (size_t)search->perturbation_count * sizeof sums->tail[0];
    rbe_sum_over_ranks(ranks, (double *)sums, (int)(bytes / sizeof(double)));
    return true;
}

double rbe_measure_tail_field(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                              const rbe_probes *probes, const rbe_splitting *splitting,
                              double cutoff) {
    const rbe_residual residual = rbe_make_residual(splitting, cutoff);
    neighbor_search search = {.box = box, .probes = probes, .residual = &residual};
    search.perturbations = &(perturbation){0, 1};
    search.perturbation_count = 1;
    neighbor_sums sums;
    if (!sum_neighbors(ranks, atoms, &search, &sums) || residual.squared_integral == 0) return 0;
    return compute_mean_square_field(probes, sums.tail[0]) *
           rbe_integrate_squared_residual(splitting, cutoff) / residual.squared_integral;
}

void rbe_measure_neighbor_stats(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                                const rbe_probes *probes, const rbe_splitting *splitting,
                                double cutoff, rbe_charge_stats *charges) {
    const rbe_residual residual = rbe_make_residual(splitting, cutoff);
    neighbor_search search = {.box = box, .probes = probes, .residual = &residual};
    search.spacing = fmin(rbe_compute_min_cutoff(charges), cutoff) / 2;
    search.perturbations = perturbations;
    search.perturbation_count =
        charges->clustering > 1 ? MAX_PERTURBATIONS : BULK_PERTURBATION_COUNT;
    neighbor_sums sums;
    if (!sum_neighbors(ranks, atoms, &search, &sums)) return;

    /* Converts each measurement to the density of q^2 at which uncorrelated charges would produce
     * it. */
    const double mean = charges->q2 / charges->volume;
    const double inside_lower_bound = sums.inside - 2 * sqrt(sums.inside_variance);
    const double inside = inside_lower_bound / (4 * RBE_PI * pow(cutoff, 3) / 3);
    double field_2 = 0, virial = 0;
    for (int index = 0; index < search.perturbation_count; index++)
        field_2 = fmax(field_2, compute_mean_square_field(probes, sums.tail[index]));
    for (int index = 0; index < BULK_PERTURBATION_COUNT; index++)
        virial = fmax(virial, compute_significant_virial(probes, sums.tail[index],
                                                         rbe_is_prolate(splitting)));
    const double tail_density = RBE_SAMPLING_MARGIN * field_2 / residual.squared_integral;

    /* Rounded down to quarters, so that g_ewald does not follow a uniform liquid's fluctuations. */
    charges->clustering = fmax(1, floor(4 * inside / mean) / 4);
    charges->tail_virial = virial * charges->q2;
    charges->close_q2 = sums.close_q2;
    charges->tail_excess = fmax(1, tail_density / (charges->clustering * mean));
}
