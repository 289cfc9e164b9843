#include "pair/arguments.h"

#include "base/prolate.h"
#include "base/status.h"
#include "base/waters.h"
#include "pair/kernels.h"

#include <math.h>

static bool is_positive(double value) { return isnormal(value) && value > 0; }

rbe_status rbe_check_pair_options(const rbe_pair_options *options) {
    rbe_error *error = options->error;
    if (rbe_has_coulomb_term(options) && !is_positive(options->cutoff))
        return rbe_report_error(error, RBE_BAD_SPLITTING, "cutoff = %g must be positive and finite",
                                options->cutoff);
    if (rbe_has_coulomb_term(options) && !is_positive(options->g_ewald))
        return rbe_report_error(error, RBE_BAD_SPLITTING,
                                "g_ewald = %g must be positive and finite", options->g_ewald);
    if (options->bandwidth != 0 &&
        !(options->bandwidth >= 1 && options->bandwidth <= RBE_MAX_BANDWIDTH))
        return rbe_report_error(error, RBE_BAD_SPLITTING,
                                "bandwidth = %g must be 0, or in the range 1 to %g",
                                options->bandwidth, RBE_MAX_BANDWIDTH);
    if (!(options->accuracy >= 1e-14 && options->accuracy <= 0.01))
        return rbe_report_error(error, RBE_BAD_ACCURACY,
                                "accuracy = %g is outside the range 1e-14 to 0.01",
                                options->accuracy);
    const struct {
        const char *name;
        double value;
        bool allows_zero;
    } members[] = {{"force_unit", options->force_unit, false},
                   {"coulomb", options->coulomb, false},
                   {"bonded_cutoff", options->bonded_cutoff, true},
                   {"skin", options->skin, true}};
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (!is_positive(members[i].value) && !(members[i].allows_zero && members[i].value == 0))
            return rbe_report_error(error, RBE_BAD_OPTION, "%s = %g must be %spositive and finite",
                                    members[i].name, members[i].value,
                                    members[i].allows_zero ? "0, or " : "");
    const rbe_threads *threads = &options->threads;
    if (threads->count < 1)
        return rbe_report_error(error, RBE_BAD_OPTION,
                                "threads.count = %d is below the minimum of 1", threads->count);
    if (threads->count > 1 && !threads->run)
        return rbe_report_error(error, RBE_BAD_OPTION,
                                "threads.run is null, but threads.count = %d", threads->count);
    if (!rbe_isa_available(options->isa))
        return rbe_report_error(error, RBE_NO_SUCH_ISA,
                                "isa = %d is not available on this processor or in this build",
                                (int)options->isa);
    return RBE_OK;
}

static rbe_status check_bonded_partners(const rbe_pair_atoms *atoms, rbe_error *error) {
    const int *first = atoms->bonds.first;
    if (!first) return RBE_OK;
    const int local_count = atoms->atoms.count, total_count = local_count + atoms->ghosts;
    if (first[0] < 0)
        return rbe_report_error(error, RBE_BAD_MODEL, "bonds.first[0] = %d is negative", first[0]);
    for (int i = 0; i < local_count; i++)
        if (first[i] > first[i + 1])
            return rbe_report_error(error, RBE_BAD_MODEL,
                                    "bonds.first[%d] = %d exceeds bonds.first[%d] = %d", i,
                                    first[i], i + 1, first[i + 1]);
    for (int b = first[0]; b < first[local_count]; b++) {
        const rbe_bonded_partner partner = atoms->bonds.partners[b];
        if ((unsigned)partner.atom >= (unsigned)total_count)
            return rbe_report_error(error, RBE_BAD_MODEL,
                                    "bonds.partners[%d].atom = %d is outside the range 0 to %d", b,
                                    partner.atom, total_count - 1);
        if ((unsigned)partner.level >= RBE_BOND_LEVELS && partner.level != RBE_EXCLUDED_LEVEL)
            return rbe_report_error(error, RBE_BAD_MODEL,
                                    "bonds.partners[%d].level = %d is outside the range 0 to %d", b,
                                    partner.level, RBE_BOND_LEVELS - 1);
    }
    return RBE_OK;
}

static rbe_status check_bonds(const rbe_pair_atoms *atoms, bool *are_bonds_valid,
                              rbe_error *error) {
    if (atoms->renumbered || !*are_bonds_valid) {
        const rbe_status status = check_bonded_partners(atoms, error);
        *are_bonds_valid = status == RBE_OK;
        if (status != RBE_OK) return status;
    }
    const rbe_bonds *bonds = &atoms->bonds;
    double sum = 0;
    for (int i = 0; i < RBE_BOND_LEVELS; i++) {
        sum += bonds->coulomb_share[i] + bonds->vdw_share[i];
        if (!isfinite(sum))
            return rbe_report_error(
                error, RBE_BAD_MODEL,
                "bonds.coulomb_share[%d] = %g and bonds.vdw_share[%d] = %g must be finite", i,
                bonds->coulomb_share[i], i, bonds->vdw_share[i]);
    }
    return RBE_OK;
}

rbe_status rbe_check_pair_step(const rbe_pair_options *options, bool *are_bonds_valid,
                               const rbe_pair_atoms *atoms, const rbe_pair_step *step) {
    rbe_error *error = options->error;
    const rbe_atoms *local = &atoms->atoms;
    if ((unsigned)step->purpose > RBE_DYNAMICS)
        return rbe_report_error(error, RBE_BAD_STEP, "step.purpose = %d is not an rbe_purpose",
                                (int)step->purpose);
    if (step->cell && atoms->ghosts)
        return rbe_report_error(error, RBE_BAD_STEP, "ghosts = %d must be 0 when step.cell is set",
                                atoms->ghosts);
    if (local->count < 0)
        return rbe_report_error(error, RBE_BAD_ATOMS, "atoms.count = %d is negative", local->count);
    if (atoms->ghosts < 0)
        return rbe_report_error(error, RBE_BAD_ATOMS, "ghosts = %d is negative", atoms->ghosts);
    if (local->waters.count < 0)
        return rbe_report_error(error, RBE_BAD_ATOMS, "atoms.waters.count = %d is negative",
                                local->waters.count);
    if ((options->backend != nullptr) != (local->device != nullptr))
        return rbe_report_error(error, RBE_BAD_ATOMS,
                                "atoms.device must be set if and only if options.backend is");
    if (options->backend && step->cell)
        return rbe_report_error(error, RBE_BAD_STEP, "step.cell must be null for the back end %s",
                                options->backend->name);
    const bool lacks_charges = !local->charges && rbe_has_coulomb_term(options);
    if (local->count && !local->device && (!local->positions || lacks_charges))
        return rbe_report_error(error, RBE_BAD_ATOMS, "atoms.%s is null, but atoms.count = %d",
                                local->positions ? "charges" : "positions", local->count);
    if (local->count > RBE_PAIR_ATOM_LIMIT - atoms->ghosts)
        return rbe_report_error(error, RBE_TOO_MANY_ATOMS,
                                "atoms.count = %d plus ghosts = %d exceeds the limit of %d",
                                local->count, atoms->ghosts, RBE_PAIR_ATOM_LIMIT);
    return check_bonds(atoms, are_bonds_valid, error);
}

rbe_status rbe_diagnose_pair_failure(rbe_status status, const rbe_atoms *atoms, int count,
                                     const bool *ignored, rbe_error *error) {
    if (status == RBE_NO_MEMORY && !atoms->device)
        return rbe_report_error(error, status, "out of memory in the real-space sum over %d atoms",
                                count);
    for (ptrdiff_t i = 0; status == RBE_BAD_ATOMS && !atoms->device && i < count; i++) {
        if (ignored && ignored[i]) continue;
        const double *r = atoms->positions + 3 * i;
        if (!isfinite(r[0]) || !isfinite(r[1]) || !isfinite(r[2]))
            return rbe_report_error(error, status,
                                    "atom index %td has the non-numeric position (%g, %g, %g): the "
                                    "simulation is unstable",
                                    i, r[0], r[1], r[2]);
        if (atoms->charges && !isfinite(atoms->charges[i]))
            return rbe_report_error(error, status, "atom index %td has the non-numeric charge %g",
                                    i, atoms->charges[i]);
    }
    return status;
}

rbe_status rbe_check_potential_arguments(const rbe_atoms *sources, const rbe_points *points,
                                         const rbe_source_search *search, rbe_error *error) {
    if (search->cell && search->first)
        return rbe_report_error(error, RBE_BAD_STEP, "search.cell and search.first are both set");
    const rbe_status status = rbe_validate_atoms(sources, error);
    if (status != RBE_OK) return status;
    if (sources->device)
        return rbe_report_error(error, RBE_BAD_ATOMS,
                                "sources.device is set, but rbe_pair_potentials needs host arrays");
    if (points->count < 0)
        return rbe_report_error(error, RBE_BAD_ATOMS, "points.count = %d is negative",
                                points->count);
    if (points->count && !(points->positions && points->potentials))
        return rbe_report_error(error, RBE_BAD_ATOMS, "points.%s is null, but points.count = %d",
                                points->positions ? "potentials" : "positions", points->count);
    if (sources->count > RBE_PAIR_ATOM_LIMIT)
        return rbe_report_error(error, RBE_TOO_MANY_ATOMS,
                                "sources.count = %d exceeds the limit of %d", sources->count,
                                RBE_PAIR_ATOM_LIMIT);
    return RBE_OK;
}
