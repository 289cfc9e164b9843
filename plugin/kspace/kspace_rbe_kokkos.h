// Adapts a kspace style to Kokkos atom arrays: rbe/kk, and pppm/rbe under `-k on`.
#pragma once

#include "host/device_context.h"
#include "host/device_styles.h"
#include "host/kokkos_atoms.h"
#include "host/parallel.h"
#include "host/versions/members.h"
#include "kspace/kspace_rbe.h"

#include "atom.h"
#include "atom_masks.h"
#include "error.h"

#include <memory>
#include <utility>

namespace rbe {

// Style is KSpaceRBE or derives from it. Kokkos must be enabled.
template <class Style>
class WithKokkos : public Style {
public:
    // `is_host_only` selects the SIMD kernels on Kokkos's host threads, even if there is a GPU.
    template <class... Arguments>
    WithKokkos(LAMMPS_NS::LAMMPS *lmp, bool is_host_only, Arguments &&...arguments)
        : Style(lmp, std::forward<Arguments>(arguments)...), is_host_only(is_host_only),
          atoms(lmp) {
        versions::mark_kokkosable(*this);
    }

    void settings(int narg, char **arg) override {
        Style::settings(narg, arg);
        const bool has_keyword = this->command.kokkos_kernels;
        if (has_keyword && is_host_only)
            this->error->all(
                FLERR, "The keyword 'kernels kokkos' needs kspace style rbe/kk or rbe/kk/device");
        is_on_device =
            has_keyword || (!is_host_only && (KokkosAtoms::has_gpu() || is_kokkos_forced()));
        declare_data_access();
    }

    ~WithKokkos() override {
        if (device_context && device_context->deferring_kspace == this)
            device_context->deferring_kspace = nullptr;
    }

    void compute(int eflag, int vflag) override {
        Style::compute(eflag, vflag);
        if (device_context) device_context->run_deferred_tasks();
    }

protected:
    void choose_kernels(rbe_options &options) override {
        declare_data_access(); // A fallback to the base style overwrites these settings.
        options.ranks.take_device_memory =
            atoms.is_gpu_aware() && (!KokkosAtoms::has_gpu() || has_gpu_aware_reductions());
        if (is_on_device) {
            device_context = get_device_context(this->lmp);
            options.backend = rbe_kokkos_context_backend(device_context->get());
            device_context->deferring_kspace = this;
        } else {
            options.threads = rbe_kokkos_host_threads();
        }
    }

    void sync_host(HostData data) override {
        constexpr uint64_t all_mask = X_MASK | V_MASK | Q_MASK | MASK_MASK | TYPE_MASK | RMASS_MASK;
        atoms.sync(LAMMPS_NS::Host, data == HostData::charges ? Q_MASK : all_mask);
    }

    void find_water_molecules() override {
        atoms.sync(LAMMPS_NS::Host, X_MASK | TAG_MASK | TYPE_MASK);
        Style::find_water_molecules();
        if (is_on_device) atoms.set_waters(this->get_host_atoms().waters);
    }

    // The integrator syncs the forces and marks them modified, so this must not. Positions and
    // charges are synced here, for callers such as Monte Carlo fixes that sync nothing.
    rbe_atoms begin_step(int eflag, int vflag) override {
        atoms.sync(this->execution_space, X_MASK | Q_MASK);
        if (!is_on_device) return Style::begin_step(eflag, vflag);
        this->ev_init(eflag, vflag);
        // A water's hydrogens may be ghosts.
        const size_t row_count = this->atom->nlocal + (this->tip4pflag ? this->atom->nghost : 0);
        return atoms.get_step_atoms(this->eflag_atom ? row_count : 0,
                                    this->vflag_atom ? row_count : 0);
    }

    void end_step() override {
        if (is_on_device) atoms.download_tallies(this->eatom, this->vatom);
    }

    rbe_atoms make_group_atoms(const std::vector<double> &charges, int group_index) override {
        if (!is_on_device) return Style::make_group_atoms(charges, group_index);
        atoms.sync(this->execution_space, X_MASK);
        return atoms.get_group_atoms(charges, group_index);
    }

    void measure_motion(rbe_motion &motion) override {
        if (!is_on_device) return Style::measure_motion(motion);
        motion = atoms.measure_motion(this->script.moving_groups);
    }

private:
    void declare_data_access() {
        this->execution_space =
            is_on_device ? KokkosAtoms::get_device_space() : atoms.get_simd_space();
        this->datamask_read = X_MASK | Q_MASK | F_MASK;
        this->datamask_modify = F_MASK;
    }

    bool is_host_only, is_on_device = false;
    KokkosAtoms atoms;
    std::shared_ptr<DeviceContext> device_context;
};

} // namespace rbe
