// Reads the potential of a LAMMPS pair style without that style's header. The source is its restart
// record, which is the only public form of its full state, and whose layout is stable across LAMMPS
// releases.
#pragma once

#include "pair/pair_model.h"
#include "pair/potential_info.h"
#include "pair/type_map.h"

#include <expected>
#include <string>
#include <vector>

namespace LAMMPS_NS {
class Pair;
}

namespace rbe {

// A pair style of src/pair/potentials/, with its potential.
struct BaseStyleInfo : rbe_style_info {
    rbe_potential potential;
};

// All styles that have an /rbe variant. Those of sampled_styles.h have RBE_TABULATED.
const std::vector<BaseStyleInfo> &get_base_styles();

class BaseModel : public PairModel {
public:
    // Reads the pairs among the types in `type_map`. Fails if the length of the record does not
    // match `info`. `is_shifted` is `pair_modify shift`.
    static std::expected<BaseModel, std::string>
    read_record(LAMMPS_NS::Pair &base, const BaseStyleInfo &info, int type_count,
                const TypeMap &type_map, bool is_shifted);

    rbe_pair_model get_settings() const override { return settings; }
    // init_one(i, j) must have run before the record was read.
    rbe_type_pair get_type_pair(int i, int j) const override;
    // 0 if the types have no van der Waals term.
    double get_vdw_cutoff(int i, int j) const;

private:
    BaseStyleInfo info{};
    rbe_pair_model settings{};
    std::vector<int> row_of_type; // index among the mapped types, in ascending order
    int row_count = 0;
    int hydrogen_type = 0; // of four-site water, or 0
    bool is_shifted = false;
    std::vector<double> coefficients; // the upper triangle of those rows, row by row
};

} // namespace rbe
