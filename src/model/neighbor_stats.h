/* Measures what the error models would otherwise assume: the charge around a typical charge, within
 * the cutoff and just beyond it. A droplet is far denser than the box average, and a crystal may
 * have a whole neighbor shell at the cutoff.
 *
 * About a hundred charges serve as probes. They are selected by a hash of the position, so they are
 * independent of the atom order and the rank count. All functions are collective. */
#ifndef RBE_MODEL_NEIGHBOR_STATS_H
#define RBE_MODEL_NEIGHBOR_STATS_H

#include "model/accuracy.h"

enum { RBE_MAX_PROBES = 128 };

/* Slab stretch factor of the `box` that these functions take, so that the slab does not interact
 * with its periodic images. */
static constexpr double RBE_PROBE_STRETCH = 3;

typedef struct rbe_probes {
    int count;
    double s[RBE_MAX_PROBES][3]; /* fractional coordinates */
    double q[RBE_MAX_PROBES];
    double weight[RBE_MAX_PROBES]; /* fraction of the sum of q^2 that each probe represents */
} rbe_probes;

void rbe_select_probes(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                       const rbe_charge_stats *charges, rbe_probes *probes);

/* Sets `clustering`, `close_q2`, `tail_excess` and `tail_virial` in `charges`. */
void rbe_measure_neighbor_stats(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                                const rbe_probes *probes, const rbe_splitting *splitting,
                                double cutoff, rbe_charge_stats *charges);

/* Mean square field at the probes, divided by coulomb^2, of the residual at the
 * current positions. */
double rbe_measure_tail_field(const rbe_ranks *ranks, const rbe_box *box, const rbe_atoms *atoms,
                              const rbe_probes *probes, const rbe_splitting *splitting,
                              double cutoff);

#endif
