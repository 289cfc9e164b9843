// The direct evaluator on a device.
#include "kspace/kernel_table.h"
#include "kspace/short_phase.h"
#include "kspace/sites.h"

namespace rbe::device {
namespace {

template <bool has_short_phase, class Real>
KOKKOS_INLINE_FUNCTION void compute_axis_phases(const Site<Real> &site, const Real m[3],
                                                Real phases[3][2]) {
    RBE_UNROLL
    for (int axis = 0; axis < 3; axis++)
        if constexpr (has_short_phase)
            compute_short_phase(m[axis] * site.s[axis], phases[axis]);
        else
            rbe_compute_phase(m[axis] * site.s[axis], phases[axis]);
}

// A team processes a chunk of sites and a block of entries. Each thread sums one entry over a
// strided slice of the chunk in registers. The slices are reduced in scratch, with one atomic add
// per sum.
template <class Real, bool has_short_phase>
struct DirectSums {
    static constexpr int chunk_size = 512, requested_team_size = 256, max_block_size = 64;
    const Site<Real> *sites;
    const rbe_entry *entries;
    double *sums;
    int site_count, entry_count, chunk_count, block_size;

    KOKKOS_INLINE_FUNCTION void sum_slice(const rbe_entry &entry, int first_chunk, int slice,
                                          int slice_count, Real *slice_sums) const {
        const Real m[3] = {Real(entry.m[0]), Real(entry.m[1]), Real(entry.m[2])};
        Real thread_sums[RBE_SUMS] = {};
        for (int64_t first = first_chunk * int64_t{chunk_size}; first < site_count;
             first += chunk_count * int64_t{chunk_size}) {
            const int length =
                site_count - first < chunk_size ? static_cast<int>(site_count - first) : chunk_size;
            for (int i = slice; i < length; i += slice_count) {
                const Site<Real> site = sites[first + i];
                Real phases[3][2];
                compute_axis_phases<has_short_phase>(site, m, phases);
                phases[2][0] *= site.q;
                phases[2][1] *= site.q;
                rbe_add_symmetry_group_sums(phases[0], phases[1], phases[2], thread_sums);
            }
        }
        for (int i = 0; i < RBE_SUMS; i++) slice_sums[i] = thread_sums[i];
    }

    KOKKOS_INLINE_FUNCTION void operator()(const Team &team) const {
        Real *const partial_sums = allocate_scratch<Real>(team, 0, requested_team_size * RBE_SUMS);
        const int first_entry = team.league_rank() / chunk_count * block_size;
        const int block_entry_count =
            entry_count - first_entry < block_size ? entry_count - first_entry : block_size;
        const int slice_count =
            team.team_size() > block_entry_count ? team.team_size() / block_entry_count : 1;
        for_each(team, block_entry_count * slice_count, [&](int index) {
            sum_slice(entries[first_entry + index % block_entry_count],
                      team.league_rank() % chunk_count, index / block_entry_count, slice_count,
                      partial_sums + index * RBE_SUMS);
        });
        team.team_barrier();
        for_each(team, block_entry_count * RBE_SUMS, [&](int index) {
            double total = 0;
            for (int slice = 0; slice < slice_count; slice++)
                total += partial_sums[slice * block_entry_count * RBE_SUMS + index];
            Kokkos::atomic_add(sums + int64_t{first_entry} * RBE_SUMS + index, total);
        });
        team.team_barrier();
    }
};

template <class Real>
struct alignas(4 * sizeof(Real)) DirectTerm {
    Real potential[RBE_SUMS], m[3];
};

template <class Real>
struct MakeTerms {
    rbe_field field;
    const rbe_entry *entries;
    const double *sums;
    DirectTerm<Real> *terms;

    KOKKOS_INLINE_FUNCTION void operator()(int entry_index) const {
        double potential[RBE_SUMS];
        rbe_compute_potential_coefficients(&field, &entries[entry_index],
                                           sums + int64_t{entry_index} * RBE_SUMS, potential);
        RBE_UNROLL
        for (int i = 0; i < RBE_SUMS; i++)
            terms[entry_index].potential[i] =
                static_cast<Real>(rbe_compute_diagonal_coefficient(potential, i));
        for (int axis = 0; axis < 3; axis++)
            terms[entry_index].m[axis] = entries[entry_index].m[axis];
    }
};

template <class Real, bool has_short_phase>
struct DirectSource {
    const DirectTerm<Real> *terms;
    int term_count;

    KOKKOS_INLINE_FUNCTION void compute_gradient(const Site<Real> &site, Real sum[3]) const {
        for (int entry_index = 0; entry_index < term_count; entry_index++) {
            const DirectTerm<Real> term = terms[entry_index];
            Real phases[3][2];
            compute_axis_phases<has_short_phase>(site, term.m, phases);
            rbe_add_symmetry_group_gradient(term.potential, term.m, phases[0], phases[1], phases[2],
                                            sum);
        }
        for (int axis = 0; axis < 3; axis++) sum[axis] *= static_cast<Real>(2 * RBE_PI);
    }

    KOKKOS_INLINE_FUNCTION Real compute_potential(const Site<Real> &site) const {
        Real sum = 0;
        for (int entry_index = 0; entry_index < term_count; entry_index++) {
            Real phases[3][2];
            compute_axis_phases<has_short_phase>(site, terms[entry_index].m, phases);
            sum += rbe_evaluate_symmetry_group_potential(terms[entry_index].potential, phases[0],
                                                         phases[1], phases[2]);
        }
        return sum;
    }
};

template <class Real, bool with_forces, bool has_short_phase>
struct DirectGather : Reduction<NetForce> {
    DirectSource<Real, has_short_phase> source;
    const Site<Real> *sites;
    Output<Real> output;

    KOKKOS_INLINE_FUNCTION void operator()(int atom, NetForce &total) const {
        const Site<Real> site = sites[atom];
        if (site.q != 0) add_site_output<with_forces>(source, output, atom, site, total);
    }
};

struct NullVisitor {
    KOKKOS_INLINE_FUNCTION void visit_index(int /*index*/) const {}
    template <class Real>
    KOKKOS_INLINE_FUNCTION void visit_site(int /*atom*/, const Site<Real> & /*site*/) const {}
};

template <class Real>
class DirectEvaluator {
public:
    using Sum = double;

    DirectEvaluator(const rbe_layout &layout, const rbe_remap_plan & /*remap_plan*/)
        : state(get_solver_state(layout.device->state)) {}

    void load_atoms(const rbe_box &box, const rbe_atoms &atoms) {
        sites.load_atoms(box, atoms, NullVisitor{}, 0);
    }
    void apply_remap_plan() {}

    bool sum_sites(rbe_batch batch, double *sums) {
        if (batch.count == 0) return true;
        return state.try_launch("rbe::spreading", [&] {
            terms.reserve(batch.count);
            const auto launch = [&](int candidate) {
                if (candidate)
                    launch_sums<is_single>(batch, sums);
                else
                    launch_sums<false>(batch, sums);
            };
            // Only the evaluator's first step times the candidates.
            LaunchTuner &tuner = state.get_tuner();
            if (is_single && (std::exchange(may_tune, false) || !tuner.is_timing))
                phase_choice = tuner.choose_fastest("rbe::direct_sums", sites.count, 2, launch);
            launch(phase_choice);
        });
    }

    void apply_field(const rbe_field &field, const rbe_atoms &atoms, rbe_batch batch,
                     const double *sums) {
        state.launch("rbe::gathering", [&] {
            Kokkos::parallel_for("rbe::direct_terms", Range(0, batch.count),
                                 MakeTerms<Real>{field, batch.entries, sums, terms.data()});
            if (field.quantity != RBE_FORCE)
                launch_gather<false, false>({field, atoms}, batch.count);
            else if (phase_choice)
                launch_gather<true, is_single>({field, atoms}, batch.count);
            else
                launch_gather<true, false>({field, atoms}, batch.count);
        });
    }

    size_t count_bytes() const { return sites.count_bytes() + terms.count_bytes(); }

    SolverState &state;
    Sites<Real> sites;

private:
    static constexpr bool is_single = std::is_same_v<Real, float>;

    template <bool has_short_phase>
    void launch_sums(rbe_batch batch, double *sums) const {
        using Kernel = DirectSums<Real, has_short_phase>;
        const int block_count = count_blocks(batch.count, Kernel::max_block_size);
        const int chunk_count =
            std::clamp(count_blocks(sites.count, Kernel::chunk_size), 1, (1 << 30) / block_count);
        clear_array(sums, static_cast<size_t>(batch.count) * RBE_SUMS);
        launch_teams("rbe::direct_sums",
                     Kernel{sites.data(), batch.entries, sums, sites.count, batch.count,
                            chunk_count, count_blocks(batch.count, block_count)},
                     block_count * chunk_count, Kernel::requested_team_size,
                     {sizeof(Real) * Kernel::requested_team_size * RBE_SUMS, 0});
    }

    template <bool with_forces, bool has_short_phase>
    void launch_gather(const Output<Real> &output, int term_count) {
        Kokkos::parallel_reduce("rbe::direct_gather", Range(0, sites.count),
                                DirectGather<Real, with_forces, has_short_phase>{
                                    {}, {terms.data(), term_count}, sites.data(), output},
                                with_forces ? sites.net_force : sites.unused_force);
    }

    Buffer<DirectTerm<Real>> terms;
    bool may_tune = true;
    int phase_choice = 0; // 1 for compute_short_phase
};

} // namespace

template <class Real>
rbe_kernels make_direct_kernels() {
    return KernelTable<DirectEvaluator<Real>>::make_table();
}
template rbe_kernels make_direct_kernels<float>();
template rbe_kernels make_direct_kernels<double>();

} // namespace rbe::device
