#include "pair/rdf_columns.h"

#include "host/core_error.h"
#include "pair/histogram.h"

#include "atom.h"
#include "domain.h"
#include "error.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <string_view>

using namespace LAMMPS_NS;

namespace rbe {

RdfColumns::RdfColumns(LAMMPS *lmp, int group_bit, int narg, char **arg)
    : Pointers(lmp), group_bit(group_bit), class_of_type(atom->ntypes + 1, -1), topology(lmp) {
    const auto read_range = [&](const char *text) {
        TypeRange range{};
        utils::bounds_typelabel(FLERR, text, 1, atom->ntypes, range.low, range.high, lmp,
                                Atom::ATOM);
        return range;
    };
    for (int k = 4; k + 1 < narg; k += 2)
        if (std::string_view(arg[k]) == "cutoff")
            user_cutoff = utils::numeric(FLERR, arg[k + 1], false, lmp);
        else
            columns.push_back({read_range(arg[k]), read_range(arg[k + 1])});
    if (columns.empty()) columns.push_back({{1, atom->ntypes}, {1, atom->ntypes}});

    const auto have_same_ranges = [this](int first, int second) {
        return std::ranges::all_of(columns, [=](const Column &column) {
            return column.center.contains(first) == column.center.contains(second) &&
                   column.neighbor.contains(first) == column.neighbor.contains(second);
        });
    };
    for (int type = 1; type <= atom->ntypes; type++) {
        if (have_same_ranges(type, 0)) continue;
        const auto found = std::ranges::find_if(
            class_representatives, [&](int other) { return have_same_ranges(type, other); });
        class_of_type[type] = static_cast<int>(found - class_representatives.begin());
        if (found == class_representatives.end()) class_representatives.push_back(type);
    }
}

bool RdfColumns::includes_types(int i, int j) const {
    return std::ranges::any_of(columns, [=](const Column &column) {
        return (column.center.contains(i) && column.neighbor.contains(j)) ||
               (column.center.contains(j) && column.neighbor.contains(i));
    });
}

void RdfColumns::count_atoms() {
    atom_counts.assign(atom->ntypes + 1, 0);
    for (int i = 0; i < atom->nlocal; i++)
        if (atom->mask[i] & group_bit) atom_counts[atom->type[i]]++;
    MPI_Allreduce(MPI_IN_PLACE, atom_counts.data(), atom->ntypes + 1, MPI_DOUBLE, MPI_SUM, world);
}

void RdfColumns::count_pairs(int new_bin_count, double new_bin_width) {
    bin_count = new_bin_count;
    bin_width = new_bin_width;
    const size_t total_count = static_cast<size_t>(atom->nlocal) + atom->nghost;
    std::vector<int> classes(total_count);
    const auto ignored = std::make_unique<bool[]>(total_count); // NOLINT(*-avoid-c-arrays)
    for (size_t i = 0; i < total_count; i++) {
        classes[i] = class_of_type[atom->type[i]];
        ignored[i] = classes[i] < 0 || !(atom->mask[i] & group_bit);
    }
    topology.find_bonded_partners(nullptr);
    rbe_pair_atoms atoms{};
    atoms.atoms.count = atom->nlocal;
    atoms.atoms.positions = atom->nlocal > 0 ? atom->x[0] : nullptr;
    atoms.ghosts = atom->nghost;
    atoms.types = classes.data();
    atoms.ignored = ignored.get();
    atoms.bonds = topology.get_bonds();

    const size_t class_count = class_representatives.size();
    std::vector<double> counts(class_count * class_count * bin_count);
    const rbe_histograms histograms{static_cast<int>(class_count), bin_count, 1 / bin_width,
                                    counts.data()};
    rbe_error core_error{};
    if (const rbe_status status = rbe_count_pair_distances(&atoms, &histograms, &core_error))
        error->one(FLERR, "Compute rdf/rbe: " + get_error_message(status, core_error));

    pair_counts.assign(columns.size() * bin_count, 0);
    for (size_t m = 0; m < columns.size(); m++)
        for (size_t k = 0; k < class_count * class_count; k++)
            if (columns[m].center.contains(class_representatives[k / class_count]) &&
                columns[m].neighbor.contains(class_representatives[k % class_count]))
                for (int bin = 0; bin < bin_count; bin++)
                    pair_counts[m * bin_count + bin] += counts[k * bin_count + bin];
    MPI_Allreduce(MPI_IN_PLACE, pair_counts.data(), static_cast<int>(pair_counts.size()),
                  MPI_DOUBLE, MPI_SUM, world);
}

double RdfColumns::sum_atom_counts(TypeRange range) const {
    double sum = 0;
    for (int type = range.low; type <= range.high; type++) sum += atom_counts[type];
    return sum;
}

void RdfColumns::write_array(double **array) const {
    const bool is_3d = domain->dimension == 3;
    const auto get_volume_fraction = [&](int bin) {
        const double r = bin * bin_width;
        return std::numbers::pi * r * r / (domain->xprd * domain->yprd) *
               (is_3d ? 4 * r / (3 * domain->zprd) : 1);
    };
    for (size_t m = 0; m < columns.size(); m++) {
        auto [center, neighbor] = columns[m];
        if (centers_on_lower_type && columns[m].is_descending()) std::swap(center, neighbor);
        const double center_count = sum_atom_counts(center);
        const double pair_count = center_count * sum_atom_counts(neighbor) -
                                  sum_atom_counts({std::max(center.low, neighbor.low),
                                                   std::min(center.high, neighbor.high)});
        double coordination = 0;
        for (int bin = 0; bin < bin_count; bin++) {
            const double count = pair_counts[m * bin_count + bin];
            const double shell_fraction = get_volume_fraction(bin + 1) - get_volume_fraction(bin);
            if (pair_count > 0) coordination += count / center_count;
            array[bin][1 + 2 * m] = pair_count > 0 ? count / (shell_fraction * pair_count) : 0;
            array[bin][2 + 2 * m] = coordination;
        }
    }
}

bool RdfColumns::is_center_ambiguous() const {
    bool is_ambiguous = false;
    for (size_t m = 0; m < columns.size(); m++) {
        if (!columns[m].is_descending() ||
            sum_atom_counts(columns[m].center) == sum_atom_counts(columns[m].neighbor))
            continue;
        const double *counts = &pair_counts[m * bin_count];
        is_ambiguous = *std::max_element(counts, counts + bin_count) == 0;
        if (!is_ambiguous) break;
    }
    return is_ambiguous;
}

double RdfColumns::get_bytes() const {
    return static_cast<double>(pair_counts.capacity() * sizeof(double) + topology.get_bytes());
}

} // namespace rbe
