// Describes LAMMPS's dual views to the kernels. Only files of the device compiler include this.
#pragma once

#include "rbe_kokkos.h"

#include "kokkos_type.h"

namespace rbe {

template <class DualView>
rbe_kokkos_array get_device_array(DualView &dual_view) {
    const auto view = dual_view.template view<LMPDeviceType>();
    using View = decltype(view);
    return {view.data(), static_cast<int64_t>(view.stride(0)),
            View::rank == 1 ? 0 : static_cast<int64_t>(view.stride(View::rank - 1)),
            sizeof(typename View::value_type) == sizeof(float)};
}

} // namespace rbe
