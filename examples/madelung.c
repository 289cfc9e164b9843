/* The C API without LAMMPS: the Madelung constant of rock salt, from one cube of eight ions. */
#include "rbe.h"
#include "rbe_pair.h"

#include <stdio.h>

/* The total Ewald energy: the k-space sum, plus the real-space pairs within the cutoff. */
static rbe_status compute_coulomb_energy(const rbe_cell *cell, const rbe_atoms *atoms,
                                         double *energy) {
    rbe_options options = rbe_default_options();
    options.cutoff = 2.5;
    options.accuracy = 1e-10;

    rbe_solver *solver = NULL;
    rbe_totals kspace = {0};
    const rbe_step step = {.purpose = RBE_EXACT, .scale = 1};
    rbe_status status = rbe_create(&options, cell, atoms, &solver);
    if (status == RBE_OK) status = rbe_compute(solver, cell, atoms, &step, &kspace);

    rbe_pair *pair = NULL;
    rbe_pair_totals pairs = {0};
    const rbe_pair_atoms pair_atoms = {.atoms = *atoms};
    const rbe_pair_step pair_step = {.purpose = RBE_EXACT, .energy = true, .cell = cell};
    if (status == RBE_OK) {
        const rbe_pair_options pair_options = rbe_pair_options_for(&options, solver);
        status = rbe_pair_create(&pair_options, &pair);
    }
    if (status == RBE_OK) status = rbe_pair_compute(pair, &pair_atoms, &pair_step, &pairs);

    rbe_pair_destroy(pair);
    rbe_destroy(solver);
    *energy = kspace.energy + pairs.coulomb_energy;
    return status;
}

int main(void) {
    double positions[8][3], charges[8];
    for (int ion = 0; ion < 8; ion++) {
        for (int axis = 0; axis < 3; axis++) positions[ion][axis] = ion >> axis & 1;
        charges[ion] = (ion ^ ion >> 1 ^ ion >> 2) & 1 ? -1 : 1;
    }
    const rbe_cell cell = {.edge = {{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}};
    const rbe_atoms atoms = {.count = 8, .positions = positions[0], .charges = charges};

    double energy = 0;
    const rbe_status status = compute_coulomb_energy(&cell, &atoms, &energy);
    if (status != RBE_OK) {
        printf("error: %s\n", rbe_status_text(status));
        return 1;
    }
    printf("Madelung constant: %.9f\n", -energy / 4);
    return 0;
}
