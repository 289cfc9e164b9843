#include "host/device_styles.h"

#include "comm.h"
#include "library.h"
#include "utils.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

bool has_gpu_backend() {
    return std::ranges::any_of(std::array{"cuda", "hip", "sycl"}, [](const char *api) {
        return lammps_config_accelerator("KOKKOS", "api", api) != 0;
    });
}

} // namespace

bool has_first_suffix(const LAMMPS *lmp, std::string_view suffix) {
    return lmp->suffix_enable && lmp->suffix && lmp->suffix == suffix;
}

bool is_kokkos_forced() {
    const char *kernels = std::getenv("RBE_KERNELS");
    return kernels && std::string_view(kernels) == "kokkos";
}

// A LAMMPS with a GPU backend rejects `-k on` without a GPU.
bool needs_device_styles(const LAMMPS *lmp) {
    return lmp->kokkos && has_first_suffix(lmp, "rbe") && (has_gpu_backend() || is_kokkos_forced());
}

std::string get_kokkos_style_name(LAMMPS *lmp, const char *category, const std::string &base_name) {
    const std::string name = base_name + "/kk";
    return has_style(lmp, category, name) ? name : base_name;
}

void log_device_command(LAMMPS *lmp) {
    if (!lmp->kokkos || !has_first_suffix(lmp, "kk") || lmp->comm->me != 0) return;
    utils::logmesg(lmp, std::string("RBE: -sf kk replaces no style; to use rbe, run lmp -k on ") +
                            (has_gpu_backend() ? "g 1 " : "") + "-sf hybrid rbe kk\n");
}

} // namespace rbe
