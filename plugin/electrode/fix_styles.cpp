// rbefix_electrode.so: the ELECTRODE package's fixes, with their far pairs in a SIMD kernel.
#include "electrode/erfc_remainder.h"
#include "electrode/list_partition.h"
#include "electrode/missing_terms.h"
#include "host/device_styles.h"
#include "host/entry_points.h"

#include "ELECTRODE/fix_electrode_conq.h"
#include "ELECTRODE/fix_electrode_thermo.h"
#include "atom.h"
#include "comm.h"
#include "domain.h"
#include "error.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// The base fix has validated the arguments, and its eta is private. Returns 0 if any argument may
// be the keyword for a per-atom eta.
double parse_uniform_eta(LAMMPS *lmp, int narg, char **arg) {
    const auto is_keyword = [](const char *argument) { return std::strcmp(argument, "eta") == 0; };
    return std::any_of(arg + 5, arg + narg, is_keyword) ? 0
                                                        : utils::numeric(FLERR, arg[4], false, lmp);
}

// The base fix does all other work, on shorter neighbor lists. During setup it gets the full lists,
// since the matrix needs every pair.
template <class BaseFix>
class FixElectrodeRBE : public BaseFix, public MissingTerms {
public:
    FixElectrodeRBE(LAMMPS *lmp, int narg, char **arg)
        : BaseFix(lmp, narg, arg), eta(parse_uniform_eta(lmp, narg, arg)), lists(lmp),
          remainder(lmp, this->groupbit) {}

    void init() override {
        BaseFix::init();
        // Its iterative solver constrains the total charge of each electrode, whereas the field
        // acts on each atom.
        if (is_conq && lacks_finite_field())
            this->error->all(FLERR, "Fix electrode/conq gives wrong charges with 'ffield yes' and "
                                    "'algo cg' or 'algo mat_cg': use 'algo mat_inv'");
        const Result result = lists.init({this->groupbit, eta, is_matrix_free()});
        if (this->comm->me != 0) return;
        utils::logmesg(this->lmp, "RBE: fix " + std::string(this->style) +
                                      (result ? " computes the far pairs in a SIMD kernel\n"
                                              : " falls back to the base style, because " +
                                                    result.error() + "\n"));
    }

    // The list that only the matrix uses is an occasional list, and must be LAMMPS's original.
    void init_list(int id, NeighList *list) override {
        using enum versions::ElectrodeList;
        const bool is_matrix_only = id == among_electrodes && !is_matrix_free();
        NeighList *fix_list = is_matrix_only ? list : lists.get_view(id, list);
        BaseFix::init_list(id, fix_list);
        if (id == all_pairs || id == among_electrodes) electrode_list = fix_list;
        if (id == all_pairs || id == with_electrolyte) electrolyte_list = fix_list;
    }

    void setup_post_neighbor() override {
        lists.select_all_pairs();
        BaseFix::setup_post_neighbor();
    }

    void pre_force(int vflag) override {
        lists.select_near_pairs();
        BaseFix::pre_force(vflag);
    }

    void pre_reverse(int eflag, int vflag) override {
        lists.select_near_pairs();
        BaseFix::pre_reverse(eflag, vflag);
    }

    void *extract(const char *key, int &dimension) override {
        if (std::strcmp(key, MissingTerms::name) == 0) return static_cast<MissingTerms *>(this);
        return BaseFix::extract(key, dimension);
    }

    void add_to_potentials(double *potentials, bool from_electrolyte) override {
        lists.add_far_potentials(potentials, from_electrolyte);
        remainder.add_to_potentials(from_electrolyte ? *electrolyte_list : *electrode_list,
                                    potentials, from_electrolyte);
        if (from_electrolyte && lacks_finite_field()) add_finite_field(potentials);
    }

    void post_constructor() override {
        BaseFix::post_constructor();
        if (this->ffield) top_electrode = find_top_electrode();
    }

    void add_to_matrix(const bigint *row_indices, double **matrix) override {
        remainder.add_to_matrix(*electrode_list, row_indices, matrix);
    }

    double memory_usage() override { return BaseFix::memory_usage() + lists.get_memory_usage(); }

private:
    bool is_matrix_free() const { return this->algo == BaseFix::Algo::CG; }

    // LAMMPS applies the finite field's potential only when it inverts the matrix.
    bool lacks_finite_field() const {
        return this->ffield && this->algo != BaseFix::Algo::MATRIX_INV;
    }

    // Collective. Returns the index of the electrode that has the atom with the largest z, as for
    // LAMMPS's fix efield.
    int find_top_electrode() const {
        const Atom &atoms = *this->atom;
        double max_z[2] = {this->domain->boxlo[2], this->domain->boxlo[2]};
        for (int i = 0; i < atoms.nlocal; i++)
            for (int index = 0; index < 2; index++)
                if (atoms.mask[i] & this->group_bits[index])
                    max_z[index] = std::max(max_z[index], atoms.x[i][2]);
        MPI_Allreduce(MPI_IN_PLACE, max_z, 2, MPI_DOUBLE, MPI_MAX, this->world);
        return max_z[1] > max_z[0];
    }

    // The iterative solver targets each electrode's applied potential. This replaces that target
    // with the field's potential, in which the bottom electrode is the periodic continuation of the
    // top one.
    void add_finite_field(double *potentials) const {
        const Atom &atoms = *this->atom;
        const double top = this->group_psi[top_electrode],
                     bottom = this->group_psi[1 - top_electrode];
        for (int i = 0; i < atoms.nlocal; i++) {
            if (!(atoms.mask[i] & this->groupbit)) continue;
            const bool is_top = atoms.mask[i] & this->group_bits[top_electrode];
            const double periods = atoms.x[i][2] / this->domain->zprd + (is_top ? 0 : 1);
            potentials[i] += this->evscale * ((is_top ? top : bottom) - (bottom - top) * periods);
        }
    }

    static constexpr bool is_conq = std::is_same_v<BaseFix, FixElectrodeConq>;
    int top_electrode = 0;
    double eta;
    ListPartition lists;
    ErfcRemainder remainder;
    const NeighList *electrode_list = nullptr, *electrolyte_list = nullptr;
};

constexpr char conp[] = "electrode/conp", conq[] = "electrode/conq", thermo[] = "electrode/thermo";

} // namespace
} // namespace rbe

void rbe_register_electrode_styles(void *lmp, void *handle, void *registrar) {
    using namespace rbe;
    const Registry registry(lmp, handle, registrar);
    registry.add_fix("electrode/conp/rbe", make_host_fix<FixElectrodeRBE<FixElectrodeConp>, conp>);
    registry.add_fix("electrode/conq/rbe", make_host_fix<FixElectrodeRBE<FixElectrodeConq>, conq>);
    registry.add_fix("electrode/thermo/rbe",
                     make_host_fix<FixElectrodeRBE<FixElectrodeThermo>, thermo>);
}
