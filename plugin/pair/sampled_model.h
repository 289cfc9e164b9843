// The curves of a sampled pair style, fitted to its base style.
#pragma once

#include "host/result.h"
#include "host/source_classes.h"
#include "pair/base_probe.h"
#include "pair/pair_model.h"

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace rbe {

// All inputs are replicated, so all ranks have the same curves.
class SampledModel : public PairModel {
public:
    // Selects the curves of types i and j, for 1 <= i <= j.
    using CurveFilter = std::function<bool(int i, int j, rbe_curve_kind kind)>;

    SampledModel(const LAMMPS_NS::LAMMPS *lmp, LAMMPS_NS::Pair &base, BaseProbe &probe,
                 bool is_table, bool has_ewald_term)
        : lmp(lmp), base(base), probe(probe), is_table(is_table), has_ewald_term(has_ewald_term) {}

    // Fits the curves that have changed, and subtracts the samples from `sample_budget`. The error
    // is a reason to prefer the base style. If `may_abort` is false, the model is valid even then.
    Result update(const CurveFilter &has_curve, LAMMPS_NS::bigint &sample_budget, bool may_abort);
    // A table can change at any distance, which the cache does not detect.
    void clear_cache() { cache.clear(); }

    rbe_pair_model get_settings() const override;
    rbe_type_pair get_type_pair(int i, int j) const override;
    void raise_pending_error() const override;

private:
    struct Source {
        int i, j;
        rbe_curve_kind kind;
    };
    struct Fit {
        std::vector<rbe_curve_interval> intervals;
        double unresolved_fraction = 0;
        int last_update = 0, curve_index = 0; // in that update
    };

    double find_cutoff(const Source &source, std::vector<double> &samples);
    TableGrid get_table_grid(const Source &source) const;
    Result add_curve(const Source &source, int &curve_index);
    rbe_curve_value evaluate_exactly(int curve_index, double r_2);

    const LAMMPS_NS::LAMMPS *lmp;
    LAMMPS_NS::Pair &base;
    BaseProbe &probe;
    bool is_table, has_ewald_term;

    rbe_curve_set curve_set{};
    rbe_curve_tolerance tolerance{};
    std::vector<rbe_curve> curves;
    std::vector<Source> sources; // of each curve
    std::vector<rbe_type_pair_curves> type_pairs;
    // By the bytes of a few samples and of the fit's parameters. It merges equal curves, and spares
    // the fit when compute fep alternates between states.
    std::map<std::string, Fit> cache;
    int update_count = 0;

    std::mutex probe_mutex;
    std::optional<std::pair<Source, double>> pair_below_table; // with its r^2
};

} // namespace rbe
