// Tests the window, the phases, the transforms and the vector primitives, each against a scalar
// reference.
#include "../system.h"

extern "C" {
#include "stages.h"
extern const simd_stages rbe_stages_baseline_float, rbe_stages_baseline_double;
extern const simd_stages rbe_stages_avx2_float, rbe_stages_avx2_double;
extern const simd_stages rbe_stages_avx512_float, rbe_stages_avx512_double;
}

#include <algorithm>
#include <cfloat>
#include <complex>
#include <numeric>

namespace {

constexpr long double pi = 3.141592653589793238462643383279502884L;

rbe_window make_window(int width) {
    rbe_window window;
    rbe_init_window(width, 0.7, &window);
    return window;
}

double evaluate_weight(const rbe_window &window, int point, double offset,
                       bool derivative = false) {
    long double sum = 0;
    for (int p = derivative; p < window.width + 2; p++)
        sum += window.power[point][p] * (derivative ? p : 1) *
               std::pow(static_cast<long double>(offset), p - derivative);
    return static_cast<double>(sum);
}

// The distance of an atom from a point of its stencil, in grid spacings.
double get_stencil_distance(const rbe_window &window, int point, double offset) {
    return offset + 0.5 * (window.width - 1) - point;
}

TEST(Window, ReproducesConstantAndLinearPotentials) {
    for (const int width : {RBE_WIDTHS}) {
        const rbe_window window = make_window(width);
        double total_at_center = 0;
        for (int point = 0; point < width; point++)
            total_at_center += evaluate_weight(window, point, 0);
        for (const double offset : {-0.5, -0.21, 0.13, 0.5}) {
            double total = 0, moment = 0;
            for (int point = 0; point < width; point++) {
                total += evaluate_weight(window, point, offset);
                moment += evaluate_weight(window, point, offset) *
                          get_stencil_distance(window, point, offset);
            }
            EXPECT_NEAR(total / total_at_center, 1, 1e-14) << width;
            EXPECT_NEAR(moment / total_at_center, 0, 1e-14) << width;
        }
    }
}

TEST(Window, HasContinuousValueAndDerivative) {
    for (const int width : {RBE_WIDTHS})
        for (const bool derivative : {false, true}) {
            const rbe_window window = make_window(width);
            EXPECT_NEAR(evaluate_weight(window, 0, 0.5, derivative), 0, 1e-14);
            for (int point = 1; point < width; point++)
                EXPECT_NEAR(evaluate_weight(window, point, 0.5, derivative),
                            evaluate_weight(window, point - 1, -0.5, derivative), 1e-14);
        }
}

// The midpoint rule converges quickly, because the window and its derivative are continuous.
TEST(Window, FourierTransformMatchesDeconvolution) {
    constexpr int point_count = 20, kmax = 7, subdivision_count = 400;
    for (const int width : {RBE_WIDTHS}) {
        const rbe_window window = make_window(width);
        double inverse[kmax + 1];
        rbe_compute_deconvolution(&window, point_count, kmax, inverse);
        for (int m = 1; m <= kmax; m++) {
            const double frequency = 2 * M_PI * m / point_count;
            double transform = 0;
            for (int i = 0; i < width * subdivision_count; i++) {
                const double offset = (i % subdivision_count + 0.5) / subdivision_count - 0.5;
                transform += evaluate_weight(window, i / subdivision_count, offset) *
                             std::cos(frequency *
                                      get_stencil_distance(window, i / subdivision_count, offset)) /
                             subdivision_count;
            }
            EXPECT_NEAR(transform * inverse[m], 1, 1e-9) << width;
            const double closed_form = std::pow(std::sin(frequency / 2) / (frequency / 2), 2) *
                                       rbe_compute_profile_transform(width, 0.7, frequency) /
                                       rbe_compute_profile_transform(width, 0.7, 0);
            EXPECT_NEAR(transform * inverse[0], closed_form, std::pow(10, 1.5 - width) + 1e-10)
                << width;
        }
    }
}

struct Build {
    const char *name;
    rbe_isa isa;
    const simd_stages *stages;
};

class EachBuild : public testing::TestWithParam<Build> {
protected:
    void SetUp() override {
        if (!rbe_isa_available(GetParam().isa))
            GTEST_SKIP() << "this processor lacks the instruction set";
    }

    // The values lie in (-scale, scale) and are exactly representable in both precisions.
    Values make_random_vectors(int vector_count, double scale = 1) {
        Values values(vector_count * lane_count);
        for (double &value : values)
            value = scale * (static_cast<double>(generator() >> 12) / 0x1p19 - 1);
        return values;
    }

    const simd_stages &stages = *GetParam().stages;
    const int lane_count = stages.lane_count;
    const double epsilon = stages.single_precision ? FLT_EPSILON : DBL_EPSILON;
    std::mt19937 generator{1};
};

TEST_P(EachBuild, FftMatchesDft) {
    for (const int size : {1, 2, 3, 4, 5, 6, 8, 9, 15, 16, 25, 32, 45, 60, 96}) {
        const Values input = make_random_vectors(2 * size);
        Values output = input;
        stages.execute_fft(size, output.data());
        for (int m = 0; m < size; m++) {
            const int lane = m % lane_count;
            std::complex<long double> sum;
            for (int j = 0; j < size; j++)
                sum += std::polar(1.0L, 2 * pi * (m * j % size) / size) *
                       std::complex<long double>(input[2 * j * lane_count + lane],
                                                 input[(2 * j + 1) * lane_count + lane]);
            const double tolerance = 4 * epsilon * std::sqrt(size);
            EXPECT_NEAR(output[2 * m * lane_count + lane], sum.real(), tolerance) << size;
            EXPECT_NEAR(output[(2 * m + 1) * lane_count + lane], sum.imag(), tolerance) << size;
        }
    }
}

// The spans cover these cases: shorter than the period, longer than it, and starting at a negative
// index.
TEST_P(EachBuild, LineTransformsMatchDoubledCosineSineSumsAndAdjoint) {
    for (const bool uses_dft : {false, true})
        for (const line_shape shape :
             {line_shape{30, 4, 10, 12, uses_dft}, line_shape{24, -15, 30, 11, uses_dft},
              line_shape{45, -60, 14, 0, uses_dft}}) {
            const Values lines = make_random_vectors(2 * shape.extent),
                         sums = make_random_vectors(4 * (shape.kmax + 1));
            Values forward(sums.size()), backward(lines.size()), expected_forward = forward,
                                                                 expected_backward = backward;
            stages.transform_line_forward(shape, lines.data(), forward.data());
            stages.transform_line_backward(shape, sums.data(), backward.data());
            for (int index = 0; index < static_cast<int>(sums.size()); index++)
                for (int j = 0; j < shape.extent; j++) {
                    const int m = index / lane_count / 4, line = index / lane_count / 2 % 2,
                              point = (line * shape.extent + j) * lane_count + index % lane_count;
                    const long double angle = 2 * pi * m * (shape.origin + j) / shape.point_count;
                    const auto basis_value = static_cast<double>(
                        2 * (index / lane_count % 2 ? std::sin(angle) : std::cos(angle)));
                    expected_forward[index] += basis_value * lines[point];
                    expected_backward[point] += basis_value * sums[index];
                }
            EXPECT_LT(compute_rms_difference(forward, expected_forward),
                      4 * epsilon * compute_rms(expected_forward));
            EXPECT_LT(compute_rms_difference(backward, expected_backward),
                      4 * epsilon * compute_rms(expected_backward));
        }
}

TEST_P(EachBuild, PhaseErrorIsWithinFourEpsilon) {
    for (int trial = 0; trial < 200; trial++) {
        Values turns = make_random_vectors(1, trial % 2 ? 1 : 64), phase(2 * lane_count);
        turns[0] = 0.125 * (trial - 100);
        stages.compute_phase(turns.data(), phase.data());
        for (int lane = 0; lane < lane_count; lane++) {
            const long double angle = 2 * pi * std::remainder(turns[lane], 1);
            EXPECT_NEAR(phase[lane], std::cos(angle), 4 * epsilon) << turns[lane];
            EXPECT_NEAR(phase[lane_count + lane], std::sin(angle), 4 * epsilon) << turns[lane];
        }
    }
}

// The stencil computes half of its points by mirror symmetry, which holds to within the window's
// rounding error.
TEST_P(EachBuild, StencilWeightsMatchWindowPolynomials) {
    for (const int width : {RBE_WIDTHS})
        for (const bool derivative : {false, true}) {
            const rbe_window window = make_window(width);
            const Values offsets = make_random_vectors(1, 0.5);
            Values weights(width * lane_count);
            stages.compute_stencil_weights(&window, derivative, offsets.data(), weights.data());
            for (int i = 0; i < width * lane_count; i++)
                EXPECT_NEAR(
                    weights[i],
                    evaluate_weight(window, i / lane_count, offsets[i % lane_count], derivative),
                    2 * epsilon + 1e-14)
                    << width;
        }
}

TEST_P(EachBuild, TransposesSplatsAndLoadsLaneGroups) {
    for (int size = std::min(lane_count, 4); size <= lane_count; size *= 2) {
        const Values rows = make_random_vectors(size),
                     memory = make_random_vectors(64 / lane_count);
        const std::array<int, 16> starts = {41, 3, 18, 30};
        Values transposed = rows, splat = rows, loaded(lane_count);
        stages.transpose_groups(transposed.data(), size);
        stages.splat_groups(splat.data(), size, size - 1);
        stages.load_groups(memory.data(), starts.data(), size, loaded.data());
        for (int lane = 0; lane < lane_count; lane++) {
            const int group = lane / size, member = lane % size;
            for (int row = 0; row < size; row++)
                EXPECT_EQ(transposed[row * lane_count + lane],
                          rows[member * lane_count + group * size + row]);
            EXPECT_EQ(splat[lane], rows[group * size + size - 1]);
            EXPECT_EQ(loaded[lane], memory[starts[group] + member]);
        }
    }
}

TEST_P(EachBuild, InterleavesLanes) {
    const Values columns = make_random_vectors(3);
    Values zipped = columns, rows(3 * lane_count, 2);
    stages.zip(zipped.data());
    for (int i = 0; i < 2 * lane_count; i++)
        EXPECT_EQ(zipped[i], columns[i % 2 * lane_count + i / 2]);
    stages.unzip(zipped.data());
    EXPECT_EQ(zipped, columns);
    stages.add_interleaved(columns.data(), rows.data());
    for (int i = 0; i < 3 * lane_count; i++)
        EXPECT_EQ(rows[i], 2 + columns[i % 3 * lane_count + i / 3]);
}

TEST_P(EachBuild, ComputesMinRoundAndSum) {
    const Values values = make_random_vectors(2, 16);
    Values minima = values, rounded = values;
    stages.vec_min(minima.data());
    stages.round_to_nearest(rounded.data());
    for (int lane = 0; lane < lane_count; lane++) {
        EXPECT_EQ(minima[lane], std::min(values[lane], values[lane_count + lane]));
        EXPECT_EQ(rounded[lane], std::nearbyint(values[lane]));
    }
    EXPECT_EQ(stages.sum_lanes(values.data()),
              std::accumulate(values.begin(), values.begin() + lane_count, 0.0));
}

TEST_P(EachBuild, ExpIsWithinTwoEpsilonAndNeverSubnormal) {
    const double limit = stages.single_precision ? 60 : 600;
    for (int trial = 0; trial < 500; trial++) {
        const Values arguments = make_random_vectors(1, stages.single_precision ? 64 : 1024);
        Values results = arguments;
        stages.vec_exp(results.data());
        for (int lane = 0; lane < lane_count; lane++) {
            const double x = arguments[lane];
            if (std::abs(x) < limit)
                EXPECT_NEAR(results[lane] / std::exp(static_cast<long double>(x)), 1, 2 * epsilon);
            else
                EXPECT_EQ(results[lane], x < 0 ? 0 : HUGE_VAL);
        }
    }
}

TEST_P(EachBuild, InverseCubeIsWithinFourEpsilon) {
    for (int trial = 0; trial < 500; trial++) {
        Values squares = make_random_vectors(1, std::ldexp(1, trial % 40 - 20));
        for (double &square : squares) square = std::max(std::abs(square), 0x1p-40);
        Values results = squares;
        stages.compute_inverse_cube(results.data());
        for (int lane = 0; lane < lane_count; lane++)
            EXPECT_NEAR(results[lane] * std::pow(squares[lane], 1.5), 1, 4 * epsilon);
    }
}

TEST_P(EachBuild, ReductionsBroadcastSumMinAndMax) {
    const Values values = make_random_vectors(3, 16);
    Values results = values;
    stages.reduce_lanes(results.data());
    const auto first = values.begin(), last = first + lane_count;
    for (int lane = 0; lane < lane_count; lane++) {
        EXPECT_EQ(results[lane], std::accumulate(first, last, 0.0));
        EXPECT_EQ(results[lane_count + lane], *std::min_element(first, last));
        EXPECT_EQ(results[2 * lane_count + lane], *std::max_element(first, last));
    }
}

TEST_P(EachBuild, BitMaskSelectsLanes) {
    for (unsigned bits = 0; bits < 1U << lane_count; bits++) {
        Values values(lane_count, HUGE_VAL);
        ASSERT_EQ(stages.select_lanes(values.data(), bits), bits);
        for (int lane = 0; lane < lane_count; lane++)
            ASSERT_EQ(values[lane], bits >> lane & 1 ? HUGE_VAL : 0);
    }
}

TEST_P(EachBuild, LookupAndGatherMatchScalarIndexing) {
    const Values table = make_random_vectors(128 / lane_count);
    for (const int table_vector_count : {1, 2, 4, 1, 2, 4}) {
        std::vector<int> index(lane_count);
        for (int &entry : index)
            entry = static_cast<int>(generator() % lane_count +
                                     generator() % table_vector_count * lane_count);
        Values actual(3 * lane_count);
        stages.lookup_table(table.data(), table_vector_count, index.data(), actual.data());
        for (int lane = 0; lane < lane_count; lane++) {
            EXPECT_EQ(actual[lane], table[index[lane]]);
            EXPECT_EQ(actual[lane_count + lane], table[2 * index[lane]]);
            EXPECT_EQ(actual[2 * lane_count + lane], table[2 * index[lane] + 1]);
        }
    }
}

TEST_P(EachBuild, ReducesEachRowIntoOneLane) {
    const Values rows = make_random_vectors(2 * lane_count, 16);
    Values sums(lane_count);
    stages.reduce_rows(rows.data(), sums.data());
    for (int lane = 0; lane < lane_count; lane++) {
        const auto row = rows.begin() + 2 * lane * lane_count;
        EXPECT_EQ(sums[lane], std::accumulate(row, row + lane_count, 0.0));
    }
}

TEST_P(EachBuild, StoresAndComparesLanesAsBytes) {
    Values distance_bins = make_random_vectors(1, 64);
    for (double &distance_bin : distance_bins) distance_bin += 64;
    std::vector<unsigned char> bytes(lane_count);
    stages.store_as_bytes(distance_bins.data(), bytes.data());
    for (int lane = 0; lane < lane_count; lane++)
        EXPECT_EQ(bytes[lane], std::floor(distance_bins[lane]));

    signed char values[16], limits[16];
    for (int i = 0; i < 16; i++) {
        values[i] = static_cast<signed char>(8 * i + 1);
        limits[i] = static_cast<signed char>(values[i] + 1 - i % 3);
    }
    EXPECT_EQ(stages.compare_bytes_less(values, limits), 0x9249 & ((1U << lane_count) - 1));
}

const Build builds[] = {
    {"baseline_float", RBE_ISA_BASELINE, &rbe_stages_baseline_float},
    {"baseline_double", RBE_ISA_BASELINE, &rbe_stages_baseline_double},
#ifdef __x86_64__
    {"avx2_float", RBE_ISA_AVX2, &rbe_stages_avx2_float},
    {"avx2_double", RBE_ISA_AVX2, &rbe_stages_avx2_double},
    {"avx512_float", RBE_ISA_AVX512, &rbe_stages_avx512_float},
    {"avx512_double", RBE_ISA_AVX512, &rbe_stages_avx512_double},
#endif
};

INSTANTIATE_TEST_SUITE_P(Stages, EachBuild, testing::ValuesIn(builds),
                         [](const auto &test) { return test.param.name; });

} // namespace
