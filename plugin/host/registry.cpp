#include "host/registry.h"

#include "host/versions/style_tables.h"

#include "library.h"

namespace rbe {
namespace {

// The argument of LAMMPS's plugin registration function.
template <class Factory>
struct PluginRecord {
    const char *version, *category, *name, *description, *author;
    Factory *factory;
    void *handle;
};

} // namespace

bool has_style(LAMMPS_NS::LAMMPS *lmp, const char *category, const std::string &name) {
    return lammps_has_style(lmp, category, name.c_str()) != 0;
}

template <class Factory, class Table>
void Registry::add_style(const char *category, const char *name, Factory *factory,
                         Table &styles) const {
    if (registrar) {
        PluginRecord<Factory> record{lmp->version, category, name, name, "the lammps-rbe authors",
                                     factory,      handle};
        reinterpret_cast<void (*)(void *, void *)>(registrar)(&record, lmp);
    }
    versions::insert_style(styles, name, factory, !registrar);
}

void Registry::add_pair(const char *name, lammpsplugin_factory1 *factory) const {
    add_style("pair", name, factory, versions::get_pair_table(lmp));
}

void Registry::add_bond(const char *name, lammpsplugin_factory1 *factory) const {
    add_style("bond", name, factory, versions::get_bond_table(lmp));
}

void Registry::add_angle(const char *name, lammpsplugin_factory1 *factory) const {
    add_style("angle", name, factory, versions::get_angle_table(lmp));
}

void Registry::add_dihedral(const char *name, lammpsplugin_factory1 *factory) const {
    add_style("dihedral", name, factory, versions::get_dihedral_table(lmp));
}

void Registry::add_improper(const char *name, lammpsplugin_factory1 *factory) const {
    add_style("improper", name, factory, versions::get_improper_table(lmp));
}

void Registry::add_kspace(const char *name, lammpsplugin_factory1 *factory) const {
    add_style("kspace", name, factory, versions::get_kspace_table(lmp));
}

void Registry::add_command(const char *name, lammpsplugin_factory1 *factory) const {
    add_style("command", name, factory, versions::get_command_table(lmp));
}

void Registry::add_compute(const char *name, lammpsplugin_factory2 *factory) const {
    add_style("compute", name, factory, versions::get_compute_table(lmp));
}

void Registry::add_fix(const char *name, lammpsplugin_factory2 *factory) const {
    add_style("fix", name, factory, versions::get_fix_table(lmp));
}

} // namespace rbe
