// The stages of a pair evaluation on the device. An ordinary step enqueues its kernels without
// waiting. Only afterwards does the host learn whether the lists were still valid; if not, it
// rebuilds them and repeats the step. The caller's forces are written last, so that is safe.
#include "pair/backend.h"
#include "pair/model.h"
#include "pair/results.h"
#include "pair/site_sorter.h"
#include "pair/unresolved_pairs.h"

extern "C" {
#include "base/status.h"
}

#include <iterator>

namespace rbe::device::pair {
namespace {

constexpr LaunchShape force_shapes[] = {{16, 128}, {8, 128}, {32, 128},
                                        {8, 64},   {16, 64}, {32, 64}};
constexpr LaunchShape list_shapes[] = {{32, 128}, {16, 64}, {32, 64}, {8, 32}};
// The force kernel reads this far past the end of a list.
constexpr int entry_padding = 32;

template <class Real>
class Evaluator {
public:
    explicit Evaluator(Context &context) : context(context) {}
    Evaluator(const Evaluator &) = delete;
    Evaluator &operator=(const Evaluator &) = delete;
    ~Evaluator() {
        context.wait(this);
        context.clear_error(this);
    }

    rbe_status launch(const rbe_pair_job &job) {
        rbe_status status = RBE_OK;
        const bool had_memory =
            context.try_launch("rbe::pairs", [&] { status = enqueue_step(job); }, this);
        if (!had_memory)
            status = rbe_report_error(
                job.error, RBE_NO_MEMORY,
                "out of device memory for the pair lists of %d atoms and ghosts", atoms.count);
        marker = context.get_marker();
        is_launched = status == RBE_OK;
        has_lists &= is_launched;
        return status;
    }

    rbe_status run(const rbe_pair_job &job, rbe_pair_run_info &run_info) {
        rbe_status status = is_launched ? RBE_OK : launch(job);
        context.wait_for_marker(marker, this);
        if (status == RBE_OK && is_representable && !context.get_error() &&
            get_status().needs_rebuild) {
            has_lists = false;
            status = launch(job);
            context.wait(this);
        }
        if (status == RBE_OK && is_representable && !context.get_error() && job.tables->curves)
            status = complete_unresolved_pairs(job);
        is_launched = false;
        run_info.is_rebuilt = std::exchange(is_rebuilt, false);
        if (const char *error = context.get_error())
            return rbe_report_error(job.error, RBE_DEVICE_FAULT,
                                    "a kernel failed on the device, in %s", error);
        if (status != RBE_OK || !is_representable) return status;
        run_info.squared_forces = sum_total(force_squares_total);
        run_info.is_representable =
            std::isfinite(run_info.squared_forces + sum_total(coulomb_energy_total) +
                          sum_total(vdw_energy_total));
        return RBE_OK;
    }

    void add_results(const rbe_pair_job &job, rbe_pair_totals &totals) {
        const double unit_energy = job.tables->unit_energy;
        context.launch("rbe::pairs", [&] { write_results(job); }, this);
        for (int i = 0; job.virial && i < 6; i++)
            totals.virial[i] += unit_energy * sum_total(first_virial_total + i);
        if (!job.energy) return;
        totals.coulomb_energy += unit_energy * sum_total(coulomb_energy_total);
        totals.vdw_energy += unit_energy * sum_total(vdw_energy_total);
    }

    size_t count_bytes() const {
        return model.count_bytes() + sorter.count_bytes() + sites.count_bytes() +
               site_types.count_bytes() + displacements.count_bytes() + forces.count_bytes() +
               tallies.count_bytes() + lists.count_bytes() + entries.count_bytes() +
               masks.count_bytes() + bonded_counts.count_bytes() + bonded_sites.count_bytes() +
               unresolved_pairs.count_bytes();
    }

private:
    const Status &get_status() const { return *host_status.data(); }

    double sum_total(int total) const {
        double sum = 0;
        for (const auto &copy : get_status().totals) sum += copy[total];
        return sum;
    }

    void enqueue_status_copy() {
        Kokkos::deep_copy(
            Space(),
            UnmanagedView<char, Pinned>(reinterpret_cast<char *>(host_status.data()),
                                        sizeof(Status)),
            UnmanagedView<char, Memory>(reinterpret_cast<char *>(data.status), sizeof(Status)));
    }

    // Repeats the step if the records did not fit.
    rbe_status complete_unresolved_pairs(const rbe_pair_job &job) {
        while (get_status().unresolved_count > unresolved_capacity) {
            unresolved_capacity = get_status().unresolved_count + get_status().unresolved_count / 2;
            const rbe_status status = launch(job);
            context.wait(this);
            if (status != RBE_OK || context.get_error()) return status;
        }
        const int count = get_status().unresolved_count;
        if (count == 0) return RBE_OK;
        const bool had_memory = context.try_launch(
            "rbe::pairs",
            [&] {
                add_unresolved_pairs(make_force_job(job), *job.tables, unresolved_pairs, count);
                enqueue_status_copy();
            },
            this);
        context.wait(this);
        return had_memory
                   ? RBE_OK
                   : rbe_report_error(job.error, RBE_NO_MEMORY,
                                      "out of memory for %d pairs in unresolved intervals", count);
    }

    // Returns false if the lists do not belong to these atoms.
    bool update_atoms(const rbe_pair_job &job) {
        const rbe_pair_atoms &given = *job.atoms;
        const int count = given.atoms.count + given.ghosts;
        const bool is_same =
            !given.renumbered && atoms.local_count == given.atoms.count && atoms.count == count;
        atoms.arrays = *static_cast<const rbe_kokkos_pair_arrays *>(given.atoms.device);
        if (given.atoms.waters.count == 0) atoms.arrays.atoms.hydrogens = nullptr;
        atoms.local_count = given.atoms.count;
        atoms.count = count;
        atoms.inverse_length = 1 / job.tables->unit_length;
        atoms.type_count = job.tables->type_count;
        atoms.type_entries = model.type_entries.data();
        return is_same;
    }

    rbe_status enqueue_step(const rbe_pair_job &job) {
        host_status.reserve(1);
        data.status = device_status.reserve(1);
        has_lists &= model.update(*job.tables, *job.screening);
        has_lists &= update_atoms(job);
        data.coefficients = model.coefficients.data();
        // Padding has the last type.
        has_lists &= std::exchange(data.type_count, job.tables->merged_type_count) ==
                     job.tables->merged_type_count;
        const bool needs_lists = !has_lists;
        if (needs_lists) {
            if (const rbe_status status = sort_atoms(job); status != RBE_OK || !is_representable)
                return status;
            build_lists(*job.tables);
            has_lists = is_rebuilt = true;
        }
        const ForceJob<Real> force_job = make_force_job(job);
        const auto enqueue_forces = [&](int shape) {
            read_atoms(*job.tables);
            if (force_job.tallies == Tallies::per_atom)
                clear_array(data.tallies, tally_count * static_cast<size_t>(data.result_count));
            if (job.tables->curves) clear_array(force_job.curves.unresolved_count, 1);
            if (data.bonded_counts) launch_bonded_forces(force_job, get_fractions(job));
            launch_list_forces(force_job, force_shapes[shape]);
        };
        if (needs_lists)
            force_shape = context.tuner.choose_fastest(
                std::string(is_single<Real> ? "pair_forces float " : "pair_forces double ") +
                    (job.tables->curves ? "curves " : "") +
                    std::to_string(static_cast<int>(force_job.tallies)),
                data.local_site_count, std::size(force_shapes), enqueue_forces);
        enqueue_forces(force_shape);
        enqueue_status_copy();
        return RBE_OK;
    }

    ForceJob<Real> make_force_job(const rbe_pair_job &job) {
        const bool is_per_atom = job.atoms->atoms.energies || job.atoms->atoms.virials;
        if (is_per_atom)
            data.tallies = tallies.reserve(tally_count * static_cast<size_t>(data.result_count));
        CurveLookup<Real> curves = model.curves;
        curves.unresolved_pairs = unresolved_pairs.reserve(unresolved_capacity);
        curves.unresolved_count = &data.status->unresolved_count;
        curves.unresolved_capacity = unresolved_capacity;
        return {data,
                model.interaction,
                is_per_atom  ? Tallies::per_atom
                : job.energy ? Tallies::energy
                             : Tallies::none,
                is_per_atom || job.energy,
                job.virial,
                curves};
    }

    static BondedFractions get_fractions(const rbe_pair_job &job) {
        BondedFractions fractions{};
        std::copy_n(job.atoms->bonds.coulomb_share, RBE_BOND_LEVELS, fractions.coulomb);
        std::copy_n(job.atoms->bonds.vdw_share, RBE_BOND_LEVELS, fractions.vdw);
        fractions.coulomb_cutoff_2 = job.tables->special_cutoff * job.tables->special_cutoff;
        return fractions;
    }

    void read_atoms(const rbe_pair_tables &tables) {
        // A Coulomb curve includes the Coulomb constant.
        const double charge_scale = tables.has_coulomb_curves ? 1 : std::sqrt(tables.coulomb);
        Kokkos::parallel_for(
            "rbe::read_pair_atoms",
            Range(0, std::max(atoms.count, Status::copy_count * total_count)),
            ReadAtoms<Real>{atoms, data, charge_scale, static_cast<float>(tables.skin / 2)});
    }

    rbe_status sort_atoms(const rbe_pair_job &job) {
        const Bounds bounds = sorter.record_atoms(atoms);
        if (bounds.invalid_type_atom >= 0)
            return rbe_report_error(job.error, RBE_BAD_MODEL,
                                    "the type of atom %d is outside the range 0 to %d",
                                    bounds.invalid_type_atom, atoms.type_count - 1);
        if (bounds.invalid_position_atom >= 0)
            return rbe_report_error(job.error, RBE_BAD_ATOMS, "atom %d has a non-numeric position",
                                    bounds.invalid_position_atom);
        sorter.sort(atoms, bounds);
        is_representable = !is_single<Real> || sorter.fits_fixed_point();
        const size_t local_count = data.local_site_count = sorter.local_site_count;
        const size_t count = data.site_count = sorter.site_count;
        data.sites = sites.reserve(count);
        data.site_types = site_types.reserve(count);
        data.displacements = displacements.reserve(local_count);
        data.has_images = atoms.arrays.image_owners != nullptr;
        data.result_count = data.has_images ? data.site_count : data.local_site_count;
        data.forces = forces.reserve(3 * static_cast<size_t>(data.result_count));

        data.lists = lists.reserve(local_count / cluster_size);
        data.bonded_counts =
            atoms.arrays.partner_counts ? bonded_counts.reserve(local_count) : nullptr;
        data.bonded_sites = bonded_sites.reserve(local_count * atoms.arrays.max_partner_count);
        data.bins_per_length = static_cast<float>(distance_bin_count / job.tables->skin);
        Kokkos::parallel_for("rbe::init_sites", Range(0, data.local_site_count),
                             InitLocalSites<Real>{atoms, data, sorter.site_atoms.data()});
        return RBE_OK;
    }

    void size_list_scratch(const rbe_pair_tables &tables) {
        const double range = rbe_get_list_cutoff(&tables) / tables.unit_length;
        capacities.range_count = list_kind_count;
        for (int axis = 0; axis < 2; axis++)
            capacities.range_count *=
                std::min(sorter.grid.counts[axis],
                         2 * static_cast<int>(1.002 * range * sorter.grid.inverse_sizes[axis]) + 5);
        // The hash table stays at most half full.
        for (capacities.slot_count = 1;
             capacities.slot_count < 2 * cluster_size * atoms.arrays.max_partner_count;)
            capacities.slot_count *= 2;
    }

    void enqueue_list_build(const rbe_pair_tables &tables, LaunchShape shape) {
        data.entries = entries.reserve(entry_capacity + entry_padding);
        data.masks = masks.reserve(entry_capacity);
        BuildLists<Real> kernel{atoms,
                                data,
                                sorter.grid,
                                sorter.site_atoms.data(),
                                model.type_classes.data(),
                                model.class_ranges.data(),
                                static_cast<Real>(tables.skin),
                                capacities,
                                entry_capacity,
                                shape.lane_count,
                                0};
        auto policy = make_group_policy<TeamPolicy>(data.local_site_count / cluster_size, shape);
        const size_t scratch_bytes = kernel.count_scratch_bytes() * policy.team_size() + 64;
        kernel.scratch_level = scratch_bytes > max_fast_list_scratch_bytes;
        clear_array(reinterpret_cast<char *>(data.status), sizeof(Status));
        Kokkos::parallel_for(
            "rbe::build_lists",
            policy.set_scratch_size(kernel.scratch_level, Kokkos::PerTeam(scratch_bytes)), kernel);
    }

    // Repeats the build with larger capacities until all lists fit.
    void build_lists(const rbe_pair_tables &tables) {
        read_atoms(tables);
        size_list_scratch(tables);
        const auto enqueue = [&](int shape) { enqueue_list_build(tables, list_shapes[shape]); };
        for (;;) {
            enqueue(list_shape);
            enqueue_status_copy();
            Space().fence();
            const Status &status = get_status();
            if (status.max_list_length == 0 && status.entry_count <= entry_capacity) break;
            if (status.max_list_length > 0)
                capacities.staged_count = status.max_list_length + status.max_list_length / 8;
            entry_capacity =
                std::max<uint64_t>(entry_capacity, status.entry_count + status.entry_count / 16);
        }
        list_shape =
            context.tuner.choose_fastest(is_single<Real> ? "pair_lists float" : "pair_lists double",
                                         data.local_site_count, std::size(list_shapes), enqueue);
    }

    void write_results(const rbe_pair_job &job) {
        const rbe_kokkos_arrays &arrays = atoms.arrays.atoms;
        const auto get_output = [&](const rbe_kokkos_array &array) {
            return OutputArray{array, arrays.hydrogens, arrays.alpha, data.has_images};
        };
        const double unit_energy = job.tables->unit_energy;
        WriteResults<Real> kernel{data,
                                  atoms.sites,
                                  atoms.arrays.image_owners,
                                  atoms.local_count,
                                  {},
                                  {},
                                  {},
                                  unit_energy / job.tables->unit_length,
                                  unit_energy};
        Buffer<double> staged_forces;
        const size_t value_count = 3 * static_cast<size_t>(atoms.local_count);
        if (job.has_host_forces) {
            kernel.forces = {
                {staged_forces.reserve(value_count), 3, 1, false}, nullptr, 0, data.has_images};
        } else {
            kernel.forces = get_output(arrays.forces);
            kernel.energies = get_output(arrays.energies);
            kernel.virials = get_output(arrays.virials);
        }
        Kokkos::parallel_for("rbe::write_pair_results",
                             Range(0, data.has_images ? atoms.count : atoms.local_count), kernel);
        if (job.has_host_forces)
            copy_to_host(job.atoms->atoms.forces, staged_forces.data(), value_count);
    }

    static constexpr size_t max_fast_list_scratch_bytes =
        is_host_space ? fast_scratch_bytes : 45000;

    Context &context;
    Model<Real> model;
    SiteSorter sorter;
    Atoms atoms{};
    PairData<Real> data{};

    Buffer<Site<Real>> sites;
    Buffer<int> site_types, entries, bonded_counts;
    Buffer<float> displacements;
    Buffer<Real> forces, tallies;
    Buffer<ClusterLists> lists;
    Buffer<uint8_t> masks;
    Buffer<BondedSite> bonded_sites;
    Buffer<UnresolvedPair<Real>> unresolved_pairs;
    Buffer<Status> device_status;
    Buffer<Status, Pinned> host_status;

    ListCapacities capacities{};
    uint64_t entry_capacity = 0;
    int force_shape = 0, list_shape = 0, unresolved_capacity = 0;
    int64_t marker = 0;
    bool has_lists = false, is_launched = false, is_rebuilt = false, is_representable = true;
};

template <class Real>
rbe_pair_kernels make_kernels() {
    using Self = Evaluator<Real>;
    return {
        .create = [](const rbe_pair_options *options) -> void * {
            return new (std::nothrow) Self(*static_cast<Context *>(options->backend->context));
        },
        .destroy = [](void *self) { delete static_cast<Self *>(self); },
        .run =
            [](void *self, const rbe_pair_job *job, rbe_pair_run_info *run_info) {
                return static_cast<Self *>(self)->run(*job, *run_info);
            },
        .add_results =
            [](void *self, const rbe_pair_job *job, rbe_pair_totals *totals) {
                static_cast<Self *>(self)->add_results(*job, *totals);
            },
        .get_bytes = [](void *self) { return static_cast<Self *>(self)->count_bytes(); },
        // After a failure, `run` tries again and reports it.
        .launch = [](void *self,
                     const rbe_pair_job *job) { (void)static_cast<Self *>(self)->launch(*job); }};
}

} // namespace

rbe_pair_backend make_backend(const char *name, Context *context) {
    static const rbe_pair_kernels double_precision = make_kernels<double>(),
                                  single_precision = make_kernels<float>();
    return {name, &double_precision, &single_precision, context};
}

} // namespace rbe::device::pair

// The core reads only whether there are waters.
rbe_pair_atoms rbe_kokkos_pair_atoms(int local_count, int ghost_count,
                                     const rbe_kokkos_pair_arrays *arrays) {
    rbe_pair_atoms atoms{};
    atoms.atoms = rbe_kokkos_atoms(local_count, &arrays->atoms);
    atoms.atoms.device = arrays;
    atoms.atoms.waters.count = arrays->atoms.hydrogens != nullptr;
    atoms.ghosts = ghost_count;
    return atoms;
}
