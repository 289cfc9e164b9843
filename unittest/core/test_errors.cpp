// Tests that each cause of a status has a message with the parameter and its value, and that a
// successful call clears the message.
#include "simulated_ranks.h"

#include "rbe_pair.h"

#include <source_location>

namespace {

class ErrorMessages : public testing::Test {
protected:
    ErrorMessages() { options.error = pair_options.error = &error; }

    void expect_error(rbe_status actual, rbe_status expected, const char *substring,
                      std::source_location caller = std::source_location::current()) const {
        const testing::ScopedTrace trace(caller.file_name(), static_cast<int>(caller.line()),
                                         substring);
        EXPECT_EQ(actual, expected);
        EXPECT_PRED_FORMAT2(testing::IsSubstring, substring, error.message);
    }

    void expect_success(rbe_status actual) const {
        EXPECT_EQ(actual, RBE_OK);
        EXPECT_STREQ(error.message, "");
    }

    rbe_status create_solver(const rbe_options &solver_options) const {
        const rbe_atoms atoms = system.get_atoms();
        rbe_solver *solver = nullptr;
        const rbe_status status = rbe_create(&solver_options, &system.cell, &atoms, &solver);
        rbe_destroy(solver);
        return status;
    }

    // Replaces `pair`, which is null after a failure.
    rbe_status create_pair(const rbe_pair_options &new_options) {
        rbe_pair *created = nullptr;
        const rbe_status status = rbe_pair_create(&new_options, &created);
        pair.reset(created);
        return status;
    }

    rbe_error error{};
    System system = make_random_charges(make_box(12, 12, 12), 10, 1);
    rbe_options options = make_options(1e-4);
    rbe_pair_options pair_options{1e-4,         1, 1,       5,       0.5, 1, RBE_ISA_BEST,
                                  {1, nullptr}, 0, nullptr, nullptr, 0};
    std::unique_ptr<rbe_pair, void (*)(rbe_pair *)> pair{nullptr, rbe_pair_destroy};
};

template <class Struct, class Member>
Struct copy_with(Struct original, Member Struct::*member, std::type_identity_t<Member> value) {
    original.*member = value;
    return original;
}

TEST_F(ErrorMessages, CreateNamesInvalidOption) {
    const auto create_with = [&](auto member, auto value) {
        return create_solver(copy_with(options, member, value));
    };
    expect_error(create_with(&rbe_options::cutoff, -2), RBE_BAD_SPLITTING, "cutoff = -2");
    expect_error(create_with(&rbe_options::g_ewald, -3), RBE_BAD_SPLITTING, "g_ewald = -3");
    expect_error(create_with(&rbe_options::accuracy, 0.5), RBE_BAD_ACCURACY, "accuracy = 0.5");
    expect_error(create_with(&rbe_options::batch, -2), RBE_BAD_BATCH, "batch = -2");
    expect_error(create_with(&rbe_options::heating, -1), RBE_BAD_OPTION, "heating = -1");
    expect_error(create_with(&rbe_options::coulomb, 1e300), RBE_BAD_OPTION, "coulomb = 1e+300");
    expect_error(create_with(&rbe_options::slab_factor, 0.5), RBE_BAD_OPTION, "slab_factor = 0.5");
    expect_error(create_with(&rbe_options::threads, rbe_threads{2, nullptr}), RBE_BAD_OPTION,
                 "threads.count = 2");
    expect_error(create_with(&rbe_options::g_ewald, 1000), RBE_TOO_MANY_MODES, "g_ewald = 1000");
    expect_success(create_solver(options));
}

TEST_F(ErrorMessages, ComputeNamesInvalidStep) {
    const Solver solver(options, system);
    const rbe_atoms atoms = system.get_atoms();
    const auto compute_step = [&](rbe_purpose purpose, double timestep, double scale) {
        const rbe_step step{purpose, 0, timestep, scale, nullptr, nullptr};
        return rbe_compute(solver.get_handle(), &system.cell, &atoms, &step, nullptr);
    };
    expect_error(compute_step(RBE_EXACT, 1, NAN), RBE_BAD_STEP, "scale = nan");
    expect_error(compute_step(RBE_DYNAMICS, INFINITY, 1), RBE_BAD_STEP, "timestep = inf");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): invalid on purpose.
    expect_error(compute_step(static_cast<rbe_purpose>(3), 1, 1), RBE_BAD_STEP, "purpose = 3");
    expect_success(compute_step(RBE_EXACT, 1, 1));
}

TEST_F(ErrorMessages, ComputeNamesInvalidAtom) {
    options.boundary = RBE_SLAB;
    Solver solver(options, system);
    const auto compute_forces = [&](const rbe_atoms &atoms) {
        return solver.compute(system, atoms, RBE_EXACT, 0, nullptr);
    };
    System nan_position = system, nan_charge = system;
    const System outside_slab = system.apply_strain(2, 2, 1e5);
    nan_position.positions[12] = NAN;
    nan_charge.charges[7] = NAN;

    const rbe_atoms atoms = system.get_atoms();
    expect_error(compute_forces(nan_position.get_atoms()), RBE_BAD_ATOMS,
                 "atom 4 has the non-numeric position (nan, ");
    expect_error(compute_forces(nan_charge.get_atoms()), RBE_BAD_ATOMS,
                 "atom 7 has the non-numeric charge nan");
    expect_error(compute_forces(copy_with(atoms, &rbe_atoms::count, -1)), RBE_BAD_ATOMS,
                 "count = -1");
    expect_error(compute_forces(copy_with(atoms, &rbe_atoms::charges, nullptr)), RBE_BAD_ATOMS,
                 "charges is null");
    expect_error(compute_forces(outside_slab.get_atoms()), RBE_OUTSIDE_SLAB,
                 "is beyond the slab's limit of ");
    expect_success(compute_forces(atoms));
}

TEST_F(ErrorMessages, OnlyDetectingRankHasMessage) {
    SimulatedRanks({2, 1, 1}).run([&](const rbe_ranks &ranks) {
        rbe_error rank_error{};
        rbe_options rank_options = options;
        rank_options.ranks = ranks;
        rank_options.error = &rank_error;
        System local_system = select_atoms(system, {2 * ranks.rank, 2 * ranks.rank + 1});
        Solver solver(rank_options, local_system);
        if (ranks.rank == 1) local_system.positions[0] = NAN;
        EXPECT_EQ(solver.compute(local_system, local_system.get_atoms(), RBE_EXACT, 0, nullptr),
                  RBE_BAD_ATOMS);
        EXPECT_EQ(rank_error.message[0] != '\0', ranks.rank == 1) << rank_error.message;
    });
}

TEST_F(ErrorMessages, PairCreateNamesInvalidOption) {
    const auto create_with = [&](auto member, auto value) {
        return create_pair(copy_with(pair_options, member, value));
    };
    expect_error(create_with(&rbe_pair_options::cutoff, -2), RBE_BAD_SPLITTING, "cutoff = -2");
    expect_error(create_with(&rbe_pair_options::g_ewald, 0), RBE_BAD_SPLITTING, "g_ewald = 0");
    expect_error(create_with(&rbe_pair_options::skin, -1), RBE_BAD_OPTION, "skin = -1");
    expect_error(create_with(&rbe_pair_options::coulomb, -4), RBE_BAD_OPTION, "coulomb = -4");
    expect_success(create_pair(pair_options));
}

TEST_F(ErrorMessages, PairSetModelNamesInvalidCoefficient) {
    ASSERT_EQ(create_pair(pair_options), RBE_OK);
    const auto set_model = [&](int type_count, const rbe_type_pair &coefficients) {
        const rbe_pair_model model{type_count, &coefficients, RBE_LJ, 0, 0, false, nullptr};
        return rbe_pair_set_model(pair.get(), &model);
    };
    const rbe_type_pair valid{1, 5, 20, 1, 0, 0, 0, 0};
    expect_error(set_model(0, valid), RBE_BAD_MODEL, "types = 0");
    expect_error(set_model(1, copy_with(valid, &rbe_type_pair::a, INFINITY)), RBE_BAD_MODEL,
                 "pairs[0][0].a = inf");
    expect_error(set_model(1, copy_with(valid, &rbe_type_pair::cutoff, -1)), RBE_BAD_MODEL,
                 "pairs[0][0].cutoff = -1");
    expect_success(set_model(1, valid));
}

} // namespace
