#include "constraints/shake.h"

#include "base/isa.h"

#include <stddef.h>

RBE_DECLARE_KERNELS(rbe_shake_kernels, shake, double);

bool rbe_solve_shake(rbe_isa isa, rbe_shake_shape shape, const rbe_shake_group *groups, int count,
                     const rbe_shake_step *step) {
    return RBE_SELECT_KERNELS(isa, shake, double)->solve(shape, groups, count, step);
}

void rbe_predict_positions(const rbe_shake_step *step, const double *velocities, double timestep,
                           double *restrict predicted) {
    for (ptrdiff_t atom = 0; atom < step->local_count; atom++) {
        const double force_scale =
            step->timestep_squared / step->masses[step->types ? step->types[atom] : atom];
        for (ptrdiff_t i = 3 * atom; i < 3 * atom + 3; i++)
            predicted[i] =
                step->positions[i] + timestep * velocities[i] + force_scale * step->forces[i];
    }
}
