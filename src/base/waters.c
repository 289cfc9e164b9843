#include "base/waters.h"

#include "base/status.h"

#include <math.h>
#include <string.h>

rbe_status rbe_validate_atoms(const rbe_atoms *atoms, rbe_error *error) {
    const rbe_waters *waters = &atoms->waters;
    if (atoms->count < 0)
        return rbe_report_error(error, RBE_BAD_ATOMS, "atoms.count = %d is negative", atoms->count);
    if (waters->count < 0 || waters->count > atoms->count)
        return rbe_report_error(error, RBE_BAD_ATOMS,
                                "waters.count = %d must be between 0 and atoms.count = %d",
                                waters->count, atoms->count);
    if (waters->count > 0 && !waters->atoms)
        return rbe_report_error(error, RBE_BAD_ATOMS, "waters.atoms is null, but waters.count = %d",
                                waters->count);
    if (waters->count > 0 && !isfinite(waters->alpha))
        return rbe_report_error(error, RBE_BAD_ATOMS, "waters.alpha = %g is not finite",
                                waters->alpha);
    if (atoms->count > 0 && !atoms->device && !(atoms->positions && atoms->charges))
        return rbe_report_error(error, RBE_BAD_ATOMS, "atoms.%s is null, but atoms.count = %d",
                                atoms->positions ? "charges" : "positions", atoms->count);
    return RBE_OK;
}

static double *allocate_output(double **next, const double *caller_output, size_t value_count) {
    if (!caller_output) return nullptr;
    double *output = memset(*next, 0, value_count * sizeof(double));
    *next += value_count;
    return output;
}

bool rbe_build_sites(const rbe_atoms *atoms, rbe_buffer *scratch, rbe_atoms *sites) {
    *sites = *atoms;
    if (atoms->waters.count == 0) return true;
    const size_t count = (size_t)atoms->count;
    const size_t per_atom = 6U + (atoms->energies ? 1U : 0U) + (atoms->virials ? 6U : 0U);
    if (!rbe_reserve_buffer(scratch, per_atom * count * sizeof(double))) return false;
    double *positions = memcpy(scratch->data, atoms->positions, 3 * count * sizeof(double));
    double *next = positions + 3 * count;
    sites->positions = positions;
    sites->forces = allocate_output(&next, atoms->forces, 3 * count);
    sites->energies = allocate_output(&next, atoms->energies, count);
    sites->virials = allocate_output(&next, atoms->virials, 6 * count);
    const double alpha = atoms->waters.alpha, *x = atoms->positions;
    for (ptrdiff_t w = 0; w < atoms->waters.count; w++) {
        const int *water = atoms->waters.atoms + 3 * w;
        const ptrdiff_t o = water[0], h1 = water[1], h2 = water[2];
        for (int i = 0; i < 3; i++)
            positions[3 * o + i] =
                rbe_compute_m_site(alpha, x[3 * o + i], x[3 * h1 + i], x[3 * h2 + i]);
    }
    return true;
}

static inline void distribute_output(const rbe_atoms *atoms, const double *site_values,
                                     double *atom_values, ptrdiff_t component_count) {
    if (!atom_values) return;
    for (ptrdiff_t i = 0; i < component_count * atoms->count; i++) atom_values[i] += site_values[i];
    for (ptrdiff_t w = 0; w < atoms->waters.count; w++) {
        const int *water = atoms->waters.atoms + 3 * w;
        for (ptrdiff_t i = 0; i < component_count; i++) {
            const double hydrogen_part =
                atoms->waters.alpha * site_values[component_count * water[0] + i];
            atom_values[component_count * water[0] + i] -= hydrogen_part;
            atom_values[component_count * water[1] + i] += hydrogen_part / 2;
            atom_values[component_count * water[2] + i] += hydrogen_part / 2;
        }
    }
}

void rbe_distribute_site_outputs(const rbe_atoms *sites, const rbe_atoms *atoms,
                                 rbe_constant_energy coefficients) {
    if (atoms->waters.count == 0) return;
    for (int i = 0; atoms->energies && i < atoms->count; i++) {
        const double energy = rbe_compute_constant_energy(coefficients, atoms->charges[i]);
        sites->energies[i] -= energy;
        atoms->energies[i] += energy;
    }
    distribute_output(atoms, sites->forces, atoms->forces, 3);
    distribute_output(atoms, sites->energies, atoms->energies, 1);
    distribute_output(atoms, sites->virials, atoms->virials, 6);
}
