/* rbeplugin.so. LAMMPS loads any plugin, and one built for another LAMMPS would crash or fail with
 * an undefined symbol. This file uses only LAMMPS's stable C interface: it compares the two builds
 * and, if they match, opens the style libraries in its own directory. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */

#include "library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef RBE_WITH_MPI
#include <mpi.h>
#endif

static const char no_mpi[] = "no MPI", open_mpi[] = "Open MPI",
                  other_mpi[] = "an MPICH-compatible MPI";

#if !defined(RBE_WITH_MPI)
#define BUILT_MPI no_mpi
#elif defined(OPEN_MPI)
#define BUILT_MPI open_mpi
#else
#define BUILT_MPI other_mpi
#endif

/* Only warns, since LAMMPS_PLUGIN_PATH loads the plugin into runs that do not use it. */
[[gnu::format(printf, 2, 3)]] static bool warn_not_loaded(void *lmp, const char *format, ...) {
    char text[2 * PATH_MAX] = "The rbe plugin was not loaded: ";
    const size_t prefix_length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-security.VAList): the analyzer misses C23's va_start */
    (void)vsnprintf(text + prefix_length, sizeof text - prefix_length, format, arguments);
    va_end(arguments);
    if (lammps_extract_setting(lmp, "world_rank") == 0) lammps_error(lmp, LMP_ERROR_WARNING, text);
    return false;
}

/* Recent development and maintenance builds report the version of the preceding release plus 1. */
static bool is_matching_version(int version) {
#ifdef RBE_LAMMPS_DEVELOPMENT
    if (version == RBE_LAMMPS_VERSION + 1) return true;
#endif
    return version == RBE_LAMMPS_VERSION;
}

static bool is_compatible_host(void *lmp) {
    if (!is_matching_version(lammps_version(lmp)))
        return warn_not_loaded(lmp, "it was built for LAMMPS version %d, and this is version %d",
                               RBE_LAMMPS_VERSION, lammps_version(lmp));
    const char *sizes = lammps_extract_setting(lmp, "tagint") == 8   ? "bigbig"
                        : lammps_extract_setting(lmp, "bigint") == 8 ? "smallbig"
                                                                     : "smallsmall";
    if (strcmp(sizes, RBE_LAMMPS_SIZES) != 0)
        return warn_not_loaded(lmp, "it was built for the integer sizes %s, and this LAMMPS has %s",
                               RBE_LAMMPS_SIZES, sizes);
    const char *mpi = !lammps_config_has_mpi_support()             ? no_mpi
                      : dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ? open_mpi
                                                                   : other_mpi;
    if (mpi != BUILT_MPI)
        return warn_not_loaded(lmp, "it was built with %s, and this LAMMPS has %s", BUILT_MPI, mpi);
#ifdef RBE_WITH_KOKKOS
    if (!lammps_config_accelerator("KOKKOS", "precision", RBE_KOKKOS_PREC) ||
        !lammps_config_accelerator("KOKKOS", "api", RBE_KOKKOS_API))
        return warn_not_loaded(
            lmp,
            "it was built for the KOKKOS package on %s in %s precision, which this LAMMPS lacks",
            RBE_KOKKOS_API, RBE_KOKKOS_PREC);
    if (lammps_config_accelerator("KOKKOS", "layout",
                                  strcmp(RBE_KOKKOS_LAYOUT, "legacy") ? "legacy" : "default"))
        return warn_not_loaded(
            lmp, "it was built for the %s KOKKOS_LAYOUT, and this LAMMPS has a different one",
            RBE_KOKKOS_LAYOUT);
#endif
    return true;
}

static bool load_styles(void *lmp, void *handle, void *registrar, const char *directory,
                        const char *library, const char *entry_point) {
    char path[PATH_MAX + NAME_MAX + 2];
    (void)snprintf(path, sizeof path, "%s/%s", directory, library);
    /* It is never closed: LAMMPS may close a plugin before it deletes the style that is in use. */
    void *styles = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    void (*register_styles)(void *, void *, void *) = nullptr;
    if (styles) *(void **)&register_styles = dlsym(styles, entry_point);
    if (register_styles) register_styles(lmp, handle, registrar);
    return register_styles != nullptr;
}

void lammpsplugin_init(void *lmp, void *handle, void *registrar);

__attribute__((visibility("default"))) void lammpsplugin_init(void *lmp, void *handle,
                                                              void *registrar) {
    if (!is_compatible_host(lmp)) return;
    Dl_info library_info;
    char directory[PATH_MAX];
    if (!dladdr(no_mpi, &library_info) || !realpath(library_info.dli_fname, directory)) {
        warn_not_loaded(lmp, "it cannot determine its directory");
        return;
    }
    *strrchr(directory, '/') = '\0';
    if (!load_styles(lmp, handle, registrar, directory, RBE_STYLES_LIBRARY,
                     "rbe_register_styles")) {
        warn_not_loaded(lmp, "it needs %s in the same directory, built for this LAMMPS: %s",
                        RBE_STYLES_LIBRARY, dlerror());
        return;
    }
#ifdef RBE_ELECTRODE_LIBRARY
    /* These fixes derive from classes of packages that a host may lack. */
    static const struct {
        const char *package, *library, *entry_point;
    } fix_libraries[] = {
#ifdef RBE_RIGID_LIBRARY
        {"RIGID", RBE_RIGID_LIBRARY, "rbe_register_rigid_styles"},
#endif

        {"ELECTRODE", RBE_ELECTRODE_LIBRARY, "rbe_register_electrode_styles"}};
    for (size_t i = 0; i < sizeof fix_libraries / sizeof *fix_libraries; i++)
        if (lammps_config_has_package(fix_libraries[i].package) &&
            !load_styles(lmp, handle, registrar, directory, fix_libraries[i].library,
                         fix_libraries[i].entry_point))
            warn_not_loaded(lmp,
                            "its fixes for the %s package need %s in the same directory, built for "
                            "this LAMMPS: %s",
                            fix_libraries[i].package, fix_libraries[i].library, dlerror());
#endif
}
