// LAMMPS's tables of style factories. Up to 4 Jul 2026 each instance has a std::map for each
// category. From 2 Sep 2026 on the process has one CreatorRegistry for each.
#pragma once

#include "force.h"
#include "input.h"
#include "lammps.h"
#include "modify.h"

#include <map>
#include <string>

namespace rbe::versions {

template <class Force>
concept HasStyleMaps = requires(Force force) { force.pair_map; };
constexpr bool has_global_style_tables = !HasStyleMaps<LAMMPS_NS::Force>;

// Defines get_<category>_table(lmp). Where the tables are global, lmp may be null.
#define RBE_STYLE_TABLE(category, Owner, owner)                                                    \
    template <class OwnerClass = LAMMPS_NS::Owner>                                                 \
    auto &get_##category##_table([[maybe_unused]] const auto *lmp) {                               \
        if constexpr (requires { OwnerClass::category##_styles(); })                               \
            return OwnerClass::category##_styles();                                                \
        else                                                                                       \
            return *lmp->owner->category##_map;                                                    \
    }
RBE_STYLE_TABLE(pair, Force, force)
RBE_STYLE_TABLE(bond, Force, force)
RBE_STYLE_TABLE(angle, Force, force)
RBE_STYLE_TABLE(dihedral, Force, force)
RBE_STYLE_TABLE(improper, Force, force)
RBE_STYLE_TABLE(kspace, Force, force)
RBE_STYLE_TABLE(command, Input, input)
RBE_STYLE_TABLE(compute, Modify, modify)
RBE_STYLE_TABLE(fix, Modify, modify)
#undef RBE_STYLE_TABLE

// Covers the cases that LAMMPS's plugin registrar does not. It skips a style that any instance has
// loaded, although each instance has its own maps; and built-in styles have no registrar.
template <class Creator>
void insert_style(std::map<std::string, Creator> &table, const char *name, auto *factory,
                  bool /*is_built_in*/) {
    table.emplace(name, reinterpret_cast<Creator>(factory));
}

template <template <class> class Table, class Creator>
    requires has_global_style_tables
void insert_style(Table<Creator> &table, const char *name, auto *factory, bool is_built_in) {
    // The type is incomplete with an installed LAMMPS's headers, which are used only for plugins.
    if constexpr (requires { table.add_builtin(name, nullptr); })
        if (is_built_in) table.add_builtin(name, reinterpret_cast<Creator>(factory));
}

// The style must exist. This needs has_factory_access.
auto get_factory(const auto &table, const std::string &name) {
    if constexpr (requires { table.at(name); })
        return table.at(name);
    else
        return table.find(name);
}

#ifdef RBE_WITH_LAMMPS_SOURCE
constexpr bool has_factory_access = true;
#else
constexpr bool has_factory_access = !has_global_style_tables;
#endif

// Returns null without has_factory_access. The caller owns the command.
LAMMPS_NS::Command *make_command(auto *lmp, const std::string &name) {
    if constexpr (has_factory_access) return get_factory(get_command_table(lmp), name)(lmp);
    return nullptr;
}

} // namespace rbe::versions
