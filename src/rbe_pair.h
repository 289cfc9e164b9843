/* The real-space part of an Ewald sum, with an optional van der Waals potential. Adding the
 * reciprocal-space part of rbe.h, whose conventions also apply here, gives the full sum. No
 * function here communicates: each rank has its own rbe_pair and its own status. */
#ifndef RBE_PAIR_H
#define RBE_PAIR_H

#include "rbe.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The van der Waals energy, in the coefficients of rbe_type_pair. Further potentials have no
 * constant here: see rbe_find_potential. */
typedef enum rbe_potential {
    RBE_NO_POTENTIAL,
    RBE_LJ,                /* a / r^12 - b / r^6 - shift */
    RBE_LJ_SWITCHED,       /* a / r^12 - b / r^6, times CHARMM's switching function */
    RBE_LJ_FORCE_SWITCHED, /* the same with the force switched, as in LAMMPS's lj/charmmfsw */
    RBE_LJ_9_6,            /* a / r^9 - b / r^6 - shift */
    RBE_BORN,              /* a exp((sigma - r) / rho) - b / r^6 + d / r^8 - shift */
    RBE_TABULATED = 254,   /* the curves of rbe_pair_model */
    RBE_UNKNOWN_POTENTIAL = 255
} rbe_potential;

/* By the name that the manual lists, such as "morse". Returns RBE_UNKNOWN_POTENTIAL for any other.
 */
rbe_potential rbe_find_potential(const char *name);

/* An all-zero entry means that the two types do not interact. */
typedef struct rbe_type_pair {
    double coulomb_scale; /* usually 1 */
    double cutoff;        /* of the van der Waals term */
    double a, b, shift;
    double sigma, rho, d;
} rbe_type_pair;

typedef struct rbe_pair_model {
    int types;                  /* type count; atom types are 0 to types - 1 */
    const rbe_type_pair *pairs; /* types x types; only the entries with row <= column are read */
    rbe_potential potential;
    double switch_from, switch_to; /* for the switched potentials */
    /* Accepts non-finite a, b and shift, which mixing rules can give for type pairs that are never
     * within the cutoff. An evaluation that uses such a pair returns RBE_BAD_ATOMS. */
    bool allows_undefined_terms;
    /* For RBE_TABULATED, which reads only coulomb_scale from `pairs`; see pair/curves.h. It is not
     * copied, and must remain valid until the next model is set. */
    const struct rbe_curve_set *curves;
} rbe_pair_model;

/* With cutoff = 0 and g_ewald = 0 there is no Coulomb term, and the charges may be null. */
typedef struct rbe_pair_options {
    double accuracy, force_unit, coulomb, cutoff; /* as in rbe_options */
    double g_ewald;                               /* from rbe_describe */
    double skin; /* decrease of a pair distance that triggers a neighbor list rebuild */
    rbe_isa isa;
    rbe_threads threads;
    /* The excluded fraction of a bonded pair's Coulomb term is subtracted up to this distance; 0
     * means `cutoff`. Setting it keeps the model independent of `cutoff`. */
    double bonded_cutoff;
    rbe_error *error;                       /* optional; must outlive the rbe_pair */
    const struct rbe_pair_backend *backend; /* null for the SIMD kernels; see rbe_kokkos.h */
    double bandwidth; /* from rbe_describe; 0 selects the Gaussian splitting */
} rbe_pair_options;

/* Returns the real-space options that match a solver created from `options`, with skin = cutoff
 * / 5. */
rbe_pair_options rbe_pair_options_for(const rbe_options *options, const rbe_solver *solver);

/* What the time of the real-space sum depends on, besides the charges and the Coulomb cutoff. */
typedef struct rbe_cutoff_request {
    double vdw_cutoff;     /* the longest */
    double vdw_fraction;   /* of the atoms that have a van der Waals term */
    bool has_charge_sites; /* four-site water */
    double skin;
    double max_cutoff; /* for which the caller can supply ghosts; 0 allows none beyond
                          options.cutoff */
} rbe_cutoff_request;

typedef struct rbe_cutoff_choice {
    rbe_splitting_kind splitting; /* RBE_PROLATE if the other options allow it */
    double cutoff;
    double min_cutoff; /* as rbe_info.least_cutoff, but at most options.cutoff */
    double g_ewald;    /* of the Gaussian splitting at options.cutoff */
} rbe_cutoff_choice;

/* Collective, unlike the other functions here. Chooses options.splitting and options.cutoff for the
 * shortest step of both sums, from a cost model of the back end and the process grid. It reads no
 * clock. To keep a molecular model unchanged, set rbe_pair_options.bonded_cutoff. */
rbe_status rbe_choose_cutoff(const rbe_options *options, const rbe_cell *cell,
                             const rbe_atoms *atoms, const rbe_cutoff_request *request,
                             rbe_cutoff_choice *choice);

enum { RBE_BOND_LEVELS = 3, RBE_PAIR_ATOM_LIMIT = 100000000, RBE_PAIR_TYPE_LIMIT = 4096 };

/* A `level` for two atoms that have no real-space interaction at all. */
enum { RBE_EXCLUDED_LEVEL = 16 };

typedef struct rbe_bonded_partner {
    int atom;
    int level; /* bond separation: 0 for a 1-2 pair, 1 for 1-3, and 2 for 1-4 */
} rbe_bonded_partner;

/* Bonded pairs are scaled by `coulomb_share` and `vdw_share` (LAMMPS's special_coul and
 * special_lj). The reciprocal-space sum includes them in full, so the excluded fraction of their
 * bare Coulomb term is subtracted here. Two bonded local atoms must list each other. */
typedef struct rbe_bonds {
    /* Local atom i has partners[first[i]] to partners[first[i + 1] - 1]. Null without bonds. */
    const int *first;
    const rbe_bonded_partner *partners;
    double coulomb_share[RBE_BOND_LEVELS], vdw_share[RBE_BOND_LEVELS];
} rbe_bonds;

/* Pairs that are excluded from the real-space sum. `find` may be null, and is called from several
 * threads. It returns a mask whose bit k is set if `atom` does not interact with others[k]. */
typedef struct rbe_exclusions {
    uint32_t (*find)(const void *context, int atom, const int *others, int count);
    const void *context;
} rbe_exclusions;

/* Exclusions by group and molecule, as in LAMMPS. Each atom has a mask with one bit per group. */
typedef struct rbe_group_exclusions {
    uint32_t groups[32];     /* atoms of group k do not interact with those of groups[k] */
    uint32_t intramolecular; /* nor do two of one of these groups that are in the same molecule */
    uint32_t intermolecular; /* or two of one of these that are in different molecules */
} rbe_group_exclusions;

/* The groups that an atom does not interact with, in its own molecule and in others. */
typedef struct rbe_excluded_groups {
    uint32_t same_molecule, other_molecule;
} rbe_excluded_groups;

RBE_INLINE rbe_excluded_groups rbe_find_excluded_groups(const rbe_group_exclusions *exclusions,
                                                        uint32_t group_mask) {
    rbe_excluded_groups excluded = {group_mask & exclusions->intramolecular,
                                    group_mask & exclusions->intermolecular};
    for (int group = 0; group_mask; group++, group_mask >>= 1) {
        if (!(group_mask & 1)) continue;
        excluded.same_molecule |= exclusions->groups[group];
        excluded.other_molecule |= exclusions->groups[group];
    }
    return excluded;
}

/* Local atoms interact with one another and with the ghosts. Ghosts follow the local atoms in every
 * array, and receive their contribution to each result. Across ranks and images, each pair must be
 * given once. */
typedef struct rbe_pair_atoms {
    rbe_atoms atoms; /* `count` local atoms; `waters` includes ghost molecules */
    int ghosts;
    const int *types;    /* null if all types are 0 */
    const bool *ignored; /* atoms that interact with nothing; may be null */
    rbe_bonds bonds;
    rbe_exclusions exclusions;
    /* Set this if the order of the atoms, their bonds or the exclusions have changed since the last
     * call. All other changes are detected. */
    bool renumbered;
} rbe_pair_atoms;

/* Sums over this rank's pairs. */
typedef struct rbe_pair_totals {
    double coulomb_energy, vdw_energy;
    double virial[6];
} rbe_pair_totals;

typedef struct rbe_pair rbe_pair;

/* The new object has one type and no van der Waals term. */
rbe_status rbe_pair_create(const rbe_pair_options *options, rbe_pair **pair);
void rbe_pair_destroy(rbe_pair *pair);

/* Copies the model. It may change between any two evaluations. */
rbe_status rbe_pair_set_model(rbe_pair *pair, const rbe_pair_model *model);

typedef struct rbe_pair_step {
    /* RBE_DYNAMICS uses single precision if a comparison with double precision has passed. The
     * comparison runs under RBE_SETUP, and periodically under RBE_DYNAMICS. */
    rbe_purpose purpose;
    bool energy, virial; /* which totals are requested; the others are set to 0 */
    /* With `cell` the atoms need no ghosts: they interact with their periodic images, which with
     * `slab` lie along the first two box vectors only. A bond then joins the nearest images. */
    const rbe_cell *cell;
    bool slab;
} rbe_pair_step;

/* Adds the forces and per-atom terms of one evaluation. `totals` may be null. */
rbe_status rbe_pair_compute(rbe_pair *pair, const rbe_pair_atoms *atoms, const rbe_pair_step *step,
                            rbe_pair_totals *totals);

/* Optional, for a device back end: enqueues the kernels of the next rbe_pair_compute, so that they
 * run while the caller does other work. That call must have the same arguments, with the positions
 * unchanged. It writes the outputs, and reports any error. */
void rbe_pair_launch(rbe_pair *pair, const rbe_pair_atoms *atoms, const rbe_pair_step *step);

/* Selects the sources of each point. The default is all sources. */
typedef struct rbe_source_search {
    const rbe_cell *cell; /* adds periodic images, as in rbe_pair_step; may be null */
    bool slab;
    /* If not null, point p uses only listed[first[p]] to listed[first[p + 1] - 1], and `cell` must
     * be null. */
    const int *first, *listed;
} rbe_source_search;

/* The real-space complement of rbe_compute_potentials: adds the potential erfc(g r) / r of each
 * source within the cutoff. For a source at r = 0 it subtracts the self term that
 * rbe_compute_potentials added, so the sum is the potential of all other charges. It ignores the
 * model, and runs in double precision on one thread. */
rbe_status rbe_pair_potentials(rbe_pair *pair, const rbe_atoms *sources, const rbe_points *points,
                               const rbe_source_search *search);

typedef struct rbe_pair_info {
    bool single_precision; /* in dynamics steps */
    double rounding_error; /* measured rms force error, in force units; 0 in double precision */
    int64_t list_builds;
    const char *kernels; /* the instruction set */
    size_t bytes;
} rbe_pair_info;

rbe_pair_info rbe_pair_describe(const rbe_pair *pair);

#ifdef __cplusplus
}
#endif
#endif
