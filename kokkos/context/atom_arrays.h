// Access to the caller's per-atom arrays from kernels, with four-site water.
#pragma once

#include "context/device.h"

extern "C" {
#include "base/waters.h"
}

namespace rbe::device {

// The position of an atom's charge: the M site for an oxygen of arrays.hydrogens.
KOKKOS_INLINE_FUNCTION double get_site_coordinate(const rbe_kokkos_arrays &arrays, int atom,
                                                  int axis) {
    const double position = load_element(arrays.positions, atom, axis);
    const int *hydrogens = arrays.hydrogens ? arrays.hydrogens + 2 * int64_t{atom} : nullptr;
    if (!hydrogens || hydrogens[0] < 0) return position;
    return rbe_compute_m_site(arrays.alpha, position,
                              load_element(arrays.positions, hydrogens[0], axis),
                              load_element(arrays.positions, hydrogens[1], axis));
}

// One output array.
struct OutputArray {
    rbe_kokkos_array target{};
    const int *hydrogens = nullptr;
    double alpha = 0;
    bool is_shared = false; // several threads may add to the same site

    // Distributes an M site's `value` over its three atoms, except for `oxygen_part`.
    KOKKOS_INLINE_FUNCTION void add_site_value(int atom, int column, double value,
                                               double oxygen_part = 0) const {
        if (hydrogens && hydrogens[2 * int64_t{atom}] >= 0) {
            const double hydrogen_part = alpha * (value - oxygen_part);
            for (int i = 0; i < 2; i++)
                add_element(hydrogens[2 * int64_t{atom} + i], column, hydrogen_part / 2);
            value -= hydrogen_part;
        }
        add_element(atom, column, value);
    }

    KOKKOS_INLINE_FUNCTION void add_element(int atom, int column, double value) const {
        const int64_t index = atom * target.atom_stride + column * target.component_stride;
        if (target.single_precision)
            add_typed_element<float>(index, value);
        else
            add_typed_element<double>(index, value);
    }

private:
    template <class Value>
    KOKKOS_INLINE_FUNCTION void add_typed_element(int64_t index, double value) const {
        Value *const sum = static_cast<Value *>(target.data) + index;
        if (hydrogens || is_shared)
            Kokkos::atomic_add(sum, static_cast<Value>(value));
        else
            *sum += static_cast<Value>(value);
    }
};

} // namespace rbe::device
