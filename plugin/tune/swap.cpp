#include "tune/swap.h"

#include "host/argument_pointers.h"
#include "host/known_styles.h"
#include "host/registry.h"
#include "host/source_classes.h"
#include "host/sub_styles.h"
#include "pair/omp_bonded_styles.h"
#include "pair/sampled_styles.h"

#include "comm.h"
#include "error.h"
#include "force.h"
#include "lammps.h"
#include "modify.h"
#include "pair.h"

#include <algorithm>
#include <cstdio>
#include <memory>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// The OPT and OPENMP variants have the same state as the base style. The other variants keep their
// data on a device, or need their own neighbor lists.
std::string get_rbe_style_name(std::string name) {
    if (utils::strmatch(name, "/omp$") || utils::strmatch(name, "/opt$"))
        name.erase(name.rfind('/'));
    return name + "/rbe";
}

// The restart record is the only public serialization of a pair style's full state.
void swap_style(LAMMPS *lmp, const SubStyle &style) {
    const bool is_writer = lmp->comm->me == 0;
    const std::unique_ptr<FILE, int (*)(FILE *)> state(is_writer ? std::tmpfile() : nullptr,
                                                       std::fclose);
    if (state) style.pair->write_restart(state.get());
    int is_stored =
        state && std::fflush(state.get()) == 0 && std::fseek(state.get(), 0, SEEK_SET) == 0;
    MPI_Bcast(&is_stored, 1, MPI_INT, 0, lmp->world);
    if (!is_stored) lmp->error->all(FLERR, "rbe/tune cannot write a temporary file");

    Pair *&pair = get_style_pointer(lmp->force, style.pair);
    const int compute = pair->compute_flag, tail = pair->tail_flag, trim = pair->trim_flag;
    // Delete the old style first: lj/charmmfsw's destructor resets the Coulomb constant.
    delete pair;
    int suffix_used = 0;
    pair = lmp->force->new_pair(get_rbe_style_name(style.name), 0, suffix_used);
    pair->read_restart(state.get());
    // Not every style's record has these.
    std::vector<std::string> settings{"tail", tail ? "yes" : "no", "neigh/trim",
                                      trim ? "yes" : "no"};
    pair->modify_params(static_cast<int>(settings.size()), make_argument_pointers(settings).data());
    pair->compute_flag = compute;
    // A hybrid style copied these from its sub-styles when it created them.
    Pair *top_level_pair = lmp->force->pair;
    for (int Pair::*member : {&Pair::comm_forward, &Pair::comm_reverse, &Pair::comm_reverse_off,
                              &Pair::no_virial_fdotr_compute})
        top_level_pair->*member = std::max(top_level_pair->*member, pair->*member);
}

} // namespace

Result substitute_rbe_pair_styles(LAMMPS *lmp) {
    const Force *force = lmp->force;
    if (lmp->kokkos) return std::unexpected("the KOKKOS package is on");
    if (const Result bonded = check_bonded_styles(lmp->force); !bonded)
        return std::unexpected(bonded.error() + " needs an /omp pair style");
    if (!find_computes(lmp, Trait::holds_pair_pointers).empty())
        return std::unexpected("compute fep holds pointers to their coefficients");
    if (are_sub_styles_opaque(force))
        return std::unexpected(std::string("a hybrid style cannot be changed ") +
                               without_source_clause);
    // The restart record of a sampled style may be incomplete, as that of `table` is.
    for (const SubStyle &style : get_sub_styles(lmp->force))
        if (!is_rbe_variant(style) && style.pair->allocated &&
            !find_sampled_style(strip_suffixes(style.name)) &&
            has_style(lmp, "pair", get_rbe_style_name(style.name)))
            swap_style(lmp, style);
    return {};
}

} // namespace rbe
