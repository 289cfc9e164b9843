// Adds the styles to a LAMMPS that they are compiled into. cmake/built_in.cmake lists this header
// with the minimize styles.
//
// Where the style tables are global, a generated source includes it once. Otherwise update.cpp
// includes it again inside Update's constructor, which runs after the instance's other style maps
// are filled. So it has no include guard.
#ifndef MINIMIZE_CLASS

namespace rbe {
// Each is a no-op in the LAMMPS versions that need the other.
bool add_styles_to_process();
void add_styles_to_instance(void *lmp);
inline const bool has_global_styles = add_styles_to_process();
} // namespace rbe

#elif defined(RBE_IN_UPDATE)

rbe::add_styles_to_instance(lmp);

#endif
