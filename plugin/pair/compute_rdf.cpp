#include "pair/compute_rdf.h"

#ifndef RBE_WITH_LAMMPS_SOURCE

void rbe::add_rdf_compute(const Registry & /*registry*/) {}

#else

#include "host/number_format.h"
#include "host/result.h"
#include "host/run_record.h"
#include "host/versions/style_tables.h"
#include "pair/rdf_columns.h"

#include "atom.h"
#include "comm.h"
#include "compute.h"
#include "group.h"
#include "neighbor.h"
#include "pair.h"
#include "update.h"

#include <algorithm>
#include <cmath>
#include <memory>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

Compute *make_base_rdf(LAMMPS *lmp, int narg, char **arg) {
    return versions::get_factory(versions::get_compute_table(lmp), "rdf")(lmp, narg, arg);
}

// The base compute checks the arguments and owns the array. Its result is the reference for the
// first evaluation, since its conventions differ between LAMMPS's releases.
class ComputeRdfRBE : public Compute {
public:
    ComputeRdfRBE(LAMMPS *lmp, int narg, char **arg)
        : Compute(lmp, narg, arg), base(make_base_rdf(lmp, narg, arg)),
          columns(lmp, groupbit, narg, arg) {
        array_flag = 1;
        extarray = base->extarray;
        size_array_rows = base->size_array_rows;
        size_array_cols = base->size_array_cols;
        array = base->array;
    }

    void init() override {
        (*base).*&ComputeRdfRBE::dynamic_user = dynamic_user;
        base->init();
        bin_width = 2 * array[0][0];
        counted_atom_count = atom->natoms;
        dynamic = group->dynamic[igroup] || dynamic_user;
        columns.count_atoms();
        support = check_support();
        is_reported = false;
    }

    void compute_array() override {
        invoked_array = update->ntimestep;
        dynamic |= counted_atom_count != atom->natoms;
        if (support && dynamic) columns.count_atoms();
        if (support) columns.count_pairs(size_array_rows, bin_width);
        if (support && is_verified) {
            columns.write_array(array);
        } else {
            base->compute_array();
            if (support) support = verify_array();
        }
        status.report(support ? "" : support.error());
        if (!std::exchange(is_reported, true) && comm->me == 0)
            utils::logmesg(
                lmp, "RBE: compute " + std::string(id) + " of style rdf " +
                         (support ? "is replaced"
                                  : "falls back to the base style, because " + support.error()) +
                         "\n");
    }

    double memory_usage() override { return base->memory_usage() + columns.get_bytes(); }

private:
    // The base compute counts only the pairs of its neighbor list.
    Result check_support() const {
        if (neighbor->nex_type || neighbor->nex_group || neighbor->nex_mol ||
            neighbor->includegroup)
            return std::unexpected("neigh_modify excludes pairs from its neighbor list");
        if (neighbor->style == Neighbor::MULTI || comm->mode != Comm::SINGLE)
            return std::unexpected("the cutoffs of neighbor multi depend on the atoms");
        if (force->pair && force->pair->finitecutflag)
            return std::unexpected("the pair style's cutoff depends on the atoms' sizes");
        if (!force->pair) return {}; // It then has a cutoff of its own.
        constexpr double rounding_margin = 1e-12;
        const double range = bin_width * size_array_rows;
        for (int i = 1; i <= atom->ntypes; i++)
            for (int j = i; j <= atom->ntypes; j++) {
                const double cutoff = columns.user_cutoff > 0 ? columns.user_cutoff
                                                              : std::sqrt(force->pair->cutsq[i][j]);
                if (columns.includes_types(i, j) && cutoff < range * (1 - rounding_margin))
                    return std::unexpected("types " + std::to_string(i) + " and " +
                                           std::to_string(j) + " are listed only up to " +
                                           format_number(cutoff) + ", below its range of " +
                                           format_number(range));
            }
        return {};
    }

    Result verify_array() {
        const std::vector<double> expected(
            array[0], array[0] + static_cast<ptrdiff_t>(size_array_rows) * size_array_cols);
        const auto matches_base = [&] {
            columns.write_array(array);
            return std::equal(expected.begin(), expected.end(), array[0], [](double a, double b) {
                return std::fabs(a - b) <= 1e-10 * std::fabs(a);
            });
        };
        bool is_equal = matches_base();
        if (!is_equal) {
            columns.centers_on_lower_type = !columns.centers_on_lower_type;
            is_equal = matches_base();
        }
        std::ranges::copy(expected, array[0]);
        is_verified = is_equal && !columns.is_center_ambiguous();
        if (is_equal) return {};
        return std::unexpected("its histograms differ from the base style's");
    }

    std::unique_ptr<Compute> base;
    RdfColumns columns;
    double bin_width = 0;
    bigint counted_atom_count = 0;
    StyleStatus status{lmp, Section::output, "compute", "rdf"};
    Result support;
    bool is_verified = false, is_reported = false;
};

// With KOKKOS, the atom map and the bond lists may be current only on the device.
void *make_rdf_compute(void *instance, int narg, char **arg) {
    auto *lmp = static_cast<LAMMPS *>(instance);
    return lmp->kokkos ? make_base_rdf(lmp, narg, arg) : new ComputeRdfRBE(lmp, narg, arg);
}

} // namespace

void add_rdf_compute(const Registry &registry) {
    registry.add_compute("rdf/rbe", make_rdf_compute);
}

} // namespace rbe

#endif
