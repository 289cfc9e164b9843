#include "bonded/term_evaluator.h"

#include "host/argument_pointers.h"
#include "host/core_error.h"
#include "host/parallel.h"
#include "host/string_stream.h"

#include "atom.h"
#include "error.h"
#include "force.h"
#include "pair.h"

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

// Dihedral fourier cannot write a record with unset types, as a hybrid's sub-style has.
void initialize_unset_types(BaseTerms &base) {
    const std::span<int> flags = base.get_set_flags();
    for (size_t type = 1; type < flags.size(); type++) {
        if (flags[type]) continue;
        std::vector<std::string> words{std::to_string(type), "1", "0", "0", "0"};
        base.set_base_coefficients(static_cast<int>(words.size()),
                                   make_argument_pointers(words).data());
        flags[type] = 0;
    }
}

} // namespace

TermEvaluator::TermEvaluator(LAMMPS *lmp, const rbe_bonded_style &info)
    : Pointers(lmp), info(info), kernels(rbe_create_bonded(&info), rbe_destroy_bonded) {
    if (!kernels) throw std::bad_alloc();
}

std::expected<bool, std::string> TermEvaluator::read_coefficients(BaseTerms &base) {
    if (!info.columns) initialize_unset_types(base);
    const std::span<int> flags = base.get_set_flags().subspan(1);
    std::string bytes = write_to_string([&](FILE *file) { base.write_base_record(file); });
    const bool has_changed = bytes != record || !std::ranges::equal(flags, set_flags);
    if (has_changed) {
        record.clear();
        const rbe_bonded_record source{bytes.data(), bytes.size(), static_cast<int>(flags.size()),
                                       base.get_set_flags().data()};
        rbe_error message{};
        const rbe_status status = rbe_set_bonded_coefficients(kernels.get(), &source, &message);
        if (status == RBE_NO_MEMORY) error->one(FLERR, get_error_message(status, message));
        if (status != RBE_OK) return std::unexpected(get_error_message(status, message));
        record = std::move(bytes);
        set_flags.assign(flags.begin(), flags.end());
    }
    if (has_pairs_14())
        if (const Result result = read_pairs_14(); !result) return std::unexpected(result.error());
    return has_changed;
}

// The base style's init_style() has checked that the pair style has these values.
Result TermEvaluator::read_pairs_14() {
    int dimension = 0;
    const auto extract = [&]<class Value>(const char *name, Value &value) {
        value = *static_cast<Value *>(force->pair->extract(name, dimension));
    };
    int is_implicit = 0, is_unshifted = 1;
    extract("implicit", is_implicit);
    if (is_implicit) return std::unexpected("the pair style has an implicit solvent");
    pairs_14 = {};
    pairs_14.repulsions = static_cast<double **>(force->pair->extract("lj14_3", dimension));
    pairs_14.dispersions = static_cast<double **>(force->pair->extract("lj14_4", dimension));
    if (info.pairs_14 != RBE_SHIFTED_14) return {};

    double inner_cutoff = 0, outer_cutoff = 0, coulomb_cutoff = 0;
    extract("dihedflag", is_unshifted);
    extract("cut_lj_inner", inner_cutoff);
    extract("cut_lj", outer_cutoff);
    extract("cut_coul", coulomb_cutoff);
    pairs_14.shift_6 = std::pow(inner_cutoff * outer_cutoff, -3);
    pairs_14.shift_12 = pairs_14.shift_6 * pairs_14.shift_6;
    pairs_14.inverse_cutoff = is_unshifted ? 0 : 1 / coulomb_cutoff;
    return {};
}

rbe_pairs_14 TermEvaluator::get_pairs_14() const {
    rbe_pairs_14 pairs = pairs_14;
    pairs.charges = atom->q;
    pairs.atom_types = atom->type;
    pairs.coulomb_constant = force->qqrd2e;
    return pairs;
}

rbe_bonded_job TermEvaluator::make_job(const TermList &list) const {
    rbe_bonded_job job{};
    job.atom_count = atom->nlocal + atom->nghost;
    job.updated_count = force->newton_bond ? job.atom_count : atom->nlocal;
    if (list.count == 0) return job;
    job.terms = list.rows[0];
    job.term_count = list.count;
    job.positions = atom->x[0];
    job.has_padded_positions = job.atom_count < atom->nmax;
    job.forces = atom->f[0];
    job.pairs_14 = get_pairs_14();
    job.isa = RBE_ISA_BEST;
    job.threads = make_openmp_threads(get_suffix_thread_count(*lmp));
    return job;
}

rbe_bonded_result TermEvaluator::evaluate(const rbe_bonded_job &job) {
    rbe_bonded_result result{};
    if (!rbe_evaluate_bonded(kernels.get(), &job, &result))
        error->one(FLERR, "Bonded style " + std::string(info.name) +
                              "/rbe cannot allocate memory for " + std::to_string(job.term_count) +
                              " terms on " + std::to_string(job.threads.count) + " threads");
    return result;
}

} // namespace rbe
