#include "pair/device_driver.h"

#include "atom.h"
#include "atom_masks.h"
#include "error.h"
#include "force.h"
#include "group.h"
#include "kspace.h"
#include "neighbor.h"
#include "pair.h"

using namespace LAMMPS_NS;

namespace rbe {

// The kernels must not outlive the context.
DevicePairDriver::~DevicePairDriver() {
    context->cancel_tasks(this);
    kernels.reset();
}

Result DevicePairDriver::check_support() const {
    if (is_scaled() && force->newton_pair)
        return std::unexpected("with newton on, pair style hybrid/scaled takes the virial from the "
                               "forces on ghosts, which the device kernels do not compute");
    return PairDriver::check_support();
}

void DevicePairDriver::declare_data_access() {
    style->kokkosable = 1;
    style->execution_space = KokkosAtoms::get_device_space();
    style->datamask_read = X_MASK | F_MASK | TYPE_MASK | Q_MASK;
    style->datamask_modify = F_MASK;
    kokkos_topology.keep_neighboring_on_device();
}

void DevicePairDriver::choose_kernels(rbe_pair_options &options) {
    options.backend = rbe_kokkos_context_pair_backend(context->get());
    // An error may have ended the last run between a launch and its completion.
    context->cancel_tasks(this);
}

void DevicePairDriver::fill_forces_with_nan() { kokkos_topology.fill_forces_with_nan(); }

void DevicePairDriver::update_topology() {
    kokkos_topology.update();
    if (tip4p)
        if (const tagint id = kokkos_topology.find_hydrogens(tip4p->get_oxygen_type(),
                                                             tip4p->get_hydrogen_type()))
            tip4p->report_missing_hydrogen(id);
}

// A hybrid style reads a sub-style's totals as soon as it returns, and hybrid/scaled its forces
// too.
bool DevicePairDriver::can_defer(const rbe_pair_step &step) const {
    const KSpace *kspace = force->kspace;
    const bool is_completed_by_kspace = kspace && kspace == context->deferring_kspace &&
                                        kspace->compute_flag &&
                                        kspace->execution_space == style->execution_space;
    const bool is_read_early = step.energy || style->eflag_atom || style->vflag_atom ||
                               is_scaled() || (step.virial && force->pair != style);
    return step.purpose == RBE_DYNAMICS && is_completed_by_kspace && !is_read_early;
}

// Monte Carlo fixes and computes call the style without syncing or marking any array.
void DevicePairDriver::evaluate(const rbe_pair_step &step, bool is_renumbered) {
    if (context->cancel_tasks(this))
        error->one(FLERR,
                   "The pair forces of the previous step are incomplete, because kspace style " +
                       std::string(force->kspace_style) + " did not run: use 'run' with 'pre yes'");
    kokkos_atoms.sync(style->execution_space, style->datamask_read);
    if (is_renumbered) update_topology();
    // A water's hydrogens may be ghosts.
    const size_t row_count = atom->nlocal + (tip4p ? atom->nghost : 0);
    const rbe_atoms step_atoms = kokkos_atoms.get_step_atoms(style->eflag_atom ? row_count : 0,
                                                             style->vflag_atom ? row_count : 0);
    arrays.atoms = *static_cast<const rbe_kokkos_arrays *>(step_atoms.device);
    kokkos_topology.get_arrays(arrays);
    if (tip4p) arrays.atoms.alpha = tip4p->get_waters().alpha;
    arrays.included_groups = neighbor->includegroup ? group->bitmask[neighbor->includegroup] : 0;
    arrays.has_exclusions = topology.has_exclusions();
    arrays.exclusions = topology.get_group_exclusions();
    rbe_pair_atoms atoms = rbe_kokkos_pair_atoms(atom->nlocal, atom->nghost, &arrays);
    atoms.bonds = topology.get_bonds();
    atoms.renumbered = is_renumbered;

    const auto complete = [this, atoms, step] { add_totals(compute_pairs(atoms, step)); };
    if (can_defer(step)) {
        rbe_pair_launch(kernels.get(), &atoms, &step);
        context->defer_task(this, complete);
    } else {
        complete();
        kokkos_atoms.download_tallies(style->eatom, style->vatom);
    }
    kokkos_atoms.mark_modified(style->execution_space, F_MASK);
}

} // namespace rbe
