#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

rbe_status rbe_report_error(rbe_error *error, rbe_status status, const char *format, ...) {
    if (!error) return status;
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): the analyzer lacks C23's va_start.
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

const char *rbe_status_text(rbe_status status) {
    switch (status) {
    case RBE_OK:
        return "no error";
    case RBE_BAD_ACCURACY:
        return "accuracy must be between 1e-14 and 0.01";
    case RBE_BAD_SPLITTING:
        return "the Coulomb cutoff and g_ewald must be between 1e-30 and 1e30";
    case RBE_BAD_BATCH:
        return "batch must be between 1 and 16777216 k-vectors";
    case RBE_BAD_OPTION:
        return "an option is out of range: a unit, heating, damping_time, pair_error, slab_factor "
               "or an enumeration value";
    case RBE_BAD_CELL:
        return "invalid box: it is not finite, has zero volume, or is a slab whose first two box "
               "vectors are not in the xy plane";
    case RBE_BAD_ATOMS:
        return "an atom has a non-numeric position or charge (unstable simulation), or the atom "
               "count or arrays are invalid";
    case RBE_BAD_MODE:
        return "a k-vector is zero, exceeds kmax, or has a non-finite weight";
    case RBE_NO_CHARGES:
        return "the system has no charges, so gewald must be given";
    case RBE_NO_SUCH_ISA:
        return "the requested instruction set is not supported by this processor or build";
    case RBE_TOO_MANY_MODES:
        return "too many k-vectors to fit in memory: the box or gewald is too large";
    case RBE_GRID_TOO_COARSE:
        return "the grid evaluator cannot achieve the requested accuracy: use evaluator auto or "
               "direct";
    case RBE_NO_MEMORY:
        return "out of memory";
    case RBE_BAD_STEP:
        return "invalid step: unknown purpose, non-finite scale or timestep, or a cell combined "
               "with ghosts or neighbor lists";
    case RBE_BAD_MODEL:
        return "a pair coefficient, atom type or bond is NaN or out of range";
    case RBE_TOO_SHARP:
        return "g_ewald times the cutoff is too large for the pair kernel's polynomials";
    case RBE_TOO_MANY_ATOMS:
        return "a rank has more than 100 million atoms, ghosts and periodic images";
    case RBE_DEVICE_FAULT:
        return "a kernel failed on the device";
    case RBE_OUTSIDE_SLAB:
        return "an atom is beyond the slab's z limits: the simulation is unstable, or the box is "
               "too short along z";
    case RBE_HOST_ONLY:
        return "potentials require the SIMD back end, not a device back end";
    }
    return "unknown status";
}
