// The reduction over moving atoms that gives the temperature and the heating rate.
#include "context/device.h"

namespace rbe::device {

// Reduces to the doubles of an rbe_motion.
struct SumMotion {
    using value_type = double[]; // NOLINT(modernize-avoid-c-arrays): Kokkos's array reduction
    unsigned value_count;
    rbe_kokkos_moving_atoms atoms;

    KOKKOS_INLINE_FUNCTION void operator()(int atom, double *sums) const {
        if (!(atoms.group_masks[atom] & atoms.group_bits)) return;
        double speed_squared = 0;
        for (int axis = 0; axis < 3; axis++)
            speed_squared += load_element(atoms.velocities, atom, axis) *
                             load_element(atoms.velocities, atom, axis);
        const double mass = load_element(atoms.masses, atoms.types ? atoms.types[atom] : atom);
        rbe_motion_add(reinterpret_cast<rbe_motion *>(sums), load_element(atoms.charges, atom),
                       atoms.mass_unit * mass, speed_squared);
    }
};

} // namespace rbe::device

rbe_motion rbe_kokkos_measure_motion(const rbe_kokkos_moving_atoms *atoms) {
    using namespace rbe::device;
    rbe_motion motion{};
    const SumMotion kernel{sizeof motion / sizeof(double), *atoms};
    Kokkos::parallel_reduce("rbe::motion", Range(0, atoms->count), kernel,
                            UnmanagedView<double, Kokkos::HostSpace>(
                                reinterpret_cast<double *>(&motion), kernel.value_count));
    Space().fence();
    return motion;
}
