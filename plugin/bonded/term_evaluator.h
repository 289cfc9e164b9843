// The SIMD kernels of one bonded style, with its coefficients, on LAMMPS's host arrays.
#pragma once

#include "bonded/base_terms.h"
#include "bonded/bonded.h"
#include "host/result.h"

#include "pointers.h"

#include <memory>
#include <string>

namespace rbe {

class TermEvaluator : protected LAMMPS_NS::Pointers {
public:
    TermEvaluator(LAMMPS_NS::LAMMPS *lmp, const rbe_bonded_style &info);

    // Reads the base style's restart record, and returns whether it has changed.
    std::expected<bool, std::string> read_coefficients(BaseTerms &base);

    // For all terms of `list`, in double precision and without totals.
    rbe_bonded_job make_job(const TermList &list) const;
    // Raises a LAMMPS error if allocation fails.
    rbe_bonded_result evaluate(const rbe_bonded_job &job);

    rbe_bonded_model get_model() const { return rbe_get_bonded_model(kernels.get()); }
    bool has_pairs_14() const { return get_model().has_pairs_14; }
    rbe_pairs_14 get_pairs_14() const;
    size_t get_bytes() const { return rbe_get_bonded_bytes(kernels.get()); }

private:
    Result read_pairs_14();

    const rbe_bonded_style &info;
    std::unique_ptr<rbe_bonded, void (*)(rbe_bonded *)> kernels;
    std::string record; // that the kernels hold, or empty
    std::vector<int> set_flags;
    rbe_pairs_14 pairs_14{};
};

} // namespace rbe
