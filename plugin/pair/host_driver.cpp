#include "pair/host_driver.h"

#include "host/parallel.h"

#include "atom.h"
#include "error.h"
#include "force.h"
#include "pair.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {

void HostPairDriver::choose_kernels(rbe_pair_options &options) {
    options.threads = make_openmp_threads(get_suffix_thread_count(*lmp));
}

void HostPairDriver::fill_forces_with_nan() {
    std::fill_n(atom->f[0], 3 * static_cast<size_t>(atom->nlocal), std::nan(""));
}

void HostPairDriver::update_topology() {
    if (ignored_capacity < atom->nmax)
        ignored = std::make_unique<bool[]>(ignored_capacity = atom->nmax);
    std::fill_n(ignored.get(), atom->nlocal, false);
    ghost_comm.mark_remote_ghosts(ignored.get());
    topology.mark_not_included(ignored.get());
    if (dipoles) dipoles->find_partners();
    topology.find_bonded_partners(dipoles ? dipoles->get_partner_ids() : nullptr);
    if (tip4p) {
        tip4p->find_water_molecules();
        tip4p->add_ghost_waters(ignored.get());
    }
}

// Each pair is still computed once, and the ghosts' results are reverse-communicated here.
rbe_pair_totals HostPairDriver::compute_pairs_newton_off(rbe_pair_atoms atoms,
                                                         const rbe_pair_step &step) {
    struct Output {
        double *&array;
        double *target;
        int width;
        bool is_requested; // on all ranks, also those without atoms
    };
    rbe_atoms &arrays = atoms.atoms;
    const Output outputs[] = {{arrays.forces, arrays.forces, 3, true},
                              {arrays.energies, arrays.energies, 1, style->eflag_atom != 0},
                              {arrays.virials, arrays.virials, 6, style->vflag_atom != 0}};
    const size_t total_count = static_cast<size_t>(atom->nlocal) + atom->nghost;
    size_t value_count = 0;
    for (const Output &output : outputs)
        value_count += output.is_requested * output.width * total_count;
    results.assign(value_count, 0);
    double *next = results.data();
    for (const Output &output : outputs)
        if (output.is_requested)
            output.array = std::exchange(next, next + output.width * total_count);
    const rbe_pair_totals totals = compute_pairs(atoms, step);
    for (const Output &output : outputs) {
        if (!output.is_requested) continue;
        ghost_comm.reverse_communicate(output.array, output.width);
        if (!output.target) continue; // This rank has no atoms.
        for (ptrdiff_t i = 0; i < output.width * static_cast<ptrdiff_t>(atom->nlocal); i++)
            output.target[i] += output.array[i];
    }
    return totals;
}

std::array<double, 3> HostPairDriver::sum_forces() const {
    std::array<double, 3> sum{};
    for (int i = 0; i < atom->nlocal + atom->nghost; i++)
        for (int axis = 0; axis < 3; axis++) sum[axis] += atom->f[i][axis];
    return sum;
}

// LAMMPS's sum of position times force multiplies any rounding of the net force by the box's
// distance from the origin.
void HostPairDriver::cancel_net_force(const std::array<double, 3> &previous_sum) const {
    const std::array<double, 3> sum = sum_forces();
    for (int i = 0; i < atom->nlocal; i++)
        for (int axis = 0; axis < 3; axis++)
            atom->f[i][axis] -= (sum[axis] - previous_sum[axis]) / atom->nlocal;
}

// The kernel gives coincident atoms no force. The base style gives NaN, which stops the run, so
// this does too.
void HostPairDriver::mark_coincident_atoms() {
    for (const auto &[i, j] : topology.find_coincident_pairs()) {
        const auto [first_type, second_type] = std::minmax(atom->type[i], atom->type[j]);
        if (ignored[i] || ignored[j] || !is_singular_type_pair(first_type, second_type)) continue;
        for (const int index : {i, j}) std::fill_n(atom->f[index], 3, std::nan(""));
        if (style->eflag_global) style->eng_vdwl = std::nan("");
        if (is_first_call)
            error->warning(FLERR, "Atoms " + std::to_string(atom->tag[i]) + " and " +
                                      std::to_string(atom->tag[j]) +
                                      " have the same position, so their forces are NaN");
        return;
    }
}

void HostPairDriver::evaluate(const rbe_pair_step &step, bool is_renumbered) {
    if (is_renumbered) update_topology();
    rbe_pair_atoms atoms{};
    atoms.renumbered = is_renumbered;
    atoms.atoms.count = atom->nlocal;
    atoms.ghosts = atom->nghost;
    if (atom->nlocal > 0) {
        atoms.atoms.positions = atom->x[0];
        atoms.atoms.forces = atom->f[0];
        if (style->eflag_atom) atoms.atoms.energies = style->eatom;
        if (style->vflag_atom) atoms.atoms.virials = style->vatom[0];
    }
    atoms.atoms.charges = dipoles ? dipoles->update_charges() : atom->q;
    if (tip4p) atoms.atoms.waters = tip4p->get_waters();
    atoms.types = type_map.get_atom_indices(atom->type);
    atoms.ignored = ignored.get();
    atoms.bonds = topology.get_bonds();
    atoms.exclusions = topology.get_exclusions();

    const bool has_virial_from_forces = !style->no_virial_fdotr_compute && force->newton_pair;
    const std::array<double, 3> previous_sum =
        has_virial_from_forces ? sum_forces() : std::array<double, 3>{};
    add_totals(force->newton_pair ? compute_pairs(atoms, step)
                                  : compute_pairs_newton_off(atoms, step));
    if (has_virial_from_forces) cancel_net_force(previous_sum);
    if (is_first_call || atom->natoms != last_atom_count) mark_coincident_atoms();
    last_atom_count = atom->natoms;
}

double HostPairDriver::get_bytes() const {
    return PairDriver::get_bytes() +
           static_cast<double>(ignored_capacity + results.capacity() * sizeof(double));
}

} // namespace rbe
