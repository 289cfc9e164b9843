// Compares the device SHAKE kernel with the SIMD kernel, and with the constraints themselves.
#include "constraints/device_shake.h"
#include "context/device.h"
#include "shake_system.h"
#include "tool_hooks.h"

#include <gtest/gtest.h>

#include <memory>

namespace {

using namespace rbe::device;

constexpr std::array all_shapes{RBE_TRIANGLE, RBE_TWO_BONDS, RBE_THREE_BONDS, RBE_ONE_BOND};
constexpr int atom_count = ShakeSystem::atom_count;
constexpr double timestep = 2, timestep_squared = 0.5, initial_force = 0.125;

// A column-major device copy of a row-major array.
template <class Real>
class DeviceArray {
public:
    DeviceArray(const std::vector<double> &rows, size_t column_count)
        : row_count(rows.size() / column_count), column_count(column_count) {
        std::vector<Real> columns(rows.size());
        for (size_t i = 0; i < rows.size(); i++)
            columns[get_device_index(i)] = static_cast<Real>(rows[i]);
        copy_to_device(buffer, columns.data(), columns.size());
    }

    rbe_kokkos_array get_array() const {
        return {buffer.data(), 1, static_cast<int64_t>(row_count), sizeof(Real) == sizeof(float)};
    }

    std::vector<double> download_rows() const {
        std::vector<Real> columns(row_count * column_count);
        copy_to_host(columns.data(), buffer.data(), columns.size());
        std::vector<double> rows(columns.size());
        for (size_t i = 0; i < rows.size(); i++) rows[i] = columns[get_device_index(i)];
        return rows;
    }

private:
    size_t get_device_index(size_t i) const {
        return i % column_count * row_count + i / column_count;
    }

    size_t row_count, column_count;
    Buffer<Real> buffer;
};

// The velocities that, with initial_force, move the atoms to system.predicted.
std::vector<double> compute_velocities(const ShakeSystem &system) {
    std::vector<double> velocities(system.positions.size());
    for (size_t i = 0; i < velocities.size(); i++)
        velocities[i] = (system.predicted[i] - system.positions[i] -
                         timestep_squared * initial_force / system.masses[i / 3]) /
                        timestep;
    return velocities;
}

template <class Real>
struct DeviceSystem {
    std::unique_ptr<rbe_kokkos_context, void (*)(rbe_kokkos_context *)> context{
        rbe_kokkos_context_create(), rbe_kokkos_context_destroy};
    std::unique_ptr<rbe_kokkos_shake, void (*)(rbe_kokkos_shake *)> solver{
        rbe_kokkos_shake_create(context.get()), rbe_kokkos_shake_destroy};
    DeviceArray<Real> positions, predicted, velocities, masses;
    DeviceArray<Real> forces{std::vector<double>(size_t{3} * atom_count, initial_force), 3};
    DeviceArray<Real> virials{std::vector<double>(size_t{6} * atom_count), 6};
    Buffer<rbe_kokkos_shake_cluster> clusters;
    rbe_kokkos_shake_step step{};

    // Atoms from local_count on get no results.
    DeviceSystem(const ShakeSystem &system, rbe_shake_shape shape, int local_count = atom_count)
        : positions(system.positions, 3), predicted(system.predicted, 3),
          velocities(compute_velocities(system), 3), masses(system.masses, 1) {
        std::vector<rbe_kokkos_shake_cluster> list;
        for (const rbe_shake_group &group : system.groups) {
            list.push_back({group, {}, shape});
            for (int i = 0; i < 4; i++)
                list.back().owners[i] = group.atoms[i] < local_count ? group.atoms[i] : -1;
        }
        step.clusters = copy_to_device(clusters, list.data(), list.size());
        step.cluster_count = static_cast<int>(list.size());
        step.positions = positions.get_array();
        step.velocities = velocities.get_array();
        if (local_count < atom_count) step.predicted = predicted.get_array();
        step.masses = masses.get_array();
        step.timestep = timestep;
        step.timestep_squared = timestep_squared;
        step.tolerance = 1e-13;
        step.max_iterations = 100;
        step.forces = forces.get_array();
    }

    rbe_kokkos_shake_status run_step() {
        rbe_kokkos_shake_launch(solver.get(), &step);
        rbe_kokkos_context_wait(context.get());
        return rbe_kokkos_shake_poll_status(solver.get());
    }
};

template <class Real>
void expect_shake_matches_simd(rbe_shake_shape shape, int local_count, double tolerance) {
    SCOPED_TRACE(testing::Message() << "shape " << shape << ", local_count " << local_count);
    ShakeSystem expected(shape);
    DeviceSystem<Real> device(expected, shape, local_count);
    ASSERT_TRUE(expected.apply_shake(RBE_ISA_BEST, shape, local_count));
    double virial[6] = {};
    device.step.virial = virial;
    device.step.virials = device.virials.get_array();
    EXPECT_FALSE(device.run_step().is_singular);
    const std::vector<double> forces = device.forces.download_rows(),
                              virials = device.virials.download_rows();
    for (size_t i = 0; i < forces.size(); i++)
        EXPECT_NEAR(forces[i] - initial_force, expected.forces[i], tolerance);
    for (size_t i = 0; i < virials.size(); i++)
        EXPECT_NEAR(virials[i], expected.virials[i], tolerance);
    for (int i = 0; i < 6; i++) EXPECT_NEAR(virial[i], expected.virial[i], 10 * tolerance);
}

// With 22 local atoms, one cluster has both local and ghost atoms, and positions are predicted by
// the caller.
TEST(KokkosShake, MatchesSimdKernel) {
    for (const rbe_shake_shape shape : {RBE_TRIANGLE, RBE_TWO_BONDS, RBE_THREE_BONDS})
        for (const int local_count : {atom_count, 22}) {
            expect_shake_matches_simd<double>(shape, local_count, 1e-12);
            expect_shake_matches_simd<float>(shape, local_count, 1e-5);
        }
}

TEST(KokkosShake, ForcesSatisfyConstraintsOfEveryShape) {
    for (const rbe_shake_shape shape : all_shapes) {
        const ShakeSystem system(shape);
        DeviceSystem<double> device(system, shape);
        device.run_step();
        const std::vector<double> forces = device.forces.download_rows();
        std::vector<double> constrained = system.predicted;
        for (size_t i = 0; i < forces.size(); i++) {
            const double shift =
                timestep_squared * (forces[i] - initial_force) / system.masses[i / 3];
            EXPECT_LT(std::abs(shift), 0.2); // the other root reverses a bond
            constrained[i] += shift;
        }
        for (const rbe_shake_group &group : system.groups)
            for (size_t c = 0; c < system.pairs.size(); c++)
                EXPECT_NEAR(system.get_distance(constrained, group.atoms[0], c), group.lengths[c],
                            1e-12);
    }
}

TEST(KokkosShake, ReportsCoincidentAtomsOnce) {
    for (const rbe_shake_shape shape : all_shapes) {
        ShakeSystem system(shape);
        std::fill(system.positions.end() - 12, system.positions.end(), 1);
        DeviceSystem<float> device(system, shape);
        EXPECT_TRUE(device.run_step().is_singular);
        EXPECT_FALSE(rbe_kokkos_shake_poll_status(device.solver.get()).is_singular);
        for (const double force : device.forces.download_rows()) EXPECT_TRUE(std::isfinite(force));
    }
}

TEST(KokkosShake, ReportsABondWithoutSolution) {
    ShakeSystem system(RBE_ONE_BOND);
    EXPECT_FALSE(DeviceSystem<double>(system, RBE_ONE_BOND).run_step().has_no_solution);
    system.predicted[0] += 10;
    EXPECT_TRUE(DeviceSystem<double>(system, RBE_ONE_BOND).run_step().has_no_solution);
}

TEST(KokkosShake, ReportsALaunchError) {
    DeviceSystem<float> device(ShakeSystem(RBE_TRIANGLE), RBE_TRIANGLE);
    const ToolHooks hooks;
    ToolHooks::failing_kernel = "rbe::shake::solve";
    EXPECT_STREQ(device.run_step().device_error, "rbe::shake: injected error");
}

TEST(KokkosShake, StepHasOneLaunchAndNoFenceAllocationOrCopy) {
    DeviceSystem<float> device(ShakeSystem(RBE_TRIANGLE), RBE_TRIANGLE);
    const ToolHooks hooks;
    rbe_kokkos_shake_launch(device.solver.get(), &device.step);
    rbe_kokkos_shake_poll_status(device.solver.get());
    EXPECT_EQ(ToolHooks::recorded.launch_count, 1);
    EXPECT_EQ(ToolHooks::recorded.fence_regions.size(), 0U);
    EXPECT_EQ(ToolHooks::recorded.allocation_count, 0);
    EXPECT_EQ(ToolHooks::recorded.copied_bytes, 0U);
}

} // namespace
