#include "cases.h"

#include <algorithm>
#include <sstream>

const std::vector<std::string> case_kinds = {"cold crystal", "warm crystal", "liquid",  "needle",
                                             "sheet",        "tilted",       "droplet", "film",
                                             "net charge",   "dilute gas"};

namespace {

using Vector = std::array<double, 3>;

enum Kind { COLD, WARM, LIQUID, NEEDLE, SHEET, TILTED, DROPLET, FILM, NET_CHARGE, GAS };

// Uses only the engine's raw output, which is identical in every standard library.
class Random {
public:
    explicit Random(unsigned seed) : engine(seed) {}
    double draw_uniform(double low, double high) {
        return low + (high - low) * (static_cast<double>(engine()) + 0.5) / 0x1p32;
    }
    double draw_log_uniform(double low, double high) {
        return low * std::pow(high / low, draw_uniform(0, 1));
    }
    int draw_index(int count) { return static_cast<int>(draw_uniform(0, count)); }
    double draw_normal() {
        const double radius = std::sqrt(-2 * std::log(draw_uniform(0, 1)));
        return radius * std::cos(draw_uniform(0, 2 * M_PI));
    }
    Vector draw_direction() {
        Vector v = {draw_normal(), draw_normal(), draw_normal()};
        const double length = std::hypot(v[0], v[1], v[2]);
        for (double &component : v) component /= length;
        return v;
    }

private:
    std::mt19937 engine;
};

struct Ion {
    double charge;
    Vector fractional;
};

struct Crystal {
    const char *name;
    Vector sides;
    std::vector<Vector> centering;
    std::vector<Ion> basis;
};

const std::vector<Crystal> &get_crystals() {
    const std::vector<Vector> simple = {{0, 0, 0}}, base = {{0, 0, 0}, {.5, .5, 0}},
                              fcc = {{0, 0, 0}, {0, .5, .5}, {.5, 0, .5}, {.5, .5, 0}};
    static const std::vector<Crystal> crystals = {
        {"rock salt", {5.64, 5.64, 5.64}, fcc, {{1, {0, 0, 0}}, {-1, {.5, .5, .5}}}},
        {"magnesia", {4.21, 4.21, 4.21}, fcc, {{2, {0, 0, 0}}, {-2, {.5, .5, .5}}}},
        {"caesium chloride", {4.12, 4.12, 4.12}, simple, {{1, {0, 0, 0}}, {-1, {.5, .5, .5}}}},
        {"zinc blende", {5.41, 5.41, 5.41}, fcc, {{2, {0, 0, 0}}, {-2, {.25, .25, .25}}}},
        {"fluorite",
         {5.47, 5.47, 5.47},
         fcc,
         {{2.22, {0, 0, 0}}, {-1.11, {.25, .25, .25}}, {-1.11, {.75, .75, .75}}}},
        {"wurtzite",
         {3.25, 5.629, 5.21},
         base,
         {{2, {0, 0, 0}}, {2, {0, 1. / 3, .5}}, {-2, {0, 0, .382}}, {-2, {0, 1. / 3, .882}}}},
        {"perovskite",
         {3.905, 3.905, 3.905},
         simple,
         {{2, {0, 0, 0}},
          {4, {.5, .5, .5}},
          {-2, {0, .5, .5}},
          {-2, {.5, 0, .5}},
          {-2, {.5, .5, 0}}}},
        {"rutile",
         {4.594, 4.594, 2.959},
         simple,
         {{2.2, {0, 0, 0}},
          {2.2, {.5, .5, .5}},
          {-1.1, {.305, .305, 0}},
          {-1.1, {.695, .695, 0}},
          {-1.1, {.805, .195, .5}},
          {-1.1, {.195, .805, .5}}}}};
    return crystals;
}

enum Material { CRYSTAL, MELT, WATER, UNCORRELATED };

// The box lengths, and the tilts xy, xz and yz as fractions of the length along which they act.
struct Shape {
    Vector sides, tilts;
};

rbe_cell make_cell(const Shape &shape) {
    const auto &[x, y, z] = shape.sides;
    return make_box(x, y, z, shape.tilts[0] * x, shape.tilts[1] * x, shape.tilts[2] * y);
}

// The sides and tilts are rounded to whole unit cells.
System fill_crystal(const Crystal &crystal, Shape shape) {
    int cell_counts[3];
    for (int axis = 0; axis < 3; axis++) {
        cell_counts[axis] =
            std::max(1, static_cast<int>(std::lround(shape.sides[axis] / crystal.sides[axis])));
        shape.sides[axis] = cell_counts[axis] * crystal.sides[axis];
    }
    const int tilt_cell_counts[3] = {cell_counts[0], cell_counts[0], cell_counts[1]};
    for (int i = 0; i < 3; i++)
        shape.tilts[i] = std::round(shape.tilts[i] * tilt_cell_counts[i]) / tilt_cell_counts[i];
    System system{make_cell({shape.sides, {}}), {}, {}};
    for (int i = 0; i < cell_counts[0] * cell_counts[1] * cell_counts[2]; i++) {
        const int corner[3] = {i % cell_counts[0], i / cell_counts[0] % cell_counts[1],
                               i / cell_counts[0] / cell_counts[1]};
        for (const Vector &center : crystal.centering)
            for (const Ion &ion : crystal.basis) {
                Vector s{};
                for (int axis = 0; axis < 3; axis++)
                    s[axis] = (corner[axis] + std::fmod(center[axis] + ion.fractional[axis], 1)) /
                              cell_counts[axis];
                system.add_atom(ion.charge, s);
            }
    }
    system.cell = make_cell(shape);
    return system;
}

// Whether the last atom is closer to an earlier one than like_distance (charges of equal sign) or
// unlike_distance.
bool has_last_atom_overlap(const System &system, double like_distance, double unlike_distance) {
    const auto &box_vectors = system.cell.edge;
    const int last = system.get_atom_count() - 1;
    for (int other = 0; other < last; other++) {
        Vector d{};
        for (int i = 0; i < 3; i++)
            d[i] = system.positions[3 * last + i] - system.positions[3 * other + i];
        const double min_distance =
            system.charges[last] * system.charges[other] > 0 ? like_distance : unlike_distance;
        double r2 = 0;
        for (int axis = 2; axis >= 0 && r2 < min_distance * min_distance; axis--) {
            const int images = static_cast<int>(d[axis] / box_vectors[axis][axis] + 64.5) - 64;
            for (int i = 0; i <= axis; i++) d[i] -= images * box_vectors[axis][i];
            r2 += d[axis] * d[axis];
        }
        if (r2 < min_distance * min_distance) return true;
    }
    return false;
}

// Random sequential addition of hard spheres, whose diameters shrink slightly after each rejected
// insertion.
void add_spheres(System &system, int count, const Values &charges, double like_distance,
                 double unlike_distance, Random &generator) {
    for (int rejection_count = 0; system.get_atom_count() < count;) {
        system.add_atom(charges[system.get_atom_count() % charges.size()],
                        {generator.draw_uniform(0, 1), generator.draw_uniform(0, 1),
                         generator.draw_uniform(0, 1)});
        const double shrink = std::pow(0.998, rejection_count);
        if (!has_last_atom_overlap(system, like_distance * shrink, unlike_distance * shrink)) {
            rejection_count = 0;
            continue;
        }
        rejection_count++;
        system.charges.pop_back();
        system.positions.resize(3 * system.charges.size());
    }
}

void add_hydrogens(System &system, Random &generator) {
    for (int oxygen = 0, count = system.get_atom_count(); oxygen < count; oxygen++) {
        const Vector first = generator.draw_direction();
        Vector second = generator.draw_direction();
        while (std::fabs(first[0] * second[0] + first[1] * second[1] + first[2] * second[2] +
                         0.33) > 0.1)
            second = generator.draw_direction();
        for (const Vector &bond : {first, second}) {
            system.charges.push_back(-system.charges[oxygen] / 2);
            for (int i = 0; i < 3; i++)
                system.positions.push_back(system.positions[3 * oxygen + i] + bond[i]);
        }
    }
}

// In a melt, like charges have a larger minimum distance than unlike ones, which gives realistic
// charge ordering.
System fill_fluid(Material material, const Shape &shape, Random &generator) {
    System system{make_cell(shape), {}, {}};
    const double volume = shape.sides[0] * shape.sides[1] * shape.sides[2];
    const auto get_even_count = [&](double density) {
        return 2 + 2 * static_cast<int>(density * volume / 2);
    };
    if (material == MELT) add_spheres(system, get_even_count(0.03), {1, -1}, 3.4, 2.4, generator);
    if (material == UNCORRELATED)
        add_spheres(system, get_even_count(0.05), {0.6, -0.6}, 0.5, 0.5, generator);
    if (material == WATER) {
        add_spheres(system, get_even_count(0.0334), {-0.8476}, 2.7, 2.7, generator);
        add_hydrogens(system, generator);
    }
    return system;
}

Shape draw_shape(Kind kind, double scale, Random &generator) {
    Shape shape{};
    for (double &side : shape.sides) side = std::max(7.0, scale * generator.draw_uniform(13, 24));
    const int special_axis = generator.draw_index(3);
    const Kind shape_kind =
        kind == TILTED ? static_cast<Kind>(LIQUID + generator.draw_index(3)) : kind;
    for (int axis = 0; axis < 3; axis++) {
        if (shape_kind == NEEDLE)
            shape.sides[axis] = axis == special_axis
                                    ? std::max(30.0, scale * generator.draw_log_uniform(60, 300))
                                    : generator.draw_uniform(6, 9);
        if (shape_kind == SHEET)
            shape.sides[axis] = axis == special_axis
                                    ? generator.draw_uniform(5, 8)
                                    : std::max(15.0, scale * generator.draw_uniform(30, 55));
    }
    const double max_tilt = kind == TILTED                                                    ? 2
                            : kind != DROPLET && kind != FILM && generator.draw_index(3) == 0 ? 0.5
                                                                                              : 0;
    for (double &tilt : shape.tilts)
        tilt = max_tilt * std::clamp(generator.draw_uniform(-1.2, 1.2), -1.0, 1.0);
    return shape;
}

// Keeps the atoms within the ellipsoid inscribed in an orthogonal box, regardless of their net
// charge.
void crop_to_ellipsoid(System &system) {
    System cropped{system.cell, {}, {}};
    for (int atom = 0; atom < system.get_atom_count(); atom++) {
        Vector s{};
        for (int i = 0; i < 3; i++)
            s[i] =
                (system.positions[3 * atom + i] - system.cell.origin[i]) / system.cell.edge[i][i];
        if (std::hypot(s[0] - 0.5, s[1] - 0.5, s[2] - 0.5) < 0.5)
            cropped.add_atom(system.charges[atom], s);
    }
    system = cropped;
}

void expand_box(rbe_cell &cell, int axis, double factor) {
    cell.origin[axis] -= (factor - 1) / 2 * cell.edge[axis][axis];
    cell.edge[axis][axis] *= factor;
}

// `scale` shrinks the box, for an accuracy and a cutoff that need many k-vectors.
void build_system(Case &test_case, Kind kind, double scale, Random &generator) {
    Shape shape = draw_shape(kind, kind == DROPLET ? std::max(scale, 0.7) : scale, generator);
    if (kind == GAS) {
        const double stretch = generator.draw_log_uniform(3, 16);
        for (double &side : shape.sides) side *= stretch;
        test_case.system = {make_cell(shape), {}, {}};
        add_spheres(test_case.system, 2 * static_cast<int>(generator.draw_log_uniform(1, 200)),
                    {1, -1}, 3, 3, generator);
        test_case.description = "ions";
        return;
    }
    const auto material = static_cast<Material>(kind <= WARM     ? CRYSTAL
                                                : kind == LIQUID ? MELT + generator.draw_index(2)
                                                                 : generator.draw_index(4));
    const Crystal &crystal =
        get_crystals()[generator.draw_index(static_cast<int>(get_crystals().size()))];
    test_case.system =
        material == CRYSTAL ? fill_crystal(crystal, shape) : fill_fluid(material, shape, generator);
    test_case.description = std::array{crystal.name, "melt", "water", "uncorrelated"}[material];
    test_case.is_bulk = kind <= TILTED && material != UNCORRELATED;
    if (material == CRYSTAL && kind != COLD)
        test_case.system = displace_atoms(test_case.system, generator.draw_uniform(0.03, 0.2), 0,
                                          generator.draw_index(1 << 30));
    if (kind == NET_CHARGE) {
        const double anion_fraction = generator.draw_index(4) ? generator.draw_uniform(0.8, 1) : 0;
        for (double &charge : test_case.system.charges) charge *= charge < 0 ? anion_fraction : 1;
    }
    if (kind == DROPLET) {
        crop_to_ellipsoid(test_case.system);
        const double factor = 1.3 + scale * generator.draw_log_uniform(0.5, 30);
        for (int axis = 0; axis < 3; axis++) expand_box(test_case.system.cell, axis, factor);
    }
    if (kind == FILM) {
        test_case.options.boundary = generator.draw_index(2) ? RBE_SLAB : RBE_PERIODIC;
        if (test_case.options.boundary == RBE_SLAB)
            expand_box(test_case.system.cell, 2, 1.3);
        else
            expand_box(test_case.system.cell, generator.draw_index(3),
                       generator.draw_uniform(2, 8));
    }
}

// The approximate number of symmetry groups of k-vectors that the accuracy requires, which
// determines the cost of a case.
double estimate_symmetry_group_count(const Case &test_case) {
    const double k_cutoff = -2 * std::log(test_case.options.accuracy) / test_case.options.cutoff;
    double kvector_count =
        test_case.options.boundary == RBE_SLAB ? test_case.options.slab_factor : 1;
    for (const auto &box_vector : test_case.system.cell.edge)
        kvector_count *=
            1 + k_cutoff * std::hypot(box_vector[0], box_vector[1], box_vector[2]) / (2 * M_PI);
    return kvector_count / 2;
}

} // namespace

System displace_atoms(const System &system, double jitter, double drift, unsigned seed) {
    Random generator(seed);
    const Vector shift = {generator.draw_uniform(-drift, drift),
                          generator.draw_uniform(-drift, drift),
                          generator.draw_uniform(-drift, drift)};
    System displaced = system;
    for (size_t i = 0; i < displaced.positions.size(); i++)
        displaced.positions[i] += shift[i % 3] + jitter * generator.draw_normal();
    return displaced;
}

Case make_case(unsigned seed) {
    Random generator(seed);
    const auto kind = static_cast<Kind>(seed % case_kinds.size());
    const double accuracy = std::pow(10, -3 - generator.draw_index(6));
    Case test_case{
        case_kinds[kind], "", {}, make_options(accuracy, generator.draw_uniform(5, 15)), 0, false};
    test_case.options.evaluator =
        std::array{RBE_GRID, RBE_DIRECT, RBE_CHEAPER}[generator.draw_index(3)];
    test_case.options.seed = seed;
    // From a third of room temperature in a vacuum, to room temperature in a solvent like water.
    test_case.kt = generator.draw_log_uniform(0.0006, 0.14);

    // One case in a hundred has an eight times higher cost limit.
    const double cost_factor = generator.draw_index(100) ? 1 : 8;
    for (int attempt = 0;; attempt++) {
        build_system(test_case, kind, std::pow(0.9, attempt), generator);
        const double symmetry_group_count = estimate_symmetry_group_count(test_case) / cost_factor,
                     atom_count = test_case.system.get_atom_count();
        const bool is_within_cost_limit =
            symmetry_group_count < 4e4 && atom_count < 1200 * cost_factor &&
            (test_case.options.evaluator != RBE_DIRECT || symmetry_group_count * atom_count < 6e6);
        if (atom_count >= 2 && (is_within_cost_limit || attempt >= 20)) break;
    }
    const auto &box_vectors = test_case.system.cell.edge;
    std::ostringstream text;
    text.precision(3);
    text << "seed " << seed << ": " << test_case.kind << " of " << test_case.description << ", "
         << test_case.system.get_atom_count() << " atoms, box " << box_vectors[0][0] << " x "
         << box_vectors[1][1] << " x " << box_vectors[2][2] << ", tilts " << box_vectors[1][0]
         << " " << box_vectors[2][0] << " " << box_vectors[2][1] << ", cutoff "
         << test_case.options.cutoff << ", accuracy " << accuracy;
    test_case.description = text.str();
    return test_case;
}
