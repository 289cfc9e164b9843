/* A synthetic model of liquid water, for benchmarks that run without LAMMPS. It has water's density
 * and charges, and is stored in the order of LAMMPS's spatial sort. Molecules lie near lattice
 * points. Each has a random orientation opposite to that of one neighbor, which screens long
 * wavelengths as in a liquid. */
#ifndef RBE_BENCH_SYNTHETIC_H
#define RBE_BENCH_SYNTHETIC_H

#include "rbe.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct synthetic_water {
    rbe_cell cell;
    rbe_atoms atoms;          /* with positions, charges and forces */
    double global_atom_count; /* in the whole box */
} synthetic_water;

/* A cubic box with about atom_count atoms. Exits if an allocation fails. */
synthetic_water synthetic_water_make(double atom_count);
/* The same box with only the atoms of the subdomain at grid_index: see rbe_bricks. */
synthetic_water synthetic_water_make_subdomain(double atom_count, const int grid_size[3],
                                               const int grid_index[3]);
void synthetic_water_free(synthetic_water *water);

/* LAMMPS's real units, with a 10 angstrom cutoff. */
rbe_options synthetic_make_options(void);

/* A 2 fs step at 300 K. */
rbe_step synthetic_make_step(synthetic_water *water, rbe_purpose purpose, int64_t index);

/* The mean time of a dynamics step, in seconds, after a setup step and a warm-up. */
double synthetic_time_steps(rbe_solver *solver, synthetic_water *water, const rbe_atoms *atoms);

double synthetic_get_wall_time(void);
void synthetic_check_status(rbe_status status);

#ifdef __cplusplus
}
#endif
#endif
