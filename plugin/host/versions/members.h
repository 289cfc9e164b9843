// Members that only some LAMMPS versions have. They are detected, so that the releases between the
// tested ones build too.
#pragma once

namespace rbe::versions {

bool is_esp(const auto &pair) {
    if constexpr (requires { pair.espflag; }) return pair.espflag != 0;
    return false;
}

bool has_automatic_slab(const auto &kspace) {
    if constexpr (requires { kspace.slab_auto; }) return kspace.slab_auto != 0;
    return false;
}

void mark_kokkosable(auto &kspace) {
    if constexpr (requires { kspace.kokkosable; }) kspace.kokkosable = 1;
}

// Dihedral and improper styles support fix adapt only in recent versions.
void copy_reinit_flag(const auto &source, auto &target) {
    if constexpr (requires { source.reinitflag; }) target.reinitflag = source.reinitflag;
}

void *extract_value(auto &style, const char *name, int &dimension) {
    if constexpr (requires { style.extract(name, dimension); })
        return style.extract(name, dimension);
    return nullptr;
}

// Calls Fix::ev_init() through a member pointer, which has no default arguments.
void init_fix_tallies(auto &fix, auto ev_init, int eflag, int vflag) {
    if constexpr (requires { (fix.*ev_init)(eflag, vflag); })
        (fix.*ev_init)(eflag, vflag);
    else
        (fix.*ev_init)(eflag, vflag, /* allocates per-atom arrays */ 1);
}

// Sets the stages at which LAMMPS calls a fix, from its next initialization on.
void set_fix_mask(auto &modify, auto *fix, int mask) {
    if constexpr (requires { modify.clear_fix_mask(fix, mask); }) {
        modify.clear_fix_mask(fix, ~0);
        modify.set_fix_mask(fix, mask);
    } else {
        for (int index = 0; index < modify.nfix; index++)
            if (modify.fix[index] == fix) modify.fmask[index] = mask;
    }
}

} // namespace rbe::versions
