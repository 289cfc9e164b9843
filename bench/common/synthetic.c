#include "synthetic.h"

#include "base/philox.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static constexpr double SPACING = 3.1034;
static constexpr double HYDROGEN_CHARGE = 0.4238;
static constexpr double KT = 0.596;
static constexpr double MASS_UNIT = 2390.057; /* g/mol in kcal/mol over (angstrom/fs)^2 */

enum { BLOCK_ATOMS = 24 };

void synthetic_check_status(rbe_status status) {
    if (status == RBE_OK) return;
    (void)fprintf(stderr, "error: %s\n", rbe_status_text(status));
    exit(EXIT_FAILURE);
}

/* Returns a value in (-1, 1). */
static double draw_uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) / 0x1p52 - 1;
}

static void draw_bond(uint64_t *state, double bond[3]) {
    const double z = draw_uniform(state), angle = acos(-1) * draw_uniform(state);
    bond[0] = sqrt(1 - z * z) * cos(angle);
    bond[1] = sqrt(1 - z * z) * sin(angle);
    bond[2] = z;
}

/* Generates eight molecules. */
static void fill_block(const int block[3], uint64_t *state, double *positions, double *charges) {
    double bonds[3][3] = {{0}};
    for (int atom = 0; atom < BLOCK_ATOMS; atom++, positions += 3) {
        const int molecule = atom / 3, site = atom % 3;
        if (site && molecule % 2 == 0) draw_bond(state, bonds[site]);
        charges[atom] = (site ? 1 : -2) * HYDROGEN_CHARGE;
        for (int i = 0; i < 3; i++)
            positions[i] =
                site ? positions[i - 3 * site] + (molecule % 2 ? -0.6 : 0.6) * bonds[site][i]
                     : SPACING *
                           (2 * block[i] + (molecule >> i & 1) + 0.5 + 0.2 * draw_uniform(state));
    }
}

/* Retains the pairs of molecules whose first atom lies in [low, high). Returns the new atom
 * count. */
static int filter_by_bounds(const double low[3], const double high[3], size_t atom_count,
                            double *positions) {
    enum { PAIR_ATOMS = 6 };
    size_t retained_count = 0;
    for (size_t first = 0; first < atom_count; first += PAIR_ATOMS) {
        const double *r = positions + 3 * first;
        bool is_inside = true;
        for (int i = 0; i < 3; i++) is_inside = is_inside && r[i] >= low[i] && r[i] < high[i];
        if (!is_inside) continue;
        memmove(positions + 3 * retained_count, r, sizeof(double[PAIR_ATOMS][3]));
        retained_count += PAIR_ATOMS;
    }
    return (int)retained_count;
}

synthetic_water synthetic_water_make_subdomain(double atom_count, const int grid_size[3],
                                               const int grid_index[3]) {
    const int blocks_per_axis = (int)fmax(1, round(cbrt(atom_count / BLOCK_ATOMS)));
    const double box_length = 2 * SPACING * blocks_per_axis;
    double low[3], high[3];
    int first[3], block_counts[3];
    for (int i = 0; i < 3; i++) {
        low[i] = box_length * grid_index[i] / grid_size[i];
        high[i] = box_length * (grid_index[i] + 1) / grid_size[i];
        first[i] = blocks_per_axis * grid_index[i] / grid_size[i];
        block_counts[i] =
            (blocks_per_axis * (grid_index[i] + 1) + grid_size[i] - 1) / grid_size[i] - first[i];
    }
    const int block_count = block_counts[0] * block_counts[1] * block_counts[2];
    const size_t generated_count = BLOCK_ATOMS * (size_t)block_count;
    double *memory = calloc(7 * generated_count, sizeof(double));
    if (!memory) synthetic_check_status(RBE_NO_MEMORY);
    double *positions = memory + 3 * generated_count, *charges = memory + 6 * generated_count;
    for (int b = 0; b < block_count; b++) {
        const int block[3] = {first[0] + b % block_counts[0],
                              first[1] + b / block_counts[0] % block_counts[1],
                              first[2] + b / block_counts[0] / block_counts[1]};
        /* Seed by block index, so that a block is identical in every subdomain that it overlaps. */
        uint32_t seed[4] = {(uint32_t)block[0], (uint32_t)block[1], (uint32_t)block[2], 0};
        rbe_apply_philox(1, seed);
        uint64_t state = (uint64_t)seed[0] << 32 | seed[1];
        const ptrdiff_t atom = (ptrdiff_t)b * BLOCK_ATOMS;
        fill_block(block, &state, positions + 3 * atom, charges + atom);
    }
    synthetic_water water = {
        .atoms = {.count = filter_by_bounds(low, high, generated_count, positions),
                  .positions = positions,
                  .charges = charges,
                  .forces = memory},
        .global_atom_count = BLOCK_ATOMS * pow(blocks_per_axis, 3)};
    for (int i = 0; i < 3; i++) water.cell.edge[i][i] = box_length;
    return water;
}

synthetic_water synthetic_water_make(double atom_count) {
    return synthetic_water_make_subdomain(atom_count, (int[]){1, 1, 1}, (int[]){0, 0, 0});
}

void synthetic_water_free(synthetic_water *water) { free(water->atoms.forces); }

rbe_options synthetic_make_options(void) {
    rbe_options options = rbe_default_options();
    options.coulomb = options.force_unit = 332.06371;
    options.cutoff = 10;
    options.splitting = RBE_PROLATE;
    options.time_unit = 1000;
    return options;
}

/* All molecules contribute equally, so this scales the sums of one and adds nothing to the measured
 * time. */
static void measure_motion(void *context, rbe_motion *motion) {
    const synthetic_water *water = context;
    for (int i = 0; i < 3; i++) {
        const double mass = MASS_UNIT * (i ? 1.008 : 15.9994);
        rbe_motion_add(motion, (i ? 1 : -2) * HYDROGEN_CHARGE, mass, 3 * KT / mass);
    }
    double sums[sizeof *motion / sizeof(double)];
    memcpy(sums, motion, sizeof sums);
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++) sums[i] *= water->atoms.count / 3.0;
    memcpy(motion, sums, sizeof sums);
}

rbe_step synthetic_make_step(synthetic_water *water, rbe_purpose purpose, int64_t index) {
    return (rbe_step){purpose, index, .timestep = 2, .scale = 1, measure_motion, water};
}

double synthetic_get_wall_time(void) {
    struct timespec time;
    (void)timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double synthetic_time_steps(rbe_solver *solver, synthetic_water *water, const rbe_atoms *atoms) {
    enum { WARM_UP_STEPS = 2, MIN_TIMED_STEPS = 4 };
    double start = 0;
    int index = 0;
    for (; index < WARM_UP_STEPS + MIN_TIMED_STEPS || synthetic_get_wall_time() - start < 0.5;
         index++) {
        if (index == WARM_UP_STEPS) start = synthetic_get_wall_time();
        const rbe_step step = synthetic_make_step(water, index ? RBE_DYNAMICS : RBE_SETUP, index);
        synthetic_check_status(rbe_compute(solver, &water->cell, atoms, &step, nullptr));
    }
    return (synthetic_get_wall_time() - start) / (index - WARM_UP_STEPS);
}
