// Seeded inputs for the real-space sum, and a brute-force reference over all pairs and images.
#pragma once

#include "rbe_pair.h"
#include "system.h"

#include <functional>

struct PairResult {
    Values forces, energies, virials;
    rbe_pair_totals totals{};
};

struct PairSystem : System {
    rbe_pair_options options{};
    rbe_potential potential = RBE_NO_POTENTIAL;
    int type_count = 1;
    std::vector<rbe_type_pair> pairs{{1, 0, 0, 0, 0, 0, 0, 0}};
    std::vector<int> types, first_partner;
    std::vector<rbe_bonded_partner> partners;
    rbe_bonds special_bonds{nullptr, nullptr, {0, 0.25, 0.8}, {0, 0, 0.5}};
    // If nonzero, the pair (i, j) is excluded where i + j is a multiple of this value.
    int exclusion_modulus = 0;
    bool slab = false;

    rbe_pair_model get_model() const {
        return {type_count, pairs.data(), potential, 4, 5.5, false, nullptr};
    }
    // The output arrays point into `result`, which is zeroed.
    rbe_pair_atoms get_pair_atoms(PairResult &result, bool per_atom = true) const;
};

// A jittered lattice with vacancies, in a box that may be tilted or shorter than the cutoff, with
// some atoms in distant periodic images. Types may have no charge, no van der Waals term or no
// interaction at all. A type_count of 0 derives the count from the seed.
PairSystem make_arbitrary_pair_system(unsigned seed, int type_count = 0);

// A system of that kind with the given potential, and with no Coulomb term.
PairSystem make_uncharged_pair_system(rbe_potential potential);

void perturb_positions(PairSystem &system, double max_displacement, unsigned seed);

// force_tolerance bounds the rms force error. It is multiplied by one length unit for energies, and
// by the cutoff for virials.
void expect_pair_results_close(const PairResult &actual, const PairResult &expected,
                               double force_tolerance, double cutoff);

// Has no code in common with the library: forces are numerical derivatives of the energy formula.
PairResult compute_reference_pairs(const PairSystem &system);

// Changes the charges, the types and the model of `system`, and checks `run_step` after each.
void expect_changes_are_detected(PairSystem &system, rbe_pair *pair,
                                 const std::function<PairResult()> &run_step);

class PairSolver {
public:
    explicit PairSolver(const PairSystem &system);
    PairResult run_step(const PairSystem &system, rbe_purpose purpose = RBE_EXACT,
                        bool tally_results = true);
    rbe_pair_info get_info() const { return rbe_pair_describe(get_handle()); }
    rbe_pair *get_handle() const { return pair.get(); }

private:
    std::unique_ptr<rbe_pair, void (*)(rbe_pair *)> pair{nullptr, rbe_pair_destroy};
};
