/* The functions that register the styles with LAMMPS. The loader finds them with dlsym(). They take
 * the arguments of lammpsplugin_init(); the last two are null if the styles are compiled in, and so
 * is the first if they are registered process-wide. */
#pragma once

extern "C" {
__attribute__((visibility("default"))) void rbe_register_styles(void *lmp, void *handle,
                                                                void *registrar);
__attribute__((visibility("default"))) void rbe_register_rigid_styles(void *lmp, void *handle,
                                                                      void *registrar);
__attribute__((visibility("default"))) void rbe_register_electrode_styles(void *lmp, void *handle,
                                                                          void *registrar);
}
