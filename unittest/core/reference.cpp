#include "reference.h"

#include <complex>

namespace {

using Vector = std::array<double, 3>;
using Basis = std::array<Vector, 3>;
using Complex = std::complex<double>;

constexpr int components[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

double dot(const Vector &a, const Vector &b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector cross(const Vector &a, const Vector &b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Vector combine_basis(const Basis &basis, double a, double b, double c) {
    Vector v{};
    for (int i = 0; i < 3; i++) v[i] = a * basis[0][i] + b * basis[1][i] + c * basis[2][i];
    return v;
}

Vector get_position(const System &system, size_t atom) {
    const double *r = &system.positions[3 * atom];
    return {r[0], r[1], r[2]};
}

// The box's lattice in a reduced basis (short, nearly orthogonal vectors), which minimizes the loop
// bounds below.
struct Lattice {
    Basis box_vectors{}, dual_vectors{};
    double volume;

    explicit Lattice(const rbe_cell &cell) {
        for (int i = 0; i < 3; i++)
            box_vectors[i] = {cell.edge[i][0], cell.edge[i][1], cell.edge[i][2]};
        for (int pass = 0; pass < 60; pass++) {
            const int reduced_axis = pass % 3, other_axis = (reduced_axis + 1 + pass / 3 % 2) % 3;
            const double multiple =
                std::round(dot(box_vectors[reduced_axis], box_vectors[other_axis]) /
                           dot(box_vectors[other_axis], box_vectors[other_axis]));
            for (int i = 0; i < 3; i++)
                box_vectors[reduced_axis][i] -= multiple * box_vectors[other_axis][i];
        }
        volume = dot(box_vectors[0], cross(box_vectors[1], box_vectors[2]));
        for (int axis = 0; axis < 3; axis++) {
            dual_vectors[axis] = cross(box_vectors[(axis + 1) % 3], box_vectors[(axis + 2) % 3]);
            for (double &component : dual_vectors[axis]) component /= volume;
        }
    }
};

// phase_factors holds q exp(i k r) of each atom.
void add_kvector(const std::vector<Complex> &phase_factors, const Vector &k, double g,
                 double volume, Result &result) {
    const double k2 = dot(k, k), u = 4 * M_PI / volume * std::exp(-k2 / (4 * g * g)) / k2;
    double stress[6];
    for (size_t i = 0; i < 6; i++)
        stress[i] =
            (i < 3) - 2 * k[components[i][0]] * k[components[i][1]] * (1 / k2 + 0.25 / (g * g));
    Complex rho;
    for (const Complex &phase_factor : phase_factors) rho += phase_factor;
    for (size_t j = 0; j < phase_factors.size(); j++) {
        const Complex overlap = u * phase_factors[j] * std::conj(rho);
        result.energies[j] += overlap.real();
        for (size_t i = 0; i < 3; i++) result.forces[3 * j + i] += 2 * k[i] * overlap.imag();
        for (size_t i = 0; i < 6; i++) result.virials[6 * j + i] += overlap.real() * stress[i];
    }
}

void add_kvectors(const System &system, const Lattice &lattice, double g, double k_cutoff,
                  Result &result) {
    int kmax[3];
    for (int axis = 0; axis < 3; axis++)
        kmax[axis] = static_cast<int>(
            k_cutoff * std::sqrt(dot(lattice.box_vectors[axis], lattice.box_vectors[axis])) /
            (2 * M_PI));
    const auto make_kvector = [&](int a, int b, int c) {
        return combine_basis(lattice.dual_vectors, 2 * M_PI * a, 2 * M_PI * b, 2 * M_PI * c);
    };
    std::vector<Complex> phase_factors(system.charges.size()), phase_step(phase_factors.size());
    for (size_t j = 0; j < phase_factors.size(); j++)
        phase_step[j] = std::polar(1.0, dot(make_kvector(0, 0, 1), get_position(system, j)));
    for (int a = 0; a <= kmax[0]; a++)
        for (int b = a ? -kmax[1] : 0; b <= kmax[1]; b++) {
            bool started = false;
            for (int c = a || b ? -kmax[2] : 1; c <= kmax[2]; c++) {
                const Vector k = make_kvector(a, b, c);
                if (dot(k, k) >= k_cutoff * k_cutoff) continue;
                for (size_t j = 0; j < phase_factors.size(); j++)
                    phase_factors[j] =
                        started
                            ? phase_factors[j] * phase_step[j]
                            : system.charges[j] * std::polar(1.0, dot(k, get_position(system, j)));
                started = true;
                add_kvector(phase_factors, k, g, lattice.volume, result);
            }
        }
}

// The interaction of an atom with its periodic image is visited twice, and so has weight 0.5.
void add_pair(const System &system, size_t i, size_t j, const Vector &d, double g, Result &result) {
    const double r2 = dot(d, d), r = std::sqrt(r2);
    const double qq = system.charges[i] * system.charges[j] * (i == j ? 0.5 : 1);
    const double potential = std::erfc(g * r) / r;
    const double force_over_r =
        qq * (potential + 2 * g / std::sqrt(M_PI) * std::exp(-g * g * r2)) / r2;
    result.totals.energy += qq * potential;
    for (size_t c = 0; c < 3; c++) {
        result.forces[3 * i + c] += force_over_r * d[c];
        result.forces[3 * j + c] -= force_over_r * d[c];
    }
    for (size_t c = 0; c < 6; c++)
        result.totals.virial[c] += force_over_r * d[components[c][0]] * d[components[c][1]];
}

} // namespace

double compute_volume(const rbe_cell &cell) { return Lattice(cell).volume; }

Result compute_reference_kspace(const System &system, double g, double kmax_over_g) {
    const Lattice lattice(system.cell);
    Result result;
    system.get_atoms(result);
    add_kvectors(system, lattice, g, kmax_over_g * g, result);
    double net_charge = 0;
    for (const double charge : system.charges) net_charge += charge;
    for (size_t j = 0; j < system.charges.size(); j++) {
        const double q = system.charges[j];
        const double background = -M_PI * q * net_charge / (2 * g * g * lattice.volume);
        result.energies[j] += background - g * q * q / std::sqrt(M_PI);
        for (size_t i = 0; i < 3; i++) result.virials[6 * j + i] += background;
        result.totals.energy += result.energies[j];
        for (size_t i = 0; i < 6; i++) result.totals.virial[i] += result.virials[6 * j + i];
    }
    return result;
}

Result compute_reference_real_space(const System &system, double g, double cutoff) {
    const Lattice lattice(system.cell);
    std::vector<Vector> fractional(system.charges.size());
    Vector fractional_cutoff{};
    for (int axis = 0; axis < 3; axis++) {
        fractional_cutoff[axis] =
            cutoff * std::sqrt(dot(lattice.dual_vectors[axis], lattice.dual_vectors[axis]));
        for (size_t i = 0; i < fractional.size(); i++)
            fractional[i][axis] = dot(get_position(system, i), lattice.dual_vectors[axis]);
    }
    // The offset makes the value positive, so that truncation equals floor().
    const auto round_down = [](double x) { return static_cast<int>(x + 1024) - 1024; };
    Result result;
    system.get_atoms(result);
    for (size_t i = 0; i < fractional.size(); i++)
        for (size_t j = 0; j <= i; j++) {
            Vector s{};
            int first[3], last[3];
            for (int axis = 0; axis < 3; axis++) {
                s[axis] = fractional[i][axis] - fractional[j][axis];
                first[axis] = -round_down(fractional_cutoff[axis] + s[axis]);
                last[axis] = round_down(fractional_cutoff[axis] - s[axis]);
            }
            for (int a = first[0]; a <= last[0]; a++)
                for (int b = first[1]; b <= last[1]; b++)
                    for (int c = first[2]; c <= last[2]; c++) {
                        const Vector d =
                            combine_basis(lattice.box_vectors, s[0] + a, s[1] + b, s[2] + c);
                        if (dot(d, d) > 0 && dot(d, d) <= cutoff * cutoff)
                            add_pair(system, i, j, d, g, result);
                    }
        }
    return result;
}

Result compute_reference_total(const System &system, double tolerance) {
    const double decay = std::sqrt(-std::log(tolerance));
    const double g =
        2.2 * std::pow(system.get_atom_count() / std::pow(compute_volume(system.cell), 2), 1.0 / 6);
    return compute_reference_kspace(system, g, 2 * decay) +
           compute_reference_real_space(system, g, decay / g);
}

// The periodic sum in a box padded along z until the longest in-plane wave decays to `tolerance`
// across the gap, minus the dipole and net-charge terms of that box.
Result compute_reference_slab(const System &system, double tolerance) {
    const Values &q = system.charges;
    const auto get_z = [&](size_t i) { return system.positions[3 * i + 2]; };
    double extent = 0, max_width = 0;
    for (size_t i = 0; i < q.size(); i++)
        extent = std::max(extent, 2 * std::fabs(get_z(i) - get_z(0)));
    for (int axis = 0; axis < 2; axis++)
        max_width =
            std::max(max_width, std::hypot(system.cell.edge[axis][0], system.cell.edge[axis][1]));
    System padded = system;
    const double height = extent - max_width * std::log(tolerance) / (2 * M_PI);
    padded.cell.edge[2][0] = padded.cell.edge[2][1] = 0;
    padded.cell.edge[2][2] = height;
    Result result = compute_reference_total(padded, tolerance);
    const double prefactor = M_PI / compute_volume(padded.cell);
    for (size_t i = 0; i < q.size(); i++)
        for (size_t j = 0; j < q.size(); j++) {
            const double dz = get_z(i) - get_z(j);
            result.totals.energy -= prefactor * q[i] * q[j] * (dz * dz + height * height / 6);
            result.forces[3 * i + 2] += 4 * prefactor * q[i] * q[j] * dz;
        }
    return result;
}
