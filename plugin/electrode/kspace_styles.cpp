#include "electrode/kspace_styles.h"

#include "host/versions/electrode_kspace.h"

#ifndef RBE_WITH_ELECTRODE_KSPACE

void rbe::add_electrode_kspace_styles(const Registry & /*registry*/) {}

#else

#include "electrode/etypes_lists.h"
#include "electrode/missing_terms.h"
#include "host/device_styles.h"
#include "host/known_styles.h"
#include "kspace/suffix_style.h"
#include "kspace/support.h"

#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "fix.h"
#include "modify.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Adds to a kspace style the interface that the electrode fixes call. Their potentials are in units
// of charge per length, and the core's potentials already include the boundary terms.
template <class Style>
class WithElectrodes : public Style, public ElectrodeKSpace {
public:
    using Style::Style;

    void init() override {
        Style::init();
        missing_terms = nullptr;
        int dimension = 0;
        for (Fix *fix : find_fixes(this->lmp, Trait::is_electrode)) {
            missing_terms =
                static_cast<MissingTerms *>(fix->extract(MissingTerms::name, dimension));
            // The fix has an array only with `algo mat_inv`, and adds this fix for `ffield`.
            if (!missing_terms && !fix->array_flag &&
                this->modify->get_fix_by_id(std::string(fix->id) + "_efield"))
                this->error->all(
                    FLERR, "LAMMPS's fix " + std::string(fix->style) +
                               " gives wrong charges with 'ffield yes' and 'algo cg' or 'algo "
                               "mat_cg': use 'algo mat_inv', or '-sf rbe' with a plugin built "
                               "from LAMMPS's source");
        }
        complete_etypes_lists(this->lmp);
    }

    void compute_vector(double *potentials, int sensor_groupbit, int source_groupbit,
                        bool invert_sources) override;

    void compute_vector_corr(double *potentials, int sensor_groupbit, int source_groupbit,
                             bool invert_sources) override {
        if (get_fallback())
            get_fallback()->compute_vector_corr(potentials, sensor_groupbit, source_groupbit,
                                                invert_sources);
        if (missing_terms) missing_terms->add_to_potentials(potentials, invert_sources);
    }

    void compute_matrix(bigint *row_indices, double **matrix, bool timed) override;

    void compute_matrix_corr(bigint *row_indices, double **matrix) override {
        if (get_fallback()) get_fallback()->compute_matrix_corr(row_indices, matrix);
        if (missing_terms) missing_terms->add_to_matrix(row_indices, matrix);
    }

private:
    ElectrodeKSpace *get_fallback() const {
        return dynamic_cast<ElectrodeKSpace *>(this->get_fallback_style());
    }

    // The package's potentials omit the term -pi Q / (V g^2) of a net charge Q, so the base style's
    // g_ewald is part of the model. Returns the shift, per unit of Q, from the term omitted at this
    // style's g_ewald to the one omitted at the base style's.
    double get_background_shift() const {
        if (!this->base_g_ewald || this->slabflag == ew2d) return 0;
        const Domain &box = *this->domain;
        const double volume =
            box.xprd * box.yprd * box.zprd * (this->slabflag ? this->slab_volfactor : 1);
        return std::numbers::pi / volume *
               (std::pow(*this->base_g_ewald, -2) - std::pow(this->g_ewald, -2));
    }

    MissingTerms *missing_terms = nullptr;
    std::vector<double> source_charges, sensor_positions, sensor_potentials;
};

// The fixes set invert_sources for the electrolyte. Otherwise the sources are the trial charges of
// an iterative solver.
template <class Style>
void WithElectrodes<Style>::compute_vector(double *potentials, int sensor_groupbit,
                                           int source_groupbit, bool invert_sources) {
    if (get_fallback())
        return get_fallback()->compute_vector(potentials, sensor_groupbit, source_groupbit,
                                              invert_sources);
    const Atom &local = *this->atom;
    source_charges.resize(local.nlocal);
    sensor_positions.clear();
    for (int i = 0; i < local.nlocal; i++) {
        source_charges[i] =
            ((local.mask[i] & source_groupbit) != 0) != invert_sources ? local.q[i] : 0;
        if (local.mask[i] & sensor_groupbit)
            sensor_positions.insert(sensor_positions.end(), local.x[i], local.x[i] + 3);
    }
    sensor_potentials.assign(sensor_positions.size() / 3, 0);
    rbe_atoms atoms = this->get_host_atoms();
    atoms.charges = source_charges.data();
    const rbe_points points{static_cast<int>(sensor_potentials.size()), sensor_positions.data(),
                            sensor_potentials.data()};
    const rbe_cell box = this->get_box();
    this->check_status(rbe_compute_potentials(this->get_solver(), &box, &atoms,
                                              invert_sources ? RBE_REAL_SOURCES : RBE_TRIAL_SOURCES,
                                              &points));
    double shift =
        get_background_shift() * std::reduce(source_charges.begin(), source_charges.end());
    MPI_Allreduce(MPI_IN_PLACE, &shift, 1, MPI_DOUBLE, MPI_SUM, this->world);
    for (int i = 0, sensor_index = 0; i < local.nlocal; i++)
        if (local.mask[i] & sensor_groupbit)
            potentials[i] += sensor_potentials[sensor_index++] / this->qqrd2e + shift;
}

// row_indices[i] is the matrix row of an electrode atom, and -1 for any other. The fix sums the
// matrices over the ranks.
template <class Style>
void WithElectrodes<Style>::compute_matrix(bigint *row_indices, double **matrix, bool timed) {
    if (get_fallback()) return get_fallback()->compute_matrix(row_indices, matrix, timed);
    const Atom &local = *this->atom;
    int row_count = static_cast<int>(std::count_if(row_indices, row_indices + local.nlocal,
                                                   [](bigint row) { return row >= 0; }));
    MPI_Allreduce(MPI_IN_PLACE, &row_count, 1, MPI_INT, MPI_SUM, this->world);
    if (row_count == 0) return;
    std::vector<double> positions(3 * static_cast<size_t>(row_count));
    for (int i = 0; i < local.nlocal; i++)
        if (row_indices[i] >= 0) std::copy_n(local.x[i], 3, &positions[3 * row_indices[i]]);
    MPI_Allreduce(MPI_IN_PLACE, positions.data(), 3 * row_count, MPI_DOUBLE, MPI_SUM, this->world);

    // No step has run yet, so update the plan for the current charges.
    const rbe_cell box = this->get_box();
    const rbe_atoms atoms = this->get_host_atoms();
    const rbe_points no_points{};
    this->check_status(
        rbe_compute_potentials(this->get_solver(), &box, &atoms, RBE_REAL_SOURCES, &no_points));
    this->check_status(rbe_compute_potential_matrix(this->get_solver(), &box, row_count,
                                                    positions.data(), 1 / this->qqrd2e, matrix[0]));
    const double shift = this->comm->me == 0 ? get_background_shift() : 0;
    for (double &entry : std::span(matrix[0], static_cast<size_t>(row_count) * row_count))
        entry += shift;
}

template <bool openmp>
void *make_electrode_rbe(void *lmp) {
    return static_cast<KSpace *>(new WithElectrodes<KSpaceRBE>(static_cast<LAMMPS *>(lmp),
                                                               {ChargeModel::electrode, openmp}));
}

constexpr char ewald_electrode[] = "ewald/electrode", pppm_electrode[] = "pppm/electrode";

template <const char *base_name>
void *make_electrode_suffix_style(void *instance) {
    auto *lmp = static_cast<LAMMPS *>(instance);
    if (needs_device_styles(lmp))
        return make_kokkos_base_style(lmp, base_name, "rbe has no device kernels for electrodes");
    return static_cast<KSpace *>(
        new WithElectrodes<SuffixKSpace>(lmp, base_name, ChargeModel::electrode));
}

} // namespace

void add_electrode_kspace_styles(const Registry &registry) {
    add_etypes_fix(registry);
    registry.add_kspace("rbe/electrode", make_electrode_rbe<false>);
    registry.add_kspace("rbe/electrode/omp", make_electrode_rbe<true>);
    registry.add_kspace("ewald/electrode/rbe", make_electrode_suffix_style<ewald_electrode>);
    registry.add_kspace("pppm/electrode/rbe", make_electrode_suffix_style<pppm_electrode>);
}

} // namespace rbe

#endif
