// Tests the launch candidates of the Kspace kernels, and the fixed-point format for spreading.
#include "kspace/grid_launcher.h"
#include "kspace/short_phase.h"
#include "on_device.h"

#include <memory>
#include <random>

namespace {

using namespace rbe::device;

// A dense cluster of positive charges gives bins with several chunks, and sums far from zero.
System make_clustered_system() {
    System system = make_random_charges(make_box(24, 25, 26), 900, 1);
    for (size_t atom = 0; atom < system.charges.size(); atom++)
        for (int axis = 0; system.charges[atom] > 0 && axis < 3; axis++)
            system.positions[3 * atom + axis] = 10 + system.positions[3 * atom + axis] / 12;
    return system;
}

// Compares enough steps for the tuner to rotate through all candidates. Only `width` has a low
// cost.
void expect_candidates_match_simd(const System &system, int width, bool is_timing) {
    SCOPED_TRACE(width);
    const std::shared_ptr<rbe_kokkos_context> context(rbe_kokkos_context_create(),
                                                      rbe_kokkos_context_destroy);
    get_context(context.get()).tuner.is_timing = is_timing;
    rbe_backend simd = *get_simd_backend_with_device_costs(),
                device = *rbe_kokkos_context_backend(context.get());
    rbe_costs costs = *device.costs;
    for (const int other_width : {RBE_WIDTHS})
        if (other_width != width) costs.stencil[other_width] = 1e6;
    simd.costs = device.costs = &costs;

    History history;
    for (size_t step = 0; step <= (is_timing ? 2 : std::size(spread_candidates)); step++) {
        history.systems.push_back(system);
        history.step_indices.push_back(static_cast<int64_t>(step));
    }
    rbe_options options = make_options(width == 4 ? 1e-2 : 1e-3);
    options.evaluator = RBE_GRID;
    options.batch = RBE_BATCH_ALL;
    options.backend = &simd;
    const std::vector<Result> expected = history.run_on_one_rank(options);
    options.backend = &device;
    history.run_step = run_step_on_device;
    rbe_info info{};
    expect_equal_histories(history.run_on_one_rank(options, &info), expected, true);
    EXPECT_EQ(info.window, width);
    EXPECT_TRUE(info.single_precision);
}

TEST(KokkosCandidates, AllMatchSimd) {
    for (const int width : {4, 5, 6, 8})
        expect_candidates_match_simd(make_clustered_system(), width, false);
}

// The timed launches must leave no trace in the grid or in the forces.
TEST(KokkosCandidates, TimingPreservesResults) {
    expect_candidates_match_simd(make_random_charges(make_box(24, 25, 26), 900, 1), 5, true);
}

// The rounding model allows an rms error of 2.5 FLT_EPSILON in a product of three phases.
TEST(KokkosCandidates, ShortPhaseIsWithinTheRoundingModel) {
    constexpr int sample_count = 10000;
    double variance = 0;
    for (int sample = 0; sample < sample_count; sample++) {
        const float cycles = 3.0F * static_cast<float>(sample) / sample_count - 1.5F;
        float phase[2];
        compute_short_phase(cycles, phase);
        variance += (std::pow(phase[0] - std::cos(2 * RBE_PI * cycles), 2) +
                     std::pow(phase[1] - std::sin(2 * RBE_PI * cycles), 2)) /
                    sample_count;
    }
    EXPECT_LT(std::sqrt(3 * variance), 2.5 * FLT_EPSILON);
}

struct SpreadingError {
    double variance, model_variance;
};

// Spreads charges that share one stencil in fixed point, and compares with exact sums of the same
// terms. The offsets are uniform in [min_offset, max_offset].
SpreadingError measure_spreading_error(const rbe_window &window, const std::vector<float> &charges,
                                       double min_offset, double max_offset) {
    ChargeBounds bounds{};
    for (const float q : charges) bounds.add_charge(q);
    const FixedPointScale scale = FixedPointFormat(window).make_scale(bounds);
    double table[RBE_WINDOW_TABLE_SIZE];
    for (int i = 0; i < RBE_WINDOW_TABLE_SIZE; i++)
        table[i] = rbe_get_window_coefficient(&window, i);

    const int width = window.width, point_count = width * width * width;
    std::vector<uint32_t> sums(point_count);
    Values expected(point_count);
    std::mt19937 generator(1); // NOLINT(cert-msc51-cpp)
    std::uniform_real_distribution<double> draw_offset(min_offset, max_offset);
    SpreadingError error{};
    for (const float q : charges) {
        double weights[3][RBE_MAX_WIDTH];
        for (double *axis_weights : weights)
            rbe_compute_stencil_weights(table, width, false, draw_offset(generator), axis_weights);
        for (int i = 0; i < point_count; i++) {
            const double weight = weights[0][i % width] * weights[1][i / width % width] *
                                  weights[2][i / width / width];
            add_term(&sums[i], static_cast<float>(scale.encode_charge(q) * weight));
            expected[i] += q * weight;
            error.model_variance += std::pow(FLT_EPSILON * (q * weight), 2);
        }
    }
    for (int i = 0; i < point_count; i++)
        error.variance += std::pow(scale.decode_sum(sums[i]) - expected[i], 2);
    return error;
}

template <class Body>
void for_each_window(const Body &body) {
    for (const int width : {4, 5, 6, 8})
        for (const double shape : {0.45, 0.65, 0.875}) {
            SCOPED_TRACE("width " + std::to_string(width) + ", shape " + std::to_string(shape));
            rbe_window window;
            rbe_init_window(width, shape, &window);
            const int max_site_count = FixedPointFormat(window).get_max_site_count();
            ASSERT_GE(max_site_count, 64);
            body(window, max_site_count);
        }
}

// All sites lie at the window's peak. An overflow would be a relative error of order 1.
TEST(KokkosFixedPoint, ExtremeChunksDoNotOverflow) {
    for_each_window([](const rbe_window &window, int max_site_count) {
        const double peak_offset = window.width % 2 ? 0 : 0.5;
        for (const float q : {1.0F, -1.0F, 1.6e-19F, -3e20F})
            for (const int site_count : {1, 2, 3, max_site_count}) {
                const SpreadingError error = measure_spreading_error(
                    window, std::vector<float>(site_count, q), peak_offset, peak_offset);
                EXPECT_LT(error.variance, 16 * site_count * error.model_variance)
                    << site_count << " sites with q = " << q;
            }
    });
}

// Equal magnitudes are the worst case of the bound.
TEST(KokkosFixedPoint, ErrorOfTheLargestChunkIsWithinTheRoundingModel) {
    for_each_window([](const rbe_window &window, int max_site_count) {
        std::vector<float> charges(max_site_count);
        for (int i = 0; i < max_site_count; i++) charges[i] = i % 2 ? 0.8F : -0.8F;
        const SpreadingError error = measure_spreading_error(window, charges, -0.5, 0.5);
        EXPECT_LT(error.variance, error.model_variance);
    });
}

} // namespace
