#include "pair_system.h"

#include <algorithm>
#include <complex>

namespace {

using Complex = std::complex<double>;

void add_types(PairSystem &system, std::mt19937 &generator, unsigned seed,
               int requested_type_count) {
    std::uniform_real_distribution<double> uniform;
    const int count = system.type_count = requested_type_count ? requested_type_count
                                          : seed % 3 == 0
                                              ? 19
                                              : 1 + static_cast<int>(4 * uniform(generator));
    const bool is_switched =
        system.potential == RBE_LJ_SWITCHED || system.potential == RBE_LJ_FORCE_SWITCHED;
    const bool is_heterogeneous = seed % 4 == 1;
    system.pairs.assign(static_cast<size_t>(count) * count, {});
    for (int i = 0; i < count; i++)
        for (int j = i; j < count; j++) {
            rbe_type_pair &pair = system.pairs[i * count + j];
            if (is_heterogeneous && uniform(generator) < 0.15) continue;
            pair.coulomb_scale = is_heterogeneous && uniform(generator) < 0.3 ? 0.5 : 1;
            if (i == 1 || j == 1) continue;
            pair.cutoff = is_switched || !is_heterogeneous ? 5.5
                          : i == 2                         ? 9 + 2 * uniform(generator)
                                                           : 3 + 3 * uniform(generator);
            pair.a = (system.potential == RBE_BORN     ? 0.1
                      : system.potential == RBE_LJ_9_6 ? 5
                                                       : 20) *
                     (1 + uniform(generator));
            pair.b = 1 + uniform(generator);
            pair.shift = is_switched ? 0 : 0.01 * uniform(generator);
            pair.sigma = 1.5;
            pair.rho = 0.3 + 0.1 * uniform(generator);
            pair.d = uniform(generator);
        }
    for (int i = 0; i < system.get_atom_count(); i++) {
        system.types.push_back(static_cast<int>(count * uniform(generator)));
        if (seed % 2 && uniform(generator) < 0.3) system.charges[i] = 0;
    }
}

// Bonds atoms on adjacent lattice sites, including some across a periodic boundary.
void add_bonds(PairSystem &system, const std::vector<std::array<int, 3>> &sites,
               const std::array<int, 3> &site_counts) {
    system.first_partner = {0};
    for (int i = 0; i < system.get_atom_count(); i++) {
        for (int j = 0; j < system.get_atom_count(); j++) {
            int lattice_distance = 0;
            for (int axis = 0; axis < 3; axis++) {
                const int site_distance = std::abs(sites[i][axis] - sites[j][axis]);
                lattice_distance +=
                    axis == 2 && system.slab
                        ? site_distance
                        : std::min(site_distance, site_counts[axis] - site_distance);
            }
            if (lattice_distance == 1 && (i + j) % 5 < 3)
                system.partners.push_back({j, (i + j) % 5});
        }
        system.first_partner.push_back(static_cast<int>(system.partners.size()));
    }
}

// `r` is complex for complex-step differentiation, which has no cancellation error.
Complex compute_vdw_energy(const PairSystem &system, const rbe_type_pair &p, Complex r,
                           bool is_force_term) {
    const Complex lj = p.a / std::pow(r, 12) - p.b / std::pow(r, 6);
    const double r_on = system.get_model().switch_from, r_off = system.get_model().switch_to;
    if (system.potential == rbe_find_potential("morse"))
        return p.a * (std::pow(1.0 - std::exp((p.sigma - r) / p.rho), 2) - 1.0) - p.shift;
    switch (system.potential) {
    case RBE_LJ:
        return lj - p.shift;
    case RBE_LJ_9_6:
        return p.a / std::pow(r, 9) - p.b / std::pow(r, 6) - p.shift;
    case RBE_BORN:
        return p.a * std::exp((p.sigma - r) / p.rho) - p.b / std::pow(r, 6) + p.d / std::pow(r, 8) -
               p.shift;
    case RBE_NO_POTENTIAL:
        return 0;
    default:
        break;
    }
    const bool is_inner = r.real() < r_on;
    const Complex switch_factor = is_inner ? 1
                                           : std::pow(r_off * r_off - r * r, 2) *
                                                 (r_off * r_off + 2.0 * r * r - 3 * r_on * r_on) /
                                                 std::pow(r_off * r_off - r_on * r_on, 3);
    if (system.potential == RBE_LJ_SWITCHED) return lj * switch_factor;
    if (is_force_term) return lj * switch_factor.real();
    if (is_inner) return lj - p.a / std::pow(r_on * r_off, 6) + p.b / std::pow(r_on * r_off, 3);
    const auto compute_outer_term = [=](int n) {
        return std::pow(std::pow(r, -n) - std::pow(r_off, -n), 2) / (1 - std::pow(r_on / r_off, n));
    };
    return p.a * compute_outer_term(6) - p.b * compute_outer_term(3);
}

void add_pair(const PairSystem &system, int i, int j, const double d[3], int bond_separation,
              PairResult &sum) {
    static constexpr int components[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    const int min_type = std::min(system.types[i], system.types[j]),
              max_type = std::max(system.types[i], system.types[j]);
    const rbe_type_pair &pair = system.pairs[min_type * system.type_count + max_type];
    const double r = std::hypot(d[0], d[1], d[2]), g = system.options.g_ewald;
    const double qq =
        system.options.coulomb * pair.coulomb_scale * system.charges[i] * system.charges[j];
    double coulomb = 0, vdw = 0, derivative = 0;
    if (r < system.options.cutoff) {
        coulomb = qq *
                  ((bond_separation < 0 ? 1 : system.special_bonds.coulomb_share[bond_separation]) -
                   std::erf(g * r)) /
                  r;
        derivative = -(coulomb + qq * 2 * g / std::sqrt(M_PI) * std::exp(-g * g * r * r)) / r;
    }
    if (bond_separation >= 0 && r >= system.options.cutoff && r < system.options.bonded_cutoff) {
        coulomb = qq * (system.special_bonds.coulomb_share[bond_separation] - 1) / r;
        derivative = -coulomb / r;
    }
    if (r < pair.cutoff) {
        const double special_lj =
            bond_separation < 0 ? 1 : system.special_bonds.vdw_share[bond_separation];
        vdw = special_lj * compute_vdw_energy(system, pair, r, false).real();
        derivative += special_lj * compute_vdw_energy(system, pair, {r, 1e-8}, true).imag() / 1e-8;
    }
    sum.totals.coulomb_energy += coulomb / 2;
    sum.totals.vdw_energy += vdw / 2;
    sum.energies[i] += (coulomb + vdw) / 2;
    for (int c = 0; c < 3; c++) sum.forces[3 * i + c] -= derivative * d[c] / r;
    for (int c = 0; c < 6; c++) {
        const double virial = -derivative * d[components[c][0]] * d[components[c][1]] / r / 2;
        sum.virials[6 * i + c] += virial;
        sum.totals.virial[c] += virial;
    }
}

int get_bond_separation(const PairSystem &system, int i, int j) {
    if (system.first_partner.empty()) return -1;
    for (int b = system.first_partner[i]; b < system.first_partner[i + 1]; b++)
        if (system.partners[b].atom == j) return system.partners[b].level;
    return -1;
}

} // namespace

rbe_pair_atoms PairSystem::get_pair_atoms(PairResult &result, bool per_atom) const {
    result = {Values(3 * charges.size()), Values(charges.size()), Values(6 * charges.size()), {}};
    rbe_pair_atoms pair_atoms{};
    pair_atoms.atoms = get_atoms();
    pair_atoms.atoms.forces = result.forces.data();
    if (options.cutoff == 0) pair_atoms.atoms.charges = nullptr;
    if (per_atom) pair_atoms.atoms.energies = result.energies.data();
    if (per_atom) pair_atoms.atoms.virials = result.virials.data();
    pair_atoms.types = types.data();
    pair_atoms.bonds = special_bonds;
    if (!first_partner.empty()) pair_atoms.bonds.first = first_partner.data();
    pair_atoms.bonds.partners = partners.data();
    if (exclusion_modulus)
        pair_atoms.exclusions = {
            [](const void *modulus, int atom, const int *others, int count) {
                uint32_t bits = 0;
                for (int k = 0; k < count; k++)
                    if ((atom + others[k]) % *static_cast<const int *>(modulus) == 0)
                        bits |= 1U << k;
                return bits;
            },
            &exclusion_modulus};
    return pair_atoms;
}

PairSystem make_arbitrary_pair_system(unsigned seed, int requested_type_count) {
    std::mt19937 generator(seed);
    std::uniform_real_distribution<double> uniform;
    PairSystem system;
    system.potential = static_cast<rbe_potential>(seed % (RBE_BORN + 1));
    system.slab = seed % 7 == 3;
    system.exclusion_modulus = seed % 5 == 2 ? 7 : 0;
    const double cutoff = 4 + 3 * uniform(generator), spacing = seed % 11 == 5 ? 9 : 2;
    system.options = {1e-4,
                      1,
                      0.5 + uniform(generator),
                      cutoff,
                      (1 + 2 * uniform(generator)) / cutoff,
                      1.2 * uniform(generator),
                      RBE_ISA_BEST,
                      {1, nullptr},
                      0,
                      nullptr,
                      nullptr,
                      0};
    std::array<int, 3> site_counts{};
    for (int &site_count : site_counts) site_count = 3 + static_cast<int>(5 * uniform(generator));
    const auto draw_tilt = [&](int site_count) {
        return seed % 2 * 0.3 * spacing * site_count * (uniform(generator) - 0.5);
    };
    system.cell =
        make_box(spacing * site_counts[0], spacing * site_counts[1], spacing * site_counts[2],
                 draw_tilt(site_counts[1]), draw_tilt(site_counts[2]), draw_tilt(site_counts[2]));
    if (seed % 4 == 2) system.cell.origin[1] = 1e6;
    std::vector<std::array<int, 3>> sites;
    for (int site = 0; site < site_counts[0] * site_counts[1] * site_counts[2]; site++) {
        if (uniform(generator) < 0.2) continue;
        sites.push_back({site % site_counts[0], site / site_counts[0] % site_counts[1],
                         site / site_counts[0] / site_counts[1]});
        std::array<double, 3> fractional{};
        for (int axis = 0; axis < 3; axis++) {
            const double images =
                axis < 2 && uniform(generator) < 0.1 ? std::round(6 * uniform(generator) - 3) : 0;
            fractional[axis] =
                (sites.back()[axis] + 0.2 * uniform(generator)) / site_counts[axis] + images;
        }
        system.add_atom(2 * uniform(generator) - 1, fractional);
    }
    add_types(system, generator, seed, requested_type_count);
    if (seed % 3 != 1) add_bonds(system, sites, site_counts);
    return system;
}

PairSystem make_uncharged_pair_system(rbe_potential potential) {
    PairSystem system = make_arbitrary_pair_system(35);
    system.potential = potential;
    system.options.cutoff = system.options.g_ewald = 0;
    if (potential == RBE_LJ_SWITCHED || potential == RBE_LJ_FORCE_SWITCHED)
        for (rbe_type_pair &pair : system.pairs) pair.shift = 0;
    return system;
}

void perturb_positions(PairSystem &system, double max_displacement, unsigned seed) {
    std::mt19937 generator(seed);
    std::uniform_real_distribution<double> shift(-max_displacement, max_displacement);
    for (double &x : system.positions) x += shift(generator);
}

void expect_pair_results_close(const PairResult &actual, const PairResult &expected,
                               double force_tolerance, double cutoff) {
    const auto atom_count = static_cast<double>(expected.energies.size());
    EXPECT_LE(compute_rms_difference(actual.forces, expected.forces), force_tolerance);
    EXPECT_LE(compute_rms_difference(actual.energies, expected.energies, 1), force_tolerance);
    EXPECT_LE(compute_rms_difference(actual.virials, expected.virials, 1),
              force_tolerance * cutoff);
    EXPECT_NEAR(actual.totals.coulomb_energy, expected.totals.coulomb_energy,
                atom_count * force_tolerance);
    EXPECT_NEAR(actual.totals.vdw_energy, expected.totals.vdw_energy, atom_count * force_tolerance);
    for (int i = 0; i < 6; i++)
        EXPECT_NEAR(actual.totals.virial[i], expected.totals.virial[i],
                    atom_count * force_tolerance * cutoff);
}

// The box matrix is lower triangular, so the minimum image is found one axis at a time.
PairResult compute_reference_pairs(const PairSystem &system) {
    PairResult sum;
    system.get_pair_atoms(sum);
    const auto &box_vectors = system.cell.edge;
    double max_cutoff = std::max(system.options.cutoff, system.options.bonded_cutoff);
    for (const rbe_type_pair &pair : system.pairs) max_cutoff = std::max(max_cutoff, pair.cutoff);
    const auto get_max_image = [&](int axis) {
        return axis == 2 && system.slab
                   ? 0
                   : static_cast<int>(1.1 * max_cutoff / box_vectors[axis][axis] + 0.8);
    };
    for (int i = 0; i < system.get_atom_count(); i++)
        for (int j = 0; j < system.get_atom_count(); j++) {
            if (system.exclusion_modulus && (i + j) % system.exclusion_modulus == 0) continue;
            double min_image[3];
            for (int c = 0; c < 3; c++)
                min_image[c] = system.positions[3 * i + c] - system.positions[3 * j + c];
            for (int axis = system.slab ? 1 : 2; axis >= 0; axis--) {
                const double images = std::round(min_image[axis] / box_vectors[axis][axis]);
                for (int c = 0; c < 3; c++) min_image[c] -= images * box_vectors[axis][c];
            }
            for (int a = -get_max_image(0); a <= get_max_image(0); a++)
                for (int b = -get_max_image(1); b <= get_max_image(1); b++)
                    for (int c = -get_max_image(2); c <= get_max_image(2); c++) {
                        double d[3];
                        for (int k = 0; k < 3; k++)
                            d[k] = min_image[k] + a * box_vectors[0][k] + b * box_vectors[1][k] +
                                   c * box_vectors[2][k];
                        const bool is_shifted = a || b || c;
                        if ((is_shifted || i != j) &&
                            d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < max_cutoff * max_cutoff)
                            add_pair(system, i, j, d,
                                     is_shifted ? -1 : get_bond_separation(system, i, j), sum);
                    }
        }
    return sum;
}

void expect_changes_are_detected(PairSystem &system, rbe_pair *pair,
                                 const std::function<PairResult()> &run_step) {
    const auto expect_matches_reference = [&] {
        expect_pair_results_close(run_step(), compute_reference_pairs(system), 1e-5,
                                  system.options.cutoff);
    };
    expect_matches_reference();
    for (double &charge : system.charges) charge = charge == 0 ? 0.3 : -0.5 * charge;
    expect_matches_reference();
    system.charges.back() *= 2; // changes no atom class
    expect_matches_reference();
    std::rotate(system.types.begin(), system.types.begin() + 1, system.types.end());
    expect_matches_reference();
    std::ranges::fill(system.pairs, rbe_type_pair{1, 7.5, 6, 1, 0, 0, 0, 0});
    const rbe_pair_model model = system.get_model();
    ASSERT_EQ(rbe_pair_set_model(pair, &model), RBE_OK);
    expect_matches_reference();
}

PairSolver::PairSolver(const PairSystem &system) {
    rbe_pair *created = nullptr;
    rbe_status status = rbe_pair_create(&system.options, &created);
    pair.reset(created);
    const rbe_pair_model model = system.get_model();
    if (status == RBE_OK) status = rbe_pair_set_model(created, &model);
    if (status != RBE_OK) throw std::runtime_error(rbe_status_text(status));
}

PairResult PairSolver::run_step(const PairSystem &system, rbe_purpose purpose, bool tally_results) {
    PairResult result;
    const rbe_pair_atoms atoms = system.get_pair_atoms(result, tally_results);
    const rbe_pair_step step{purpose, tally_results, tally_results, &system.cell, system.slab};
    EXPECT_EQ(rbe_pair_compute(get_handle(), &atoms, &step, &result.totals), RBE_OK);
    return result;
}
