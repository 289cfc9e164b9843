#include "kspace/setup_cache.h"

#include <algorithm>
#include <cmath>

namespace rbe {
namespace {

// Above this, the forces take longer than planning, and the cache would only cost memory.
constexpr int max_atom_count = 20000;

// All settings that can change without a new kspace_style command, which clears the cache.
std::vector<double> list_settings(const rbe_options &options, const rbe_cell &box) {
    std::vector<double> settings{options.accuracy,   options.force_unit, options.coulomb,
                                 options.cutoff,     options.g_ewald,    options.time_unit,
                                 options.pair_error, options.slab_factor};
    for (const int value : std::initializer_list<int>{
             options.batch, options.boundary, options.splitting, options.threads.count,
             options.accurate_potentials, options.potentials_omit_net_charge,
             options.ranks.take_device_memory})
        settings.push_back(value);
    settings.append_range(options.ranks.bricks.count);
    settings.append_range(box.origin);
    for (const auto &box_vector : box.edge) settings.append_range(box_vector);
    return settings;
}

} // namespace

void SetupCache::store(const rbe_options &options, const rbe_cell &box, const rbe_atoms &atoms,
                       const rbe_info &plan) {
    is_stored = atoms.count <= max_atom_count;
    if (!is_stored) return;
    settings = list_settings(options, box);
    positions.assign(atoms.positions, atoms.positions + 3 * ptrdiff_t{atoms.count});
    charges.assign(atoms.charges, atoms.charges + atoms.count);
    max_rms_displacement = 0.01 * std::min(plan.least_cutoff, options.cutoff);
}

bool SetupCache::is_reusable(const rbe_options &options, const rbe_cell &box,
                             const rbe_atoms &atoms, MPI_Comm world) const {
    int is_match =
        is_stored && settings == list_settings(options, box) &&
        std::equal(charges.begin(), charges.end(), atoms.charges, atoms.charges + atoms.count);
    double squared_displacement = 0;
    for (size_t i = 0; is_match && i < positions.size(); i++)
        squared_displacement += std::pow(atoms.positions[i] - positions[i], 2);
    is_match = is_match && squared_displacement <= atoms.count * std::pow(max_rms_displacement, 2);
    MPI_Allreduce(MPI_IN_PLACE, &is_match, 1, MPI_INT, MPI_MIN, world);
    return is_match;
}

} // namespace rbe
