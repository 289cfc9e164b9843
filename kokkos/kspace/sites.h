// Converts atoms to sites, which hold fractional coordinates in the kernels' precision, and adds
// the sites' results to the output arrays.
#pragma once

#include "context/atom_arrays.h"
#include "kspace/formulas/atom.h"
#include "kspace/solver_state.h"

namespace rbe::device {

template <class Real>
struct alignas(4 * sizeof(Real)) Site {
    Real s[3], q;
};

struct Summary {
    double moments[RBE_SUM_NET_FORCE];
    float low[3], high[3];
    int has_invalid_atoms;
};

struct NetForce {
    double force[3];
};

KOKKOS_INLINE_FUNCTION void init_value(Summary &summary) {
    summary = Summary{{}, {1, 1, 1}, {-1, -1, -1}, 0};
}
KOKKOS_INLINE_FUNCTION void init_value(NetForce &total) { total = NetForce{}; }

KOKKOS_INLINE_FUNCTION void join_values(RBE_JOIN_VOLATILE Summary &target,
                                        const RBE_JOIN_VOLATILE Summary &source) {
    for (int i = 0; i < RBE_SUM_NET_FORCE; i++) target.moments[i] += source.moments[i];
    for (int axis = 0; axis < 3; axis++) {
        if (source.low[axis] < target.low[axis]) target.low[axis] = source.low[axis];
        if (source.high[axis] > target.high[axis]) target.high[axis] = source.high[axis];
    }
    target.has_invalid_atoms |= source.has_invalid_atoms;
}

KOKKOS_INLINE_FUNCTION void join_values(RBE_JOIN_VOLATILE NetForce &target,
                                        const RBE_JOIN_VOLATILE NetForce &source) {
    for (int i = 0; i < 3; i++) target.force[i] += source.force[i];
}

// An evaluator can fuse its own work into this kernel: visitor.visit_index(i) is called for each
// index of the launch range, and visitor.visit_site(atom, site) for each charged site.
template <class Real, class Visitor>
struct LoadSites : Reduction<Summary> {
    rbe_box box;
    rbe_kokkos_arrays arrays;
    Site<Real> *sites;
    int atom_count;
    Visitor visitor;

    KOKKOS_INLINE_FUNCTION void operator()(int atom, Summary &summary) const {
        visitor.visit_index(atom);
        if (atom >= atom_count) return;
        const double q = load_element(arrays.charges, atom);
        const double r[3] = {get_site_coordinate(arrays, atom, 0),
                             get_site_coordinate(arrays, atom, 1),
                             get_site_coordinate(arrays, atom, 2)};
        double s[3];
        rbe_compute_fractional(&box, r, s);
        const bool is_valid =
            fabs(s[0]) <= 1 && fabs(s[1]) <= 1 && fabs(s[2]) <= 1 && fabs(q) < 1e75;
        if (q == 0 || !is_valid) {
            sites[atom] = Site<Real>{};
            summary.has_invalid_atoms |= q != 0;
            return;
        }
        const Site<Real> site = {{Real(s[0]), Real(s[1]), Real(s[2])}, Real(q)};
        sites[atom] = site;
        visitor.visit_site(atom, site);
        rbe_add_moments(summary.moments, q, s[2]);
        for (int axis = 0; axis < 3; axis++) {
            const auto rounded = static_cast<float>(s[axis]);
            if (rounded < summary.low[axis]) summary.low[axis] = rounded;
            if (rounded > summary.high[axis]) summary.high[axis] = rounded;
        }
    }
};

// Adds one quantity of the sites to the caller's per-atom array.
template <class Real>
class Output {
public:
    // Atoms that do not come from rbe_kokkos_atoms are the core's internal sites, in row-major
    // doubles.
    Output(const rbe_field &field, const rbe_atoms &atoms)
        : component(std::max(field.quantity, 0)), constant_energy(field.constant_energy) {
        for (int i = 0; i < RBE_TERMS; i++) terms[i] = static_cast<Real>(field.terms[i]);
        const auto *arrays = static_cast<const rbe_kokkos_arrays *>(atoms.device);
        array.target = !arrays                        ? rbe_kokkos_array{atoms.forces, 3, 1, false}
                       : field.quantity == RBE_FORCE  ? arrays->forces
                       : field.quantity == RBE_ENERGY ? arrays->energies
                                                      : arrays->virials;
        if (!arrays) return;
        array.hydrogens = arrays->hydrogens;
        array.alpha = arrays->alpha;
    }

    void set_atomic(bool is_atomic) { array.is_shared = is_atomic; }

    // The copy adds zero forces, with the same arithmetic and memory accesses.
    Output make_zero_force_copy() const {
        Output copy = *this;
        std::fill_n(copy.terms, RBE_TERMS, Real(0));
        return copy;
    }

    KOKKOS_INLINE_FUNCTION void add_force(int atom, const Site<Real> &site, const Real gradient[3],
                                          Real net_force[3]) const {
        Real force[3];
        rbe_compute_atom_force(terms, site.q, site.s[2], gradient, force, net_force);
        for (int i = 0; i < 3; i++) array.add_site_value(atom, i, force[i]);
    }

    KOKKOS_INLINE_FUNCTION void add_value(int atom, const Site<Real> &site, Real potential) const {
        array.add_site_value(atom, component,
                             rbe_compute_per_atom_value(terms, site.q, site.s[2], potential),
                             rbe_compute_constant_energy(constant_energy, site.q));
    }

private:
    OutputArray array;
    int component;
    rbe_constant_energy constant_energy;
    Real terms[RBE_TERMS] = {};
};

// A source gives the potential at a site with compute_potential(site), and its gradient with
// compute_gradient(site, gradient).
template <bool with_forces, class Real, class Source>
KOKKOS_FORCEINLINE_FUNCTION void add_site_output(const Source &source, const Output<Real> &output,
                                                 int atom, const Site<Real> &site,
                                                 NetForce &total) {
    if constexpr (with_forces) {
        Real gradient[3] = {}, net_force[3] = {};
        source.compute_gradient(site, gradient);
        output.add_force(atom, site, gradient, net_force);
        for (int i = 0; i < 3; i++) total.force[i] += net_force[i];
    } else {
        output.add_value(atom, site, source.compute_potential(site));
    }
}

template <class Real>
class Sites {
public:
    template <class Visitor>
    void load_atoms(const rbe_box &box, const rbe_atoms &atoms, const Visitor &visitor,
                    int visitor_range) {
        count = 0;
        const auto *arrays = static_cast<const rbe_kokkos_arrays *>(atoms.device);
        has_device_arrays = arrays || atoms.count == 0;
        const int atom_count = has_device_arrays ? atoms.count : 0;
        Kokkos::parallel_reduce("rbe::load_sites", Range(0, std::max(atom_count, visitor_range)),
                                LoadSites<Real, Visitor>{{},
                                                         box,
                                                         arrays ? *arrays : rbe_kokkos_arrays{},
                                                         sites.reserve(atom_count),
                                                         atom_count,
                                                         visitor},
                                loaded_summary);
        count = atom_count;
        is_loaded = true;
    }

    // Valid only after a wait.
    rbe_site_summary get_summary() const {
        const Summary &result = loaded_summary();
        rbe_site_summary summary{};
        summary.status = !is_loaded                                       ? RBE_NO_MEMORY
                         : result.has_invalid_atoms || !has_device_arrays ? RBE_BAD_ATOMS
                                                                          : RBE_OK;
        std::copy_n(result.moments, RBE_SUM_NET_FORCE, summary.moments);
        std::copy_n(net_force().force, 3, summary.moments + RBE_SUM_NET_FORCE);
        std::copy_n(result.low, 3, summary.bounds.low);
        std::copy_n(result.high, 3, summary.bounds.high);
        if (result.low[0] > result.high[0]) std::fill_n(summary.moments, RBE_SUM_NET_FORCE, 0);
        return summary;
    }

    const Site<Real> *data() const { return sites.data(); }
    size_t count_bytes() const { return sites.count_bytes(); }

    // The device writes these asynchronously. The next step's summary reports the net force.
    using NetForceView = Kokkos::View<NetForce, Pinned>;
    NetForceView net_force{"rbe::net_force"}, unused_force{"rbe::unused_force"};
    int count = 0;
    bool is_loaded = false;

private:
    Buffer<Site<Real>> sites;
    Kokkos::View<Summary, Pinned> loaded_summary{"rbe::summary"};
    bool has_device_arrays = true;
};

} // namespace rbe::device
