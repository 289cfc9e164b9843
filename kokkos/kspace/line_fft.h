// Batched 1D FFTs in team scratch. Each complex line packs two real lines of an array.
#pragma once

#include "context/device.h"
#include "ewald/span.h"
#include "kspace/formulas/fourier.h"

#include <vector>

namespace rbe::device {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
    Real part[2];
};

// The transform along one axis.
template <class Real>
struct FftPlan {
    rbe_span span;
    int lane_count; // complex lines per team; a power of two, and at least 2
    int scratch_level;
    int stage_count;
    uint64_t radices_minus_two; // two bits per stage, since an array would spill from registers
    const Complex<Real> *roots; // roots of unity, in natural order
    const int *output_indices;  // digit-reversed index of each frequency

    // The padding element avoids bank conflicts between the points of one line.
    KOKKOS_INLINE_FUNCTION int get_pitch() const { return lane_count + 1; }
    KOKKOS_INLINE_FUNCTION size_t count_values() const {
        return static_cast<size_t>(span.points) * get_pitch();
    }
    Scratch get_scratch() const { return {count_values() * sizeof(Complex<Real>), scratch_level}; }

    // Chooses the largest lane count up to `max_lane_count` that fits in level 0 scratch.
    void set_lane_count(int max_lane_count) {
        lane_count = max_lane_count;
        while (lane_count > 2 && get_scratch().bytes > fast_scratch_bytes) lane_count /= 2;
        scratch_level = get_scratch().bytes > fast_scratch_bytes;
    }
};

template <class Real>
class FftTables {
public:
    FftPlan<Real> make_plan(int point_count) {
        const rbe_fft_stages stages = rbe_plan_fft_stages(point_count);
        std::vector<Complex<Real>> host_roots(point_count);
        std::vector<int> host_output_indices(point_count);
        for (int i = 0; i < point_count; i++) {
            const double angle = 2 * RBE_PI * i / point_count;
            host_roots[i] = {{Real(std::cos(angle)), Real(std::sin(angle))}};
            host_output_indices[i] = rbe_get_digit_reversed_index(&stages, point_count, i);
        }
        FftPlan<Real> plan = {
            {point_count, 0, 0, point_count},
            0,
            0,
            stages.count,
            0,
            copy_to_device(roots, host_roots.data(), point_count),
            copy_to_device(output_indices, host_output_indices.data(), point_count)};
        for (int stage = 0; stage < stages.count; stage++)
            plan.radices_minus_two |= static_cast<uint64_t>(stages.radix[stage] - 2) << 2 * stage;
        plan.set_lane_count(2);
        return plan;
    }

private:
    Buffer<Complex<Real>> roots;
    Buffer<int> output_indices;
};

template <class Real>
class TeamFft {
public:
    KOKKOS_INLINE_FUNCTION TeamFft(const Team &team, const FftPlan<Real> &plan)
        : team(team), plan(plan),
          values(allocate_scratch<Complex<Real>>(team, plan.scratch_level, plan.count_values())) {}

    KOKKOS_INLINE_FUNCTION Real *get_element(int point, int lane) const {
        return values[point * plan.get_pitch() + lane].part;
    }
    KOKKOS_INLINE_FUNCTION int negate_frequency(int m) const {
        return m ? plan.span.points - m : 0;
    }

    // Calls body(point, line) for `point_count` points of each real line. To coalesce memory
    // access, adjacent threads take adjacent points if `is_contiguous`, and adjacent lines
    // otherwise.
    template <class Body>
    KOKKOS_FORCEINLINE_FUNCTION void for_each_value(int point_count, bool is_contiguous,
                                                    const Body &body) const {
        const int line_count = 2 * plan.lane_count,
                  inner_count = is_contiguous ? point_count : line_count;
        for_each(team, point_count * line_count, [&](int i) {
            const int outer_index = i / inner_count, inner_index = i - outer_index * inner_count;
            body(is_contiguous ? inner_index : outer_index,
                 is_contiguous ? outer_index : inner_index);
        });
    }

    // Folds the local points into one period, and transforms it. get_line(line) returns a real
    // line's first point, or null beyond the end of the array.
    template <class GetLine>
    KOKKOS_FORCEINLINE_FUNCTION void transform_forward(const GetLine &get_line,
                                                       int64_t stride) const {
        const int point_count = plan.span.points, first = rbe_get_first_point(&plan.span);
        for_each_value(point_count, stride == 1, [&](int local_index, int line) {
            const Real *source = get_line(line);
            Real sum = 0;
            for (int j = local_index; source && j < plan.span.extent; j += point_count)
                sum += source[j * stride];
            get_element(first + local_index < point_count ? first + local_index
                                                          : first + local_index - point_count,
                        line / 2)[line % 2] = sum;
        });
        run_stages();
    }

    // The adjoint of transform_forward. Its input comes from add_coefficients.
    template <class GetLine>
    KOKKOS_FORCEINLINE_FUNCTION void transform_backward(const GetLine &get_line,
                                                        int64_t stride) const {
        const int first = rbe_get_first_point(&plan.span);
        run_stages();
        for_each_value(plan.span.extent, stride == 1, [&](int local_index, int line) {
            if (Real *target = get_line(line))
                target[local_index * stride] =
                    get_element(plan.output_indices[(first + local_index) % plan.span.points],
                                line / 2)[line % 2];
        });
        team.team_barrier();
    }

    // After transform_forward: sets coefficients[i] to the cosine and sine sums of the lane's real
    // line i.
    KOKKOS_INLINE_FUNCTION void read_coefficients(int m, int lane, Real coefficients[2][2]) const {
        rbe_unpack_real_transforms(get_element(plan.output_indices[m], lane),
                                   get_element(plan.output_indices[negate_frequency(m)], lane),
                                   coefficients[0], coefficients[1]);
    }

    KOKKOS_INLINE_FUNCTION void clear_lines() const {
        for_each(team, static_cast<int>(plan.count_values()), [&](int i) { values[i] = {}; });
        team.team_barrier();
    }

    // Call between clear_lines and transform_backward. `is_atomic` is needed if another thread may
    // add to the same coefficients.
    template <bool is_atomic>
    KOKKOS_INLINE_FUNCTION void add_coefficients(int m, int lane,
                                                 const Real coefficients[2][2]) const {
        Real input[2][2];
        rbe_pack_real_transforms(coefficients[0], coefficients[1], input[0], input[1]);
        RBE_UNROLL
        for (int i = 0; i < 4; i++) {
            Real *const sum = get_element(i / 2 ? negate_frequency(m) : m, lane) + i % 2;
            if constexpr (is_atomic)
                Kokkos::atomic_add(sum, input[i / 2][i % 2]);
            else
                *sum += input[i / 2][i % 2];
        }
    }

private:
    template <int radix>
    KOKKOS_FORCEINLINE_FUNCTION void run_stage(int block_count, int stride) const {
        for_each(team, block_count * stride * plan.lane_count, [&](int i) {
            const int lane = i & (plan.lane_count - 1), butterfly = i / plan.lane_count;
            const int block = butterfly / stride, j = butterfly - block * stride;
            Complex<Real> *const first =
                values + (block * stride * radix + j) * plan.get_pitch() + lane;
            Real x[RBE_MAX_RADIX][2];
            RBE_UNROLL
            for (int n = 0; n < radix; n++) {
                const Complex<Real> value = first[n * stride * plan.get_pitch()];
                x[n][0] = value.part[0];
                x[n][1] = value.part[1];
            }
            rbe_apply_butterfly(x, radix);
            RBE_UNROLL
            for (int n = 0; n < radix; n++) {
                const Complex<Real> root = plan.roots[n * j * block_count];
                if (n > 0) rbe_apply_twiddle(x[n], root.part);
                first[n * stride * plan.get_pitch()] = {{x[n][0], x[n][1]}};
            }
        });
    }

    KOKKOS_INLINE_FUNCTION void run_stages() const {
        team.team_barrier();
        for (int stage = 0, block_count = 1, stride = plan.span.points; stage < plan.stage_count;
             stage++) {
            const int radix = 2 + static_cast<int>(plan.radices_minus_two >> 2 * stage & 3);
            stride /= radix;
            if (radix == 2) run_stage<2>(block_count, stride);
            if (radix == 3) run_stage<3>(block_count, stride);
            if (radix == 4) run_stage<4>(block_count, stride);
            if (radix == 5) run_stage<5>(block_count, stride);
            block_count *= radix;
            team.team_barrier();
        }
    }

    const Team &team;
    const FftPlan<Real> &plan;
    Complex<Real> *values;
};

} // namespace rbe::device
