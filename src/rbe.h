/* Random Batch Ewald: the reciprocal-space part of an Ewald sum.
 *
 * Units are the caller's. Arrays of vectors are row-major (x, y, z of atom 0, then atom 1), and
 * tensors are ordered xx, yy, zz, xy, xz, yz. The caller owns every array that it passes. In
 * identifiers, "mode" means k-vector, "cell" the simulation box, and "edge" a box vector.
 *
 * With several ranks, each function that takes atoms is collective: all ranks call it with the same
 * options, cell and step and their local atoms, and all get the same status. The library has no
 * global state, and does its communication and threading through callbacks. */
#ifndef RBE_H
#define RBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define RBE_INLINE __host__ __device__ inline
#elif defined(__cplusplus)
#define RBE_INLINE inline
#else
#define RBE_INLINE static inline
#endif

/* Programs in older dialects than C23 and C++17 may include this header. */
#if (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 202311L) ||                                  \
    (defined(__cplusplus) && __cplusplus >= 201703L)
#define RBE_NODISCARD [[nodiscard]]
#else
#define RBE_NODISCARD
#endif

typedef enum RBE_NODISCARD rbe_status {
    RBE_OK,
    RBE_BAD_ACCURACY,
    RBE_BAD_SPLITTING,
    RBE_BAD_BATCH,
    RBE_BAD_OPTION,
    RBE_BAD_CELL,
    RBE_BAD_ATOMS,
    RBE_BAD_MODE,
    RBE_NO_CHARGES,
    RBE_NO_SUCH_ISA,
    RBE_TOO_MANY_MODES,
    RBE_GRID_TOO_COARSE,
    RBE_NO_MEMORY,
    RBE_BAD_STEP,
    RBE_BAD_MODEL,
    RBE_TOO_SHARP,
    RBE_TOO_MANY_ATOMS,
    RBE_DEVICE_FAULT,
    RBE_HOST_ONLY,
    RBE_OUTSIDE_SLAB
} rbe_status;

/* Returns a static string that describes `status`. */
const char *rbe_status_text(rbe_status status);

/* A failed call writes the offending parameter and its value here, on each rank that detected the
 * error. On other ranks, and after a successful call, the message is empty. */
typedef struct rbe_error {
    char message[256];
} rbe_error;

enum { RBE_BATCH_AUTO = 0, RBE_BATCH_ALL = -1, RBE_BATCH_LIMIT = 1 << 24 };

typedef enum rbe_sampler_kind { RBE_STRATIFIED, RBE_METROPOLIS } rbe_sampler_kind;
typedef enum rbe_evaluator_kind { RBE_CHEAPER, RBE_DIRECT, RBE_GRID } rbe_evaluator_kind;
/* The function that divides the Coulomb interaction between the two sums. RBE_PROLATE needs about a
 * third of the k-vectors, but its real-space sum is not erfc(g r) / r: see rbe_pair.h. */
typedef enum rbe_splitting_kind { RBE_GAUSSIAN, RBE_PROLATE } rbe_splitting_kind;

typedef enum rbe_isa { RBE_ISA_BEST, RBE_ISA_BASELINE, RBE_ISA_AVX2, RBE_ISA_AVX512 } rbe_isa;

typedef enum rbe_boundary {
    RBE_PERIODIC,
    RBE_SLAB,      /* non-periodic in z; slab_factor scales only the omitted net-charge terms */
    RBE_SLAB_AUTO, /* the same, with an automatic slab factor */
    RBE_SLAB_NO_Z_FORCE /* periodic box extended by slab_factor, with no force along z */
} rbe_boundary;

typedef enum rbe_reduction { RBE_ADD_DOUBLES, RBE_ADD_FLOATS, RBE_MAX_OF_DOUBLES } rbe_reduction;

/* Send or receive buffer of an all-to-all exchange. `counts` and `offsets` are in 4-byte words, and
 * are indexed by the other rank's position in the process grid. */
typedef struct rbe_parcels {
    void *words;
    const int *counts, *offsets;
} rbe_parcels;

/* The process grid of a domain decomposition. With it, the solver can distribute the k-vectors, so
 * that work, memory and communication per rank decrease with the rank count. Atoms outside their
 * rank's subdomain affect only performance. rbe_mpi.h initializes this struct for MPI. */
typedef struct rbe_bricks {
    int count[3], place[3]; /* grid size and this rank's 0-based index along each box vector */
    /* In-place reduction over the ranks whose indices differ only along the axes in `axis_mask`. */
    void (*reduce)(void *context, unsigned axis_mask, rbe_reduction operation, void *values,
                   int count);
    /* Exchange among the ranks whose indices differ only along `axis`. */
    void (*all_to_all)(void *context, int axis, rbe_parcels send, rbe_parcels receive);
} rbe_bricks;

/* The callbacks may be null on a single rank. */
typedef struct rbe_ranks {
    int rank;
    void (*sum)(void *context, double *values, int count);    /* in place, result on every rank */
    void (*broadcast)(void *context, void *bytes, int count); /* from rank 0 */
    void *context;
    /* Optional. Halves the message size of most dynamics steps. */
    void (*sum_floats)(void *context, float *values, int count);
    rbe_bricks bricks;       /* optional */
    bool take_device_memory; /* the callbacks for sums and all-to-all are GPU-aware */
} rbe_ranks;

/* Whether to distribute the k-vectors over rbe_ranks.bricks. The default does so if it is
 * faster. */
typedef enum rbe_sharing { RBE_SHARE_IF_FASTER, RBE_SHARE_ALWAYS, RBE_SHARE_NEVER } rbe_sharing;

/* `run` calls task(argument, i) once for each i below `count`, and returns when all have
 * finished. */
typedef struct rbe_threads {
    int count;
    void (*run)(int count, void (*task)(void *argument, int index), void *argument);
} rbe_threads;

/* By default the batch is the smallest that keeps each step's total error, including noise, within
 * `accuracy`, and the heating within 0.0001. Setting `heating`, a batch size or RBE_METROPOLIS
 * allows more noise: `accuracy` then bounds the error without the noise, and heating = 0 selects
 * 0.001 min(1, (accuracy / 1e-4)^2).
 *
 * The units, cutoff and g_ewald must be between 1e-30 and 1e30. */
typedef struct rbe_options {
    double accuracy;   /* rms force error / force_unit; 0 derives it from g_ewald and cutoff */
    double force_unit; /* LAMMPS: the force between two unit charges one angstrom apart */
    double coulomb;    /* the energy of two unit charges one length unit apart */
    double cutoff;     /* of the caller's real-space sum */
    double g_ewald;    /* 0 derives it from accuracy */
    int batch;         /* k-vectors per step, RBE_BATCH_AUTO or RBE_BATCH_ALL */
    double heating;    /* budget in kT per atom per time_unit; see above for 0 */
    double time_unit;  /* one picosecond */
    rbe_sampler_kind sampler;
    uint64_t seed;
    uint32_t stream; /* decorrelates replicas that use the same seed */
    rbe_evaluator_kind evaluator;
    rbe_isa isa;
    rbe_boundary boundary;
    double slab_factor;
    rbe_ranks ranks;
    rbe_threads threads;
    const struct rbe_backend *backend; /* null for the SIMD kernels; see rbe_kokkos.h */
    double damping_time; /* optional: a thermostat slower than 1.5e-3 / budget lowers the budget */
    double pair_error;   /* optional: rms force error that the caller's real-space tables add */
    rbe_sharing sharing;
    /* For callers of rbe_compute_potentials. Also limits the rms error of a potential to accuracy
     * sqrt(force_unit coulomb), and allows all initial charges to be zero. */
    bool accurate_potentials;
    /* Potentials omit the background, and all of the slab correction except 4 pi z z' / V, as in
     * LAMMPS's ELECTRODE package. They then depend on g_ewald, slab_factor and the origin of z. */
    bool potentials_omit_net_charge;
    rbe_error *error; /* optional; must outlive the solver */

    /* RBE_PROLATE requires g_ewald = 0, RBE_STRATIFIED and no accurate_potentials. */
    rbe_splitting_kind splitting;
} rbe_options;

/* Reduced units and accuracy 1e-4. The caller must set `cutoff`. */
rbe_options rbe_default_options(void);

/* Whether this build and this processor support the instruction set. */
bool rbe_isa_available(rbe_isa isa);

typedef struct rbe_cell {
    double origin[3];
    double edge[3][3]; /* edge[i] is box vector i; a slab's first two lie in the xy plane */
} rbe_cell;

/* Four-site water: the oxygen's charge is located at O + alpha ((H1 + H2) / 2 - O). */
typedef struct rbe_waters {
    int count;
    const int *atoms; /* O, H1, H2 per molecule; hydrogens may be ghosts (>= rbe_atoms.count) */
    double alpha;
} rbe_waters;

/* Atoms may lie outside the box. Results are added to the output arrays that are not null. */
typedef struct rbe_atoms {
    int count;
    const double *positions;
    const double *charges;
    double *forces;
    double *energies;
    double *virials;
    rbe_waters waters;
    const void *device; /* layout of the arrays above, for options.backend */
} rbe_atoms;

/* Sums over this rank's moving atoms, from which the temperature and the heating follow. */
typedef struct rbe_motion {
    double atoms;
    double freedom; /* degrees of freedom: 3 per atom; one rank subtracts the constraints */
    double twice_kinetic;
    double mobility;        /* q^2 / m */
    double mobility_pow[2]; /* its 16th and 17th powers, whose ratio estimates the maximum */
    double inverse_mass;    /* 1 / m, of charged atoms */
    double massless_q2;     /* q^2 of massless sites, which the three sums above exclude */
} rbe_motion;

/* `mass` is in units of energy over velocity squared. A placeholder mass such as 1e-100 marks a
 * virtual site: a real atom's q^2 / m is far below 1e17 in every unit system. */
RBE_INLINE void rbe_motion_add(rbe_motion *motion, double charge, double mass,
                               double speed_squared) {
    motion->atoms += 1;
    motion->freedom += 3;
    motion->twice_kinetic += mass * speed_squared;
    if (charge == 0) return;
    const double inverse_mass = 1 / mass, mobility = charge * charge * inverse_mass;
    if (mobility > 1e17) {
        motion->massless_q2 += charge * charge;
        return;
    }
    double power = mobility;
    for (int i = 0; i < 4; i++) power *= power;
    motion->mobility += mobility;
    motion->mobility_pow[0] += power;
    motion->mobility_pow[1] += power * mobility;
    motion->inverse_mass += inverse_mass;
}

typedef enum rbe_purpose {
    RBE_EXACT,   /* all k-vectors in double precision, for callers that compare energies */
    RBE_SETUP,   /* the same, and plans the batch for the dynamics that follow */
    RBE_DYNAMICS /* one batch */
} rbe_purpose;

typedef struct rbe_step {
    rbe_purpose purpose;
    int64_t index;   /* random number counter; increases by one per dynamics step */
    double timestep; /* between those steps */
    double scale;    /* multiplies all results; usually 1 */
    /* Called periodically with zeroed sums. If null, an automatic batch contains all k-vectors. */
    void (*measure_motion)(void *context, rbe_motion *motion);
    void *context;
} rbe_step;

/* Totals over all ranks. Energy and virial include the self, background and slab terms. */
typedef struct rbe_totals {
    double energy;
    double virial[6];
} rbe_totals;

typedef struct rbe_solver rbe_solver;

/* Sets g_ewald for the solver's lifetime. Reads the host positions and charges. */
rbe_status rbe_create(const rbe_options *options, const rbe_cell *cell, const rbe_atoms *atoms,
                      rbe_solver **solver);
void rbe_destroy(rbe_solver *solver);

/* One evaluation. The box, the charges and the atom count may differ from the previous call.
 * `totals` may be null; with distributed k-vectors it must then be null on all ranks. */
rbe_status rbe_compute(rbe_solver *solver, const rbe_cell *cell, const rbe_atoms *atoms,
                       const rbe_step *step, rbe_totals *totals);

typedef struct rbe_real_space_check {
    double error;        /* rms force error of the cutoff, from about 100 atoms, in force units */
    bool needs_higher_g; /* `error` is near or above its tolerance: create a new solver */
} rbe_real_space_check;

/* g_ewald is chosen for the atoms passed to rbe_create. Call this when the charges, the density or
 * the structure may have changed. It reads the host positions and charges. */
rbe_status rbe_check_real_space(const rbe_solver *solver, const rbe_cell *cell,
                                const rbe_atoms *atoms, rbe_real_space_check *check);

typedef struct rbe_mode {
    int m[3]; /* represents both m and -m */
    float weight;
} rbe_mode;

/* One evaluation over the given k-vectors, each of which must be within rbe_info.reach (kmax). */
rbe_status rbe_compute_modes(rbe_solver *solver, const rbe_cell *cell, const rbe_atoms *atoms,
                             const rbe_mode *kvectors, int count, rbe_totals *totals);

/* Half the interaction energy of two sets of charges, without self and background terms, and the
 * force of the second on the first. Always uses all k-vectors. */
rbe_status rbe_compute_groups(rbe_solver *solver, const rbe_cell *cell, const rbe_atoms *first,
                              const rbe_atoms *second, double scale, double *energy,
                              double force[3]);

/* Points at which to evaluate the potential. They need no charge, and may coincide with a
 * source. */
typedef struct rbe_points {
    int count;
    const double *positions;
    double *potentials; /* energy per unit charge; results are added */
} rbe_points;

typedef enum rbe_source_kind {
    /* The plan is adapted to these sources. A following RBE_EXACT rbe_compute with the same box and
     * positions sums only the charges that differ from them. */
    RBE_REAL_SOURCES,
    RBE_TRIAL_SOURCES /* such as an iterative solver's search direction; no replanning */
} rbe_source_kind;

/* The potential of `sources` at `points`, over all k-vectors and in double precision. It includes
 * the background and slab terms, and erf(g r) / r from every source, also at r = 0. The output
 * arrays of `sources` are not used. Requires a back end that uses host memory. */
rbe_status rbe_compute_potentials(rbe_solver *solver, const rbe_cell *cell,
                                  const rbe_atoms *sources, rbe_source_kind kind,
                                  const rbe_points *points);

/* Adds to matrix[i * count + j] `scale` times that potential at point i of a unit charge at point
 * j. All ranks pass all points. Each rank adds a partial result, so the caller must sum the
 * matrices over ranks. */
rbe_status rbe_compute_potential_matrix(rbe_solver *solver, const rbe_cell *cell, int count,
                                        const double *positions, double scale, double *matrix);

/* The stages of a call, in execution order. The direct evaluator has no transforms: its sums over
 * atoms count as spreading, and its sums over k-vectors as gathering. GPU kernels are asynchronous,
 * so their time is attributed to the next stage that synchronizes. */
typedef enum rbe_stage {
    RBE_STAGE_PLAN,
    RBE_STAGE_CHECK,
    RBE_STAGE_SAMPLE,
    RBE_STAGE_LOAD,
    RBE_STAGE_SPREAD,
    RBE_STAGE_FORWARD,
    RBE_STAGE_EXCHANGE,
    RBE_STAGE_BACKWARD,
    RBE_STAGE_GATHER,
    RBE_STAGE_TOTALS,
    RBE_STAGES
} rbe_stage;

/* Returns a static label for a timing table, such as "Forward transform". */
const char *rbe_stage_name(rbe_stage stage);

typedef struct rbe_info {
    double g_ewald;
    double slab_factor;
    double accuracy;   /* requested or derived, relative to force_unit */
    double real_error; /* estimated rms force error of the real-space sum, in force units */
    double error;      /* the same for the total force, without the noise */
    double noise;      /* predicted rms force noise of a dynamics step */
    double heating; /* predicted, in kT per atom per time_unit; 0 before a temperature is known */
    double budget;  /* maximum allowed heating */
    double batch;   /* mean k-vector count of a dynamics step */
    int64_t modes;  /* k-vector count of the full sum; m and -m count once */
    int reach[3];   /* kmax: the maximum |m| along each axis */
    /* The next four describe the last call if its purpose was RBE_EXACT, else dynamics steps. */
    const char *evaluator;
    bool single_precision;
    int grid[3], window;        /* points per axis and stencil width; 0 for the direct evaluator */
    const char *kernels;        /* the instruction set, or the back end */
    size_t bytes;               /* allocated on this rank */
    double least_cutoff;        /* minimum cutoff for which the error model is validated */
    bool noise_within_accuracy; /* whether the options select the default batch */
    double seconds[RBE_STAGES]; /* this rank's wall time in each stage, since rbe_create began */
    int shares; /* ranks over which the k-vectors are distributed; 1 if they are not */
    const char *device_fault; /* message on a rank that caused RBE_DEVICE_FAULT; else null */
    double stretch; /* height of the extended periodic box divided by that of the caller's box */
    /* Of the prolate function; 0 for the Gaussian. If it is set, g_ewald is only a measure of the
     * function's width, and real_error is that of the k-vectors beyond its band. */
    double bandwidth;
} rbe_info;

rbe_info rbe_describe(const rbe_solver *solver);

#ifdef __cplusplus
}
#endif
#endif
