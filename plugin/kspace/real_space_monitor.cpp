#include "kspace/real_space_monitor.h"

#include "atom.h"
#include "domain.h"
#include "update.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// A strain of 1% is within the thermal displacement that the error model allows for.
constexpr double volume_tolerance = 0.03;
constexpr double charge_tolerance = 0.05;

// A check costs about as much as one step of 5,000 atoms, so these keep it below 1% of a run.
constexpr bigint min_interval = 256, atom_steps_per_check = 500000;

} // namespace

RealSpaceMonitor::State RealSpaceMonitor::measure_state() const {
    double charge_squared = 0;
    if (tracks_charges) {
        for (int i = 0; i < atom->nlocal; i++) charge_squared += atom->q[i] * atom->q[i];
        MPI_Allreduce(MPI_IN_PLACE, &charge_squared, 1, MPI_DOUBLE, MPI_SUM, world);
    }
    return {update->ntimestep, domain->xprd * domain->yprd * domain->zprd,
            charge_squared / std::sqrt(std::max(1.0, static_cast<double>(atom->natoms)))};
}

void RealSpaceMonitor::start_run(bool has_variable_charges) {
    tracks_charges = has_variable_charges;
    last_checked = measure_state();
}

bool RealSpaceMonitor::is_check_due() {
    const State current = measure_state();
    const bigint interval =
        std::max(min_interval, atom_steps_per_check / std::max<bigint>(atom->natoms, 1));
    const bool is_due = std::abs(current.timestep - last_checked.timestep) >= interval ||
                        std::fabs(current.volume / last_checked.volume - 1) > volume_tolerance ||
                        current.charge_factor > (1 + charge_tolerance) * last_checked.charge_factor;
    if (is_due) last_checked = current;
    return is_due;
}

} // namespace rbe
