#include "pair/base_model.h"

#include "host/string_stream.h"
#include "pair/sampled_styles.h"

#include "pair.h"

#include <cmath>
#include <cstdio>
#include <cstring>
#include <string>
#include <utility>

using LAMMPS_NS::Pair;

namespace rbe {
namespace {

std::string write_record(Pair &style, void (Pair::*write)(FILE *)) {
    return write_to_string([&](FILE *stream) { (style.*write)(stream); });
}

// write_restart() writes only the type pairs whose setflag is set, which excludes mixed pairs.
std::string write_record_for_types(Pair &style, int type_count, const TypeMap &type_map) {
    std::vector<int> saved_flags;
    for (int i = 1; i <= type_count; i++)
        for (int j = i; j <= type_count; j++)
            saved_flags.push_back(
                std::exchange(style.setflag[i][j], type_map.contains(i) && type_map.contains(j)));
    std::string record = write_record(style, &Pair::write_restart);
    auto saved_flag = saved_flags.begin();
    for (int i = 1; i <= type_count; i++)
        for (int j = i; j <= type_count; j++) style.setflag[i][j] = *saved_flag++;
    return record;
}

bool is_switched(rbe_potential potential) { return rbe_get_potential_info(potential)->is_switched; }

} // namespace

const std::vector<BaseStyleInfo> &get_base_styles() {
    static const std::vector<BaseStyleInfo> styles = [] {
        std::vector<BaseStyleInfo> found;
        for (int index = 0; const auto *info = rbe_get_potential_info(rbe_potential(index));
             index++)
            for (const rbe_style_info &style : info->styles)
                if (style.name) found.push_back({style, rbe_potential(index)});
        for (const SampledStyleInfo &style : get_sampled_styles())
            found.push_back({{style.name, style.has_ewald_term(), 0, nullptr}, RBE_TABULATED});
        return found;
    }();
    return styles;
}

// A record holds the settings, and then for each type pair its setflag, followed by the
// coefficients if that is 1.
std::expected<BaseModel, std::string> BaseModel::read_record(Pair &base, const BaseStyleInfo &info,
                                                             int type_count,
                                                             const TypeMap &type_map,
                                                             bool is_shifted) {
    BaseModel model;
    model.row_of_type.resize(type_count + 1);
    for (int type = 1; type <= type_count; type++)
        if (type_map.contains(type)) model.row_of_type[type] = model.row_count++;
    const auto count_pairs = [](size_t count) { return count * (count + 1) / 2; };
    const size_t value_bytes = info.value_count * sizeof(double);
    size_t offset = write_record(base, &Pair::write_restart_settings).size();
    const std::string record = write_record_for_types(base, type_count, type_map);
    const size_t expected_size =
        offset + count_pairs(type_count) * sizeof(int) + count_pairs(model.row_count) * value_bytes;
    if (record.size() != expected_size)
        return std::unexpected("its restart record has " + std::to_string(record.size()) +
                               " bytes, expected " + std::to_string(expected_size));

    model.info = info;
    model.is_shifted = is_shifted && !is_switched(info.potential);
    model.coefficients.resize(count_pairs(model.row_count) * info.value_count);
    double *next = model.coefficients.data();
    for (int i = 1; i <= type_count; i++)
        for (int j = i; j <= type_count; j++) {
            offset += sizeof(int);
            if (!type_map.contains(i) || !type_map.contains(j)) continue;
            std::memcpy(next, &record[offset], value_bytes);
            offset += value_bytes;
            next += info.value_count;
        }
    model.settings.allows_undefined_terms = true;
    model.settings.potential = info.potential;
    if (is_switched(info.potential)) {
        double cutoffs[2]; // the first two settings
        std::memcpy(cutoffs, record.data(), sizeof cutoffs);
        model.settings.switch_from = std::fabs(cutoffs[0]);
        model.settings.switch_to = cutoffs[1];
    }
    int dimension = 0;
    if (const void *type = base.extract("typeH", dimension))
        model.hydrogen_type = *static_cast<const int *>(type);
    return model;
}

rbe_type_pair BaseModel::get_type_pair(int i, int j) const {
    const size_t row = row_of_type[i], column = row_of_type[j];
    const size_t pairs_before = row * (2 * size_t(row_count) - row + 1) / 2;
    rbe_type_pair pair =
        info.convert(&coefficients[(pairs_before + column - row) * info.value_count]);
    if (info.potential == RBE_NO_POTENTIAL) return pair;
    pair.coulomb_scale = info.has_coulomb;
    if (is_switched(info.potential)) pair.cutoff = settings.switch_to;
    if (is_shifted && pair.cutoff > 0)
        pair.shift = rbe_evaluate_vdw_term(&settings, &pair, pair.cutoff * pair.cutoff).energy;
    pair.cutoff = std::fabs(pair.cutoff);
    if (i == hydrogen_type || j == hydrogen_type) pair.cutoff = 0;
    return pair;
}

double BaseModel::get_vdw_cutoff(int i, int j) const {
    const rbe_type_pair pair = get_type_pair(i, j);
    return pair.a != 0 || pair.b != 0 || pair.d != 0 ? pair.cutoff : 0;
}

} // namespace rbe
