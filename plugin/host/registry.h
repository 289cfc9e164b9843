// Registers styles with LAMMPS, and queries which styles exist.
#pragma once

#include <string>

namespace LAMMPS_NS {
class Fix;
class LAMMPS;
} // namespace LAMMPS_NS

// LAMMPS's factory types, named as in lammpsplugin.h, which it does not install.
using lammpsplugin_factory1 = void *(void *lmp);
using lammpsplugin_factory2 = void *(void *lmp, int narg, char **arg);

namespace rbe {

template <class Style>
void *make_fix(void *lmp, int narg, char **arg) {
    return static_cast<LAMMPS_NS::Fix *>(
        new Style(static_cast<LAMMPS_NS::LAMMPS *>(lmp), narg, arg));
}

bool has_style(LAMMPS_NS::LAMMPS *lmp, const char *category, const std::string &name);

// Names must be string literals. A factory returns its style as a pointer to LAMMPS's base class.
class Registry {
public:
    // Takes the arguments of an entry point.
    Registry(void *lmp, void *handle, void *registrar)
        : lmp(static_cast<LAMMPS_NS::LAMMPS *>(lmp)), handle(handle), registrar(registrar) {}

    // Null for built-in styles that are registered process-wide, before any instance exists.
    LAMMPS_NS::LAMMPS *get_instance() const { return lmp; }

    void add_pair(const char *name, lammpsplugin_factory1 *factory) const;
    void add_bond(const char *name, lammpsplugin_factory1 *factory) const;
    void add_angle(const char *name, lammpsplugin_factory1 *factory) const;
    void add_dihedral(const char *name, lammpsplugin_factory1 *factory) const;
    void add_improper(const char *name, lammpsplugin_factory1 *factory) const;
    void add_kspace(const char *name, lammpsplugin_factory1 *factory) const;
    void add_command(const char *name, lammpsplugin_factory1 *factory) const;
    void add_compute(const char *name, lammpsplugin_factory2 *factory) const;
    void add_fix(const char *name, lammpsplugin_factory2 *factory) const;

private:
    template <class Factory, class Table>
    void add_style(const char *category, const char *name, Factory *factory, Table &styles) const;

    LAMMPS_NS::LAMMPS *lmp;
    void *handle, *registrar;
};

} // namespace rbe
